#pragma once

#include "core/io/save.h"
#include "widgets/common/job.h"
#include "widgets/document/opening.h"

#include <QFileSystemWatcher>

namespace fixpoint {

class Document;

/// A document's ties to the disk: saving, exporting, recovery, and changes by other programs.
class Storage : public QObject {
    Q_OBJECT

public:
    struct Export {
        QString path;
        WeightPlacement weights = WeightPlacement::AsSource;
    };

    Storage(Document& document, const Opened& opened);
    /// Closing a document gives up its unsaved work.
    ~Storage() override;

    const QString& title() const { return title_; }
    /// Empty for a model that has no file yet.
    const QString& path() const { return path_; }
    bool isModified() const;
    const std::optional<Export>& lastExport() const { return lastExport_; }
    /// Whether a save or an export is under way.
    bool isWriting() const { return saveJob_.isRunning(); }
    bool isChangedOnDisk() const { return isChangedOnDisk_; }
    /// The edits that the file does not have yet. It fails where a reload would lose something.
    Result<UnsavedWork> workToReload() const;

    /// `then` is called after a success.
    void save(const QString& path, std::function<void()> then = {});
    /// Writes a copy with every inferred type.
    void exportTo(const QString& path, WeightPlacement weights, std::function<void()> then = {});

signals:
    void changed();

private:
    /// A state that the history had, though it may have been undone and replaced since.
    struct Landmark {
        Model model;
        std::size_t position = 0;
    };

    bool leadsToCurrent(const Landmark& landmark) const;
    bool startsFromFile() const;
    Result<> checkNotWriting() const;
    void write(const QString& path, WeightPlacement weights, bool isExport,
               std::function<void()> then);
    void watch(Fingerprint fingerprint);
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
    std::optional<Export> lastExport_;
    /// What the file holds.
    std::optional<Landmark> saved_;
    Fingerprint fingerprint_;
    QFileSystemWatcher watcher_;
    bool isChangedOnDisk_ = false;
    std::shared_ptr<RecoveryFile> recovery_;
    /// What recovery starts from where the file cannot serve, and the place of its copy.
    Landmark copied_;
    QString copyPath_;
};

} // namespace fixpoint
