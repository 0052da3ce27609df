#include "widgets/window/panel_rail.h"

#include "widgets/common/icons.h"
#include "widgets/panels/panel.h"

#include <QEvent>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace fixpoint {

PanelRail::PanelRail(Document& document, Place left, Place right) : left_(left), right_(right)
{
    setObjectName("Rail");
    setMovable(false);
    setIconSize({20, 20});
    setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    for (const Place& place : {left, right})
        place.frame->installEventFilter(this);
    for (const PanelType& type : panelTypes()) {
        if (!groups_.contains(type.group))
            groups_[type.group] = addGroup(*type.group);
        Panel* panel = panels_[type.id] = type.create(document);
        groups_[type.group].tabs->addTab(panel, type.title);
        connect(panel, &Panel::hasNews, this, [this, &type] { showPanel(type.id); });
    }
}

PanelRail::Group PanelRail::addGroup(const PanelGroup& type)
{
    const Group group{type.side == PanelGroup::Side::Left ? left_ : right_, new QTabWidget,
                      addAction(icon(type.icon), type.title)};
    group.tabs->setDocumentMode(true);
    group.place.pages->addWidget(group.tabs);

    auto* close = new QToolButton;
    close->setIcon(icon("close"));
    close->setAutoRaise(true);
    close->setAccessibleName("Close the panel");
    close->setFocusPolicy(Qt::NoFocus);
    close->setFixedSize(26, 28);
    connect(close, &QToolButton::clicked, group.place.frame, &QWidget::hide);
    group.tabs->setCornerWidget(close);

    group.button->setCheckable(true);
    group.button->setToolTip(type.question);
    connect(group.button, &QAction::triggered, this, [this, group](bool opens) {
        if (opens)
            showGroup(group);
        else
            group.place.frame->hide();
    });
    QWidget* button = widgetForAction(group.button);
    QFont small = font();
    small.setPixelSize(10);
    button->setFont(small);
    button->setFixedSize(54, 50);
    button->setObjectName(QString(type.title) + " group");
    return group;
}

void PanelRail::showGroup(const Group& group)
{
    // In a narrower window, panels on both sides would leave the graph a strip.
    constexpr int widthForBothSides = 1500;
    if (window()->width() < widthForBothSides)
        (group.place.frame == left_.frame ? right_ : left_).frame->hide();
    group.place.pages->setCurrentWidget(group.tabs);
    group.place.frame->show();
    markOpenGroups();
}

void PanelRail::closePanels()
{
    left_.frame->hide();
    right_.frame->hide();
}

bool PanelRail::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent)
        markOpenGroups();
    return QToolBar::eventFilter(watched, event);
}

void PanelRail::markOpenGroups()
{
    for (const Group& group : std::as_const(groups_))
        group.button->setChecked(!group.place.frame->isHidden() && !group.tabs->isHidden());
}

QWidget* PanelRail::showPanel(const QString& id)
{
    Panel* panel = panels_.value(id);
    for (const Group& group : std::as_const(groups_)) {
        if (panel && group.tabs->isAncestorOf(panel)) {
            group.tabs->setCurrentWidget(panel);
            showGroup(group);
        }
    }
    return panel;
}

} // namespace fixpoint
