#pragma once

#include <QLabel>

namespace fixpoint {

/// Plain text that takes the room it gets, and at most some lines. What does not fit ends in an
/// ellipsis, and the tooltip has all of it.
class ElidedLabel final : public QLabel {
public:
    explicit ElidedLabel(int lines = 1);

    void showText(const QString& text, const QColor& colour = {});

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int lines_;
    QColor colour_;
};

} // namespace fixpoint
