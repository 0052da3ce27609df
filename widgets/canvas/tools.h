#pragma once

#include "widgets/canvas/geometry.h"

class QPainter;

// What a drag does. A tool lives from the start of one drag to its end.

namespace fixpoint {

class Canvas;

/// Points are in the widget's coordinates.
class Tool {
public:
    virtual ~Tool() = default;

    virtual void move(QPointF point) = 0;
    virtual void finish() {}
    /// In the diagram's coordinates.
    virtual void paint(QPainter& /*painter*/) const {}
};

/// With Shift, it selects the nodes in a rectangle. From a label, it connects the value to the
/// input that it is dropped on. Otherwise it pans.
std::unique_ptr<Tool> dragTool(Canvas& canvas, QPointF start, PortId label, bool hasShift);

} // namespace fixpoint
