#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/number_searches.h"
#include "widgets/panels/panel.h"

#include <QLabel>
#include <QToolButton>

namespace fixpoint {
namespace {

/// The layers of a quantised model, by what each costs in accuracy.
class LayersPanel final : public Panel {
public:
    explicit LayersPanel(Document& document) : Panel(document), ranker_(refreshWith<LayerRanker>())
    {
        addButton("Rank the layers", [this] { ranker_.start(); });
        restore_ = addButton("Take the selected back to float", [this] { restoreSelected(); });
        note_->setObjectName("Note on the ranking");
        addControl(note_, 1);
        rows_->setSelectionMode(QAbstractItemView::ExtendedSelection);
        setContent(rows_);
    }

    void refresh() override
    {
        const auto ranked = ranker_.result();
        const bool isRanked = ranked && ranked->ranking;
        restore_->setEnabled(isRanked);
        note_->setText(isRanked ? noteOn(*ranked) : "");
        note_->setVisible(isRanked);
        if (std::exchange(listed_, ranked) == ranked && isRanked)
            return;
        rows_->setEmptyText(ranked && !isRanked
                                ? shown(ranked->ranking.error().message)
                                : "For a quantised model. In Verify, choose the float "
                                  "model to compare with, and real inputs: random ones lie outside "
                                  "the calibrated ranges. Then rank the layers.");
        rows_->setRows(
            isRanked ? ranked->ranking->layers.size() : 0,
            [ranked](std::size_t row) {
                const LayerHarm& layer = ranked->ranking->layers[row];
                return Row{{shown(describeNode(ranked->index.model(), layer.node)),
                            shown(asPercent(layer.errorWithout)), shown(layer.advice)}};
            },
            [this, ranked](std::size_t row) {
                document().navigator().revealNamed(
                    ranked->index.model().nameOf(ranked->ranking->layers[row].node));
            });
        if (isRanked)
            rows_->markRow(0);
    }

private:
    QString noteOn(const RankedLayers& ranked) const
    {
        QString note =
            "The error of the outputs was " + shown(asPercent(ranked.ranking->error)) + ".";
        if (!ranked.index.model().sharesWith(scene().model()))
            note += " The model has been edited since.";
        if (!ranked.hadOwnInputs)
            note += " The inputs were random, so this says little: give real ones in Verify.";
        return note;
    }

    void restoreSelected()
    {
        const auto ranked = listed_;
        const QModelIndexList selected = rows_->selectionModel()->selectedRows();
        std::vector<Edit> edits;
        for (const QModelIndex& row : selected)
            edits.append_range(
                ranked->ranking->layers.at(static_cast<std::size_t>(row.row())).edits);
        if (!edits.empty())
            document().report(document().applyFrom(
                ranked->index, edits,
                shown("Take " + counted(static_cast<std::size_t>(selected.size()), "layer") +
                      " back to float")));
    }

    LayerRanker& ranker_;
    std::shared_ptr<const RankedLayers> listed_;
    RowsView* rows_ = new RowsView("Quantised layers",
                                   {{"Layer"}, {"Error if it is float"}, {"What would help"}});
    QLabel* note_ = plainLabel({});
    QToolButton* restore_ = nullptr;
};

} // namespace

Panel* newLayersPanel(Document& document)
{
    return new LayersPanel(document);
}

} // namespace fixpoint
