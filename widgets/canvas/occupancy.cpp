#include "widgets/canvas/occupancy.h"

#include <algorithm>

namespace fixpoint {

const QRectF* Occupancy::obstacleTo(const QRectF& rect) const
{
    const auto found = std::ranges::find_if(taken_, [&](const QRectF& other) {
        return other.top() < rect.bottom() && rect.top() < other.bottom() &&
               other.left() < rect.right() && rect.left() < other.right();
    });
    return found == taken_.end() ? nullptr : &*found;
}

QRectF Occupancy::place(std::initializer_list<QRectF> wishes, Qt::Orientation escape)
{
    constexpr double clearance = 3;
    const auto free =
        std::ranges::find_if(wishes, [&](const QRectF& wish) { return !obstacleTo(wish); });
    if (free != wishes.end())
        return taken_.emplace_back(*free);
    QRectF rect = *wishes.begin();
    while (const QRectF* obstacle = obstacleTo(rect)) {
        if (escape == Qt::Horizontal)
            rect.moveLeft(obstacle->right() + clearance);
        else
            rect.moveTop(obstacle->bottom() + clearance);
    }
    return taken_.emplace_back(rect);
}

} // namespace fixpoint
