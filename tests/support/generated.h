#pragma once

#include "core/ir/model.h"

namespace fixpoint::test {

/// A transformer with about this many nodes, named as PyTorch's exporter does: a mask that feeds
/// every layer, a cache for each, and Reshapes whose targets come from shape arithmetic.
Model generatedTransformer(std::size_t nodes);

} // namespace fixpoint::test
