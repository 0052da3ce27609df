#include "core/infer/types/callee.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/explainer.h"
#include "widgets/panels/panel.h"

#include <QCheckBox>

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

private:
    RowsView* rows_;
};

class ChangesPanel final : public EventsPanel {
public:
    explicit ChangesPanel(Document& document)
        : EventsPanel(document, "Changes",
                      {{"Iteration", 70}, {"Value", 260}, {"Change", 310}, {"Cause"}})
    {
    }

    void refresh() override
    {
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
                                : nodeAt(analysis, event.site)}};
            },
            "Nothing changed in this step.");
    }
};

class PreferencesPanel final : public EventsPanel {
public:
    explicit PreferencesPanel(Document& document)
        : EventsPanel(document, "Preferences",
                      {{"Fate", 80},
                       {"Iteration", 70},
                       {"Node", 320},
                       {"Asks for", 280},
                       {"As", 100},
                       {"Because"}})
    {
    }

    void refresh() override
    {
        list(
            true,
            [](const Analysis& analysis, const Event& event) {
                const Preference& asked = analysis.preferences()[event.detail];
                return Row{{shown(toString(asked.fate)), QString::number(asked.iteration),
                            nodeAt(analysis, asked.site), shown(nameAt(analysis, asked.slot)),
                            shown(toString(asked.kind)), shown(explanationOf(asked.fate))},
                           theme().of(asked.fate)};
            },
            "No node has asked for a value on the host.");
    }
};

class ReadBacksPanel final : public Panel {
public:
    explicit ReadBacksPanel(Document& document)
        : Panel(document),
          rows_(new RowsView("Read-backs", {{"Value", 340}, {"First needed by", 380}, {"Because"}}))
    {
        auto* marks = new QCheckBox("Mark them on the canvas");
        Navigator& navigator = document.navigator();
        connect(marks, &QCheckBox::clicked, this,
                [&navigator](bool isOn) { navigator.setShowsOverlay("read-backs", isOn); });
        connect(&document, &Document::marksChanged, this,
                [&navigator, marks] { marks->setChecked(navigator.showsOverlay("read-backs")); });
        addControl(marks);
        setContent(rows_);
        rows_->setEmptyText("The host never waits for the device.");
    }

    void refresh() override
    {
        const auto analysis = scene().analysis;
        rows_->setRows(
            analysis->readBacks().size(),
            [analysis](std::size_t row) {
                const auto [slot, site, reason] = analysis->readBacks()[row];
                return Row{{shown(nameAt(*analysis, slot)), nodeAt(*analysis, site),
                            shown(explanationOf(reason))}};
            },
            [this, analysis](std::size_t row) {
                document().navigator().reveal(SiteId{}, analysis->readBacks()[row].slot);
            });
    }

private:
    RowsView* rows_;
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

Panel* newReadBacksPanel(Document& document)
{
    return new ReadBacksPanel(document);
}

Panel* newWhyPanel(Document& document)
{
    return new WhyPanel(document);
}

} // namespace fixpoint
