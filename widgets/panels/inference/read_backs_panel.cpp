#include "core/explain/stalls.h"
#include "widgets/common/grouped_rows_view.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/spotlight.h"
#include "widgets/panels/panel.h"

#include <QCheckBox>
#include <QToolButton>

namespace fixpoint {
namespace {

/// Where the CPU waits for the GPU, why, and the edit that would spare it that.
class ReadBacksPanel final : public Panel {
public:
    explicit ReadBacksPanel(Document& document)
        : Panel(document), rows_(new GroupedRowsView("Read-backs", {{}}))
    {
        auto* marks = new QCheckBox("Mark them on the canvas");
        Navigator& navigator = document.navigator();
        connect(marks, &QCheckBox::clicked, this,
                [&navigator](bool isOn) { navigator.setShowsOverlay("read-backs", isOn); });
        connect(&document, &Document::marksChanged, this,
                [&navigator, marks] { marks->setChecked(navigator.showsOverlay("read-backs")); });
        addControl(marks);
        remedy_ = addButton("Remedy", [this] { applyRemedy(); });
        setContent(rows_);

        rows_->setEmptyText("The CPU never waits for the GPU.");
    }

    void refresh() override
    {
        const auto analysis = scene().analysis;
        if (std::exchange(listed_, analysis) == analysis)
            return;
        remedy_->hide();
        const auto groups =
            std::make_shared<const std::vector<LikeReadBacks>>(likeReadBacksIn(*analysis));
        const auto stallOf = [=](GroupedRowsView::Place place) {
            return stallAt(*analysis, *(*groups)[place.group][place.member.value_or(0)]);
        };
        rows_->setGroups(
            {std::from_range, *groups | std::views::transform(std::ranges::size)},
            [=](GroupedRowsView::Place place) {
                const std::size_t count = place.member ? 1 : (*groups)[place.group].size();
                return Row{
                    {(count > 1 ? QString("At %1 places alike. The first: ").arg(count) : "") +
                     shown(withShortPaths(stallOf(place).sentence))}};
            },
            [=, this](GroupedRowsView::Place place) { choose(stallOf(place)); });
    }

private:
    void choose(Stall stall)
    {
        static constexpr std::array captions{"", "Store it as a constant",
                                             "Fix the input to a value…", "Bind the sizes…"};
        chosen_ = std::move(stall);
        remedy_->setText(captions.at(std::to_underlying(chosen_.remedy)));
        remedy_->setVisible(chosen_.remedy != Stall::Remedy::None);
        document().finding<Spotlight>().light(chosen_.path);
        document().navigator().reveal(listed_->producer(chosen_.cause), chosen_.cause);
    }

    void applyRemedy()
    {
        document().navigator().reveal(listed_->producer(chosen_.cause), chosen_.cause);
        if (chosen_.edit)
            document().startPreview({*chosen_.edit});
        else
            emit document().commandWanted(chosen_.remedy == Stall::Remedy::FixInput ? "fix_input"
                                                                                    : "bind");
    }

    GroupedRowsView* rows_;
    QToolButton* remedy_ = nullptr;
    std::shared_ptr<const Analysis> listed_;
    Stall chosen_;
};

} // namespace

Panel* newReadBacksPanel(Document& document)
{
    return new ReadBacksPanel(document);
}

} // namespace fixpoint
