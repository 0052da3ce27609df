#pragma once

#include "core/repair/diagnosis.h"

namespace fixpoint {

/// A round of `repair` mends all independent errors that show. Those that they hid take another.
inline constexpr std::size_t mostRepairRounds = 2000;

struct Repair {
    Model model;
    std::vector<Fix> fixes;
    /// Where the rounds ran out, a sentence that says so.
    std::optional<std::string> limitReached;
};

/// Applies the best fix for each error, then for each warning that has one, until none is left.
Repair repair(const Model& model, const InferenceOptions& options,
              std::size_t mostRounds = mostRepairRounds);

} // namespace fixpoint
