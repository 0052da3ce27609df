#include "widgets/panels/panel.h"

#include "widgets/common/flow_layout.h"

#include <QToolButton>
#include <QVBoxLayout>

namespace fixpoint {

Panel::Panel(Document& document) : document_(document), controls_(new FlowLayout)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls_);
    controls_->setSpacing(6);
    // A new layout alone must not cost a list its place, since choosing a row may open a module.
    connect(&document, &Document::analysisChanged, this, [this] { isStale_ = true; });
    connect(&document, &Document::sceneChanged, this, [this] {
        if (isStale_)
            invalidate();
    });
}

void Panel::invalidate()
{
    isStale_ = !isVisible() || !document_.scene();
    if (!isStale_)
        refresh();
}

void Panel::showEvent(QShowEvent* /*event*/)
{
    if (isStale_)
        invalidate();
}

void Panel::setContent(QWidget* content)
{
    static_cast<QVBoxLayout*>(layout())->addWidget(content, 1);
}

void Panel::addControl(QWidget* control, int stretch)
{
    QSizePolicy policy = control->sizePolicy();
    policy.setHorizontalStretch(stretch);
    control->setSizePolicy(policy);
    controls_->setContentsMargins(8, 8, 8, 8);
    controls_->addWidget(control);
}

QToolButton* Panel::addButton(const QString& text, const std::function<void()>& action)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(text);
    connect(button, &QToolButton::clicked, this, [this, action] {
        if (document_.scene())
            action();
    });
    addControl(button);
    return button;
}

} // namespace fixpoint
