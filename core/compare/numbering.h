#pragma once

#include "core/ir/model_index.h"
#include "core/support/hash.h"

namespace fixpoint {

/// Gives each value a number for how it is computed: its operator, attributes, weights and inputs.
/// Values with one number are equal in every run, also where they lie in different models.
class Numbering {
public:
    using Number = std::uint32_t;
    using Numbers = std::unordered_map<ValueId, Number>;

    enum class Precision {
        Counts,
        /// Casts do nothing, and weights are alike where a few of their elements are in
        /// float16. One number then proves nothing, but shows that only the rounding has changed.
        Ignored,
    };

    explicit Numbering(Precision precision) : precision_(precision) {}

    /// One that no other value has.
    Number fresh() { return next_++; }
    Number numberOf(const Tensor& tensor);
    /// Adds all other values of the main graph, and of its bodies, to the numbers of its inputs.
    Numbers numberAll(const ModelIndex& index, Numbers inputs);
    /// For what a node does with its inputs and captured values, whichever those are.
    Number formOf(const ModelIndex& index, NodeId node);

private:
    class Walk;

    Number numberOf(std::string key);

    Precision precision_;
    /// 0 stands for an input that is left empty.
    Number next_ = 1;
    TextMap<Number> keys_;
    /// By their type and a few of their bytes.
    TextMap<std::vector<std::pair<Tensor, Number>>> tensors_;
};

/// A node's inputs, and then the values that its bodies capture, in the order of their first use.
std::vector<ValueId> readsInOrder(const ModelIndex& index, NodeId node);

} // namespace fixpoint
