#pragma once

#include "core/ir/model.h"

#include <QLockFile>
#include <QStringList>

namespace fixpoint {

/// Unsaved edits, and the model that they apply to.
struct UnsavedWork {
    QString title;
    /// The file to save to; may be empty.
    QString path;
    /// The file that the edits start from: `path`, or a copy beside the recovery file.
    QString base;
    std::vector<std::string> lines;
};

/// A file of unsaved work. It is an edit script with three more keys, and is locked while a
/// running Fixpoint owns it.
class RecoveryFile {
public:
    RecoveryFile();
    /// Those that a crash has left behind.
    static std::vector<std::shared_ptr<RecoveryFile>> abandoned();

    const QString& path() const { return path_; }
    QString pathOfBaseCopy() const { return path_ + ".onnx"; }
    Result<UnsavedWork> read() const;
    Result<> write(const UnsavedWork& work);
    void remove();

private:
    explicit RecoveryFile(QString path);

    QString path_;
    QLockFile lock_;
};

} // namespace fixpoint
