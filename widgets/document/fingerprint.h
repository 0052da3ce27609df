#pragma once

#include "core/ir/model.h"

#include <QString>

namespace fixpoint {

/// Tells whether the files of a model are still what they were.
struct Fingerprint {
    struct Stamp {
        QString path;
        qint64 size = 0;
        /// In milliseconds since 1970.
        qint64 modified = 0;

        static Stamp of(const QString& path);
        bool operator==(const Stamp&) const = default;
    };

    /// The model's file, then its data files.
    std::vector<Stamp> files;
    /// The SHA-256 of their contents, in hexadecimal. Where there is one, it alone decides.
    QString digest;

    /// Of the files as they are now, without a digest.
    static Fingerprint of(const QString& path, const ModelSource& source);
    /// Files that are large, or have changed already, get none.
    Fingerprint withDigest() const;
    bool stillHolds() const;
};

} // namespace fixpoint
