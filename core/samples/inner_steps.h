#pragma once

#include "core/ir/model.h"
#include "core/samples/image_sizing.h"

namespace fixpoint {

/// What `preprocess` has moved into a model, and so must not be done to a photo beforehand. It
/// stands in the model's metadata, and so goes wherever the file goes.
struct InnerSteps {
    std::optional<ImageSizing> sizing;
    /// Where it normalises: what it takes for white.
    std::optional<double> pixelRange;
    bool swapsColours = false;

    bool operator==(const InnerSteps&) const = default;
};

/// Throws a Refusal for an entry that cannot be read.
InnerSteps innerStepsOf(const Model& model);
void recordInnerSteps(Model& model, const InnerSteps& steps);

} // namespace fixpoint
