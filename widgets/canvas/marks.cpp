#include "widgets/canvas/marks.h"

#include "widgets/canvas/overlays/overlays.h"
#include "widgets/document/navigator.h"

namespace fixpoint {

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

Marks::Marks(const Document& document) : boxes(document.scene()->diagram->boxes.size() + 1)
{
    for (const OverlayType& overlay : overlayTypes()) {
        if (!overlay.caption || document.navigator().showsOverlay(overlay.id))
            overlay.mark(document, *this);
    }
    const Diagram& diagram = *document.scene()->diagram;
    const Selection& selection = document.navigator().selection();
    for (const NodeId node : selection.nodes) {
        if (const BoxId box = diagram.boxOf(node);
            box && (selection.module.empty() ||
                    (diagram[box].module &&
                     (*diagram.modules)[diagram[box].module].path == selection.module)))
            at(box).isSelected = true;
    }
}

} // namespace fixpoint
