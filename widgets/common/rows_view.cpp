#include "widgets/common/rows_view.h"

#include "widgets/common/text.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace fixpoint {
namespace {

constexpr int cellPadding = 16;

/// Wraps the last column in a view that does so, and shortens any other text that is too wide.
class CellDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        constexpr int air = 8;
        const int height = wraps(index)
                               ? option.fontMetrics
                                     .boundingRect(0, 0, roomOf(index), 0, Qt::TextWordWrap,
                                                   index.data().toString())
                                     .height()
                               : 0;
        return {roomOf(index), std::max(height, option.fontMetrics.height()) + air};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->palette.setBrush(QPalette::HighlightedText, option->palette.text());
        if (wraps(index))
            return;
        option->features &= ~QStyleOptionViewItem::WrapText;
        const bool isName = option->text.contains('/') || !option->text.contains(' ');
        if (isName && option->fontMetrics.horizontalAdvance(option->text) > roomOf(index))
            option->text = elidedApart(option->text,
                                       {index.siblingAtRow(index.row() - 1).data().toString(),
                                        index.siblingAtRow(index.row() + 1).data().toString()},
                                       option->fontMetrics, roomOf(index));
    }

private:
    const QTreeView& view() const { return *static_cast<const QTreeView*>(parent()); }
    int roomOf(const QModelIndex& index) const
    {
        return view().columnWidth(index.column()) - cellPadding + 1;
    }

    bool wraps(const QModelIndex& index) const
    {
        return view().wordWrap() && index.column() + 1 == index.model()->columnCount();
    }
};

} // namespace

/// Hands out rows in batches, since the view lays out every row that it knows of.
class RowsView::Model : public QAbstractTableModel {
public:
    Model(std::vector<Column> columns, QObject* parent)
        : QAbstractTableModel(parent), columns_(std::move(columns))
    {
    }

    void reset(std::size_t count, std::function<Row(std::size_t)> rowAt)
    {
        beginResetModel();
        count_ = static_cast<int>(count);
        known_ = std::min(count_, batch);
        rowAt_ = std::move(rowAt);
        cachedRow_ = -1;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : known_; }
    int columnCount(const QModelIndex& /*parent*/) const override
    {
        return static_cast<int>(columns_.size());
    }
    bool canFetchMore(const QModelIndex& parent) const override
    {
        return !parent.isValid() && known_ < count_;
    }

    void fetchMore(const QModelIndex& /*parent*/) override
    {
        const int more = std::min(count_ - known_, known_);
        beginInsertRows({}, known_, known_ + more - 1);
        known_ += more;
        endInsertRows();
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override
    {
        return role == Qt::DisplayRole ? columns_.at(static_cast<std::size_t>(section)).title
                                       : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::ForegroundRole)
            return {};
        if (std::exchange(cachedRow_, index.row()) != index.row())
            cached_ = rowAt_(static_cast<std::size_t>(index.row()));
        if (role == Qt::ForegroundRole)
            return index.column() == 0 && cached_.colour.isValid() ? cached_.colour : QVariant();
        const QString text = cached_.cells.value(index.column());
        return role == Qt::DisplayRole ? text : asToolTip(text);
    }

private:
    static constexpr int batch = 1000;

    std::vector<Column> columns_;
    std::function<Row(std::size_t)> rowAt_;
    int count_ = 0;
    int known_ = 0;
    mutable int cachedRow_ = -1;
    mutable Row cached_;
};

RowsView::RowsView(const QString& name, const std::vector<Column>& columns, QWidget* parent)
    : QTreeView(parent), model_(new Model(columns, this)), columns_(columns)
{
    setObjectName(name);
    setAccessibleName(name);
    QTreeView::setModel(model_);
    setItemDelegate(new CellDelegate(this));
    connect(header(), &QHeaderView::sectionResized, this, [this] { scheduleDelayedItemsLayout(); });
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setMinimumSectionSize(cellPadding);
    setAllColumnsShowFocus(true);
    setFrameShape(NoFrame);
    setHeaderHidden(columns[0].title.isEmpty());

    connect(this, &QTreeView::clicked, this, &RowsView::choose);
    connect(this, &QTreeView::activated, this, &RowsView::choose);
}

void RowsView::setRows(std::size_t count, std::function<Row(std::size_t)> rowAt,
                       std::function<void(std::size_t)> choose)
{
    choose_ = std::move(choose);
    model_->reset(count, std::move(rowAt));
    fitColumns();
}

void RowsView::wrapLastColumn()
{
    setWordWrap(true);
    setUniformRowHeights(false);
}

/// Judged by the first rows.
int RowsView::neededWidthOf(int column) const
{
    constexpr int mostMeasured = 24;
    const Column& given = columns_[static_cast<std::size_t>(column)];
    int width = fontMetrics().horizontalAdvance(given.title) +
                (header()->isSortIndicatorShown() ? cellPadding : 0);
    for (int row = 0; row < std::min(model_->rowCount({}), mostMeasured); ++row)
        width = std::max(
            width, fontMetrics().horizontalAdvance(model_->index(row, column).data().toString()));
    return std::min(width + cellPadding, given.width > 0 ? given.width : INT_MAX);
}

/// Narrow columns get what they need, and the others share the rest equally.
void RowsView::fitColumns()
{
    if (columns_.size() == 1)
        return;
    std::vector<std::pair<int, int>> needs;
    for (int column = 0; column < std::ssize(columns_); ++column) {
        const bool isWrapped = wordWrap() && column + 1 == std::ssize(columns_);
        needs.emplace_back(isWrapped ? INT_MAX : neededWidthOf(column), column);
    }
    std::ranges::sort(needs);
    int room = viewport()->width();
    for (auto waiting = static_cast<int>(needs.size()); const auto& [need, column] : needs) {
        const int width = std::min(need, room / waiting--);
        setColumnWidth(column, width);
        room -= width;
    }
}

void RowsView::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    fitColumns();
}

void RowsView::setSortable(int first, const std::function<void(int)>& sort)
{
    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);
    header()->setSortIndicator(first, Qt::DescendingOrder);
    connect(header(), &QHeaderView::sectionClicked, this, [this, sort](int column) {
        header()->setSortIndicator(column, Qt::DescendingOrder);
        sort(column);
    });
}

void RowsView::setEmptyText(const QString& text)
{
    if (std::exchange(emptyText_, text) != text)
        viewport()->update();
}

void RowsView::markRow(std::size_t row)
{
    const QScopedValueRollback marking(isMarking_, true);
    while (std::cmp_greater_equal(row, model_->rowCount({})) && model_->canFetchMore({}))
        model_->fetchMore({});
    setCurrentIndex(model_->index(static_cast<int>(row), 0));
}

std::optional<std::size_t> RowsView::currentRow() const
{
    return currentIndex().isValid() ? std::optional<std::size_t>(currentIndex().row())
                                    : std::nullopt;
}

void RowsView::choose(const QModelIndex& index)
{
    // Choosing may replace the rows, and with them this very function.
    if (const auto action = choose_; action && index.isValid())
        action(static_cast<std::size_t>(index.row()));
}

void RowsView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTreeView::currentChanged(current, previous);
    if (!isMarking_ && previous.isValid())
        choose(current);
}

void RowsView::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    if (model_->rowCount({}) > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().placeholderText().color());
    painter.drawText(viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     emptyText_);
}

} // namespace fixpoint
