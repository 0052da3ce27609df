#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/comparer.h"
#include "widgets/panels/model_choice.h"
#include "widgets/panels/panel.h"

#include <QLabel>
#include <QToolButton>

namespace fixpoint {
namespace {

class DiffPanel final : public Panel {
public:
    explicit DiffPanel(Document& document)
        : Panel(document),
          comparer_(refreshWith<Comparer>()),
          rows_(new RowsView("Diff", {{"", 90}, {}})),
          summary_(plainLabel({}))
    {
        addButton("Against the file as opened", [this, &document] {
            comparer_.compareWith(document.history().opened(), "the file as opened");
        });
        addButton("Against another model…", [this, &document] {
            chooseModel(this, document, [this](Model other, const QString& name) {
                comparer_.compareWith(std::move(other), name);
            });
        });
        stop_ = addButton("Stop", [this] { comparer_.compareWith(std::nullopt); });
        summary_->setObjectName("Diff summary");
        addControl(summary_, 1);
        setContent(rows_);
        connect(&document, &Document::historyChanged, this, [this, &document] {
            invalidate();
            if (document.preview() && document.preview()->isWholeModel)
                emit hasNews();
        });
    }

    void refresh() override
    {
        using What = Difference::What;
        const QString other = comparer_.title();
        const auto differences = document().isUpToDate() ? comparer_.result() : nullptr;
        stop_->setEnabled(!other.isEmpty() && !document().preview());
        if (other.isEmpty())
            summary_->clear();
        else if (differences)
            summary_->setText(shown(counted(differences->size(), "difference")) + " against " +
                              other);
        else
            summary_->setText("Not yet compared with " + other);
        rows_->setEmptyText(other.isEmpty() ? "Choose a model to compare this one with." : "");
        rows_->setRows(
            differences ? differences->size() : 0,
            [differences](std::size_t row) {
                const Difference& difference = (*differences)[row];
                const QColor colour =
                    difference.what == What::Type ? theme().faint : theme().warning;
                return Row{{shown(toString(difference.what)), shown(difference.text)}, colour};
            },
            [this, differences](std::size_t row) {
                if (const Difference& difference = (*differences)[row]; difference.value)
                    document().navigator().reveal(difference.value);
                else
                    document().navigator().reveal(difference.node ? difference.node
                                                                  : difference.neighbour);
            });
    }

private:
    Comparer& comparer_;
    RowsView* rows_;
    QLabel* summary_;
    QToolButton* stop_ = nullptr;
};

} // namespace

Panel* newDiffPanel(Document& document)
{
    return new DiffPanel(document);
}

} // namespace fixpoint
