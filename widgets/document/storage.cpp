#include "widgets/document/storage.h"

#include "core/edit/declare.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/document.h"

#include <QDir>

#include <spdlog/spdlog.h>

namespace fixpoint {

Storage::Storage(Document& document, QString title, const QString& path)
    : document_(document),
      title_(std::move(title)),
      path_(path),
      saved_(document.history().opened())
{
    document.watch(saveJob_);
    document.watch(recoveryJob_);
    connect(&document, &Document::historyChanged, this, &Storage::updateRecovery);
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, &Storage::checkDisk);
    watch();
}

Storage::~Storage()
{
    recovery_->remove();
}

bool Storage::isModified() const
{
    return !saved_ || !saved_->sharesWith(document_.history().current());
}

void Storage::forgetSavedState()
{
    saved_.reset();
    updateRecovery();
}

bool Storage::startsFromFile() const
{
    const History& history = document_.history();
    return !path_.isEmpty() && saved_ && savedPosition_ <= history.position() &&
           history.revisions()[savedPosition_].model.sharesWith(*saved_);
}

std::vector<std::string> Storage::unsavedLines() const
{
    return document_.history().lines(startsFromFile() ? savedPosition_ : 0);
}

void Storage::save(const QString& path, std::function<void()> then)
{
    write(QFileInfo(path).absoluteFilePath(), WeightPlacement::AsSource, false, std::move(then));
}

void Storage::exportTo(const QString& path, WeightPlacement weights, std::function<void()> then)
{
    write(QFileInfo(path).absoluteFilePath(), weights, true, std::move(then));
}

void Storage::write(const QString& path, WeightPlacement weights, bool isExport,
                    std::function<void()> then)
{
    // Only a later save to the same file makes the one under way needless.
    if (isWriting() && (isExport || isExporting_ || path != target_)) {
        emit document_.refused(target_ + " is still being written. Wait for that, or cancel it.");
        return;
    }
    target_ = path;
    isExporting_ = isExport;
    const History& history = document_.history();
    saveJob_.start(
        isExport ? "Exporting" : "Saving",
        [=, progress = saveJob_.progressReporter(), opened = history.opened(),
         stale = document_.options().staleBeforeEdits,
         current = history.current()](const std::stop_token& stop) {
            const Model ready = readyToSave(opened, current, stale);
            return saveModel(isExport ? withInferredTypes(Inferencer().types(ready)) : ready,
                             toPath(path), {weights, progress, stop});
        },
        [=, this, current = history.current(), position = history.position(),
         then = std::move(then)](const Result<>& written) {
            if (!written) {
                emit document_.refused(shown(written.error().message));
                return checkDisk();
            }
            if (!isExport || path == path_) {
                path_ = path;
                title_ = QFileInfo(path).fileName();
                saved_ = current;
                savedPosition_ = position;
                watch();
                updateRecovery();
            }
            settings::addRecentFile(path);
            spdlog::info("Wrote {}", path.toStdString());
            emit document_.announced((isExport ? "Exported " : "Saved ") + path);
            if (then)
                then();
        });
}

void Storage::watch()
{
    stamps_.clear();
    isChangedOnDisk_ = false;
    if (path_.isEmpty())
        return;
    stamps_[path_];
    for (const Initializer& initializer : *document_.history().opened().main().initializers) {
        if (const InputFile* file = initializer.tensor->data.file(); file && savedPosition_ == 0)
            stamps_[QFileInfo(toQString(file->path())).absoluteFilePath()];
    }
    for (auto& [file, stamp] : stamps_) {
        stamp = {QFileInfo(file).size(), QFileInfo(file).lastModified()};
        watcher_.removePath(file);
        watcher_.addPath(file);
    }
}

void Storage::checkDisk()
{
    if (saveJob_.isRunning())
        return;
    for (const auto& [file, stamp] : stamps_)
        isChangedOnDisk_ = isChangedOnDisk_ ||
                           stamp != Stamp(QFileInfo(file).size(), QFileInfo(file).lastModified());
    emit changed();
}

void Storage::updateRecovery()
{
    std::optional<UnsavedWork> work;
    if (isModified())
        work = {title_, path_, startsFromFile() ? path_ : recovery_->pathOfBaseCopy(),
                unsavedLines()};
    recoveryJob_.start(
        "Keeping unsaved edits",
        [work, file = recovery_,
         opened = document_.history().opened()](const std::stop_token&) -> Result<> {
            if (!work) {
                file->remove();
                return {};
            }
            return file->write(*work).and_then([&] {
                const bool needsCopy = work->base != work->path && !QFile::exists(work->base);
                return needsCopy ? saveModel(opened, toPath(work->base), {WeightPlacement::Inside})
                                 : Result<>();
            });
        },
        [](const Result<>& written) {
            if (!written)
                spdlog::warn("Unsaved edits would not survive a crash. {}",
                             written.error().message);
        });
    emit changed();
}

} // namespace fixpoint
