#pragma once

#include "widgets/canvas/marks.h"

#include <QImage>

class QPainter;

namespace fixpoint {

/// The whole diagram, stretched into a strip at the right edge, in the widget's coordinates.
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
