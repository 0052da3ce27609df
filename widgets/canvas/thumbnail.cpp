#include "widgets/canvas/thumbnail.h"

#include "core/layout/box_text.h"
#include "widgets/canvas/geometry.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"

#include <QPainter>

namespace fixpoint {

QImage thumbnailOf(const Diagram& diagram, const Analysis& analysis, ScopeId scope)
{
    constexpr int density = 2;
    constexpr double border = 14;
    constexpr double leastScale = 0.3;
    constexpr double largestScale = 0.55;
    const QColor grey(0x8b94a1);

    const Rect bounds = diagram.bounds.grown(border);
    const double scale = std::clamp(thumbnailSize.width() / bounds.width, leastScale, largestScale);
    QRectF part({}, QSizeF(thumbnailSize) / scale);
    part.moveCenter(toQt(bounds.centre()));
    // A small graph shows its middle, where more happens than at its input.
    part.moveTop(std::min(part.top(), bounds.y + part.height() / 2));

    QImage image(thumbnailSize * density, QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(scale * density, scale * density);
    painter.translate(-part.topLeft());
    painter.setFont(canvasFont(15, true));

    const Diagram::Slice slice = diagram.between(part.top(), part.bottom());
    for (const std::uint32_t edge : slice.edges) {
        const std::span<const Point> points = diagram.pointsOf(diagram.edges[edge]);
        painter.strokePath(curveThrough(points), QPen(grey, 2));
    }
    for (const std::uint32_t index : slice.boxes) {
        const Box& box = diagram.boxes[index];
        const bool hasFailed = box.node && scope &&
                               analysis.at(analysis.site(scope, box.node)).health == Health::Failed;
        const double radius = box.value ? box.rect.height / 2 : cornerRadius;
        painter.setPen(Qt::NoPen);
        painter.setBrush(box.value   ? grey
                         : hasFailed ? QColor(failedColour)
                                     : fillOf(analysis.model(), diagram, box));
        painter.drawRoundedRect(toQt(box.rect), radius, radius);
        painter.setPen(Qt::white);
        painter.drawText(toQt(box.rect), Qt::AlignCenter,
                         QFontMetricsF(painter.font())
                             .elidedText(shown(textOf(diagram, box, analysis, scope).title),
                                         Qt::ElideRight, box.rect.width));
    }
    return image;
}

} // namespace fixpoint
