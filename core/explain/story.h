#pragma once

#include "core/infer/analysis.h"

// Inference takes thousands of steps on a real model, and a few dozen tell something.

namespace fixpoint {

inline constexpr std::size_t longestStory = 40;

/// One step that tells something.
struct Moment {
    enum class Sort : std::uint8_t {
        Inputs,
        NewSize,
        LostSize,
        Requirement,
        Error,
        Iteration,
        Ignored, ///< a preference
        Wait,    ///< a read-back
        End,
    };

    Sort sort = Sort::Inputs;
    /// Several moments may share one.
    Step step = 0;
    /// Where to look. Either or both may be absent.
    SiteId site;
    SlotId slot;
    std::string sentence;
    /// For a wait: the values from its cause to the one that is read back.
    std::vector<SlotId> path;
};

/// "new size", "GPU waits".
std::string_view toString(Moment::Sort sort);

using Story = std::vector<Moment>;

/// In the order of the trace. What repeats from layer to layer is told once. Where more than
/// `longestStory` moments are left, the least telling go, and the last says how many. It is empty
/// after a stop request.
Story storyOf(const Analysis& analysis, const std::stop_token& stop = {});

} // namespace fixpoint
