#include "widgets/canvas/marks.h"

#include "widgets/document/findings.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

namespace fixpoint {
namespace {

/// The box of a node, or of the node that it lies inside.
BoxId boxAround(const Scene& scene, ScopeId scope, NodeId node)
{
    for (; scope && scope != scene.scope; scope = scene.analysis->scope(scope).parent)
        node = scene.analysis->scope(scope).caller;
    return scope ? scene.diagram->boxOf(node) : BoxId{};
}

} // namespace

BoxId boxShowing(const Scene& scene, ValueId value)
{
    const Diagram& diagram = *scene.diagram;
    if (!scene.index().contains(value))
        return {};
    if (const PortId port = diagram.portOf(value))
        return diagram[port].box;
    if (const BoxId own = diagram.boxOf(scene.index().definition(value).producer))
        return own;
    const std::span<const Use> uses = scene.index().uses(value);
    return uses.empty() ? BoxId{} : diagram.boxOf(uses[0].node);
}

Marks::Marks(const Document& document) : boxes(document.scene()->diagram->boxes.size())
{
    const Scene& scene = *document.scene();
    const Analysis& analysis = *scene.analysis;
    const Diagram& diagram = *scene.diagram;
    const Stepper& stepper = document.stepper();
    const Findings& findings = document.findings();
    const Selection& selection = document.navigator().selection();
    BoxMarks nowhere;
    const auto at = [&](BoxId box) -> BoxMarks& { return box ? boxes[box.index] : nowhere; };

    for (const Problem& problem : analysis.problems()) {
        BoxMarks& marks = at(problem.node ? boxAround(scene, problem.scope, problem.node)
                                          : boxShowing(scene, problem.value));
        if (problem.severity != Severity::Note && stepOf(analysis, problem) <= stepper.step())
            ++(problem.severity == Severity::Error ? marks.errors : marks.warnings);
    }
    for (const Event& event : stepper.recentEvents()) {
        const BoxId box = event.site ? boxAround(scene, analysis.scopeOf(event.site),
                                                 analysis.nodeIdAt(event.site))
                                     : BoxId{};
        if (event.what != Event::What::Asked)
            ++at(box ? box
                 : event.what == Event::What::Moved
                     ? boxShowing(scene, analysis.valueAt(event.slot))
                     : box)
                  .changes;
        else if (box && diagram[box].node == analysis.nodeIdAt(event.site))
            arrows.emplace(box, &analysis.preferences()[event.detail]);
    }
    if (const SiteId site = stepper.isAtEnd() ? scene.siteOf(selection.node()) : SiteId{}) {
        for (const Preference& preference : analysis.preferences()) {
            if (preference.site == site)
                arrows.emplace(diagram.boxOf(selection.node()), &preference);
        }
    }
    for (const NodeId node : selection.nodes) {
        if (const BoxId box = diagram.boxOf(node);
            box && (selection.module.empty() ||
                    (diagram[box].module &&
                     (*diagram.modules)[diagram[box].module].path == selection.module)))
            at(box).isSelected = true;
    }
    for (const ValueId value : findings.litValues())
        at(boxShowing(scene, value)).isLit = true;
    for (const Difference& difference : findings.differences())
        at(diagram.boxOf(difference.node)).differs |= difference.what != Difference::What::Type;
    for (const NodeId node : stepper.breakpoints().nodes)
        at(diagram.boxOf(node)).hasBreakpoint = true;
    for (const ReadBack& readBack :
         findings.marksReadBacks() ? analysis.readBacks() : std::span<const ReadBack>())
        readBacks.insert(analysis.valueAt(readBack.slot));
}

} // namespace fixpoint
