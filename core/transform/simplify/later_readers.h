#pragma once

#include "core/rewrite/live_graph.h"

namespace fixpoint {

using UseTest = bool (*)(const LiveGraph& graph, Use use);

/// Whether a slight change of a float may show: at a reader that `shows` it, or past the end of a
/// body. It follows the float results of the readers that hand it on.
bool mayShowLater(const LiveGraph& graph, ValueId start, UseTest shows, UseTest handsOn);

} // namespace fixpoint
