#include "widgets/canvas/scene_painter.h"
#include "widgets/common/theme.h"
#include "widgets/common/views/plot.h"
#include "widgets/findings/costing.h"
#include "widgets/findings/verifier.h"

#include <cmath>

namespace fixpoint {

void markDrift(const Document& document, Marks& marks)
{
    const Verifier& verifier = document.finding<Verifier>();
    const auto run = verifier.verification();
    if (!run)
        return;
    const Scene& scene = *document.scene();
    if (run->judgement && run->judgement->verdict() != Verdict::Same) {
        // The colours span the errors from a hundredth of a per cent to a hundred per cent.
        constexpr double decades = 4;
        const double tolerance = run->tolerance();
        std::unordered_map<BoxId, double> errors;
        for (const ValueDrift& drift : run->drift.values) {
            const ValueId value = verifier.inScene(drift.value);
            double& error =
                errors[value ? boxAround(scene, scene.index().definition(value).producer)
                             : BoxId{}];
            error = std::max(error, drift.error);
            if (drift.error > tolerance)
                marks.notes[value] << QString::fromStdString(asPercent(drift.error));
        }
        for (const auto& [box, error] : errors)
            marks.at(box).fill = marks.at(box).distantFill =
                heatColour(1 + std::log10(error) / decades).rgba();
    }
    for (const auto& [node, word] :
         {std::pair(run->originNode(), "origin"), std::pair(run->firstOverflow, "overflow")}) {
        const BoxId marked = node ? boxAround(scene, verifier.inScene(node)) : BoxId{};
        marks.at(marked).halo = theme().warning.rgba();
        marks.painters.emplace_back([=](ScenePainter& painter, BoxId box) {
            if (box == marked)
                painter.addBadge(box, word, theme().warning);
        });
    }
}

void markCost(const Document& document, Marks& marks)
{
    const Coster& coster = document.finding<Coster>();
    const Scene& scene = *document.scene();
    if (!coster.hasAmounts() || !scene.viewpoint.path.empty())
        return;
    std::vector<double> amounts(scene.diagram->boxes.size());
    for (const NodeId node : scene.index().graph(Model::mainGraph).order) {
        if (const BoxId box = scene.diagram->boxOf(node))
            amounts[box.index] += coster.amountOf(node);
    }
    const double most = amounts.empty() ? 0 : std::ranges::max(amounts);
    for (std::size_t box = 0; box < amounts.size() && most > 0; ++box) {
        if (!scene.diagram->boxes[box].value)
            marks.boxes[box].fill = marks.boxes[box].distantFill =
                heatColour(std::sqrt(amounts[box] / most)).rgba();
    }
    marks.painters.emplace_back(
        [&coster, amounts = std::move(amounts)](ScenePainter& painter, BoxId box) {
            if (amounts[box.index] > 0)
                painter.addBadge(box, coster.format(amounts[box.index]), theme().faint);
        });
}

} // namespace fixpoint
