#include "core/infer/types/callee.h"
#include "widgets/canvas/scene_painter.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/edit_replay.h"

#include <QPainter>

#include <ranges>

// The overlays that show parts of the trace.

namespace fixpoint {
namespace {

Note waitNote()
{
    return {"GPU waits", theme().warning};
}

BoxId boxOfEvent(const Scene& scene, const Event& event)
{
    const Analysis& analysis = *scene.analysis;
    return event.site
               ? boxAround(scene, analysis.scopeOf(event.site), analysis.nodeIdAt(event.site))
               : BoxId{};
}

} // namespace

void markChanges(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    const QRgb changed = theme().changed.rgba();
    std::unordered_map<BoxId, std::uint32_t> inModules;
    for (const Event& event : document.stepper().recentEvents()) {
        if (event.what == Event::What::Asked)
            continue;
        BoxId box = boxOfEvent(scene, event);
        if (!box && event.what == Event::What::Moved)
            box = boxShowing(scene, scene.analysis->valueAt(event.slot));
        marks.at(box).distantFill = changed;
        if (box && (*scene.diagram)[box].module)
            ++inModules[box];
    }
    marks.painters.emplace_back([counts = std::move(inModules)](ScenePainter& painter, BoxId box) {
        if (counts.contains(box))
            painter.addBadge(box, counts.at(box), "changed", theme().warning);
    });
}

/// The path along which the GPU comes to wait, where the story is at that.
void markStory(const Document& document, Marks& marks)
{
    const Stepper& stepper = document.stepper();
    const Moment* moment = stepper.moment() ? &stepper.story()[*stepper.moment()] : nullptr;
    if (!moment || moment->sort != Moment::Sort::Wait)
        return;
    const Scene& scene = *document.scene();
    for (const SlotId slot : moment->path) {
        marks.litValues.insert(scene.analysis->valueAt(slot));
        BoxMarks& box = marks.at(boxShowing(scene, scene.analysis->valueAt(slot)));
        box.isLit = true;
        box.halo = theme().lit.rgba();
    }
    marks.at(boxAround(scene, scene.analysis->nodeIdAt(moment->site))).isLit = true;
    marks.notes[scene.analysis->valueAt(moment->slot)].push_back(waitNote());
}

/// The nodes that have been rewritten so far, each with its last pattern. In the source of a
/// transform, those that it has removed fade.
void markRewrites(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    const Stepper& stepper = document.stepper();
    for (const Rewrite& rewrite : stepper.recentRewrites()) {
        BoxMarks& box = marks.at(boxAround(scene, stepper.nodeOf(rewrite)));
        box.distantFill = box.halo = theme().changed.rgba();
    }
    std::unordered_map<BoxId, std::pair<std::uint32_t, std::string>> badges;
    for (const Rewrite& rewrite : stepper.doneRewrites()) {
        const BoxId box =
            rewrite.pattern.empty() ? BoxId{} : boxAround(scene, stepper.nodeOf(rewrite));
        if (!box)
            continue;
        auto& [count, text] = badges[box];
        text = ++count == 1 || text == rewrite.pattern ? rewrite.pattern : "rewrites";
        if ((*scene.diagram)[box].node == rewrite.node && stepper.isRemoved(rewrite.node))
            marks.at(box).isGone = true;
    }
    marks.painters.emplace_back([badges = std::move(badges)](ScenePainter& painter, BoxId box) {
        if (const auto found = badges.find(box); found != badges.end())
            painter.addBadge(box, found->second.first, found->second.second.c_str(),
                             theme().accent);
    });
}

void markReplay(const Document& document, Marks& marks)
{
    const auto wave = document.finding<EditReplay>().latest();
    const Stepper& stepper = document.stepper();
    if (!wave || stepper.subject() != Stepper::Subject::Edit)
        return;
    const std::size_t done = stepper.doneRewrites().size();
    for (std::size_t step = done - stepper.recentRewrites().size(); step < wave->steps.size();
         ++step) {
        for (const ValueId value :
             document.scene()->model().nodes[wave->steps[step].node].outputs) {
            if (wave->before.index().contains(value) &&
                wave->before.type(value) != document.scene()->analysis->type(value))
                (step < done ? marks.justReached : marks.unreached)[value] =
                    &wave->before.type(value);
        }
    }
}

/// A closed card hides the Quantize and Dequantize behind it, so its edge tells of them.
void markQuantisation(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    marks.noters.emplace_back([&scene](const Port& port) {
        const Box& box = (*scene.diagram)[port.box];
        if (!box.module || !nodeShownBy(*scene.diagram, box))
            return Note{};
        const Node& last = scene.model().nodes[scene.diagram->nodesIn(box).back()];
        if (!requantizes(last) || !last.input(0) || last.output(0) != port.value)
            return Note{};
        const DType from = scene.analysis->type(scene.slotOf(last.input(0))).dtype;
        const DType to = scene.analysis->type(scene.slotOf(last.output(0))).dtype;
        return Note{bitWidth(from) < bitWidth(to) ? "Q/DQ " + shown(toString(from)) : "Quantize",
                    theme().faint};
    });
}

/// Those of the last step or, in the converged state, those of the selected node.
void markPreferences(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    const Analysis& analysis = *scene.analysis;
    std::unordered_multimap<BoxId, const Preference*> byAsker;
    for (const Event& event : document.stepper().recentEvents()) {
        const BoxId box = event.what == Event::What::Asked ? boxOfEvent(scene, event) : BoxId{};
        if (box && (*scene.diagram)[box].node == analysis.nodeIdAt(event.site))
            byAsker.emplace(box, &analysis.preferences()[event.detail]);
    }
    const NodeId selected = document.navigator().selection().node();
    if (const SiteId site = scene.siteOf(selected); site && document.stepper().isAtEnd()) {
        for (const Preference& preference : analysis.preferences()) {
            if (preference.site == site)
                byAsker.emplace(scene.diagram->boxOf(selected), &preference);
        }
    }
    marks.painters.emplace_back(
        [&analysis, arrows = std::move(byAsker)](ScenePainter& painter, BoxId box) {
            const auto [first, last] = arrows.equal_range(box);
            for (const auto& [asker, asked] : std::ranges::subrange(first, last))
                painter.addArrow(box, analysis.valueAt(asked->slot),
                                 "wants it on the CPU: " + shownFate(asked->fate),
                                 QPen(theme().of(asked->fate), 1.5,
                                      asked->fate > Fate::Granted ? Qt::DashLine : Qt::SolidLine));
        });
}

void markReadBacks(const Document& document, Marks& marks)
{
    const Analysis& analysis = *document.scene()->analysis;
    for (const ReadBack& readBack : analysis.readBacks()) {
        std::vector<Note>& notes = marks.notes[analysis.valueAt(readBack.slot)];
        if (!std::ranges::contains(notes, waitNote().text, &Note::text))
            notes.push_back(waitNote());
    }
}

void markBreakpoints(const Document& document, Marks& marks)
{
    const Diagram& diagram = *document.scene()->diagram;
    for (const ValueId value : document.stepper().breakpoints().values)
        marks.notes[value].push_back({"breakpoint", theme().error});
    std::unordered_set<BoxId> stops;
    for (const NodeId node : document.stepper().breakpoints().nodes)
        stops.insert(diagram.boxOf(node));
    marks.painters.emplace_back([&diagram, stops](ScenePainter& scenePainter, BoxId box) {
        if (!stops.contains(box))
            return;
        QPainter& painter = scenePainter.painter();
        const Rect& rect = diagram[box].rect;
        painter.setPen(QPen(theme().canvas, 1.5));
        painter.setBrush(theme().error);
        painter.drawEllipse(QPointF(rect.x, rect.y + metrics::titleHeight / 2), 6, 6);
    });
}

} // namespace fixpoint
