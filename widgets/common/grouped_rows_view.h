#pragma once

#include "widgets/common/rows_view.h"

#include <set>

namespace fixpoint {

/// A table in which one row stands for many like it. A click on that row, or Enter, lists them.
class GroupedRowsView final : public RowsView {
public:
    struct Place {
        std::size_t group = 0;
        /// Nothing for the row that stands for the group. One of a single member has only that.
        std::optional<std::size_t> member;
    };

    GroupedRowsView(const QString& name, const std::vector<Column>& columns);

    /// `sizes` has the number of members of each group.
    void setGroups(std::vector<std::size_t> sizes, std::function<Row(Place)> rowAt,
                   std::function<void(Place)> choose);
    /// Without choosing it. Where the group is closed, it marks the row that stands for that.
    void mark(Place place);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void list();
    void toggleCurrent();

    std::vector<std::size_t> sizes_;
    std::set<std::size_t> open_;
    std::vector<Place> places_;
    std::function<Row(Place)> rowAt_;
    std::function<void(Place)> choosePlace_;
};

} // namespace fixpoint
