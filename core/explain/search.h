#pragma once

#include "core/infer/analysis.h"

namespace fixpoint {

/// A node, or an input or initializer.
struct Match {
    SiteId site;
    /// The node's first output, if it has one.
    SlotId slot;
};

/// What has every word of the query in its name, operator, element type, kind or dimensions, in
/// any case. Exact names come first; the rest is in the order of inference.
std::vector<Match> search(const Analysis& analysis, std::string_view query);

} // namespace fixpoint
