#pragma once

#include "widgets/document/fingerprint.h"

#include <QLockFile>

#include <atomic>

namespace fixpoint {

/// Unsaved edits, and the model that they apply to.
struct UnsavedWork {
    QString title;
    /// The file to save to; may be empty.
    QString path;
    /// The file that the edits start from: `path`, or a copy beside the recovery file. A copy
    /// borrows the weights that `path` has too.
    QString base;
    std::vector<std::string> lines;
    /// Of `path`. Version 1 has none, which always holds.
    Fingerprint fingerprint;
    /// Of the other files that the edits read. Before version 3 they are unknown, and any will do.
    std::optional<std::vector<Fingerprint>> filesRead;
    /// Whether an edit that cannot be repeated is left out, and does not fail the whole.
    bool mayBePartial = false;
};

/// A file of unsaved work, locked while a running Fixpoint owns it. All that belongs to it lies
/// beside it, and starts with its name.
class RecoveryFile {
public:
    RecoveryFile();
    ~RecoveryFile();
    /// Those that a crash has left behind. It removes the copies that belong to none.
    static std::vector<std::shared_ptr<RecoveryFile>> abandoned();

    const QString& path() const { return path_; }
    /// Each call gives another, so that the file never names a copy that was made for other edits.
    QString pathForCopy() const;
    Result<UnsavedWork> read() const;
    /// Calls `writeCopy` first, if the base is a copy that is not there yet.
    Result<> write(UnsavedWork work, const std::function<Result<>()>& writeCopy);
    void remove() const;
    /// Also removes what a write under way will leave.
    void discard();

private:
    explicit RecoveryFile(QString path);
    Fingerprint withDigest(const Fingerprint& fingerprint);
    void removeCopies(const QString& keptBase = {}) const;

    QString path_;
    QLockFile lock_;
    /// Saves reading the same files again at each edit.
    std::vector<Fingerprint> digested_;
    std::atomic<bool> isDiscarded_ = false;
};

} // namespace fixpoint
