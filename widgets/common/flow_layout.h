#pragma once

#include <QLayout>

namespace fixpoint {

/// Sets widgets in a row, and starts another where that is full. One whose horizontal stretch is
/// set takes the rest of its row.
class FlowLayout final : public QLayout {
public:
    ~FlowLayout() override { qDeleteAll(items_); }

    void addItem(QLayoutItem* item) override { items_.append(item); }
    int count() const override { return static_cast<int>(items_.size()); }
    QLayoutItem* itemAt(int index) const override { return items_.value(index); }
    QLayoutItem* takeAt(int index) override;

    Qt::Orientations expandingDirections() const override { return {}; }
    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {}; }
    void setGeometry(const QRect& rect) override;

private:
    /// One for each item; empty for a hidden one.
    QList<QRect> placesIn(const QRect& rect) const;

    QList<QLayoutItem*> items_;
};

} // namespace fixpoint
