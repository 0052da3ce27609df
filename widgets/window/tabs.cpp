#include "core/edit/fragment.h"
#include "core/io/model_folder.h"
#include "core/run/given_inputs.h"
#include "core/support/text.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/advisor.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/panels/model_choice.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/main_window.h"
#include "widgets/window/start/recent_pictures.h"
#include "widgets/window/workspace.h"

#include <QCloseEvent>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QPointer>
#include <QPushButton>
#include <QTabWidget>

#include <spdlog/spdlog.h>

// How the main window opens, recovers and closes models.

namespace fixpoint {
namespace {

bool closesUnasked(const Workspace& workspace)
{
    const Storage& storage = workspace.document().storage();
    return !storage.isModified() && !storage.isWriting();
}

bool isForSamples(const QString& path)
{
    if (QFileInfo(path).isDir())
        return !holdsModels(toPath(path));
    using enum InputFileKind;
    return path.endsWith(".txt", Qt::CaseInsensitive) ||
           std::ranges::contains(std::array{Image, Sound, Archive}, kindOfFile(toPath(path)));
}

/// The file's name, after as many folders as tell it from the others.
QString titleAmong(const Storage& storage, const QStringList& paths)
{
    const QString& path = storage.path();
    const auto endOf = [](const QString& whole, qsizetype parts) {
        return whole.section('/', -parts);
    };
    qsizetype parts = 1;
    while (parts < path.count('/') && std::ranges::any_of(
                                          paths,
                                          [&](const QString& other) {
                                              return other != path &&
                                                     endOf(other, parts) == endOf(path, parts);
                                          }))
        ++parts;
    return parts == 1 ? storage.title() : endOf(path, parts);
}

QString partialRecoveryText(std::span<const std::string> leftOut, std::size_t edits)
{
    constexpr std::size_t mostListed = 5;
    QStringList lines{shown(fmt::format("Recovered {} of {}. Left out:", edits - leftOut.size(),
                                        counted(edits, "edit")))};
    for (const std::string& cause : leftOut | std::views::take(mostListed))
        lines << shown(cause);
    if (leftOut.size() > mostListed)
        lines << QString("And %1 more.").arg(leftOut.size() - mostListed);
    lines << "All are offered again at the next start.";
    return lines.join('\n');
}

} // namespace

void MainWindow::refreshTabs()
{
    QList<const Storage*> storages;
    QStringList paths;
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        storages << &static_cast<Workspace*>(tabs_->widget(tab))->document().storage();
        paths << storages.back()->path();
    }
    for (int tab = 0; const Storage* storage : std::as_const(storages)) {
        const QString text =
            asCaption(titleAmong(*storage, paths)) + (storage->isModified() ? "*" : "");
        // Even the same text would lay out and paint the whole window again.
        if (text != tabs_->tabText(tab))
            tabs_->setTabText(tab, text);
        ++tab;
    }
}

void MainWindow::browse()
{
    for (const QString& path : QFileDialog::getOpenFileNames(
             this, "Open", QFileInfo(settings::recentFiles().value(0)).path(), modelFileFilter))
        open(path);
}

void MainWindow::browseFolder()
{
    if (const QString path = QFileDialog::getExistingDirectory(this, "Open a model's folder");
        !path.isEmpty())
        open(path);
}

void MainWindow::createModel()
{
    const Model empty = emptyModel();
    addTab({History(empty), "untitled", {}, empty});
}

void MainWindow::open(const QString& path, const QString& message)
{
    const QFileInfo file(path);
    if (file.isDir()) {
        const auto models = modelsAt(toPath(path));
        if (!models)
            return emit failed(shown(models.error().message));
        for (const std::filesystem::path& model : *models)
            open(toQString(model));
        return;
    }
    const bool isExample = path.startsWith(":/");
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        if (static_cast<Workspace*>(tabs_->widget(tab))->document().storage().path() ==
            file.absoluteFilePath())
            return tabs_->setCurrentIndex(tab);
    }
    load({isExample ? file.baseName() : file.fileName(),
          isExample ? QString() : file.absoluteFilePath(), file.absoluteFilePath()},
         [this, message](Opened opened) {
             addTab(std::move(opened));
             current()->document().report({}, message);
         });
}

void MainWindow::load(const UnsavedWork& work, const std::function<void(Opened)>& use)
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
        "Opening", [work](const std::stop_token& stop) { return openWork(work, stop); },
        [this, use](Result<Opened> opened) {
            if (opened)
                use(std::move(*opened));
            else
                emit failed(shown(opened.error().message));
        });
}

void MainWindow::addTab(Opened opened)
{
    if (!opened.path.isEmpty())
        settings::addRecentFile(opened.path);
    auto* workspace = new Workspace(std::make_unique<Document>(std::move(opened)),
                                    [this](Workspace& changed) { reload(changed); });
    const Document& document = workspace->document();
    for (const auto signal :
         {&Document::sceneChanged, &Document::marksChanged, &Document::historyChanged,
          &Document::busyChanged, &Document::pausedChanged})
        connect(&document, signal, this, &MainWindow::refresh);
    connect(&document.storage(), &Storage::changed, this, &MainWindow::refresh);
    connect(&document.navigator(), &Navigator::selectionChanged, this, &MainWindow::refresh);
    connect(&document.finding<Advisor>(), &Finding::changed, this, &MainWindow::refresh);
    connect(&document.stepper(), &Stepper::changed, this, &MainWindow::refresh);
    connect(&document, &Document::commandWanted, this,
            [this](const QString& id) { commands_->action(id)->trigger(); });
    connect(&document, &Document::refused, this, &MainWindow::failed);
    connect(&document, &Document::openingWanted, this, &MainWindow::open);
    workspace->canvas().setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&workspace->canvas(), &QWidget::customContextMenuRequested, this,
            &MainWindow::showContextMenu);
    tabs_->setCurrentIndex(tabs_->addTab(workspace, {}));
    workspace->setFocus();
}

void MainWindow::reload(Workspace& workspace)
{
    const Result<UnsavedWork> work = workspace.document().storage().workToReload();
    if (!work)
        return workspace.document().report(std::unexpected(work.error()));
    // The old tab stays until the new one is there, so that a failure loses nothing.
    load(*work, [this, work, old = QPointer(&workspace)](Opened opened) {
        if (!old || tabs_->indexOf(old) < 0)
            return;
        commitTyping(*old);
        const Result<UnsavedWork> now = old->document().storage().workToReload();
        if (!now || now->path != work->path || now->lines != work->lines)
            return reload(*old);
        addTab(std::move(opened));
        removeTab(*old);
    });
}

void MainWindow::offerRecovery()
{
    for (const auto& file : RecoveryFile::abandoned()) {
        if (const Result<UnsavedWork> work = file->read())
            offer(file, *work);
        else
            spdlog::warn("Cannot recover {}: {}", file->path().toStdString(), work.error().message);
    }
}

void MainWindow::offer(const std::shared_ptr<RecoveryFile>& file, UnsavedWork work)
{
    const bool hasChanged = !work.fingerprint.stillHolds();
    if (hasChanged)
        work.fingerprint = {};
    work.mayBePartial = true;
    QMessageBox* box = showMessage(
        this,
        QString("Fixpoint ended with %1 to %2. %3")
            .arg(work.lines.empty() ? "unsaved changes"
                                    : shown(counted(work.lines.size(), "unsaved edit")),
                 work.title,
                 hasChanged ? "That file has changed since. It may have those edits already, or "
                              "be another model."
                            : "Do you want that back?"),
        QMessageBox::Yes | QMessageBox::Discard | QMessageBox::Cancel);
    box->button(QMessageBox::Yes)->setText(hasChanged ? "Replay anyway" : "Recover");
    box->button(QMessageBox::Discard)->setText("Discard");
    box->button(QMessageBox::Cancel)->setText("Later");
    box->setDefaultButton(hasChanged ? QMessageBox::Cancel : QMessageBox::Yes);
    connect(box, &QDialog::finished, this, [this, file, work](int answer) {
        if (answer == QMessageBox::Discard)
            file->remove();
        if (answer == QMessageBox::Yes)
            load(work, [this, file, edits = work.lines.size()](Opened opened) {
                const std::vector<std::string> leftOut = opened.leftOut;
                // Otherwise the file stays as it is, since it alone has the edits that are left
                // out.
                if (leftOut.empty())
                    opened.recovery = file;
                addTab(std::move(opened));
                if (!leftOut.empty())
                    emit failed(partialRecoveryText(leftOut, edits));
            });
    });
}

void MainWindow::removeTab(Workspace& workspace)
{
    workspace.rememberLayout();
    const Document& document = workspace.document();
    if (document.scene() && !document.storage().path().isEmpty())
        keepPictureOf(document.storage().path(), *document.scene());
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
    if (!commitTyping(workspace))
        return;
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
    connect(box, &QDialog::finished, &workspace, [this, &workspace, finish, then](int answer) {
        // The model can be edited while it is saved, so the question may have to be asked again.
        if (answer == QMessageBox::Save)
            save(workspace, false, [this, &workspace, then] { closeTab(workspace, then); });
        else if (answer == QMessageBox::Discard)
            finish();
    });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    settings::setWindowGeometry(saveGeometry());
    if (current() && !commitTyping(*current()))
        return event->ignore();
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
        if (!url.isLocalFile())
            continue;
        const QString path = url.toLocalFile();
        if (current() && isForSamples(path))
            current()->document().finding<Scoreboard>().useSamples(path);
        else
            open(path);
    }
}

} // namespace fixpoint
