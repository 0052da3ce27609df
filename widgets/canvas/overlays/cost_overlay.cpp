#include "widgets/canvas/scene_painter.h"
#include "widgets/common/theme.h"
#include "widgets/common/views/plot.h"
#include "widgets/findings/costing.h"

#include <cmath>

namespace fixpoint {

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
