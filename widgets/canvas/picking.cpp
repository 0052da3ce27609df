#include "widgets/canvas/picking.h"

#include "core/explain/steps.h"
#include "core/layout/box_text.h"
#include "widgets/canvas/marks.h"
#include "widgets/common/text.h"
#include "widgets/common/views/tensor_views.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/explainer.h"

namespace fixpoint {
namespace {

template <class Id>
void toggle(std::vector<Id>& list, Id id)
{
    if (std::erase(list, id) == 0)
        list.push_back(id);
}

} // namespace

ValueId valueAt(const Scene& scene, const Hit& hit)
{
    if (!hit.row)
        return hit.value;
    const BoxText text =
        textOf(*scene.diagram, (*scene.diagram)[hit.box], *scene.analysis, scene.scope);
    return *hit.row < text.rows.size() ? text.rows[*hit.row].value : ValueId{};
}

QString toolTipAt(const Document& document, const Hit& hit)
{
    const Scene& scene = *document.scene();
    QStringList lines;
    if (const ValueId value = valueAt(scene, hit)) {
        lines << shown(scene.model().values[value].name);
        if (const LiveValue* numbers = document.finding<Debugger>().reached(value);
            numbers && numbers->statistics) {
            lines << shown(label(numbers->trips.back().type()) + ", " +
                           toString(*numbers->statistics));
            return asToolTip(lines.join('\n')) +
                   glimpseOf(numbers->trips.back(), *numbers->statistics);
        }
        if (const SlotId slot = scene.slotOf(value))
            lines << shown(label(scene.analysis->type(slot)))
                  << shown(fmt::format("{}: {}. {}", toString(scene.analysis->kind(slot)),
                                       placeOf(scene.analysis->kind(slot)),
                                       meaningOf(scene.analysis->kind(slot))));
    } else if (const ModuleId module = hit.box ? (*scene.diagram)[hit.box].module : hit.frame) {
        lines << shown((*scene.diagram->modules)[module].path)
              << (hit.box ? "Double-click to open" : "Double-click to collapse");
    } else if (hit.box) {
        const NodeId node = (*scene.diagram)[hit.box].node;
        lines << shown(scene.model().nameOf(node));
        for (const Problem& problem : scene.analysis->problems()) {
            if (problem.node == node)
                lines << shown(problem.message);
        }
    }
    return asToolTip(lines.join('\n'));
}

void pick(Document& document, const Hit& hit, QPointF point, bool adds)
{
    const auto& scene = document.scene();
    const Diagram& diagram = *scene->diagram;
    Navigator& navigator = document.navigator();
    Selection selection = adds ? navigator.selection() : Selection{};
    selection.module.clear();
    const ValueId value = valueAt(*scene, hit);
    if (const ModuleId module = hit.box ? diagram[hit.box].module : hit.frame; module && !adds)
        return navigator.selectModule(module);
    if (value) {
        toggle(selection.values, value);
    } else if (hit.box) {
        for (const NodeId node : diagram.nodesIn(diagram[hit.box]))
            toggle(selection.nodes, node);
    }
    navigator.select(std::move(selection));

    const SlotId slot = hit.label ? scene->slotOf(value) : SlotId{};
    const auto axis = slot ? axisInLabel(scene->labeller.labelOf(scene->analysis->type(slot)),
                                         diagram[hit.label].room, point.x() - diagram[hit.label].x)
                           : std::nullopt;
    if (axis && !adds)
        document.finding<Explainer>().ask(Question{value, Question::Subject::Size, *axis});
    else if (navigator.selection().isEmpty())
        document.finding<Explainer>().ask(std::nullopt);
}

void activate(Document& document, const Hit& hit)
{
    const Diagram& diagram = *document.scene()->diagram;
    Navigator& navigator = document.navigator();
    if (hit.frame)
        navigator.setExpanded(hit.frame, false);
    else if (hit.box && diagram[hit.box].module)
        navigator.setExpanded(diagram[hit.box].module, true);
    else if (hit.box && diagram[hit.box].node)
        navigator.enter(diagram[hit.box].node);
    else if (hit.value)
        navigator.reveal(hit.value);
}

BoxId selectedBox(const Document& document, const Scene& scene)
{
    const Selection& selection = document.navigator().selection();
    if (selection.nodes.empty())
        return selection.values.empty() ? BoxId{} : boxShowing(scene, selection.values.back());
    const NodeId node = selection.module.empty() ? selection.nodes.back() : selection.nodes.front();
    if (const BoxId box = scene.diagram->boxOf(node); box || !scene.index().contains(node))
        return box;
    return boxShowing(scene, scene.model().nodes[node].output(0));
}

void moveSelection(Document& document, QPointF direction, QPointF fallback, bool adds)
{
    constexpr double reach = 1500;
    const auto& scene = document.scene();
    const Diagram& diagram = *scene->diagram;
    const BoxId current = selectedBox(document, *scene);
    const QPointF from =
        current ? QPointF(diagram[current].rect.centre().x, diagram[current].rect.y) : fallback;
    const auto isJoined = [&](BoxId upper, BoxId lower) {
        return std::ranges::any_of(diagram.edgesInto(lower), [&](const Edge& edge) {
            return diagram[edge.from].box == upper;
        });
    };
    std::pair<double, BoxId> best{HUGE_VAL, {}};
    for (const std::uint32_t index : diagram.between(from.y() - reach, from.y() + reach).boxes) {
        const Box& box = diagram.boxes[index];
        const BoxId id{index};
        const QPointF offset = QPointF(box.rect.centre().x, box.rect.y) - from;
        const double ahead = QPointF::dotProduct(offset, direction);
        if (box.kind == Box::Kind::Stub || box.kind == Box::Kind::Output || (current && ahead <= 0))
            continue;
        const bool follows =
            current && direction.y() != 0 && (isJoined(current, id) || isJoined(id, current));
        const double aside = (offset - ahead * direction).manhattanLength();
        best = std::min(best, {(std::abs(ahead) + 3 * aside) / (follows ? 100 : 1), id});
    }
    if (!best.second)
        return;
    pick(document, {.box = best.second, .value = diagram[best.second].value}, {}, adds);
    emit document.navigator().revealed();
}

} // namespace fixpoint
