#pragma once

#include "widgets/common/job.h"
#include "widgets/document/opening.h"

#include <QMainWindow>

class QLineEdit;
class QStackedWidget;
class QTabWidget;

namespace fixpoint {

class BusyIndicator;
class Commands;
class SizeBar;
class StartPage;
class VerdictButton;
class Workspace;

/// Puts the menus, the toolbar and the tabs together.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    /// A file, or an example among the resources. A failure is shown as a message.
    /// `message` is announced in its tab.
    void open(const QString& path, const QString& message = {});
    /// Asks about each model with edits that a crash has left unsaved.
    void offerRecovery();

    /// Null on the start page.
    Workspace* current() const;
    /// Whether a model is still being opened, or the one in front worked on.
    bool isBusy() const;

signals:
    /// The window shows the message itself.
    void failed(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool focusNextPrevChild(bool isNext) override;

private:
    void addMenus();
    void addFileCommands(QMenu* menu);
    void addThemeCommands(QMenu* menu);
    void addHelpCommands(QMenu* menu);
    void addToolBar();
    void browse();
    void browseFolder();
    void createModel();
    /// In the background. A failure is shown as a message.
    void load(const UnsavedWork& work, const std::function<void(Opened)>& use);
    void addTab(Opened opened);
    void offer(const std::shared_ptr<RecoveryFile>& file, UnsavedWork work);
    void reload(Workspace& workspace);
    /// Asks first where work would be lost. `then` is called if the tab did close.
    void closeTab(Workspace& workspace, const std::function<void()>& then = {});
    void removeTab(Workspace& workspace);
    void showContextMenu(const QPoint& place);
    void refresh();
    void refreshTabs();

    Commands* commands_;
    QStackedWidget* pages_;
    QTabWidget* tabs_;
    QLineEdit* find_;
    SizeBar* sizes_;
    VerdictButton* verdict_;
    BusyIndicator* busy_;
    StartPage* start_;
    /// Null stands for a separator.
    QList<QAction*> contextActions_;
    QList<Job*> openings_;
};

} // namespace fixpoint
