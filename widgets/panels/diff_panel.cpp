#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/findings.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/model_choice.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/panels.h"

#include <QLabel>
#include <QToolButton>

namespace fixpoint {
namespace {

class DiffPanel final : public Panel {
public:
    explicit DiffPanel(Document& document)
        : Panel(document, "Diff"),
          rows_(new RowsView("Diff", {{"", 90}, {}})),
          summary_(plainLabel({}))
    {
        Findings& findings = document.findings();
        addButton("Against the file as opened",
                  [&] { findings.compareWith(document.history().opened(), "the file as opened"); });
        addButton("Against another model…", [this] {
            chooseModel(this, this->document(), [this](Model other, const QString& name) {
                this->document().findings().compareWith(std::move(other), name);
            });
        });
        stop_ = addButton("Stop", [&] { findings.compareWith(std::nullopt); });
        addControl(summary_, 1);
        setContent(rows_);
        connect(&findings, &Findings::differencesChanged, this, &DiffPanel::invalidate);
    }

    void refresh() override
    {
        using What = Difference::What;
        const Findings& findings = document().findings();
        const QString other = findings.comparisonTitle();
        stop_->setEnabled(!other.isEmpty() && !document().preview());
        summary_->setText(
            other.isEmpty()
                ? ""
                : QString("%1 against %2")
                      .arg(shown(counted(findings.differences().size(), "difference")), other));
        rows_->setEmptyText(other.isEmpty() ? "Choose a model to compare this one with." : "");
        const auto differences =
            std::make_shared<const std::vector<Difference>>(findings.differences());
        rows_->setRows(
            differences->size(),
            [differences](std::size_t row) {
                const Difference& difference = (*differences)[row];
                const QColor colour = difference.what == What::Removed ? theme().error
                                      : difference.what == What::Type  ? theme().faint
                                                                       : theme().good;
                return Row{{shown(toString(difference.what)), shown(difference.text)}, colour};
            },
            [this, differences](std::size_t row) {
                if (const Difference& difference = (*differences)[row]; difference.value)
                    document().navigator().reveal(difference.value);
                else
                    document().navigator().reveal(difference.node);
            });
    }

private:
    RowsView* rows_;
    QLabel* summary_;
    QToolButton* stop_ = nullptr;
};

} // namespace

QWidget* newDiffPanel(Document& document)
{
    return new DiffPanel(document);
}

} // namespace fixpoint
