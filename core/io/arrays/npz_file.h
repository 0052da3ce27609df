#pragma once

#include "core/ir/model.h"

// NumPy's .npz: a zip archive of named arrays.

namespace fixpoint {

struct NpzContents {
    NamedTensors arrays;
    /// The entries that are no tensors, such as pickled objects, each with a clause that says why.
    std::map<std::string, std::string> unreadable;
};

Result<NpzContents> loadNpz(const std::filesystem::path& path);
/// `source` is for the guard of core/io/output_guard.h.
Result<> saveNpz(const NamedTensors& tensors, const std::filesystem::path& path,
                 const ModelSource& source);

} // namespace fixpoint
