#include "widgets/window/workspace.h"

#include "widgets/canvas/canvas.h"
#include "widgets/common/settings.h"
#include "widgets/inspector/inspector.h"
#include "widgets/panels/panels.h"
#include "widgets/window/panel_rail.h"
#include "widgets/window/tours.h"

#include <QDockWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace fixpoint {

Workspace::Workspace(std::unique_ptr<Document> document,
                     const std::function<void(Workspace&)>& reload)
    : document_(std::move(document)),
      canvas_(new Canvas(*document_)),
      // The stored layouts of all releases know the docks by these names.
      side_(addDock("Outline", Qt::LeftDockWidgetArea)),
      bottom_(addDock("Timeline", Qt::BottomDockWidgetArea)),
      inspector_(addDock("Inspector", Qt::RightDockWidgetArea)),
      rail_(new PanelRail(*document_, side_, bottom_))
{
    setWindowFlags(Qt::Widget);
    setFocusProxy(canvas_);
    auto* layout = new QVBoxLayout;
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(newTourBar(*this));
    layout->addWidget(newBanner(*document_, [this, reload] { reload(*this); }));
    layout->addWidget(newBreadcrumb(*document_));
    layout->addWidget(canvas_, 1);
    setCentralWidget(new QWidget);
    centralWidget()->setLayout(layout);
    inspector_->setWidget(new Inspector(*document_));
    addToolBar(Qt::LeftToolBarArea, rail_);

    auto* timeline = new QToolBar;
    timeline->setObjectName("Timeline bar");
    timeline->setMovable(false);
    timeline->layout()->setContentsMargins({});
    timeline->addWidget(newTimeline(*document_));
    addToolBar(Qt::BottomToolBarArea, timeline);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    if (!restoreState(settings::dockLayout()))
        resetDocks();
    closePanels();
}

Workspace::~Workspace()
{
    // The panels refer to the document, so they go first.
    qDeleteAll(findChildren<QToolBar*>(Qt::FindDirectChildrenOnly));
    qDeleteAll(findChildren<QDockWidget*>());
    delete centralWidget();
}

QDockWidget* Workspace::addDock(const QString& title, Qt::DockWidgetArea area)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title + " dock");
    // The tabs already name what is inside, and the rows are better spent on the graph.
    dock->setTitleBarWidget(new QWidget);
    addDockWidget(area, dock);
    return dock;
}

QWidget* Workspace::showPanel(const QString& id)
{
    return rail_->showPanel(id);
}

void Workspace::closePanels()
{
    side_->hide();
    bottom_->hide();
}

void Workspace::resetDocks()
{
    for (QDockWidget* dock : {side_, bottom_, inspector_})
        dock->show();
    resizeDocks({side_, inspector_}, {230, 280}, Qt::Horizontal);
    resizeDocks({bottom_}, {230}, Qt::Vertical);
    closePanels();
}

} // namespace fixpoint
