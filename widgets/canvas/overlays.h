#pragma once

#include "widgets/canvas/marks.h"

#include <QImage>

class QPainter;

// What floats above the canvas, in the widget's coordinates.

namespace fixpoint {

/// The line style of each kind, in the lower left corner.
void paintLegend(QPainter& painter, const QRect& canvas);

/// The whole diagram, stretched into a strip at the right edge.
class Minimap {
public:
    /// Empty where the diagram fits the canvas.
    static QRectF rectIn(const QRect& canvas, const Diagram& diagram, const QRectF& visible);
    static QPointF toDiagram(const QRectF& rect, const Diagram& diagram, QPointF point);

    void paint(QPainter& painter, const QRectF& rect, const Diagram& diagram, const Marks& marks,
               const QRectF& visible);
    void invalidate() { picture_ = {}; }

private:
    QImage picture_;
};

} // namespace fixpoint
