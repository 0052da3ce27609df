#include "widgets/common/flow_layout.h"

#include <QWidget>

#include <ranges>

namespace fixpoint {

QLayoutItem* FlowLayout::takeAt(int index)
{
    return index >= 0 && index < count() ? items_.takeAt(index) : nullptr;
}

QList<QRect> FlowLayout::placesIn(const QRect& rect) const
{
    constexpr int narrowestStretched = 150;
    const QRect room = rect.marginsRemoved(contentsMargins());
    QList<QRect> places;
    QPoint next = room.topLeft();
    int rowHeight = 0;
    for (const QLayoutItem* item : items_) {
        if (item->isEmpty()) {
            places.append(QRect());
            continue;
        }
        const bool stretches = item->widget()->sizePolicy().horizontalStretch() > 0;
        const int wanted =
            std::min(stretches ? narrowestStretched : item->sizeHint().width(), room.width());
        if (next.x() + wanted > room.right() + 1)
            next = {room.left(), next.y() + std::exchange(rowHeight, 0) + spacing()};
        const int width = stretches ? room.right() + 1 - next.x() : wanted;
        const int height =
            item->hasHeightForWidth() ? item->heightForWidth(width) : item->sizeHint().height();
        rowHeight = std::max(rowHeight, height);
        places.append({next, QSize(width, rowHeight)});
        next.rx() += width + spacing();
    }
    return places;
}

int FlowLayout::heightForWidth(int width) const
{
    int height = 0;
    for (const QRect& place : placesIn({0, 0, width, 0})) {
        if (!place.isNull())
            height = std::max(height, place.bottom() + 1 + contentsMargins().bottom());
    }
    return height;
}

void FlowLayout::setGeometry(const QRect& rect)
{
    QLayout::setGeometry(rect);
    for (const auto [item, place] : std::views::zip(items_, placesIn(rect)))
        item->setGeometry(place);
}

} // namespace fixpoint
