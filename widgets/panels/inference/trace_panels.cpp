#include "core/explain/chapters.h"
#include "core/explain/like_events.h"
#include "core/explain/steps.h"
#include "widgets/canvas/style.h"
#include "widgets/common/grouped_rows_view.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/panels/panel.h"

#include <QLabel>

#include <ranges>

// The panels that list parts of the trace.

namespace fixpoint {
namespace {

using Place = GroupedRowsView::Place;

/// Events up to the current step, with like ones as one row.
class EventsPanel : public Panel {
protected:
    EventsPanel(Document& document, const QString& name,
                const std::vector<RowsView::Column>& columns)
        : Panel(document), rows_(new GroupedRowsView(name, columns))
    {
        setContent(rows_);
        connect(&document.stepper(), &Stepper::changed, this, &EventsPanel::followStep);
    }

    virtual void followStep() { invalidate(); }

    /// `startOf` gives the cells before the sentence.
    void list(std::vector<LikeEvents> found,
              const std::function<Row(const Analysis&, const Event&)>& startOf)
    {
        const auto analysis = scene().analysis;
        const auto groups = std::make_shared<const std::vector<LikeEvents>>(std::move(found));
        const auto eventAt = [=](Place place) -> const Event& {
            return analysis->trace().events()[(*groups)[place.group][place.member.value_or(0)]];
        };
        rows_->setGroups(
            {std::from_range, *groups | std::views::transform(std::ranges::size)},
            [=](Place place) {
                Row row = startOf(*analysis, eventAt(place));
                row.cells << shown(
                    withShortPaths(place.member ? lessonOf(*analysis, eventAt(place))
                                                : describe(*analysis, (*groups)[place.group])));
                return row;
            },
            [=, this](Place place) {
                document().navigator().reveal(eventAt(place).site, eventAt(place).slot);
            });
    }

    GroupedRowsView* rows_;
};

class ChangesPanel final : public EventsPanel {
public:
    explicit ChangesPanel(Document& document)
        : EventsPanel(document, "Changes", {{"Round"}, {"What changes"}})
    {
        rows_->setEmptyText("Nothing changed in this step.");
    }

    void refresh() override
    {
        const Stepper& stepper = document().stepper();
        listsTransform_ = stepper.subject() == Stepper::Subject::Transform;
        if (listsTransform_) {
            listChapters();
            return followStep();
        }
        if (stepper.isReplaying())
            return listReplay();
        list(likeChangesIn(*scene().analysis, stepper.isAtEnd() ? 0 : stepper.since(),
                           stepper.step()),
             [](const Analysis& /*analysis*/, const Event& event) {
                 return Row{{QString::number(event.iteration)}};
             });
    }

private:
    /// The list of a transform is whole at every step, and its rows make steps.
    void followStep() override
    {
        const Stepper& stepper = document().stepper();
        if (!listsTransform_ || stepper.subject() != Stepper::Subject::Transform)
            return invalidate();
        // A row that was clicked stays as it is.
        if (!stepper.recentRewrites().empty() && !rows_->hasFocus())
            markPosition();
    }

    void markPosition()
    {
        const Stepper& stepper = document().stepper();
        const auto end = std::ranges::lower_bound(stepper.chapters(), stepper.position());
        const Step start = end == stepper.chapters().begin() ? 0 : end[-1];
        Place place{static_cast<std::size_t>(end - stepper.chapters().begin())};
        if (stepper.recentRewrites().size() == 1)
            place.member = stepper.position() - start - 1;
        rows_->mark(place);
    }

    void listChapters()
    {
        const Stepper& stepper = document().stepper();
        const auto rewrites =
            std::make_shared<const std::vector<Rewrite>>(std::from_range, stepper.rewrites());
        std::vector<Step> starts{0};
        std::vector<std::size_t> sizes;
        std::vector<std::ptrdiff_t> rounds;
        for (const Step end : stepper.chapters()) {
            sizes.push_back(end - starts.back());
            starts.push_back(end);
            rounds.push_back(
                std::ranges::lower_bound(stepper.rounds(), end, {}, &IterationSummary::end) -
                stepper.rounds().begin() + 1);
        }
        rows_->setGroups(
            sizes,
            [=](Place place) {
                const auto chapter =
                    std::span(*rewrites).subspan(starts[place.group], sizes[place.group]);
                return Row{{QString::number(rounds[place.group]),
                            shown(withShortPaths(place.member ? chapter[*place.member].sentence
                                                              : describeChapter(chapter)))}};
            },
            [this, starts](Place place) {
                document().stepper().goToRewrite(starts[place.group] +
                                                 static_cast<Step>(place.member.value_or(0)) + 1);
            });
    }

    /// The newest first.
    void listReplay()
    {
        const auto done = std::make_shared<const std::vector<Rewrite>>(
            std::from_range, document().stepper().doneRewrites() | std::views::reverse);
        rows_->setGroups(
            std::vector<std::size_t>(done->size(), 1),
            [done](Place place) { return Row{{"", shown((*done)[place.group].sentence)}}; },
            [this, done](Place place) {
                document().navigator().reveal((*done)[place.group].node);
            });
    }

    bool listsTransform_ = false;
};

class PreferencesPanel final : public EventsPanel {
public:
    explicit PreferencesPanel(Document& document)
        : EventsPanel(document, "Preferences", {{"Outcome"}, {"Round"}, {"Who asks for what"}})
    {
        addControl(plainLabel("A preference is a node's wish to get an input on the CPU. Only "
                              "constants can be moved there."),
                   1);
        rows_->setEmptyText("No node has asked for a value on the CPU.");
    }

    void refresh() override
    {
        list(likePreferencesIn(*scene().analysis, 0, document().stepper().step()),
             [](const Analysis& analysis, const Event& event) {
                 const Fate fate = analysis.preferences()[event.detail].fate;
                 return Row{{shownFate(fate), QString::number(event.iteration)}, theme().of(fate)};
             });
    }
};

} // namespace

Panel* newChangesPanel(Document& document)
{
    return new ChangesPanel(document);
}

Panel* newPreferencesPanel(Document& document)
{
    return new PreferencesPanel(document);
}

} // namespace fixpoint
