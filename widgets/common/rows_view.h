#pragma once

#include <QTreeView>

namespace fixpoint {

struct Row {
    QStringList cells;
    /// Of the first cell, where it is valid.
    QColor colour;
};

/// A table whose rows are made only as they come into view.
class RowsView : public QTreeView {
public:
    struct Column {
        QString title;
        /// The most that it takes; 0 for as much as its texts need. The last takes the rest.
        int width = 0;
    };

    RowsView(const QString& name, const std::vector<Column>& columns, QWidget* parent = nullptr);

    /// `choose` is called when the user moves to a row, or activates it.
    void setRows(std::size_t count, std::function<Row(std::size_t)> rowAt,
                 std::function<void(std::size_t)> choose = {});
    /// For sentences. Any other text is shortened to fit.
    void wrapLastColumn();
    /// `sort` is called with the column whose title is clicked.
    void setSortable(int first, const std::function<void(int)>& sort);
    /// What to say in place of an empty table.
    void setEmptyText(const QString& text);
    /// Without choosing it.
    void markRow(std::size_t row);
    std::optional<std::size_t> currentRow() const;

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void choose(const QModelIndex& index);
    int neededWidthOf(int column) const;
    void fitColumns();

    Model* model_;
    std::vector<Column> columns_;
    std::function<void(std::size_t)> choose_;
    QString emptyText_;
    bool isMarking_ = false;
};

} // namespace fixpoint
