#pragma once

#include "core/io/tensor_codec.h"
#include "core/ir/model.h"

#include <stop_token>

namespace fixpoint {

struct SaveOptions {
    /// A model above protobuf's 2 GB gets its weights beside it, whatever is asked.
    WeightPlacement weights = WeightPlacement::AsSource;
    /// Called with the share that is written, from 0 to 1.
    std::function<void(double)> progress;
    std::stop_token stop;
};

/// Writes .onnx, or .onnxtxt where the name ends so. External data goes to one file beside it.
/// Whenever this fails or is killed, the model on disk is whole and matches its data file.
Result<> saveModel(const Model& model, const std::filesystem::path& path,
                   const SaveOptions& options = {});

} // namespace fixpoint
