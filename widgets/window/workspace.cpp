#include "widgets/window/workspace.h"

#include "widgets/canvas/canvas.h"
#include "widgets/canvas/legend.h"
#include "widgets/canvas/minimap.h"
#include "widgets/common/settings.h"
#include "widgets/inspector/inspector.h"
#include "widgets/panels/panels.h"
#include "widgets/window/panel_rail.h"
#include "widgets/window/tours.h"

#include <QDockWidget>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

constexpr int usualPanelWidth = 410;
constexpr int narrowestPanel = 280;

/// The canvas, below a row that says where in the model it is and what its lines mean.
QWidget* framed(Canvas* canvas)
{
    constexpr int headerHeight = 24;
    auto* header = new QWidget;
    header->setFixedHeight(headerHeight);
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins(4, 0, 0, 0);
    row->addWidget(newBreadcrumb(canvas->document()));
    row->addWidget(newLegend(*canvas), 1);

    auto* frame = new QWidget;
    auto* grid = new QGridLayout(frame);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(header, 0, 0, 1, 2);
    grid->addWidget(canvas, 1, 0);
    grid->addWidget(newMinimap(*canvas), 1, 1);
    return frame;
}

} // namespace

Workspace::Workspace(std::unique_ptr<Document> document,
                     const std::function<void(Workspace&)>& reload)
    : document_(std::move(document)),
      canvas_(new Canvas(*document_)),
      splitter_(new QSplitter),
      // The stored layouts of all releases know the docks by these names.
      outline_(addDock("Outline", Qt::LeftDockWidgetArea)),
      inspector_(addDock("Inspector", Qt::RightDockWidgetArea))
{
    setWindowFlags(Qt::Widget);
    setFocusProxy(canvas_);

    auto* left = new QStackedWidget;
    auto* right = new QStackedWidget;
    outline_->setWidget(left);
    right->setMinimumWidth(narrowestPanel);
    splitter_->addWidget(framed(canvas_));
    splitter_->addWidget(right);
    splitter_->setStretchFactor(0, 1);
    splitter_->setChildrenCollapsible(false);
    connect(splitter_, &QSplitter::splitterMoved, this,
            [this, right] { panelWidth_ = right->width(); });
    rail_ = new PanelRail(*document_, {outline_, left}, {right, right});

    auto* layout = new QVBoxLayout;
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(newTourBar(*this));
    layout->addWidget(newBanner(*document_, [this, reload] { reload(*this); }));
    layout->addWidget(splitter_, 1);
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

    if (!restoreState(settings::dockLayout()))
        resetDocks();
    setPanelWidth(settings::panelWidth() > 0 ? settings::panelWidth() : usualPanelWidth);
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
    rail_->closePanels();
}

/// Only the graph stretches, so it gets the rest.
void Workspace::setPanelWidth(int width)
{
    panelWidth_ = width;
    splitter_->setSizes({1, width});
}

void Workspace::resetDocks()
{
    outline_->show();
    inspector_->show();
    resizeDocks({outline_, inspector_}, {250, 280}, Qt::Horizontal);
    setPanelWidth(usualPanelWidth);
    closePanels();
}

void Workspace::rememberLayout() const
{
    settings::setDockLayout(saveState());
    settings::setPanelWidth(panelWidth_);
}

} // namespace fixpoint
