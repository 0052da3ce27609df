#include "widgets/canvas/scene_painter.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

#include <QPainter>

#include <ranges>

// The overlays that show parts of the trace.

namespace fixpoint {
namespace {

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
                                 shown(toString(asked->kind)) + "? " + shown(toString(asked->fate)),
                                 QPen(theme().of(asked->fate), 1.5,
                                      asked->fate > Fate::Granted ? Qt::DashLine : Qt::SolidLine));
        });
}

void markReadBacks(const Document& document, Marks& marks)
{
    const Analysis& analysis = *document.scene()->analysis;
    for (const ReadBack& readBack : analysis.readBacks()) {
        QStringList& notes = marks.notes[analysis.valueAt(readBack.slot)];
        if (!notes.contains("read-back"))
            notes << "read-back";
    }
}

void markBreakpoints(const Document& document, Marks& marks)
{
    const Diagram& diagram = *document.scene()->diagram;
    for (const ValueId value : document.stepper().breakpoints().values)
        marks.notes[value] << "breakpoint";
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
