#include "widgets/common/views/tensor_views.h"

#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

#include <QBuffer>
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
        constexpr int shownDigits = 5;
        if (role != Qt::DisplayRole && role != Qt::EditRole && role != Qt::ToolTipRole)
            return {};
        const QString text = shown(elementText(tensor_, positionOf(index)));
        if (role == Qt::ToolTipRole)
            return asToolTip(text);
        // Cutting a number short would lose its exponent.
        bool isNumber = false;
        const double number = text.toDouble(&isNumber);
        const bool isRounded = role == Qt::DisplayRole && isNumber && isFloat(tensor_.dtype);
        return isRounded ? QString::number(number, 'g', shownDigits) : text;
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

void Histogram::setDistribution(const Distribution& distribution)
{
    distribution_ = distribution;
    update();
}

void Histogram::paintEvent(QPaintEvent* /*event*/)
{
    if (distribution_.finite == 0)
        return;
    QPainter painter(this);
    const auto& bins = distribution_.histogram;
    const auto fullest = static_cast<double>(std::ranges::max(bins));
    const double axis = height() - fontMetrics().height() - 2;
    const double step = width() / static_cast<double>(bins.size());
    for (double x = 0; const std::uint64_t count : bins) {
        const double bar = std::ceil(axis * static_cast<double>(count) / fullest);
        painter.fillRect(QRectF(x, axis - bar, step - 1, bar), theme().accent);
        x += step;
    }
    painter.fillRect(QRectF(0, axis, width(), 1), theme().faint);
    painter.setPen(theme().faint);
    const auto writeTick = [&](Qt::Alignment side, double number) {
        painter.drawText(rect(), Qt::AlignBottom | side, shown(fmt::format("{:.3g}", number)));
    };
    writeTick(Qt::AlignLeft, distribution_.least);
    writeTick(Qt::AlignHCenter, std::midpoint(distribution_.least, distribution_.greatest));
    writeTick(Qt::AlignRight, distribution_.greatest);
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
    table->verticalHeader()->setMinimumSectionSize(20);
    table->verticalHeader()->setDefaultSectionSize(22);
    table->horizontalHeader()->setDefaultSectionSize(96);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table->setTabKeyNavigation(false);
    table->setFrameShape(QFrame::NoFrame);
    table->setShowGrid(false);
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
    // The tiles make about a square.
    const int across =
        std::clamp(static_cast<int>(std::ceil(std::sqrt(1.0 * tiles * height / width))), 1, tiles);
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

QString glimpseOf(const Tensor& tensor, const Statistics& statistics)
{
    constexpr std::uint64_t mostWritten = 6;
    constexpr std::int64_t mostRead = 1 << 16;
    constexpr QSize pictureSize(220, 140);
    const std::uint64_t count = elementCount(tensor).value_or(0);
    QStringList elements;
    for (std::uint64_t position = 0; position < std::min(count, mostWritten); ++position)
        elements << shown(elementText(tensor, position));
    QString html = asToolTip(elements.join(", ") + (count > mostWritten ? ", …" : ""));
    if (count <= mostWritten || tensor.dims.back() > mostRead)
        return html;

    const std::int64_t width = tensor.dims.back();
    const std::int64_t height =
        tensor.dims.size() < 2 ? 1 : std::min(tensor.dims.end()[-2], mostRead / width);
    const auto reals = realsOf(tensor, 0, static_cast<std::uint64_t>(width * height));
    if (!reals || std::ssize(*reals) != width * height)
        return html;
    const QImage map =
        heatMapOf(tensorOfReals(DType::Float64, {height, width}, *reals), statistics, false);
    QBuffer png;
    map.scaled(map.size().scaled(pictureSize, Qt::KeepAspectRatio).expandedTo(pictureSize / 8))
        .save(&png, "PNG");
    return html + "<p><img src='data:image/png;base64," + png.data().toBase64() + "'></p>";
}

} // namespace fixpoint
