#pragma once

#include "widgets/common/rows_view.h"
#include "widgets/document/document.h"

class QHBoxLayout;
class QToolButton;

namespace fixpoint {

/// A panel's frame: a row of controls above its content. It is refreshed with each scene, but only
/// while it can be seen.
class Panel : public QWidget {
protected:
    Panel(Document& document, const QString& name);

    virtual void refresh() = 0;
    void invalidate();

    Document& document() const { return document_; }
    const Scene& scene() const { return *document_.scene(); }

    void setContent(QWidget* content);
    void addControl(QWidget* control, int stretch = 0);
    QToolButton* addButton(const QString& text, const std::function<void()>& action);

    void showEvent(QShowEvent* event) override;

private:
    Document& document_;
    QHBoxLayout* controls_;
    bool isStale_ = true;
};

} // namespace fixpoint
