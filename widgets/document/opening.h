#pragma once

#include "core/script/history.h"
#include "widgets/document/recovery.h"

namespace fixpoint {

/// What a document starts from.
struct Opened {
    History history;
    QString title;
    /// Empty for a model that has no file yet.
    QString path;
    /// What is not lost on closing: the model in the file, an example, or the empty model.
    std::optional<Model> saved;
    Fingerprint fingerprint;
    /// Unsaved work stays in the file that it was recovered from.
    std::shared_ptr<RecoveryFile> recovery = std::make_shared<RecoveryFile>();
    /// A sentence for each edit that could not be repeated.
    std::vector<std::string> leftOut;
};

/// Loads the base, which may be an example among the resources, and replays the edits on it.
Result<Opened> openWork(const UnsavedWork& work, const std::stop_token& stop);

} // namespace fixpoint
