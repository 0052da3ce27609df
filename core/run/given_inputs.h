#pragma once

#include "core/infer/types/typed_graph.h"

// The inputs that users give: files, typed numbers and fills.

namespace fixpoint {

/// A float image is divided by 255, and then gets these, one for all channels or one for each.
struct ImageScaling {
    std::vector<double> mean{0};
    std::vector<double> deviation{1};
    bool isBlueFirst = false;
};

struct InputSources {
    /// By input: a file (.npy, .pb, .png, .jpg or .wav), numbers, or `zeros`, `ones` or `count`.
    std::map<std::string, std::string> texts;
    /// An .npz file, for the inputs that have no text.
    std::filesystem::path archive;
    ImageScaling images;
    NamedTensors arrays;
};

struct GivenInputs {
    NamedTensors tensors;
    /// What had to be converted.
    std::vector<std::string> notes;
};

/// An error names the input, and its file.
Result<GivenInputs> readInputs(const Model& model, const Bindings& bindings,
                               const InputSources& sources);

} // namespace fixpoint
