#pragma once

#include "core/explain/labels.h"
#include "core/infer/analysis.h"

// Where a model's sizes start, and where inference loses one.

namespace fixpoint {

/// The axes of a value whose sizes no input, and no tensor before it, has.
struct NewSizes {
    SiteId site;
    SlotId slot;
    std::vector<std::size_t> axes;
    bool comeFromData = false;
};

/// In the order of inference. Constants and the lists of shape arithmetic do not count.
std::vector<NewSizes> newSizesIn(const Analysis& analysis);

/// Says how each comes about.
std::string describe(const Analysis& analysis, const Labeller& labeller, const NewSizes& born);

/// Whether a sound node, whose inputs have complete types, gives this value one that is not.
bool losesSize(const TypedGraph& types, SlotId slot);

} // namespace fixpoint
