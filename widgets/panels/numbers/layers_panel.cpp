#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/number_searches.h"
#include "widgets/panels/panel.h"

#include <QToolButton>

namespace fixpoint {
namespace {

/// The layers of a quantised model, by what each costs in accuracy.
class LayersPanel final : public Panel {
public:
    explicit LayersPanel(Document& document)
        : Panel(document),
          ranker_(refreshWith<LayerRanker>()),
          rows_(
              new RowsView("Quantised layers",
                           {{"Layer", 340}, {"The error of the outputs with this layer in float"}}))
    {
        addButton("Rank the layers", [this] { ranker_.start(); });
        restore_ = addButton("Take the selected back to float", [this] { restoreSelected(); });
        rows_->setSelectionMode(QAbstractItemView::ExtendedSelection);
        setContent(rows_);
    }

    void refresh() override
    {
        const auto result = ranker_.result();
        const bool isRanked = result && *result;
        restore_->setEnabled(isRanked);
        rows_->setEmptyText(result && !isRanked
                                ? shown(result->error().message)
                                : "For a quantised model. In Verify, choose the float "
                                  "model to compare with, and real inputs: random ones lie outside "
                                  "the calibrated ranges. Then rank the layers.");
        rows_->setRows(
            isRanked ? (*result)->layers.size() : 0,
            [result, model = scene().model()](std::size_t row) {
                const LayerHarm& layer = (*result)->layers[row];
                return Row{{shown(describeNode(model, layer.node)),
                            shown(asPercent(layer.errorWithout) + ", from " +
                                  asPercent((*result)->error))}};
            },
            [this, result](std::size_t row) {
                document().navigator().reveal((*result)->layers[row].node);
            });
        if (isRanked)
            rows_->markRow(0);
    }

private:
    void restoreSelected()
    {
        const auto result = ranker_.result();
        const QModelIndexList selected = rows_->selectionModel()->selectedRows();
        std::vector<Edit> edits;
        for (const QModelIndex& row : selected)
            edits.append_range((*result)->layers.at(static_cast<std::size_t>(row.row())).edits);
        if (!edits.empty())
            document().applyOrReport(
                edits, shown("Take " + counted(static_cast<std::size_t>(selected.size()), "layer") +
                             " back to float"));
    }

    LayerRanker& ranker_;
    RowsView* rows_;
    QToolButton* restore_ = nullptr;
};

} // namespace

Panel* newLayersPanel(Document& document)
{
    return new LayersPanel(document);
}

} // namespace fixpoint
