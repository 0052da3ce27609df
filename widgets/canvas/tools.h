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

std::unique_ptr<Tool> panTool(Canvas& canvas, QPointF start);
std::unique_ptr<Tool> minimapTool(Canvas& canvas, const QRectF& minimap);
/// Selects the nodes in a rectangle.
std::unique_ptr<Tool> bandTool(Canvas& canvas, QPointF start);
/// Connects a value to the input that it is dropped on.
std::unique_ptr<Tool> wireTool(Canvas& canvas, const Port& source);

} // namespace fixpoint
