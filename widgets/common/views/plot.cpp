#include "widgets/common/views/plot.h"

#include "widgets/common/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace fixpoint {
namespace {

constexpr double plottedDecades = 6;
constexpr int plotMargin = 8;
constexpr int tickLength = 3;
/// At the bottom, the middle and the top. Half of the decades is a whole number of them.
constexpr std::array tickHeights{0.0, 0.5, 1.0};

} // namespace

Plot::Plot(const QString& name)
{
    setObjectName(name);
    setAccessibleName(name);
    setMinimumSize(160, 110);
}

void Plot::setData(Data data)
{
    data_ = std::move(data);
    greatest_ = 0;
    for (const double number : data_.numbers)
        greatest_ = std::isfinite(number) ? std::max(greatest_, number) : greatest_;
    update();
}

QString Plot::tickAt(double height) const
{
    return data_.describe(
        greatest_ * (data_.isLogarithmic ? std::pow(10, (height - 1) * plottedDecades) : height));
}

QRectF Plot::area() const
{
    int widestTick = 0;
    for (const double height : tickHeights)
        widestTick = std::max(widestTick, fontMetrics().horizontalAdvance(tickAt(height)));
    const int line = fontMetrics().height();
    return rect().adjusted(plotMargin + widestTick + 2 * tickLength, 2 * line, -plotMargin,
                           -line - 2 * tickLength);
}

void Plot::paintAxes(QPainter& painter, const QRectF& room) const
{
    const double line = fontMetrics().height();
    for (const double height : tickHeights) {
        const double y = std::round(room.bottom() - height * room.height());
        painter.fillRect(QRectF(room.left() - tickLength, y, room.width() + tickLength, 1),
                         height == 0 ? theme().faint : theme().hairline());
        painter.setPen(theme().faint);
        painter.drawText(QRectF(0, y - line / 2, room.left() - 2 * tickLength, line),
                         Qt::AlignRight, tickAt(height));
    }
    painter.fillRect(QRectF(room.left() - 1, room.top(), 1, room.height()), theme().faint);
    const QRectF below(room.left(), room.bottom() + tickLength, room.width(), line);
    painter.drawText(below, Qt::AlignLeft, data_.first);
    painter.drawText(below, Qt::AlignRight, data_.last);
    painter.setPen(theme().text);
    painter.drawText(rect().adjusted(plotMargin, tickLength, 0, 0), Qt::AlignTop,
                     fontMetrics().elidedText(data_.title, Qt::ElideRight, width() - plotMargin));
}

void Plot::paintEvent(QPaintEvent* /*event*/)
{
    if (data_.numbers.empty())
        return;
    const QRectF room = area();
    const double step = room.width() / static_cast<double>(data_.numbers.size());
    // Many numbers share a column of pixels, which shows the greatest of them.
    std::vector<double> columns(static_cast<std::size_t>(std::max(room.width(), 0.0)));
    for (double x = 0; const double number : data_.numbers) {
        const double share = number > 0 ? std::min(number / greatest_, 1.0) : 0;
        const double height = data_.isLogarithmic ? 1 + std::log10(share) / plottedDecades : share;
        for (auto column = static_cast<std::size_t>(x);
             column < columns.size() && static_cast<double>(column) < x + step; ++column)
            columns[column] = std::max(columns[column], height);
        x += step;
    }

    QPainter painter(this);
    paintAxes(painter, room);
    for (double x = room.left(); const double height : columns)
        painter.fillRect(QRectF(x++, room.bottom(), 1, -height * room.height()), theme().accent);
    if (data_.marked)
        painter.fillRect(QRectF(room.left() + step * (static_cast<double>(*data_.marked) + 0.5) - 1,
                                room.top(), 2, room.height()),
                         theme().warning);
}

void Plot::mousePressEvent(QMouseEvent* event)
{
    const auto choose = data_.choose;
    if (!choose || data_.numbers.empty())
        return;
    const double share = (event->position().x() - area().left()) / area().width();
    if (share >= 0 && share < 1)
        choose(static_cast<std::size_t>(share * static_cast<double>(data_.numbers.size())));
}

QColor heatColour(double share)
{
    const auto mix = [&](int cold, int hot) {
        return static_cast<int>(std::lerp(cold, hot, std::clamp(share, 0.0, 1.0)));
    };
    return {mix(104, 226), mix(116, 104), mix(134, 0)};
}

} // namespace fixpoint
