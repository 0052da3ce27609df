#pragma once

#include "core/tensor/tensor_statistics.h"

#include <QImage>
#include <QWidget>

class QTableView;

namespace fixpoint {

/// How many elements lie where, from the least to the greatest.
class Histogram : public QWidget {
public:
    Histogram() { setFixedHeight(60); }

    void setDistribution(const Distribution& distribution);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Distribution distribution_;
};

/// A small tensor can be edited, if there is a `commit`.
QTableView* newTensorTable(Tensor tensor, std::function<Result<>(Tensor)> commit = {});

/// One pixel for each element: blue below 0, orange above, and magenta where it is not finite. The
/// last axis runs across. With `asMaps`, the last two make a tile. Throws a Refusal for too many.
QImage heatMapOf(const Tensor& tensor, const Statistics& statistics, bool asMaps);

/// Fills its room with an image, without blurring it.
QWidget* newImageView(QImage image);

/// For a tooltip, as HTML: the first elements, and a heat map of the start of the last two axes.
/// It reads little, however large the tensor is.
QString glimpseOf(const Tensor& tensor, const Statistics& statistics);

} // namespace fixpoint
