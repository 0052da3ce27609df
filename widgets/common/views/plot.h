#pragma once

#include <QWidget>

namespace fixpoint {

/// Numbers over their positions, as an area between two axes.
class Plot final : public QWidget {
public:
    struct Data {
        QString title;
        std::vector<double> numbers;
        /// Beneath its two ends.
        QString first;
        QString last;
        std::function<QString(double)> describe;
        /// Called for a click.
        std::function<void(std::size_t)> choose;
        /// Whether it spans the six powers of ten below the greatest number.
        bool isLogarithmic = false;
        std::optional<std::size_t> marked;
    };

    explicit Plot(const QString& name);

    void setData(Data data);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// From 0 at the bottom to 1 at the top.
    QString tickAt(double height) const;
    QRectF area() const;
    void paintAxes(QPainter& painter, const QRectF& room) const;

    Data data_;
    double greatest_ = 0;
};

/// From the least of something, at 0, to the most, at 1. White text can be read on all of it.
QColor heatColour(double share);

} // namespace fixpoint
