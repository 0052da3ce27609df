#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// A model that is sound, but not made for the size that it is given.
struct SizeCause {
    /// "The model is made for 'x' of float32[1, 3, 240, 320]: that size is baked into 'anchors'."
    std::string sentence;
    std::vector<ValueId> bakedConstants;
    /// They give the inputs their old sizes. Empty where the size is only tried.
    std::vector<Edit> edits;
};

/// Nothing where no ordinary size would resolve the errors. `earlier`, if not null, is the model
/// before the last edit.
std::optional<SizeCause> sizeCauseOf(const TypedGraph& types, const Model* earlier,
                                     const std::stop_token& stop);

} // namespace fixpoint
