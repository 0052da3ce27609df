#pragma once

#include "core/transform/target/target.h"

namespace fixpoint {

/// A clause such as "takes mode only as linear". Empty where the node keeps to the limit, or is of
/// a version that has nothing of that name.
std::string breachOf(const Limit& limit, const TypedGraph& types, SiteId site);

} // namespace fixpoint
