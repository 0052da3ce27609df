#include "widgets/common/rows_view.h"

#include "widgets/common/text.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace fixpoint {
namespace {

/// In a view that wraps, gives the last column the height that its text needs.
class WrappingDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const auto* view = static_cast<const QTreeView*>(parent());
        QSize size = QStyledItemDelegate::sizeHint(option, index);
        if (view->wordWrap())
            size.setHeight(option.fontMetrics
                               .boundingRect(0, 0, view->columnWidth(index.column()) - 10, 0,
                                             Qt::TextWordWrap, index.data().toString())
                               .height());
        return size + QSize(0, 4);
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
    : QTreeView(parent), model_(new Model(columns, this))
{
    setObjectName(name);
    setAccessibleName(name);
    QTreeView::setModel(model_);
    setItemDelegate(new WrappingDelegate(this));
    connect(header(), &QHeaderView::sectionResized, this, [this] { scheduleDelayedItemsLayout(); });
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    // Names of one model mostly differ at their ends.
    setTextElideMode(Qt::ElideMiddle);
    setAllColumnsShowFocus(true);
    setFrameShape(NoFrame);
    setHeaderHidden(columns[0].title.isEmpty());
    for (int column = 0; const Column& each : columns)
        setColumnWidth(column++, each.width);
    connect(this, &QTreeView::clicked, this, &RowsView::choose);
    connect(this, &QTreeView::activated, this, &RowsView::choose);
}

void RowsView::setRows(std::size_t count, std::function<Row(std::size_t)> rowAt,
                       std::function<void(std::size_t)> choose)
{
    choose_ = std::move(choose);
    model_->reset(count, std::move(rowAt));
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
