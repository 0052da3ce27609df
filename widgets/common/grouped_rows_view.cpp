#include "widgets/common/grouped_rows_view.h"

#include <QKeyEvent>
#include <QScrollBar>

namespace fixpoint {

GroupedRowsView::GroupedRowsView(const QString& name, const std::vector<Column>& columns)
    : RowsView(name, columns)
{
    wrapLastColumn();
    connect(this, &QTreeView::clicked, this, &GroupedRowsView::toggleCurrent);
}

void GroupedRowsView::setGroups(std::vector<std::size_t> sizes, std::function<Row(Place)> rowAt,
                                std::function<void(Place)> choose)
{
    sizes_ = std::move(sizes);
    rowAt_ = std::move(rowAt);
    choosePlace_ = std::move(choose);
    open_.clear();
    list();
}

void GroupedRowsView::list()
{
    places_.clear();
    for (std::size_t group = 0; group < sizes_.size(); ++group) {
        places_.push_back({group});
        for (std::size_t member = 0; open_.contains(group) && member < sizes_[group]; ++member)
            places_.push_back({group, member});
    }
    const auto markedRowAt = [this](std::size_t number) {
        const Place place = places_[number];
        Row row = rowAt_(place);
        if (place.member)
            std::ranges::fill(row.cells.begin(), row.cells.end() - 1, QString());
        else if (sizes_[place.group] > 1)
            row.cells.back().prepend(open_.contains(place.group) ? "▾ " : "▸ ");
        return row;
    };
    setRows(places_.size(), markedRowAt, [this](std::size_t number) {
        // Choosing may set other groups.
        const auto choose = choosePlace_;
        choose(places_[number]);
    });
}

void GroupedRowsView::mark(Place place)
{
    const auto head = std::ranges::find(places_, place.group, &Place::group);
    const std::size_t inside = place.member && open_.contains(place.group) ? *place.member + 1 : 0;
    if (head != places_.end())
        markRow(static_cast<std::size_t>(head - places_.begin()) + inside);
}

void GroupedRowsView::toggleCurrent()
{
    const std::optional<std::size_t> row = currentRow();
    if (!row || places_[*row].member || sizes_[places_[*row].group] < 2)
        return;
    if (open_.erase(places_[*row].group) == 0)
        open_.insert(places_[*row].group);
    const int scrolled = verticalScrollBar()->value();
    list();
    markRow(*row);
    verticalScrollBar()->setValue(scrolled);
}

void GroupedRowsView::keyPressEvent(QKeyEvent* event)
{
    RowsView::keyPressEvent(event);
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        toggleCurrent();
}

} // namespace fixpoint
