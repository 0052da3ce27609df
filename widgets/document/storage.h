#pragma once

#include "core/io/save.h"
#include "widgets/common/job.h"
#include "widgets/document/recovery.h"

#include <QDateTime>
#include <QFileSystemWatcher>

namespace fixpoint {

class Document;

/// A document's ties to the disk: saving, exporting, recovery, and changes by other programs.
class Storage : public QObject {
    Q_OBJECT

public:
    Storage(Document& document, QString title, const QString& path);
    /// Closing a document gives up its unsaved work.
    ~Storage() override;

    const QString& title() const { return title_; }
    /// Empty for a model that has no file yet.
    const QString& path() const { return path_; }
    bool isModified() const;
    /// Whether a save or an export is under way.
    bool isWriting() const { return saveJob_.isRunning(); }
    bool isChangedOnDisk() const { return isChangedOnDisk_; }
    /// The edits that the file does not have yet; all, where undo went back past the last save.
    std::vector<std::string> unsavedLines() const;
    /// For a recovered model, which is not what its file holds.
    void forgetSavedState();

    /// Keeps unsaved work in the file that it was recovered from.
    void takeOver(std::shared_ptr<RecoveryFile> file) { recovery_ = std::move(file); }

    /// `then` is called after a success.
    void save(const QString& path, std::function<void()> then = {});
    /// Writes a copy with every inferred type.
    void exportTo(const QString& path, WeightPlacement weights, std::function<void()> then = {});

signals:
    void changed();

private:
    using Stamp = std::pair<qint64, QDateTime>;

    bool startsFromFile() const;
    void write(const QString& path, WeightPlacement weights, bool isExport,
               std::function<void()> then);
    void watch();
    void checkDisk();
    void updateRecovery();

    Document& document_;
    Job saveJob_;
    Job recoveryJob_;
    QString title_;
    QString path_;
    /// Of the last save or export that was started.
    QString target_;
    bool isExporting_ = false;
    /// The snapshot that the file holds.
    std::optional<Model> saved_;
    std::size_t savedPosition_ = 0;
    QFileSystemWatcher watcher_;
    std::map<QString, Stamp> stamps_;
    bool isChangedOnDisk_ = false;
    /// Used on the recovery job's thread, and at the end.
    std::shared_ptr<RecoveryFile> recovery_ = std::make_shared<RecoveryFile>();
};

} // namespace fixpoint
