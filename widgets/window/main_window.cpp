#include "widgets/window/main_window.h"

#include "core/support/text.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/legend.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/storage.h"
#include "widgets/findings/searcher.h"
#include "widgets/findings/verifier.h"
#include "widgets/window/busy_indicator.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/size_bar.h"
#include "widgets/window/start_page.h"
#include "widgets/window/workspace.h"

#include <QActionGroup>
#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>

// The window's furniture. tabs.cpp opens and closes what goes into it.

namespace fixpoint {
namespace {

/// Depth first, with a tab bar before its pages.
void addTabStops(const QWidget& parent, QWidgetList& stops)
{
    QWidgetList children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    std::ranges::stable_partition(children,
                                  [](QWidget* child) { return child->inherits("QTabBar"); });
    // A splitter keeps its children in reverse.
    if (parent.inherits("QSplitter"))
        std::ranges::sort(children, {}, [](QWidget* child) { return child->x() + child->y(); });
    for (QWidget* child : children) {
        if (!child->isVisible() || child->isWindow())
            continue;
        if ((child->focusPolicy() & Qt::TabFocus) != 0 && !child->focusProxy())
            stops.append(child);
        addTabStops(*child, stops);
    }
}

QString queryOf(Workspace* workspace)
{
    return workspace ? workspace->document().finding<Searcher>().query() : QString();
}

} // namespace

MainWindow::MainWindow()
    : commands_(new Commands(this, [this] { return current(); })),
      pages_(new QStackedWidget),
      tabs_(new QTabWidget),
      find_(new QLineEdit),
      sizes_(new SizeBar),
      verdict_(new QToolButton),
      busy_(new BusyIndicator),
      legend_(newLegend())
{
    setWindowIcon(QIcon(":/icons/fixpoint.svg"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    connect(this, &MainWindow::failed, this,
            [this](const QString& message) { showMessage(this, message); });
    auto* start = new StartPage;
    connect(start, &StartPage::browseRequested, this, &MainWindow::browse);
    connect(start, &StartPage::newRequested, this, &MainWindow::createModel);
    connect(start, &StartPage::openRequested, this, &MainWindow::open);
    tabs_->setObjectName("Tabs");
    tabs_->setDocumentMode(true);
    tabs_->setTabsClosable(true);
    tabs_->setMovable(true);
    tabs_->setTabBarAutoHide(true);
    connect(tabs_, &QTabWidget::currentChanged, this, &MainWindow::refresh);
    connect(tabs_, &QTabWidget::tabCloseRequested, this,
            [this](int tab) { closeTab(*static_cast<Workspace*>(tabs_->widget(tab))); });
    pages_->addWidget(start);
    pages_->addWidget(tabs_);
    setCentralWidget(pages_);
    addMenus();
    addToolBar();
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(busy_);
    statusBar()->addPermanentWidget(legend_);
    if (!restoreGeometry(settings::windowGeometry()))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() * 0.95));
    refresh();
}

MainWindow::~MainWindow()
{
    tabs_->disconnect(this);
    delete tabs_;
    qDeleteAll(openings_);
    Job::waitForAll();
}

/// Forms are rebuilt all the time, and Qt would put each new one at the end of the chain.
bool MainWindow::focusNextPrevChild(bool isNext)
{
    QWidgetList stops;
    addTabStops(*this, stops);
    for (qsizetype stop = 1; stop < stops.size(); ++stop)
        setTabOrder(stops[stop - 1], stops[stop]);
    return QMainWindow::focusNextPrevChild(isNext);
}

/// In the find field, Select All also selects what was found.
bool MainWindow::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == find_ && event->type() == QEvent::KeyPress && current() &&
        static_cast<QKeyEvent*>(event)->matches(QKeySequence::SelectAll))
        current()->document().finding<Searcher>().selectAll();
    return QMainWindow::eventFilter(watched, event);
}

Workspace* MainWindow::current() const
{
    return static_cast<Workspace*>(tabs_->currentWidget());
}

bool MainWindow::isBusy() const
{
    return !openings_.isEmpty() || (current() && current()->document().busyJob());
}

void MainWindow::addMenus()
{
    addFileCommands(menuBar()->addMenu("&File"));
    QMenu* edit = menuBar()->addMenu("&Edit");
    addEditCommands(*commands_, edit);
    edit->addSeparator();
    commands_->add(edit, {"find", "&Find", QKeySequence::Find}, [this](Workspace&) {
        find_->setFocus();
        find_->selectAll();
    });
    commands_->add(edit, {"find_next", "Find Ne&xt", Qt::Key_F3},
                   [](Document& document) { document.finding<Searcher>().goToNext(); });
    QMenu* view = menuBar()->addMenu("&View");
    addViewCommands(*commands_, view);
    addThemeCommands(view->addMenu("&Theme"));
    addInferenceCommands(*commands_, menuBar()->addMenu("&Debug"));
    QMenu* tools = menuBar()->addMenu("&Tools");
    commands_->add(tools, {"verify", "&Verify", {"Ctrl+R"}},
                   [](Document& document) { document.finding<Verifier>().verify(); });
    tools->addSeparator();
    addToolCommands(*commands_, tools);
    for (const QString id :
         {"copy", "paste", "add_node", "delete_and_reconnect", "delete", "delete_after", "",
          "add_output", "extract", "inline_branch", "expand_operator", "", "toggle_breakpoint",
          "neighbourhood", "collapse_module", "leave_body"})
        contextActions_.append(id.isEmpty() ? nullptr : commands_->action(id));
    QMenu* help = menuBar()->addMenu("&Help");
    commands_->add(help, {"palette", "&Commands…", {"Ctrl+Shift+P"}},
                   [this] { showCommandPalette(this, commands_->all()); });
    commands_->add(help, {"help", "&Mouse and Keys", QKeySequence::HelpContents}, [this] {
        QMessageBox::information(
            this, "Mouse and keys",
            "Drag or scroll to pan; Ctrl+scroll to zoom.\nShift+drag selects several nodes; "
            "Ctrl+click adds one.\n"
            "Drag from a type label to connect its value to a node.\nClick a dimension to see why "
            "it is so.\n"
            "Double-click a module, body or function to open it.\n\n"
            "On the graph, arrows move the selection, Ctrl+arrows add to it, Shift+arrows pan, and "
            "Enter opens.");
    });
    commands_->add(help, {"about", "&About Fixpoint"}, [this] {
        QMessageBox::about(this, "Fixpoint",
                           "Fixpoint " + QApplication::applicationVersion() +
                               "\nA debugger and editor for ONNX graphs.");
    });
}

void MainWindow::addFileCommands(QMenu* menu)
{
    commands_->add(menu, {"new", "&New Model", QKeySequence::New}, [this] { createModel(); });
    commands_->add(menu, {"open", "&Open…", QKeySequence::Open}, [this] { browse(); });
    QMenu* recent = menu->addMenu("Open &Recent");
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : settings::recentFiles())
            recent->addAction(asCaption(path), this, [this, path] { open(path); });
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addSeparator();
    commands_->add(menu, {"save", "&Save", QKeySequence::Save, false},
                   [](Workspace& workspace) { save(workspace, false); });
    commands_->add(menu, {"save_as", "Save &As…", {"Ctrl+Shift+S"}, false},
                   [](Workspace& workspace) { save(workspace, true); });
    commands_->add(menu, {"export", "&Export…", {"Ctrl+Shift+E"}}, askToExport);
    commands_->add(menu, {"export_picture", "Export the &Picture…"}, askToExportPicture);
    menu->addSeparator();
    commands_->add(menu, {"close", "&Close", {"Ctrl+W"}}, [this] {
        if (current())
            closeTab(*current());
    });
    commands_->add(menu, {"quit", "&Quit", {"Ctrl+Q"}}, [this] { close(); });
}

void MainWindow::addThemeCommands(QMenu* menu)
{
    auto* group = new QActionGroup(this);
    for (const auto& [command, scheme] :
         {std::pair(Command{"system_theme", "&System Theme"}, Scheme::System),
          std::pair(Command{"light_theme", "&Light Theme"}, Scheme::Light),
          std::pair(Command{"dark_theme", "&Dark Theme"}, Scheme::Dark)}) {
        QAction* action = group->addAction(commands_->add(menu, command, [this, scheme] {
            settings::setScheme(scheme);
            applyScheme(scheme);
            refresh();
        }));
        action->setCheckable(true);
        action->setChecked(settings::scheme() == scheme);
    }
}

void MainWindow::addToolBar()
{
    QToolBar* bar = QMainWindow::addToolBar("Tools");
    bar->setMovable(false);
    bar->setIconSize({18, 18});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto add = [&](const QString& id, bool showsText) {
        QAction* action = commands_->action(id);
        action->setIcon(icon(id));
        action->setIconText(titleOf(*action));
        action->setPriority(showsText ? QAction::NormalPriority : QAction::LowPriority);
        bar->addAction(action);
    };
    add("open", true);
    add("export", true);
    bar->addSeparator();
    add("undo", false);
    add("redo", false);
    bar->addSeparator();
    find_->setObjectName("Find field");
    find_->setAccessibleName("Find");
    find_->setPlaceholderText("Find (Ctrl+F)");
    find_->setClearButtonEnabled(true);
    find_->setFixedWidth(230);
    connect(find_, &QLineEdit::textChanged, this, [this](const QString& query) {
        if (query == queryOf(current()))
            return;
        if (!query.isEmpty())
            current()->showPanel("find");
        current()->document().finding<Searcher>().setQuery(query);
    });
    connect(tabs_, &QTabWidget::currentChanged, this,
            [this] { find_->setText(queryOf(current())); });
    connect(find_, &QLineEdit::returnPressed, this, [this] {
        current()->showPanel("find");
        current()->document().finding<Searcher>().setQuery(find_->text());
        current()->document().finding<Searcher>().goToNext();
        current()->canvas().setFocus();
    });
    find_->installEventFilter(this);
    bar->addWidget(find_);
    bar->addWidget(sizes_);
    add("verify", true);
    verdict_->setObjectName("Verdict button");
    verdict_->setToolTip("Go to the next problem (F8)");
    connect(verdict_, &QToolButton::clicked, commands_->action("next_problem"), &QAction::trigger);
    bar->addWidget(verdict_);
}

void MainWindow::showContextMenu(const QPoint& place)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (QAction* action : contextActions_) {
        if (!action)
            menu->addSeparator();
        else if (action->isEnabled())
            menu->addAction(action);
    }
    menu->popup(current()->canvas().mapToGlobal(place));
}

void MainWindow::refresh()
{
    Document* document = current() ? &current()->document() : nullptr;
    const Scene* scene = document ? document->scene().get() : nullptr;
    pages_->setCurrentIndex(document ? 1 : 0);
    setWindowTitle(document ? QString(document->storage().title()).replace("[*]", "[*][*]") +
                                  "[*] - Fixpoint"
                            : "Fixpoint[*]");
    setWindowModified(document && document->storage().isModified());
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        const Storage& storage = static_cast<Workspace*>(tabs_->widget(tab))->document().storage();
        // Even the same text would lay out and paint the whole window again.
        if (const QString text = asCaption(storage.title()) + (storage.isModified() ? "*" : "");
            text != tabs_->tabText(tab))
            tabs_->setTabText(tab, text);
    }
    commands_->update();
    legend_->setVisible(document != nullptr);
    find_->setEnabled(scene != nullptr);
    sizes_->showSizesOf(document);
    busy_->follow(!openings_.isEmpty() ? openings_.front()
                  : document           ? document->busyJob()
                                       : nullptr);

    const std::size_t errors = scene ? errorCount(*scene->analysis) : 0;
    const std::size_t warnings = scene ? scene->analysis->count(Severity::Warning) : 0;
    const bool isBehind = document && document->isPaused() && !document->isUpToDate();
    verdict_->setText(isBehind       ? "Not inferred"
                      : !scene       ? ""
                      : errors > 0   ? shown(counted(errors, "error"))
                      : warnings > 0 ? shown(counted(warnings, "warning"))
                                     : "No errors");
    verdict_->setEnabled(scene && !isBehind);
    QPalette colours;
    colours.setColor(QPalette::ButtonText, isBehind       ? theme().faint
                                           : errors > 0   ? theme().error
                                           : warnings > 0 ? theme().warning
                                                          : theme().good);
    verdict_->setPalette(colours);
}

} // namespace fixpoint
