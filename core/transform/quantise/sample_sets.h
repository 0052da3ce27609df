#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// The inputs of a quantiser, in three parts. With too few for that, the parts share them.
struct SampleSets {
    std::vector<NamedTensors> inputs;
    /// Positions among the inputs: those that scales and weights are fitted to, those that decide
    /// whether a step has helped, and those that only the report uses.
    std::vector<std::size_t> fitting;
    std::vector<std::size_t> choosing;
    std::vector<std::size_t> reporting;
    /// The last part, for the judge. Null where the inputs are random.
    std::shared_ptr<const Samples> reported;
    /// At the sizes of the first input.
    TypedGraph types;

    bool areReal() const { return reported != nullptr; }
};

/// Takes as many samples, from all over the list, as there is room to keep the `watched` values of.
/// Without a path they are random.
SampleSets readSampleSets(const std::filesystem::path& path, std::span<const ValueId> watched,
                          Draft& draft);

} // namespace fixpoint
