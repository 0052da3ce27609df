#include "widgets/canvas/geometry.h"

#include "core/ir/type_text.h"
#include "widgets/common/text.h"

#include <QFontMetricsF>

#include <ranges>

namespace fixpoint {
namespace {

/// How far a label is squeezed before it loses an axis.
constexpr double narrowestLabel = 0.72;

constexpr double labelReach = 90;

} // namespace

QFont canvasFont(int pixels, bool isBold)
{
    QFont font;
    font.setPixelSize(pixels);
    font.setWeight(isBold ? QFont::DemiBold : QFont::Normal);
    // Hinted text would change its width with the zoom.
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

QPainterPath curveThrough(std::span<const Point> points)
{
    QPainterPath path(toQt(points.front()));
    for (const auto [from, to] : points | std::views::pairwise) {
        const double middle = (from.y + to.y) / 2;
        if (from.x == to.x)
            path.lineTo(toQt(to));
        else
            path.cubicTo({from.x, middle}, {to.x, middle}, toQt(to));
    }
    return path;
}

QRectF rowRect(const Box& box, std::size_t row)
{
    return {box.rect.x,
            box.rect.y + metrics::titleHeight + 3 + metrics::rowHeight * static_cast<double>(row),
            box.rect.width, metrics::rowHeight};
}

QRectF tabRect(const Diagram& diagram, const Frame& frame)
{
    // Along the left side, where nested frames do not cover each other.
    const double length = QFontMetricsF(canvasFont(10))
                              .horizontalAdvance(shown((*diagram.modules)[frame.module].name)) +
                          12;
    return {frame.rect.x, frame.rect.y, 14, std::min(length, frame.rect.height)};
}

QPointF socketAt(const Box& box, std::size_t input, std::size_t count)
{
    return {box.rect.x +
                box.rect.width * (static_cast<double>(input) + 0.5) / static_cast<double>(count),
            box.rect.y};
}

QFont labelFont(double width, double room)
{
    QFont font = canvasFont();
    if (width > room)
        font.setStretch(static_cast<int>(100 * std::max(room / width, narrowestLabel)));
    return font;
}

Label fitted(Label label, double room, const std::function<double(const QString&)>& widthOf)
{
    while (narrowestLabel * widthOf(QString::fromStdString(label.text())) > room &&
           label.shorten()) {
    }
    return label;
}

std::optional<std::size_t> axisInLabel(const Label& whole, double room, double offset)
{
    const QFontMetricsF font(canvasFont());
    const auto widthOf = [&](const QString& text) { return font.horizontalAdvance(text); };
    const Label label = fitted(whole, room, widthOf);
    const double width = widthOf(QString::fromStdString(label.text()));
    const double x = offset / std::clamp(room / width, narrowestLabel, 1.0) + width / 2;
    QString start = QString::fromStdString(label.head);
    if (x < widthOf(start))
        return std::nullopt;
    for (std::size_t axis = 0; axis < label.axes.size(); ++axis) {
        start += QString::fromStdString(label.axes[axis]) + ", ";
        if (x < widthOf(start))
            return axis;
    }
    return std::nullopt;
}

Hit hitAt(const Diagram& diagram, QPointF point, double reach)
{
    const Diagram::Slice slice = diagram.between(point.y() - reach, point.y() + reach);
    for (const std::uint32_t index : slice.boxes) {
        const Box& box = diagram.boxes[index];
        if (toQt(box.rect).contains(point)) {
            const double below = point.y() - rowRect(box, 0).top();
            return {.box = BoxId{index},
                    .row = below > 0
                               ? std::optional(static_cast<std::size_t>(below / metrics::rowHeight))
                               : std::nullopt,
                    .value = box.value};
        }
        for (std::uint32_t port = box.firstPort; port < box.firstPort + box.portCount; ++port) {
            if (toQt(diagram.labelOf(diagram.ports[port])).adjusted(0, -5, 0, 0).contains(point) &&
                std::abs(point.x() - diagram.ports[port].x) <
                    labelReach + diagram.ports[port].room / 8)
                return {.label = PortId{port}, .value = diagram.ports[port].value};
        }
    }
    QPainterPathStroker stroker;
    stroker.setWidth(2 * reach);
    for (const std::uint32_t index : slice.edges) {
        const Edge& edge = diagram.edges[index];
        const std::span<const Point> points = diagram.pointsOf(edge);
        for (std::size_t part = 0; part + 1 < points.size(); ++part) {
            const QRectF around = QRectF(toQt(points[part]), toQt(points[part + 1]))
                                      .normalized()
                                      .adjusted(-reach, -reach, reach, reach);
            if (around.contains(point) &&
                stroker.createStroke(curveThrough(points.subspan(part, 2))).contains(point))
                return {.edge = &edge, .value = diagram[edge.from].value};
        }
    }
    for (const std::uint32_t index : slice.frames) {
        const Frame& frame = diagram.frames[index];
        if (QRectF(frame.rect.x, frame.rect.y, 14, frame.rect.height).contains(point))
            return {.frame = frame.module};
    }
    return {};
}

} // namespace fixpoint
