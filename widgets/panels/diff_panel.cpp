#include "core/diff/like_differences.h"
#include "core/support/text.h"
#include "widgets/common/grouped_rows_view.h"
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
          rows_(new GroupedRowsView("Diff", {{}, {}})),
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
        connect(&document, &Document::historyChanged, this, &DiffPanel::invalidate);
    }

    void refresh() override
    {

        const QString other = comparer_.title();
        const auto differences = document().isUpToDate() ? comparer_.result() : nullptr;
        stop_->setEnabled(!other.isEmpty() && !document().preview());
        if (other.isEmpty())
            summary_->clear();
        else if (document().showsSourceOfPreview())
            summary_->setText("The differences show at the end of the timeline.");
        else if (differences)
            summary_->setText(shown(counted(differences->size(), "difference")) + " against " +
                              other);
        else
            summary_->setText("Not yet compared with " + other);
        rows_->setEmptyText(other.isEmpty() ? "Choose a model to compare this one with." : "");
        list(differences ? differences : std::make_shared<const std::vector<Difference>>());
    }

private:
    void list(const std::shared_ptr<const std::vector<Difference>>& differences)
    {
        const auto groups =
            std::make_shared<const std::vector<LikeDifferences>>(likeDifferencesIn(*differences));
        const auto differenceAt = [=](GroupedRowsView::Place place) -> const Difference& {
            return (*differences)[(*groups)[place.group].positions[place.member.value_or(0)]];
        };
        std::vector<std::size_t> sizes;
        for (const LikeDifferences& group : *groups)
            sizes.push_back(group.positions.size());
        rows_->setGroups(
            std::move(sizes),
            [=](GroupedRowsView::Place place) {
                const Difference& difference = differenceAt(place);
                return Row{{shown(toString(difference.what)),
                            shown(place.member ? difference.text : (*groups)[place.group].text)},
                           difference.what == Difference::What::Type ? theme().faint
                                                                     : theme().warning};
            },
            [=, this](GroupedRowsView::Place place) {
                if (const Difference& difference = differenceAt(place); difference.value)
                    document().navigator().reveal(difference.value);
                else
                    document().navigator().reveal(difference.node ? difference.node
                                                                  : difference.neighbour);
            });
    }

    Comparer& comparer_;
    GroupedRowsView* rows_;
    QLabel* summary_;
    QToolButton* stop_ = nullptr;
};

} // namespace

Panel* newDiffPanel(Document& document)
{
    return new DiffPanel(document);
}

} // namespace fixpoint
