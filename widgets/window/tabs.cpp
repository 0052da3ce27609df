#include "core/edit/fragment.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/run/runner.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/advisor.h"
#include "widgets/panels/model_choice.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/main_window.h"
#include "widgets/window/workspace.h"

#include <QCloseEvent>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QPointer>
#include <QPushButton>
#include <QStatusBar>
#include <QTabWidget>

#include <spdlog/spdlog.h>

// How the main window opens, recovers and closes models.

namespace fixpoint {
namespace {

struct Loaded {
    Model model;
    /// One for each edit, so that undo takes them back one by one.
    std::vector<Revision> revisions;
};

Result<Loaded> loadWork(const UnsavedWork& work, const std::stop_token& stop)
{
    return attempt([&] {
        QFile example(work.base);
        const bool isExample = work.base.startsWith(":/") && example.open(QIODevice::ReadOnly);
        Loaded loaded{orRefuse(isExample ? parseModelText(example.readAll().toStdString())
                                         : loadModel(toPath(work.base)))};
        if (work.lines.empty())
            return loaded;
        ModelIndex index(loaded.model);
        for (const std::string& line : work.lines) {
            Result<Revision> revision = replayLine(index, line, {findRunner(), stop});
            if (!revision)
                refuse("Of the edits to {}, number {} no longer fits: {}",
                       inQuotes(work.title.toStdString()), loaded.revisions.size() + 1,
                       revision.error().message);
            index =
                ModelIndex(revision->model, std::exchange(revision->nearby, {}).value_or(index));
            loaded.revisions.push_back(std::move(*revision));
        }
        return loaded;
    });
}

bool closesUnasked(const Workspace& workspace)
{
    const Storage& storage = workspace.document().storage();
    return !storage.isModified() && !storage.isWriting();
}

} // namespace

void MainWindow::browse()
{
    for (const QString& path : QFileDialog::getOpenFileNames(
             this, "Open", QFileInfo(settings::recentFiles().value(0)).path(), modelFileFilter))
        open(path);
}

void MainWindow::createModel()
{
    addTab(std::make_unique<Document>(emptyModel(), "untitled", QString()));
}

void MainWindow::open(const QString& path)
{
    const QFileInfo file(path);
    const bool isExample = path.startsWith(":/");
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        if (static_cast<Workspace*>(tabs_->widget(tab))->document().storage().path() ==
            file.absoluteFilePath())
            return tabs_->setCurrentIndex(tab);
    }
    load({isExample ? file.baseName() : file.fileName(),
          isExample ? QString() : file.absoluteFilePath(), file.absoluteFilePath()});
}

void MainWindow::load(const UnsavedWork& work, const std::function<void()>& then)
{
    auto* job = new Job(this);
    openings_.append(job);
    connect(job, &Job::failed, this, &MainWindow::failed);
    connect(job, &Job::runningChanged, this, [this, job] {
        if (!job->isRunning() && openings_.removeOne(job))
            job->deleteLater();
        refresh();
    });
    job->start(
        "Opening", [work](const std::stop_token& stop) { return loadWork(work, stop); },
        [=, this](Result<Loaded> loaded) {
            if (!loaded) {
                emit failed(shown(loaded.error().message));
                return;
            }
            Document& document =
                addTab(std::make_unique<Document>(std::move(loaded->model), work.title, work.path))
                    .document();
            if (then)
                then();
            for (Revision& revision : loaded->revisions)
                document.restore(std::move(revision));
            if (work.base == work.path)
                settings::addRecentFile(work.path);
            else if (!work.lines.empty() || !work.path.isEmpty())
                document.storage().forgetSavedState();
        });
}

Workspace& MainWindow::addTab(std::unique_ptr<Document> opened)
{
    auto* workspace =
        new Workspace(std::move(opened), [this](Workspace& changed) { reload(changed); });
    const Document& document = workspace->document();
    for (const auto signal : {&Document::sceneChanged, &Document::marksChanged,
                              &Document::historyChanged, &Document::busyChanged})
        connect(&document, signal, this, &MainWindow::refresh);
    connect(&document.storage(), &Storage::changed, this, &MainWindow::refresh);
    connect(&document.navigator(), &Navigator::selectionChanged, this, &MainWindow::refresh);
    connect(&document.finding<Advisor>(), &Finding::changed, this, &MainWindow::refresh);
    connect(&document.stepper(), &Stepper::changed, this, &MainWindow::refresh);
    connect(&document, &Document::refused, this, &MainWindow::failed);
    connect(&document, &Document::announced, this,
            [this](const QString& message) { statusBar()->showMessage(message, 8000); });
    workspace->canvas().setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&workspace->canvas(), &QWidget::customContextMenuRequested, this,
            &MainWindow::showContextMenu);
    tabs_->setCurrentIndex(tabs_->addTab(workspace, {}));
    workspace->setFocus();
    return *workspace;
}

void MainWindow::reload(Workspace& workspace)
{
    const Storage& storage = workspace.document().storage();
    // The old tab stays until the new one is there, so that a failure loses nothing.
    load({storage.title(), storage.path(), storage.path(), storage.unsavedLines()},
         [this, old = QPointer(&workspace)] {
             if (old)
                 removeTab(*old);
         });
}

void MainWindow::offerRecovery()
{
    for (const auto& file : RecoveryFile::abandoned()) {
        const Result<UnsavedWork> work = file->read();
        if (!work) {
            spdlog::warn("Cannot recover {}: {}", file->path().toStdString(), work.error().message);
            continue;
        }
        QMessageBox* box =
            showMessage(this,
                        QString("Fixpoint ended with %1 to %2. Do you want that back?")
                            .arg(shown(counted(work->lines.size(), "unsaved edit")), work->title),
                        QMessageBox::Yes | QMessageBox::Discard | QMessageBox::Cancel);
        box->button(QMessageBox::Yes)->setText("Recover");
        box->button(QMessageBox::Discard)->setText("Discard");
        box->button(QMessageBox::Cancel)->setText("Later");
        connect(box, &QDialog::finished, this, [this, file, work](int answer) {
            if (answer == QMessageBox::Yes)
                load(*work, [this, file] { current()->document().storage().takeOver(file); });
            else if (answer == QMessageBox::Discard)
                file->remove();
        });
    }
}

void MainWindow::removeTab(Workspace& workspace)
{
    settings::setDockLayout(workspace.saveState());
    tabs_->removeTab(tabs_->indexOf(&workspace));
    workspace.deleteLater();
}

void MainWindow::closeTab(Workspace& workspace, const std::function<void()>& then)
{
    const auto finish = [this, &workspace, then] {
        removeTab(workspace);
        if (then)
            then();
    };
    if (closesUnasked(workspace))
        return finish();
    tabs_->setCurrentWidget(&workspace);
    const Storage& storage = workspace.document().storage();
    QMessageBox* box =
        storage.isWriting()
            ? showMessage(this,
                          storage.title() + " is still being written. Do you want to give that up" +
                              (storage.isModified() ? ", and your unsaved changes?" : "?"),
                          QMessageBox::Discard | QMessageBox::Cancel)
            : showMessage(this, "Do you want to save the changes to " + storage.title() + "?",
                          QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    connect(box, &QDialog::finished, &workspace, [&workspace, finish](int answer) {
        if (answer == QMessageBox::Save)
            save(workspace, false, finish);
        else if (answer == QMessageBox::Discard)
            finish();
    });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    settings::setWindowGeometry(saveGeometry());
    while (current() && closesUnasked(*current()))
        removeTab(*current());
    event->setAccepted(!current());
    if (current())
        closeTab(*current(), [this] { close(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event)
{
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile())
            open(url.toLocalFile());
    }
}

} // namespace fixpoint
