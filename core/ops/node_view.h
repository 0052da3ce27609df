#pragma once

#include "core/ir/attribute.h"

namespace fixpoint {

/// A node as its processor sees it.
struct NodeView {
    int opset = 0;
    std::span<const Attribute> attributes;
    /// Null for an input that is left empty.
    std::span<const Type* const> inputs;
    /// No id for an output that is left empty.
    std::span<const ValueId> outputs;

    bool hasInput(std::size_t index) const { return index < inputs.size() && inputs[index]; }
    bool hasOutput(std::size_t index) const { return index < outputs.size() && outputs[index]; }

    /// Wholly unknown for an input that is left out.
    const Type& input(std::size_t index) const
    {
        static const Type unknown;
        return hasInput(index) ? *inputs[index] : unknown;
    }
};

} // namespace fixpoint
