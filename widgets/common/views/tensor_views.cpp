#include "widgets/common/views/tensor_views.h"

#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QTableView>

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

constexpr std::uint64_t mostEditedElements = 4096;

/// The last axis runs across; the others run down. Only the cells in view are read.
class TensorTable : public QAbstractTableModel {
public:
    TensorTable(Tensor tensor, std::function<Result<>(Tensor)> commit, QObject* parent)
        : QAbstractTableModel(parent),
          tensor_(std::move(tensor)),
          commit_(std::move(commit)),
          count_(elementCount(tensor_).value_or(0)),
          across_(tensor_.dims.size() < 2 || count_ == 0
                      ? 1
                      : static_cast<std::uint64_t>(tensor_.dims.back()))
    {
    }

    int rowCount(const QModelIndex& /*parent*/) const override
    {
        return static_cast<int>(std::min(count_ / across_, mostLines));
    }
    int columnCount(const QModelIndex& /*parent*/) const override
    {
        return static_cast<int>(std::min(across_, mostLines));
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override
    {
        return role == Qt::DisplayRole ? section : QVariant();
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override
    {
        return QAbstractTableModel::flags(index) |
               (commit_ && count_ <= mostEditedElements ? Qt::ItemIsEditable : Qt::NoItemFlags);
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        return role == Qt::DisplayRole || role == Qt::EditRole
                   ? shown(elementText(tensor_, positionOf(index)))
                   : QVariant();
    }

    bool setData(const QModelIndex& index, const QVariant& value, int role) override
    {
        return value != data(index, role) &&
               withElement(tensor_, positionOf(index), value.toString().toStdString())
                   .and_then(commit_);
    }

private:
    /// The view keeps something for every line that it knows of.
    static constexpr std::uint64_t mostLines = 1'000'000;

    std::uint64_t positionOf(const QModelIndex& index) const
    {
        return static_cast<std::uint64_t>(index.row()) * across_ +
               static_cast<std::uint64_t>(index.column());
    }

    Tensor tensor_;
    std::function<Result<>(Tensor)> commit_;
    std::uint64_t count_;
    std::uint64_t across_;
};

class ImageView final : public QWidget {
public:
    explicit ImageView(QImage image) : image_(std::move(image)) { setObjectName("Heat map"); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        const QSize fitting = image_.size().scaled(size(), Qt::KeepAspectRatio);
        // A thin strip would be too thin to see.
        QPainter(this).drawImage(QRect({}, fitting.expandedTo(size() / 4)), image_);
    }

private:
    QImage image_;
};

QRgb colourOf(double share)
{
    if (!std::isfinite(share))
        return qRgb(255, 0, 255);
    const auto fade = [&](int full) {
        return static_cast<int>(std::lerp(250, full, std::abs(share)));
    };
    return share < 0 ? qRgb(fade(20), fade(80), fade(170)) : qRgb(fade(200), fade(80), fade(0));
}

} // namespace

void Histogram::setStatistics(const Statistics& statistics)
{
    bins_ = statistics.histogram;
    update();
}

void Histogram::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const auto fullest = static_cast<double>(std::max<std::uint64_t>(std::ranges::max(bins_), 1));
    const double step = width() / static_cast<double>(bins_.size());
    for (double x = 0; const std::uint64_t count : bins_) {
        const double bar = std::max(height() * static_cast<double>(count) / fullest, 1.0);
        painter.fillRect(QRectF(x, height() - bar, step - 1, bar),
                         count > 0 ? theme().accent : theme().border);
        x += step;
    }
}

QTableView* newTensorTable(Tensor tensor, std::function<Result<>(Tensor)> commit)
{
    // Each cell reads by itself, which is cheap only for raw data.
    if (tensor.encoding != Tensor::Encoding::Raw) {
        if (Result<std::string> raw = rawData(tensor))
            tensor = tensorOfRaw(tensor.dtype, tensor.dims, std::move(*raw));
    }
    auto* table = new QTableView;
    table->setObjectName("Elements table");
    table->setAccessibleName("Elements");
    table->setModel(new TensorTable(std::move(tensor), std::move(commit), table));
    table->verticalHeader()->setDefaultSectionSize(20);
    table->horizontalHeader()->setDefaultSectionSize(86);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table->setTabKeyNavigation(false);
    return table;
}

QImage heatMapOf(const Tensor& tensor, const Statistics& statistics, bool asMaps)
{
    constexpr std::uint64_t mostPixels = 1U << 23U;
    if (elementCount(tensor) > mostPixels)
        refuse("That has more than {} elements; give a slice of it", mostPixels);
    const std::vector<double> reals = orRefuse(realsOf(tensor));
    if (reals.empty())
        return {};
    const auto count = static_cast<int>(reals.size());
    const int width = tensor.dims.empty() ? 1 : static_cast<int>(tensor.dims.back());
    const int height =
        asMaps && tensor.dims.size() > 2 ? static_cast<int>(tensor.dims.end()[-2]) : count / width;
    const int tiles = count / width / height;
    // Panels are about twice as wide as high.
    const int across =
        std::clamp(static_cast<int>(std::ceil(std::sqrt(2.0 * tiles * height / width))), 1, tiles);
    QImage image(across * (width + 1) - 1, (tiles + across - 1) / across * (height + 1) - 1,
                 QImage::Format_ARGB32);
    image.fill(Qt::transparent);
    const double largest =
        std::max({-statistics.least, statistics.greatest, std::numeric_limits<double>::min()});
    for (int index = 0; const double real : reals) {
        const int tile = index / width / height;
        image.setPixel(tile % across * (width + 1) + index % width,
                       tile / across * (height + 1) + index / width % height,
                       colourOf(real / largest));
        ++index;
    }
    return image;
}

QWidget* newImageView(QImage image)
{
    return new ImageView(std::move(image));
}

} // namespace fixpoint
