#include "widgets/window/main_window.h"

#include "widgets/canvas/canvas.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/icons.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/storage.h"
#include "widgets/findings/searcher.h"
#include "widgets/findings/verifier.h"
#include "widgets/window/busy_indicator.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/manual.h"
#include "widgets/window/size_bar.h"
#include "widgets/window/start/start_page.h"
#include "widgets/window/tours.h"
#include "widgets/window/verdict_button.h"
#include "widgets/window/workspace.h"

#include <QActionGroup>
#include <QApplication>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolBar>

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
      verdict_(new VerdictButton),
      busy_(new BusyIndicator),
      start_(new StartPage)
{
    setWindowIcon(QIcon(":/icons/fixpoint.svg"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    connect(this, &MainWindow::failed, this,
            [this](const QString& message) { showMessage(this, message); });
    connect(start_, &StartPage::commandRequested, this,
            [this](const QString& id) { commands_->action(id)->trigger(); });
    connect(start_, &StartPage::openRequested, this, [this](const QString& path) { open(path); });

    tabs_->setObjectName("Tabs");
    tabs_->setDocumentMode(true);
    tabs_->setTabsClosable(true);
    tabs_->setMovable(true);
    tabs_->setTabBarAutoHide(true);
    connect(tabs_, &QTabWidget::currentChanged, this, &MainWindow::refresh);
    connect(tabs_, &QTabWidget::tabCloseRequested, this,
            [this](int tab) { closeTab(*static_cast<Workspace*>(tabs_->widget(tab))); });
    pages_->addWidget(start_);
    pages_->addWidget(tabs_);
    setCentralWidget(pages_);
    addMenus();
    addToolBar();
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
    return !openings_.isEmpty() ||
           (current() ? current()->document().busyJob() != nullptr : start_->isBusy());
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
    commands_->add(tools,
                   {.id = "verify",
                    .caption = "&Verify: Run the Model",
                    .shortcut = {"Ctrl+R"},
                    .keywords = "execute infer test compare ONNX Runtime"},
                   [](Document& document) { document.finding<Verifier>().verify(); });
    tools->addSeparator();
    addToolCommands(*commands_, tools);
    for (const QString id : {"copy",
                             "paste",
                             "add_node",
                             "delete_and_reconnect",
                             "delete",
                             "delete_after",
                             "",
                             "add_output",
                             "extract",
                             "inline_branch",
                             "expand_operator",
                             "",
                             "watch",
                             "break_on_condition",
                             "set_to_zeros",
                             "set_from_file",
                             "set_to_reference",
                             "restore_numbers",
                             "",
                             "toggle_breakpoint",
                             "neighbourhood",
                             "collapse_module",
                             "leave_body"})
        contextActions_.append(id.isEmpty() ? nullptr : commands_->action(id));
    addHelpCommands(menuBar()->addMenu("&Help"));
}

void MainWindow::addHelpCommands(QMenu* help)
{
    commands_->add(help,
                   {.id = "help",
                    .caption = "&Manual",
                    .shortcut = QKeySequence::HelpContents,
                    .keywords = "help documentation mouse and keys shortcuts"},
                   [this] { showManual(this); });
    commands_->add(help, {"palette", "&Commands…", {"Ctrl+Shift+P"}},
                   [this] { showCommandPalette(this, commands_->all()); });
    QMenu* guided = help->addMenu("Guided &Tours");
    for (const Tour& tour : tours())
        commands_->add(guided,
                       {.id = QString("tour_") + tour.file,
                        .caption = QString("Tour: ") + tour.title,
                        .keywords = "tutorial example learn"},
                       [this, &tour] { open(tour.path()); });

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
    commands_->add(menu, {"open_folder", "Open a &Folder…"}, [this] { browseFolder(); });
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
    bar->setIconSize({16, 16});

    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto add = [&](const QString& id, const QString& picture, const QString& text = {}) {
        QAction* action = commands_->action(id);
        action->setIcon(icon(picture));
        action->setIconVisibleInMenu(false);
        action->setIconText(text.isEmpty() ? titleOf(*action) : text);
        action->setPriority(text.isEmpty() ? QAction::LowPriority : QAction::NormalPriority);
        bar->addAction(action);
    };
    add("open", "folder-opened", "Open");
    add("export", "export", "Export");
    bar->addSeparator();
    add("undo", "discard");
    add("redo", "redo");
    bar->addSeparator();

    find_->setObjectName("Find field");
    find_->setAccessibleName("Find");
    find_->setPlaceholderText("Find (Ctrl+F)");
    find_->setClearButtonEnabled(true);
    find_->setFixedWidth(200);
    find_->addAction(icon("search"), QLineEdit::LeadingPosition);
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
    // A toolbar would show the indicator itself, which must be able to hide.
    auto* activity = new QWidget;
    (new QHBoxLayout(activity))->addWidget(busy_);
    activity->layout()->setContentsMargins({});
    bar->addWidget(activity);
    add("verify", "play", "Verify");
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
    refreshTabs();

    commands_->update();

    find_->setEnabled(scene != nullptr);
    sizes_->showSizesOf(document);
    busy_->follow(!openings_.isEmpty() ? openings_.front()
                  : document           ? document->busyJob()
                                       : nullptr);

    verdict_->showHealthOf(document);
    // Not at once, since a model from the command line may be about to open.
    if (!document)
        QTimer::singleShot(0, this, [this] {
            if (!current() && openings_.isEmpty())
                start_->drawTours();
        });
}

} // namespace fixpoint
