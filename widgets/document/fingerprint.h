#pragma once

#include "core/ir/model.h"

#include <QString>

namespace fixpoint {

/// Tells whether the files of a model are still what they were.
struct Fingerprint {
    /// The model's file, then its data files.
    std::vector<FileStamp> files;
    /// The SHA-256 of their contents, in hexadecimal. Where there is one, it alone decides.
    QString digest;

    /// Of the files as they are now, without a digest.
    static Fingerprint of(const QString& path, const ModelSource& source);
    /// Files that are large, or have changed already, get none.
    Fingerprint withDigest() const;
    bool stillHolds() const;
};

/// One for each file that the edits between two snapshots have read, as it was then.
std::vector<Fingerprint> filesReadSince(const Model& before, const Model& after);

} // namespace fixpoint
