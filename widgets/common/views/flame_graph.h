#pragma once

#include <QWidget>

namespace fixpoint {

/// Nested bars, each as wide as its amount and below its parent.
class FlameGraph final : public QWidget {
public:
    struct Bar {
        QString name;
        double amount = 0;
        int depth = 0;
    };

    FlameGraph();

    /// Each bar comes before its children. `choose` is called for a click.
    void setBars(std::vector<Bar> bars, std::function<void(std::size_t)> choose);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    std::vector<QRectF> places() const;

    std::vector<Bar> bars_;
    std::function<void(std::size_t)> choose_;
};

} // namespace fixpoint
