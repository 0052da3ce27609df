#pragma once

#include "core/explain/labels.h"
#include "core/layout/diagram.h"

#include <QFont>
#include <QPainterPath>

// Where things are on the canvas, in the diagram's coordinates.

namespace fixpoint {

inline QPointF toQt(Point point)
{
    return {point.x, point.y};
}

inline QRectF toQt(const Rect& rect)
{
    return {rect.x, rect.y, rect.width, rect.height};
}

QFont canvasFont(int pixels = 11, bool isBold = false);
QPainterPath curveThrough(std::span<const Point> points);
QRectF rowRect(const Box& box, std::size_t row);
/// Where a frame's name stands.
QRectF tabRect(const Diagram& diagram, const Frame& frame);
/// Where a wire is dropped for one of a node's `count` inputs.
QPointF socketAt(const Box& box, std::size_t input, std::size_t count);

/// For a label of this width in the usual font.
QFont labelFont(double width, double room);
/// Shortened until it fits, as far as that leaves its last axis whole.
Label fitted(Label label, double room, const std::function<double(const QString&)>& widthOf);
/// The axis whose dimension stands at this distance from the middle of a value's label.
std::optional<std::size_t> axisInLabel(const Label& whole, double room, double offset);

/// What lies under a point. At most one of the first four is set.
struct Hit {
    BoxId box;
    PortId label;
    const Edge* edge = nullptr;
    ModuleId frame;
    /// Of the box.
    std::optional<std::size_t> row;
    /// Of the label, the edge, or an input, output or stub.
    ValueId value;
};

/// An edge counts within `reach` of the point.
Hit hitAt(const Diagram& diagram, QPointF point, double reach);

} // namespace fixpoint
