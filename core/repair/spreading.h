#pragma once

#include "core/repair/examiner.h"

// A script makes one mistake in every layer. Its repair is one change, repeated.

namespace fixpoint {

/// The same change for another node, which reads and writes other values. Nothing where it involves
/// a value that the first node has nothing to do with.
std::optional<std::vector<Edit>> editsFor(const TypedGraph& types, const Candidate& candidate,
                                          NodeId other);

/// Whether both nodes have the same operator and parameters, and weights of the same shape.
bool areAlike(const TypedGraph& types, const Looks& looks, SiteId a, SiteId b);

/// Repeats a change that leaves errors at those nodes like its own where that gets further. Nothing
/// where no repetition does.
std::optional<Examined> spread(const TypedGraph& types, const Looks& looks, const TwinLayers& twins,
                               Examiner& examiner, const Examined& single);

} // namespace fixpoint
