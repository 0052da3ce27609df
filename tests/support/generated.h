#pragma once

#include "core/ir/model.h"

namespace fixpoint::test {

/// A transformer with about this many nodes, named as PyTorch's exporter does: a mask that feeds
/// every layer, a cache for each, and Reshapes whose targets come from shape arithmetic.
Model generatedTransformer(std::size_t nodes);

/// Writes what stands between two "|" `count` times, with "#" for 0, 1 and so on, and "$" for the
/// next number. The last copy loses a final comma. Elsewhere, "$" is `count`.
std::string numbered(std::size_t count, std::string_view text);

/// Layers with a SiLU and a cache each, named as PyTorch exports them.
Model gatedLayers(int count);

} // namespace fixpoint::test
