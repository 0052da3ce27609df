#include "widgets/window/panel_rail.h"

#include "widgets/common/theme.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/panels.h"

#include <QDockWidget>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace fixpoint {

PanelRail::PanelRail(Document& document, QDockWidget* side, QDockWidget* bottom)
{
    setObjectName("Rail");
    setMovable(false);
    setIconSize({18, 18});
    setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    for (QDockWidget* dock : {side, bottom}) {
        dock->setWidget(new QStackedWidget);
        connect(dock, &QDockWidget::visibilityChanged, this, &PanelRail::markOpenGroups);
    }
    for (const PanelType& type : panelTypes()) {
        if (!groups_.contains(type.group))
            groups_[type.group] =
                addGroup(*type.group, type.group->dock == PanelGroup::Dock::Side ? side : bottom);
        Panel* panel = panels_[type.id] = type.create(document);
        groups_[type.group].tabs->addTab(panel, type.title);
        connect(panel, &Panel::hasNews, this, [this, &type] { showPanel(type.id); });
    }
}

PanelRail::Group PanelRail::addGroup(const PanelGroup& type, QDockWidget* dock)
{
    const Group group{dock, new QTabWidget, addAction(icon(type.id), type.title)};
    group.tabs->setDocumentMode(true);
    group.tabs->setUsesScrollButtons(false);
    static_cast<QStackedWidget*>(dock->widget())->addWidget(group.tabs);
    auto* close = new QToolButton;
    close->setText("×");
    close->setAutoRaise(true);
    close->setAccessibleName("Close the panel");
    close->setFocusPolicy(Qt::NoFocus);
    connect(close, &QToolButton::clicked, dock, &QWidget::hide);
    group.tabs->setCornerWidget(close);

    group.button->setCheckable(true);
    group.button->setToolTip(type.question);
    connect(group.button, &QAction::triggered, this, [this, group](bool opens) {
        if (opens)
            showGroup(group);
        else
            group.dock->hide();
    });
    QWidget* button = widgetForAction(group.button);
    QFont small = font();
    small.setPixelSize(9);
    button->setFont(small);
    button->setFixedWidth(52);
    button->setObjectName(QString(type.title) + " group");
    return group;
}

void PanelRail::showGroup(const Group& group)
{
    static_cast<QStackedWidget*>(group.dock->widget())->setCurrentWidget(group.tabs);
    group.dock->show();
    markOpenGroups();
}

void PanelRail::markOpenGroups()
{
    for (const Group& group : std::as_const(groups_))
        group.button->setChecked(!group.dock->isHidden() && !group.tabs->isHidden());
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
