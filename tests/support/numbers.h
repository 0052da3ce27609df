#pragma once

#include "core/ir/model.h"

// Small models whose numbers go wrong.

namespace fixpoint::test {

/// Two layers. With `isQuantised` they have int8 weights and outputs, and the second is coarse. The
/// Relu of the first is then folded into its quantiser, whose input takes over the name.
Model twoLayers(bool isQuantised);

/// Attention whose scores get a mask, or ignore it.
Model attention(bool usesMask);

/// Its values pass 65504 on inputs of usual size, though no constant does.
Model overflowing();

/// A chain of that many nodes, one of which picks a row that does not exist.
Model failingChain(int length, int faulty);

} // namespace fixpoint::test
