#include "core/layout/box_text.h"
#include "core/transform/dequantise/quantised_node.h"
#include "widgets/canvas/marks.h"
#include "widgets/common/theme.h"

namespace fixpoint {

/// Beside the result of each quantised layer, the bits of its weights.
void markBits(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    marks.noters.emplace_back([&scene](const Port& port) {
        const Box& box = (*scene.diagram)[port.box];
        if (!nodeShownBy(*scene.diagram, box))
            return Note{};
        for (const NodeId node : scene.diagram->nodesIn(box)) {
            if (const std::optional<int> bits = bitsOfWeights(scene.index(), node))
                return Note{QString("%1 bits").arg(*bits),
                            *bits < 8 ? theme().accent : theme().faint};
        }
        return Note{};
    });
}

} // namespace fixpoint
