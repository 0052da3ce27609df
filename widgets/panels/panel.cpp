#include "widgets/panels/panel.h"

#include <QHBoxLayout>
#include <QToolButton>

namespace fixpoint {

Panel::Panel(Document& document) : document_(document), controls_(new QHBoxLayout)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls_);
    controls_->setSpacing(8);
    controls_->addStretch(0);
    connect(&document, &Document::sceneChanged, this, &Panel::invalidate);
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
    controls_->setContentsMargins(6, 3, 6, 3);
    controls_->insertWidget(controls_->count() - 1, control, stretch);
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
