#include "core/explain/steps.h"
#include "core/infer/types/callee.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/explainer.h"
#include "widgets/panels/panel.h"

#include <QLabel>

#include <ranges>

// The panels that list parts of the trace.

namespace fixpoint {
namespace {

QString nodeAt(const Analysis& analysis, SiteId site)
{
    return site ? shown(describeNode(analysis.model(), analysis.nodeIdAt(site))) : QString();
}

/// The events of one sort up to the current step, the newest iteration first.
class EventsPanel : public Panel {
protected:
    EventsPanel(Document& document, const QString& name,
                const std::vector<RowsView::Column>& columns)
        : Panel(document), rows_(new RowsView(name, columns))
    {
        setContent(rows_);
        connect(&document.stepper(), &Stepper::changed, this, &EventsPanel::invalidate);
    }

    void list(bool wantsAsked, const std::function<Row(const Analysis&, const Event&)>& rowOf,
              const QString& emptyText)
    {
        const auto analysis = scene().analysis;
        const Stepper& stepper = document().stepper();
        const auto events = std::make_shared<std::vector<const Event*>>();
        for (const IterationSummary& iteration :
             analysis->trace().iterations() | std::views::reverse) {
            const Step begin =
                std::max(iteration.begin, stepper.isAtEnd() || wantsAsked ? 0 : stepper.since());
            for (Step step = begin; step < std::min(iteration.end, stepper.step()); ++step) {
                const Event& event = analysis->trace().events()[step];
                if (event.what != Event::What::PhaseBegins &&
                    (event.what == Event::What::Asked) == wantsAsked)
                    events->push_back(&event);
            }
        }
        rows_->setEmptyText(emptyText);
        rows_->setRows(
            events->size(), [=](std::size_t row) { return rowOf(*analysis, *(*events)[row]); },
            [this, events](std::size_t row) {
                document().navigator().reveal((*events)[row]->site, (*events)[row]->slot);
            });
    }

    RowsView* rows_;
};

class ChangesPanel final : public EventsPanel {
public:
    explicit ChangesPanel(Document& document)
        : EventsPanel(document, "Changes",
                      {{"Iteration", 70}, {"Value", 180}, {"Change", 220}, {"Cause"}})
    {
    }

    void refresh() override
    {
        if (document().stepper().showsRewrites())
            return listRewrites();
        list(
            false,
            [](const Analysis& analysis, const Event& event) {
                const bool wasAsked =
                    event.what == Event::What::Moved && event.detail != Event::noDetail;
                return Row{{QString::number(event.iteration),
                            event.slot ? shown(nameAt(analysis, event.slot)) : "",
                            shownChange(analysis, event),
                            wasAsked
                                ? "asked for by " +
                                      nodeAt(analysis, analysis.preferences()[event.detail].site)
                            : event.site ? shown(lessonOf(analysis, event))
                                         : ""}};
            },
            "Nothing changed in this step.");
    }

private:
    void listRewrites()
    {
        const Stepper& stepper = document().stepper();
        const auto listed = std::make_shared<std::vector<std::pair<std::size_t, Rewrite>>>();
        const std::span<const Rewrite> done = stepper.doneRewrites();
        for (std::size_t round = stepper.rounds().size(); round > 0; --round) {
            const IterationSummary& steps = stepper.rounds()[round - 1];
            for (Step step = steps.begin; step < steps.end && step < done.size(); ++step)
                listed->emplace_back(round, done[step]);
        }
        rows_->setRows(
            listed->size(),
            [listed, model = scene().model()](std::size_t row) {
                const auto& [round, rewrite] = (*listed)[row];
                return Row{{QString::number(round),
                            rewrite.node ? shown(model.nameOf(rewrite.node)) : QString(),
                            shown(rewrite.pattern), shown(rewrite.sentence)}};
            },
            [this, listed](std::size_t row) {
                if (const NodeId node = (*listed)[row].second.node; scene().index().contains(node))
                    document().navigator().reveal(node);
            });
    }
};

class PreferencesPanel final : public EventsPanel {
public:
    explicit PreferencesPanel(Document& document)
        : EventsPanel(document, "Preferences",
                      {{"Fate", 80},
                       {"Iteration", 70},
                       {"Node", 190},
                       {"Asks for", 130},
                       {"Where", 200},
                       {"Because"}})
    {
        addControl(plainLabel("A preference is a node's wish to get an input on the CPU. Only "
                              "constants can be moved there."),
                   1);
    }

    void refresh() override
    {
        list(
            true,
            [](const Analysis& analysis, const Event& event) {
                const Preference& asked = analysis.preferences()[event.detail];
                return Row{{shown(toString(asked.fate)), QString::number(asked.iteration),
                            nodeAt(analysis, asked.site), shown(nameAt(analysis, asked.slot)),
                            shown(placeOf(asked.kind)), inWindowWords(explanationOf(asked.fate))},
                           theme().of(asked.fate)};
            },
            "No node has asked for a value on the CPU.");
    }
};

class WhyPanel final : public Panel {
public:
    explicit WhyPanel(Document& document) : Panel(document), rows_(new RowsView("Why", {{}}))
    {
        setContent(rows_);
        connect(&refreshWith<Explainer>(), &Explainer::asked, this, &Panel::hasNews);
    }

    void refresh() override
    {
        const auto& explainer = document().finding<Explainer>();
        const auto answer = explainer.result();
        rows_->setEmptyText(
            explainer.standing() == Standing::Pending
                ? "Working it out…"
                : "Click a dimension on the canvas, or one of the inspector's Why buttons.");
        rows_->setRows(
            answer ? answer->links.size() : 0,
            [answer](std::size_t row) {
                const Link& link = answer->links[row];
                return Row{{QString(4LL * link.depth, ' ') + shown(link.text)}};
            },
            [this, answer](std::size_t row) {
                document().navigator().reveal(answer->links[row].site, answer->links[row].slot);
            });
    }

private:
    RowsView* rows_;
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

Panel* newWhyPanel(Document& document)
{
    return new WhyPanel(document);
}

} // namespace fixpoint
