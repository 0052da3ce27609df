#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/image_input.h"

// The inputs that users give: files, typed numbers and fills.

namespace fixpoint {

struct InputSources {
    /// By input: a file (a tensor, an image or a sound), numbers, or `zeros`, `ones` or `count`.
    std::map<std::string, std::string> texts;
    /// An .npz file, for the inputs that have no text.
    std::filesystem::path archive;
    ImageScaling images;
    NamedTensors arrays;
    /// That the model wants of a sound. Without one, the model may tell.
    std::optional<std::int64_t> sampleRate;
};

struct GivenInputs {
    NamedTensors tensors;
    /// What had to be converted, and what was left out.
    std::vector<std::string> notes;
};

/// An error names the input, and its file.
Result<GivenInputs> readInputs(const Model& model, const Bindings& bindings,
                               const InputSources& sources);
Result<GivenInputs> readInputs(const TypedGraph& types, const InputSources& sources);

enum class InputFileKind { Other, Tensor, Archive, Image, Sound };

/// By its ending, or by the first bytes of an image.
InputFileKind kindOfFile(const std::filesystem::path& file);

/// With a number for each size that the model accepts only at that number, as a Conv its channels.
Type withPinnedSizes(Type type, const TypedGraph& types);

} // namespace fixpoint
