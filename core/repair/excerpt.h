#pragma once

#include "core/repair/fix.h"

namespace fixpoint {

/// The nodes around one problem, as a small model with ids of its own. Trying a change on it costs
/// the same however large the whole model is.
struct Excerpt {
    Model model;
    InferenceOptions options;
    /// In place of `options.surroundings`, to infer it without bindings.
    std::shared_ptr<const Surroundings> unbound;
    /// By the excerpt's ids, those of the whole model.
    std::vector<NodeId> nodes;
    std::vector<ValueId> values;
    /// The values that a sound node outside depends on.
    std::vector<ValueId> reliedOn;

    NodeId original(NodeId node) const { return node ? nodes[node.index] : node; }
    ValueId original(ValueId value) const { return value ? values[value.index] : value; }
    /// Makes a fix for the excerpt one for the whole model.
    void translate(Fix& fix) const;
    /// Whether an edit of the excerpt could break a node outside it.
    bool disturbsOutside(const TypedGraph& before, const TypedGraph& after) const;
};

/// The values of an excerpt that had no error upstream, and have another type after an edit.
std::vector<ValueId> retypedValues(const TypedGraph& before, const TypedGraph& after);

/// Cuts excerpts out of one model.
class Excerpter {
public:
    explicit Excerpter(const TypedGraph& types);

    /// Nothing for a problem whose node is very wide, has bodies or is a call, or that has no node.
    std::optional<Excerpt> around(const Problem& problem) const;

private:
    class Cut;

    /// What the whole model says about a value.
    struct Facts {
        const Declaration* valueInfo = nullptr;
        const Declaration* output = nullptr;
        std::size_t soundReaders = 0;
    };

    const TypedGraph& types_;
    TypedGraph unbound_;
    std::shared_ptr<const InputSizes> sizes_;
    std::shared_ptr<const InputSizes> unboundSizes_;
    /// By value.
    std::vector<Facts> facts_;
    /// By node: whether it is sound in any scope.
    std::vector<bool> isSound_;
};

} // namespace fixpoint
