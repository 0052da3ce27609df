#include "widgets/canvas/minimap.h"

#include "widgets/canvas/geometry.h"
#include "widgets/common/theme.h"

#include <QPainter>

namespace fixpoint {
namespace {

constexpr double minimapMargin = 8;
constexpr double minimapWidth = 64;
constexpr double tallestMinimap = 260;
constexpr std::size_t mostMinimapBoxes = 1000;

void paintPanel(QPainter& painter, const QRectF& rect)
{
    painter.fillRect(rect, theme().card);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().border);
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(rect.adjusted(-0.5, -0.5, 0.5, 0.5), 2, 2);
}

QRectF scaledInto(const QRectF& target, const Rect& bounds, const QRectF& rect)
{
    const double across = target.width() / bounds.width;
    const double down = target.height() / bounds.height;
    return {target.x() + (rect.x() - bounds.x) * across, target.y() + (rect.y() - bounds.y) * down,
            std::max(rect.width() * across, 1.0), std::max(rect.height() * down, 1.0)};
}

} // namespace

QRectF Minimap::rectIn(const QRect& canvas, const Diagram& diagram, const QRectF& visible)
{
    const Rect& bounds = diagram.bounds;
    if (diagram.boxes.empty() || visible.contains(toQt(bounds)))
        return {};
    const double height = std::round(
        std::clamp(minimapWidth * bounds.height / bounds.width, 40.0,
                   std::max(40.0, std::min(tallestMinimap, canvas.height() - 2 * minimapMargin))));
    return {canvas.width() - minimapMargin - minimapWidth, canvas.height() - minimapMargin - height,
            minimapWidth, height};
}

QPointF Minimap::toDiagram(const QRectF& rect, const Diagram& diagram, QPointF point)
{
    const Rect& bounds = diagram.bounds;
    return {bounds.x + std::clamp((point.x() - rect.x()) / rect.width(), 0.0, 1.0) * bounds.width,
            bounds.y +
                std::clamp((point.y() - rect.y()) / rect.height(), 0.0, 1.0) * bounds.height};
}

void Minimap::paint(QPainter& painter, const QRectF& rect, const Diagram& diagram,
                    const Marks& marks, const QRectF& visible)
{
    if (rect.isEmpty())
        return;
    if (picture_.size() != rect.size().toSize()) {
        picture_ = QImage(rect.size().toSize(), QImage::Format_ARGB32_Premultiplied);
        picture_.fill(Qt::transparent);
        QPainter small(&picture_);
        const std::size_t stride = diagram.boxes.size() / mostMinimapBoxes + 1;
        const QColor colour = withAlpha(theme().faint, 0.6);
        for (std::size_t box = 0; box < diagram.boxes.size(); box += stride)
            small.fillRect(
                scaledInto(picture_.rect(), diagram.bounds, toQt(diagram.boxes[box].rect)), colour);
    }
    paintPanel(painter, rect);
    painter.drawImage(rect, picture_);
    for (const BoxId box : marks.failed)
        painter.fillRect(
            scaledInto(rect, diagram.bounds, toQt(diagram[box].rect)).adjusted(-2, -1, 2, 1),
            theme().error);

    painter.setPen(theme().accent);
    painter.setBrush(withAlpha(theme().accent, 0.15));
    painter.drawRect(scaledInto(rect, diagram.bounds, visible) & rect);
}

} // namespace fixpoint
