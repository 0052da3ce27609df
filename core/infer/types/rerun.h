#pragma once

#include "core/infer/types/typed_graph.h"

// Running one node's rule outside a pass, to ask "what if?".

namespace fixpoint {

/// The host of a node that has no graph around it.
class LoneHost final : public RuleHost {
public:
    /// Sizes that start at the node are named after it.
    explicit LoneHost(std::string nodeName) : nodeName_(std::move(nodeName)) {}

    std::string sizeName(std::size_t output, std::size_t axis) override;
    std::size_t inputCount(GraphId /*body*/) const override { return 0; }
    BodyTypes inferBody(GraphId body, std::span<const Type> inputs, Reach reach) override;
    bool imitatesOnnx() const override { return false; }

private:
    std::string nodeName_;
};

/// Null for an input that is left empty.
std::vector<const Type*> inputTypesAt(const TypedGraph& types, SiteId site);

/// Whether the node has a rule that needs nothing but its attributes and input types.
bool canRerun(const TypedGraph& types, SiteId site);

/// The outcome for `node`, which need not be part of any model. It must have no bodies.
Outcome rerun(const Operator& op, const Node& node, std::span<const Type* const> inputs);

} // namespace fixpoint
