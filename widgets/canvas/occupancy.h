#pragma once

#include <QRectF>

#include <span>
#include <vector>

namespace fixpoint {

/// The parts of a picture that must not be covered: boxes, labels, and each badge once it is there.
class Occupancy {
public:
    void take(const QRectF& rect) { taken_.push_back(rect); }
    std::span<const QRectF> taken() const { return taken_; }

    /// Takes the first of the wishes that is free. Where none is, the first moves in a direction
    /// until it is.
    QRectF place(std::initializer_list<QRectF> wishes, Qt::Orientation escape = Qt::Horizontal);

private:
    /// Null where the rectangle is free.
    const QRectF* obstacleTo(const QRectF& rect) const;

    std::vector<QRectF> taken_;
};

} // namespace fixpoint
