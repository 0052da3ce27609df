#pragma once

#include "widgets/canvas/geometry.h"
#include "widgets/document/document.h"

// What clicks and keys on the canvas mean for the selection.

namespace fixpoint {

/// The value under the pointer, which may be a constant in a row of a box.
ValueId valueAt(const Scene& scene, const Hit& hit);
/// After a run, that of a value shows its tensor.
QString toolTipAt(const Document& document, const Hit& hit);

/// `point` is in the diagram's coordinates. A click on a dimension also asks why it is so.
void pick(Document& document, const Hit& hit, QPointF point, bool adds);
/// Opens a module or a body, closes a frame, or follows a stub.
void activate(Document& document, const Hit& hit);
/// Selects the nearest box in a direction, along an edge where there is one.
void moveSelection(Document& document, QPointF direction, QPointF fallback, bool adds);

/// The box that was selected last; that of a module's first node where the module is open.
BoxId selectedBox(const Document& document, const Scene& scene);

} // namespace fixpoint
