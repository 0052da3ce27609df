#pragma once

#include "core/edit/edit.h"
#include "core/infer/analysis.h"

namespace fixpoint {

/// Why the CPU waits for the GPU at a read-back, and what would spare it that.
struct Stall {
    enum class Remedy {
        None,
        Constant, ///< `edit` stores the value, which never changes
        FixInput, ///< the cause is an input, which could be fixed to a value
        BindSizes,
    };

    /// The value with which the trouble starts.
    SlotId cause;
    /// From there to the value that is read back.
    std::vector<SlotId> path;
    std::string sentence;
    Remedy remedy = Remedy::None;
    std::optional<Edit> edit;
};

Stall stallAt(const Analysis& analysis, const ReadBack& readBack);

/// Those where one operator reads back the result of one other.
using LikeReadBacks = std::vector<const ReadBack*>;

std::vector<LikeReadBacks> likeReadBacksIn(const Analysis& analysis);

} // namespace fixpoint
