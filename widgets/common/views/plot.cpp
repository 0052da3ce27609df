#include "widgets/common/views/plot.h"

#include "widgets/common/theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace fixpoint {

Plot::Plot(const QString& name)
{
    setObjectName(name);
    setAccessibleName(name);
    setMinimumWidth(160);
}

void Plot::setData(Data data)
{
    data_ = std::move(data);
    update();
}

QRectF Plot::area() const
{
    const int line = fontMetrics().height() + 4;
    return rect().adjusted(8, line, -8, -line);
}

void Plot::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double decades = 6;
    if (data_.numbers.empty())
        return;
    double greatest = 0;
    for (const double number : data_.numbers)
        greatest = std::isfinite(number) ? std::max(greatest, number) : greatest;
    const QRectF room = area();
    const double step = room.width() / static_cast<double>(data_.numbers.size());
    // Many numbers share a column of pixels, which shows the greatest of them.
    std::vector<double> columns(static_cast<std::size_t>(std::max(room.width(), 0.0)) + 1);
    for (double x = 0; const double number : data_.numbers) {
        const double share = number > 0 ? std::min(number / greatest, 1.0) : 0;
        const double height = data_.isLogarithmic ? 1 + std::log10(share) / decades : share;
        for (auto column = static_cast<std::size_t>(x);
             column < columns.size() && static_cast<double>(column) < x + step; ++column)
            columns[column] = std::max(columns[column], height);
        x += step;
    }
    QPainter painter(this);
    for (double x = room.left(); const double height : columns)
        painter.fillRect(QRectF(x++, room.bottom(), 1, -1 - height * room.height()),
                         theme().accent);
    if (data_.marked)
        painter.fillRect(QRectF(room.left() + step * (static_cast<double>(*data_.marked) + 0.5) - 1,
                                room.top(), 2, room.height()),
                         theme().warning);
    painter.setPen(theme().faint);
    const QRect text = rect().adjusted(8, 2, -8, -2);
    painter.drawText(text, Qt::AlignTop, data_.title + ", up to " + data_.describe(greatest));
    painter.drawText(text, Qt::AlignBottom, data_.first);
    painter.drawText(text, Qt::AlignBottom | Qt::AlignRight, data_.last);
}

void Plot::mousePressEvent(QMouseEvent* event)
{
    const double share = (event->position().x() - area().left()) / area().width();
    if (const auto choose = data_.choose;
        choose && share >= 0 && share < 1 && !data_.numbers.empty())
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
