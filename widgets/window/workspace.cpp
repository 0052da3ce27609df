#include "widgets/window/workspace.h"

#include "widgets/canvas/canvas.h"
#include "widgets/common/settings.h"
#include "widgets/document/findings.h"
#include "widgets/inspector/inspector.h"
#include "widgets/panels/find_panel.h"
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
      find_(new FindPanel(*document_)),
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
    followDocument();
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
    Document& shown = *document_;
    for (QTabWidget* tabs : {side_, bottom_})
        tabs->setDocumentMode(true);
    side_->setUsesScrollButtons(false);
    side_->setMinimumWidth(190);
    side_->addTab(newOutlinePanel(shown), "Outline");
    side_->addTab(find_, "Find");
    side_->addTab(newOperatorsPanel(shown), "Add");
    bottom_->addTab(newChangesPanel(shown), "Changes");
    bottom_->addTab(newPreferencesPanel(shown), "Preferences");
    bottom_->addTab(newReadBacksPanel(shown), "Read-backs");
    bottom_->addTab(newProblemsPanel(shown), "Problems");
    bottom_->addTab(newWhyPanel(shown), "Why");
    bottom_->addTab(newRequirementsPanel(shown), "Requirements");
    bottom_->addTab(newHistoryPanel(shown), "History");
    bottom_->addTab(newDiffPanel(shown), "Diff");
    bottom_->addTab(newVerifyPanel(shown), "Verify");
    bottom_->addTab(newLogPanel(), "Log");
}

/// A panel comes forward when it has the answer to what the user just did.
void Workspace::followDocument()
{
    const Findings& findings = document_->findings();
    connect(document_.get(), &Document::sceneChanged, this, [this] {
        const bool hasErrors = document_->scene()->analysis->hasErrors();
        if (!std::exchange(hadErrors_, hasErrors) && hasErrors)
            showPanel("Problems");
    });
    connect(document_.get(), &Document::historyChanged, this, [this] {
        if (document_->preview() && document_->preview()->isWholeModel)
            showPanel("Diff");
    });
    connect(&findings, &Findings::asked, this, [this] { showPanel("Why"); });
    connect(&findings, &Findings::verificationChanged, this, [this] { showPanel("Verify"); });
}

QWidget* Workspace::showPanel(const QString& title)
{
    for (QTabWidget* tabs : {side_, bottom_}) {
        for (int tab = 0; tab < tabs->count(); ++tab) {
            if (tabs->tabText(tab) != title)
                continue;
            tabs->setCurrentIndex(tab);
            findChild<QDockWidget*>(tabs == side_ ? "Outline dock" : "Timeline dock")->show();
            return tabs->currentWidget();
        }
    }
    return nullptr;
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
