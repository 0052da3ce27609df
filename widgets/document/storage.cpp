#include "widgets/document/storage.h"

#include "core/edit/declare.h"
#include "core/io/model_file.h"
#include "core/script/borrowed_weights.h"
#include "core/support/refuse.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/document.h"

#include <QFileInfo>

#include <spdlog/spdlog.h>

namespace fixpoint {
namespace {

/// Only the file itself tells which data files a save has given it.
Fingerprint fingerprintOfSaved(const QString& path)
{
    const Result<Model> model = loadModel(toPath(path));
    return Fingerprint::of(path, model ? model->header->source : ModelSource{});
}

} // namespace

Storage::Storage(Document& document, const Opened& opened)
    : document_(document),
      title_(opened.title),
      path_(opened.path),
      saved_(opened.saved.transform([](const Model& model) { return Landmark{model}; })),
      recovery_(opened.recovery),
      copied_{document.history().opened()},
      copyPath_(recovery_->pathForCopy())
{
    saveJob_.setDeliversAfterCancel();
    document.watch(saveJob_);
    document.watch(recoveryJob_);
    connect(&document, &Document::historyChanged, this, &Storage::updateRecovery);
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, &Storage::checkDisk);
    watch(opened.fingerprint);
    if (isModified())
        updateRecovery();
}

Storage::~Storage()
{
    recovery_->discard();
}

bool Storage::isModified() const
{
    return !saved_ || !saved_->model.sharesWith(document_.history().current());
}

bool Storage::leadsToCurrent(const Landmark& landmark) const
{
    const History& history = document_.history();
    return landmark.position <= history.position() &&
           history.revisions()[landmark.position].model.sharesWith(landmark.model);
}

bool Storage::startsFromFile() const
{
    return !path_.isEmpty() && saved_ && leadsToCurrent(*saved_);
}

Result<> Storage::checkNotWriting() const
{
    if (isWriting())
        return failure("{} is still being written. Wait for that, or cancel it.",
                       target_.toStdString());
    return {};
}

Result<UnsavedWork> Storage::workToReload() const
{
    if (document_.preview())
        return failure("Apply or discard the preview first");
    if (!startsFromFile())
        return failure("Undo has gone back past the last save, so your edits do not start from "
                       "this file. Redo up to that save, or save under another name.");
    return checkNotWriting().transform([&] {
        return UnsavedWork{title_, path_, path_, document_.history().lines(saved_->position)};
    });
}

void Storage::save(const QString& path, std::function<void()> then)
{
    write(QFileInfo(path).absoluteFilePath(), WeightPlacement::AsSource, false, std::move(then));
}

void Storage::exportTo(const QString& path, WeightPlacement weights, std::function<void()> then)
{
    lastExport_ = {QFileInfo(path).absoluteFilePath(), weights};
    write(lastExport_->path, weights, true, std::move(then));
}

void Storage::write(const QString& path, WeightPlacement weights, bool isExport,
                    std::function<void()> then)
{
    // Only a later save to the same file makes the one under way needless.
    if (isWriting() && (isExport || isExporting_ || path != target_))
        return document_.report(checkNotWriting());
    // After a cancel, the graph may show an older model than the one that is written.
    document_.resume();
    target_ = path;
    isExporting_ = isExport;
    const bool becomesOwn = !isExport || path == path_;
    const History& history = document_.history();
    const Landmark current{history.current(), history.position()};
    saveJob_.start(
        isExport ? "Exporting" : "Saving",
        [=, progress = saveJob_.progressReporter(), opened = history.opened(),
         options = document_.options()](const std::stop_token& stop) {
            Model ready = readyToSave(opened, current.model, options.staleBeforeEdits);
            if (isExport)
                ready =
                    withInferredTypes(Inferencer().types(ready, {.operators = options.operators}));
            return saveModel(ready, toPath(path), {weights, progress, stop}).transform([&] {
                return becomesOwn ? fingerprintOfSaved(path) : Fingerprint{};
            });
        },
        [=, this, then = std::move(then)](const Result<Fingerprint>& written) {
            if (!written) {
                emit document_.refused(shown(written.error().message));
                return checkDisk();
            }
            if (becomesOwn) {
                path_ = path;
                title_ = QFileInfo(path).fileName();
                saved_ = copied_ = current;
                watch(*written);
                updateRecovery();
            }
            settings::addRecentFile(path);
            spdlog::info("Wrote {}", path.toStdString());
            emit document_.announced((isExport ? "Exported " : "Saved ") + path);
            if (then)
                then();
        });
}

void Storage::watch(Fingerprint fingerprint)
{
    fingerprint_ = std::move(fingerprint);
    for (const FileStamp& file : fingerprint_.files) {
        watcher_.removePath(toQString(file.path));
        watcher_.addPath(toQString(file.path));
    }
    isChangedOnDisk_ = !fingerprint_.stillHolds();
}

void Storage::checkDisk()
{
    // What a save does to the file is judged when it ends.
    if (isWriting() && target_ == path_)
        return;
    isChangedOnDisk_ = isChangedOnDisk_ || !fingerprint_.stillHolds();
    emit changed();
}

void Storage::updateRecovery()
{
    const History& history = document_.history();
    if (!leadsToCurrent(copied_)) {
        copied_ = {history.current(), history.position()};
        copyPath_ = recovery_->pathForCopy();
    }
    std::optional<UnsavedWork> work;
    if (isModified() && startsFromFile())
        work = {title_,       path_,
                path_,        history.lines(saved_->position),
                fingerprint_, filesReadSince(saved_->model, history.current())};
    else if (isModified())
        work = {title_,       path_,
                copyPath_,    history.lines(copied_.position),
                fingerprint_, filesReadSince(copied_.model, history.current())};
    recoveryJob_.start(
        "Keeping unsaved edits",
        [work, file = recovery_, opened = history.opened(), base = copied_.model,
         lender = path_.isEmpty() ? std::nullopt : saved_,
         stale = document_.options().staleBeforeEdits,
         progress = recoveryJob_.progressReporter()](const std::stop_token& stop) -> Result<> {
            if (!work) {
                file->remove();
                return {};
            }
            return file->write(*work, [&] {
                const Model ready = readyToSave(opened, base, stale);
                return saveModel(lender ? withoutWeightsOf(ready, lender->model) : ready,
                                 toPath(work->base), {WeightPlacement::AsSource, progress, stop});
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
