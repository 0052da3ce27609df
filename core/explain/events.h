#pragma once

#include "core/infer/analysis.h"

// The trace in words, and where to stop in it.

namespace fixpoint {

std::string nameAt(const TypedGraph& types, SlotId slot);

/// What happens to the event's value or loop: "Tensor -> Shape".
std::string changeText(const Analysis& analysis, const Event& event);
/// "Reshape 'r' asks for 'k' as Shape: granted".
std::string describe(const Analysis& analysis, const Preference& preference);
std::string describe(const Analysis& analysis, const ReadBack& readBack);
/// "Iteration 3 of 4, infer: 212 changed". At the end, why the solver stopped.
std::string describeStep(const Analysis& analysis, Step step);

/// The step at which a problem shows: once its node has been inferred.
Step stepOf(const Analysis& analysis, const Problem& problem);

struct Breakpoints {
    /// Stop after any work at these nodes.
    std::set<NodeId> nodes;
    /// Stop when one of these changes.
    std::set<ValueId> values;
    bool onIgnoredPreference = false;
    bool onError = false;
};

enum class Direction { Forwards, Backwards };

/// The nearest step that ends with a hit, or else the trace's end or start.
Step continueFrom(const Analysis& analysis, Step step, Direction direction,
                  const Breakpoints& breakpoints);

} // namespace fixpoint
