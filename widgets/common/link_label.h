#pragma once

#include <QLabel>

#include <functional>

namespace fixpoint {

/// Plain text that wraps, and acts on a click, Enter or Space.
class LinkLabel : public QLabel {
public:
    LinkLabel(const QString& text, std::function<void()> action, QWidget* parent = nullptr);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::function<void()> action_;
};

} // namespace fixpoint
