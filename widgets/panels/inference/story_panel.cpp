#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/stepper.h"
#include "widgets/panels/panel.h"

namespace fixpoint {
namespace {

/// The steps of inference that tell something, each with its sentence.
class StoryPanel final : public Panel {
public:
    explicit StoryPanel(Document& document) : Panel(document)
    {
        rows_->wrapLastColumn();
        rows_->setEmptyText("Finding the steps that tell something…");
        setContent(rows_);
        connect(&document, &Document::storyChanged, this, &StoryPanel::invalidate);
        connect(&document.stepper(), &Stepper::changed, this, [this, &document] {
            // Only once, so that it stays closed for whoever closes it.
            if (document.stepper().moment() && !std::exchange(hasComeForward_, true))
                emit hasNews();
            markMoment();
        });
    }

    void refresh() override
    {
        const Story& story = document().stepper().story();
        rows_->setRows(
            story.size(),
            [story](std::size_t row) {
                return Row{{shown(toString(story[row].sort)), shown(story[row].sentence)},
                           theme().of(story[row].sort)};
            },
            [this](std::size_t row) { document().stepper().goToMoment(row); });
        markMoment();
    }

private:
    void markMoment()
    {
        const std::optional<std::size_t> moment = document().stepper().moment();
        if (!moment)
            return rows_->clearSelection();
        // A row that was clicked stays under the pointer.
        if (rows_->currentRow() != moment)
            QTimer::singleShot(0, rows_, [this] {
                rows_->scrollTo(rows_->currentIndex(), QAbstractItemView::PositionAtCenter);
            });
        rows_->markRow(*moment);
    }

    RowsView* rows_ = new RowsView("Story", {{}, {}});
    bool hasComeForward_ = false;
};

} // namespace

Panel* newStoryPanel(Document& document)
{
    return new StoryPanel(document);
}

} // namespace fixpoint
