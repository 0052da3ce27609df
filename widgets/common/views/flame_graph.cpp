#include "widgets/common/views/flame_graph.h"

#include "widgets/common/views/plot.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fixpoint {

FlameGraph::FlameGraph()
{
    setObjectName("Flame graph");
    setAccessibleName("Flame graph");
}

void FlameGraph::setBars(std::vector<Bar> bars, std::function<void(std::size_t)> choose)
{
    bars_ = std::move(bars);
    choose_ = std::move(choose);
    update();
}

std::vector<QRectF> FlameGraph::places() const
{
    const double rowHeight = fontMetrics().height() + 4;
    std::vector<QRectF> rects;
    std::map<int, double> nextLeft;
    for (const auto& [name, amount, depth] : bars_) {
        const double share = bars_[0].amount > 0 ? amount / bars_[0].amount : 0;
        nextLeft[depth + 1] = nextLeft[depth];
        nextLeft[depth] =
            rects.emplace_back(nextLeft[depth], depth * rowHeight, share * width(), rowHeight)
                .right();
    }
    return rects;
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setPen(Qt::white);
    for (const auto& [bar, rect] : std::views::zip(bars_, places())) {
        if (rect.width() < 2)
            continue;
        painter.fillRect(rect.adjusted(0, 0, -1, -1),
                         heatColour(std::sqrt(rect.width() / width())));
        painter.drawText(
            rect.adjusted(3, 0, -3, 0), Qt::AlignVCenter,
            fontMetrics().elidedText(bar.name, Qt::ElideRight, static_cast<int>(rect.width()) - 6));
    }
}

void FlameGraph::mousePressEvent(QMouseEvent* event)
{
    const std::vector<QRectF> rects = places();
    const auto hit = std::ranges::find_if(
        rects, [&](const QRectF& rect) { return rect.contains(event->position()); });
    if (const auto choose = choose_; hit != rects.end())
        choose(static_cast<std::size_t>(hit - rects.begin()));
}

} // namespace fixpoint
