#include "widgets/window/workspace.h"

#include "widgets/canvas/canvas.h"
#include "widgets/common/settings.h"
#include "widgets/inspector/inspector.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/panels.h"

#include <QDockWidget>
#include <QTabWidget>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

QWidget* column(std::initializer_list<QWidget*> parts)
{
    auto* widget = new QWidget;
    auto* layout = new QVBoxLayout(widget);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* part : parts)
        layout->addWidget(part, part == *std::prev(parts.end()) ? 1 : 0);
    return widget;
}

} // namespace

Workspace::Workspace(std::unique_ptr<Document> document,
                     const std::function<void(Workspace&)>& reload)
    : document_(std::move(document)),
      canvas_(new Canvas(*document_)),
      side_(new QTabWidget),
      bottom_(new QTabWidget)
{
    setWindowFlags(Qt::Widget);
    setFocusProxy(canvas_);
    setCentralWidget(column({newBanner(*document_, [this, reload] { reload(*this); }),
                             newBreadcrumb(*document_), canvas_}));
    addPanels();
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    addDock("Outline", Qt::LeftDockWidgetArea, side_);
    addDock("Inspector", Qt::RightDockWidgetArea, new Inspector(*document_));
    addDock("Timeline", Qt::BottomDockWidgetArea, column({newTimeline(*document_), bottom_}));
    if (!restoreState(settings::dockLayout()))
        resetDocks();
}

Workspace::~Workspace()
{
    // The panels refer to the document, so they go first.
    qDeleteAll(findChildren<QDockWidget*>());
    delete centralWidget();
}

QDockWidget* Workspace::addDock(const QString& title, Qt::DockWidgetArea area, QWidget* content)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title + " dock");
    dock->setWidget(content);
    // The tabs already name what is inside, and the rows are better spent on the graph.
    dock->setTitleBarWidget(new QWidget);
    addDockWidget(area, dock);
    return dock;
}

void Workspace::addPanels()
{
    for (QTabWidget* tabs : {side_, bottom_})
        tabs->setDocumentMode(true);
    side_->setUsesScrollButtons(false);
    side_->setMinimumWidth(190);
    for (const PanelType& type : panelTypes()) {
        Panel* panel = panels_[type.id] = type.create(*document_);
        (type.dock == PanelType::Dock::Side ? side_ : bottom_)->addTab(panel, type.title);
        connect(panel, &Panel::hasNews, this, [this, &type] { showPanel(type.id); });
    }
}

QWidget* Workspace::showPanel(const QString& id)
{
    Panel* panel = panels_.value(id);
    if (!panel)
        return nullptr;
    QTabWidget* tabs = side_->isAncestorOf(panel) ? side_ : bottom_;
    tabs->setCurrentWidget(panel);
    findChild<QDockWidget*>(tabs == side_ ? "Outline dock" : "Timeline dock")->show();
    return panel;
}

void Workspace::resetDocks()
{
    const auto dock = [this](const char* name) { return findChild<QDockWidget*>(name); };
    for (QDockWidget* each : findChildren<QDockWidget*>())
        each->show();
    resizeDocks({dock("Outline dock"), dock("Inspector dock")}, {200, 330}, Qt::Horizontal);
    resizeDocks({dock("Timeline dock")}, {210}, Qt::Vertical);
}

} // namespace fixpoint
