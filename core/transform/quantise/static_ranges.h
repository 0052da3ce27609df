#pragma once

#include "core/transform/quantise/calibration.h"
#include "core/transform/quantise/recipe.h"

#include <unordered_set>

// Which activations the static form quantises, and by which scales.

namespace fixpoint {

/// Runtimes take a convolution in integers only where its result is quantised too. Its readers then
/// stay in integers as long as they lead to another: those values are the *chain*.
class IntegerChain {
public:
    IntegerChain(const TypedGraph& types, std::span<const Layer> layers);

    bool contains(ValueId value) const { return members_.contains(value); }
    /// A convolution's output or, where only a Relu or a Clip reads that, the result of that. No id
    /// where it is not quantised.
    ValueId resultOf(NodeId convolution) const;
    /// The value whose scale it shares, as its producer only picks or moves elements; or itself.
    ValueId originOf(ValueId value) const;
    /// In the order of inference, those that are of use while these nodes compute in integers.
    std::vector<ValueId> usedBy(const std::unordered_set<NodeId>& narrow) const;
    /// Each that needs a scale of its own.
    std::vector<ValueId> origins() const;

private:
    struct Member {
        /// Whose result it is, but for a Relu or a Clip.
        NodeId node;
        bool followsConvolution = false;
        ValueId origin;
    };

    ValueId afterActivation(ValueId value) const;
    void add(ValueId value, Member member);

    ModelIndex index_;
    std::unordered_map<ValueId, Member> members_;
    std::vector<ValueId> order_;
};

struct ActivationScale {
    float scale = 1;
    /// Of uint8. Nothing for int8, where it is 0.
    std::optional<std::uint8_t> zero;
};

using ActivationScales = std::unordered_map<ValueId, ActivationScale>;

/// Leaves out the values that no sample has reached.
ActivationScales scalesOf(std::span<const ValueId> values, const Calibration& calibration,
                          const Recipe& recipe);

} // namespace fixpoint
