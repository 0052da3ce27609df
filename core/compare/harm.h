#pragma once

#include "core/ir/tensor.h"

namespace fixpoint {

/// What rounding has cost the outputs of one run, such that the harms of layers add up. Its root is
/// a share: the length of the difference over that of the output or, for a decoder's logits, the
/// spread of their errors among the likely tokens. Caches do not count, nor do integers beside
/// floats.
double harmOf(const NamedTensors& actual, const NamedTensors& expected);

} // namespace fixpoint
