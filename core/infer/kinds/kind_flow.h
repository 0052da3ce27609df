#pragma once

#include "core/infer/kinds/kinds.h"
#include "core/ops/kind_rules.h"

// What the kind rules of an operator mean for one node.

namespace fixpoint {

struct Operand {
    /// Null for an input that is left empty.
    const Type* type = nullptr;
    Kind kind = Kind::None;
    bool isConstant = false;
};

/// The kind that a node asks of an input, or None.
Kind requestedKind(Asking asking, std::span<const Operand> inputs, std::size_t input,
                   bool anyIsShape);

/// Whether the rule puts an output on the host. The branches of an If are not its concern.
bool placesOnHost(Placement placement, std::span<const Operand> inputs, const Type& output);

/// Whether an input is Static: part of the node's config, and not read at run time.
bool isLifted(const Lifting& lifting, std::span<const Operand> inputs, std::size_t input);

} // namespace fixpoint
