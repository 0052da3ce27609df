#pragma once

#include "widgets/common/rows_view.h"
#include "widgets/findings/finding.h"

class QLayout;
class QToolButton;

namespace fixpoint {

/// A panel's frame: rows of controls above its content. It is refreshed with each analysis, but
/// only while it can be seen.
class Panel : public QWidget {
    Q_OBJECT

public:
    explicit Panel(Document& document);

    void setContent(QWidget* content);
    /// For a dock that opens for the first time.
    QSize sizeHint() const override { return {220, 200}; }

signals:
    /// It has the answer to what the user just did, and asks to come forward.
    void hasNews();

protected:
    virtual void refresh() {}
    void invalidate();
    /// Gives a finding of the document, and has each change of it refresh the panel.
    template <class Sort>
    Sort& refreshWith()
    {
        connect(&document_.finding<Sort>(), &Finding::changed, this, &Panel::invalidate);
        return document_.finding<Sort>();
    }

    Document& document() const { return document_; }
    const Scene& scene() const { return *document_.scene(); }

    /// With a stretch, it takes the rest of its row.
    void addControl(QWidget* control, int stretch = 0);
    QToolButton* addButton(const QString& text, const std::function<void()>& action);

    void showEvent(QShowEvent* event) override;

private:
    Document& document_;
    QLayout* controls_;
    bool isStale_ = true;
};

} // namespace fixpoint
