#pragma once

#include "core/ir/model.h"

#include <functional>
#include <stop_token>

namespace fixpoint {

/// Where a model's weights are written.
enum class WeightPlacement {
    /// Each tensor stays inside or beside the file, as it was. A new one goes beside it if any did.
    AsSource,
    Inside,
    Beside, ///< all but small tensors, which runtimes read while they load the graph
};

struct SaveOptions {
    /// A model above protobuf's 2 GB gets its weights beside it, whatever is asked.
    WeightPlacement weights = WeightPlacement::AsSource;
    /// Called with the share that is written, from 0 to 1.
    std::function<void(double)> progress;
    std::stop_token stop;
};

/// Writes .onnx, or .onnxtxt where the name ends so. External data goes to one file beside it.
/// Whenever this fails or is killed, the model on disk is whole and matches its data file. Data
/// that the model's source or another model in the folder refers to is left alone.
Result<> saveModel(const Model& model, const std::filesystem::path& path,
                   const SaveOptions& options = {});

/// In bytes, with its data file, where the weights go as in its source.
std::uint64_t savedSizeOf(const Model& model);

/// What saving there would leave out, in a sentence or two: the comments of ONNX text, and what
/// such text has no place for. Ask before saving, since it looks at the file that is replaced.
std::optional<std::string> lossOnSaving(const Model& model, const std::filesystem::path& path);

} // namespace fixpoint
