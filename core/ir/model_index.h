#pragma once

#include "core/ir/links.h"

namespace fixpoint {

/// A snapshot with the links that it implies. A copy is cheap.
class ModelIndex {
public:
    explicit ModelIndex(Model model);
    /// The same, sooner, from the index of another snapshot of the model.
    ModelIndex(Model model, const ModelIndex& earlier);

    const Model& model() const { return model_; }
    /// Whether one was made from the other across edits that left the wiring alone.
    bool sharesLinksWith(const ModelIndex& other) const { return links_ == other.links_; }

    /// The main graph, the functions and all bodies, each after the graph around it.
    std::span<const GraphId> graphs() const { return links_->graphIds; }
    const GraphIndex& graph(GraphId graph) const { return links_->graphs[graph.index]; }
    const NodePorts& ports() const { return links_->ports; }
    const Definition& definition(ValueId value) const { return links_->definitions[value.index]; }
    /// In any graph that sees the value.
    std::span<const Use> uses(ValueId value) const { return links_->usesOf(value); }

    bool contains(NodeId node) const { return links_->holds(node); }
    /// Whether anything defines, reads or returns the value.
    bool contains(ValueId value) const;
    /// In its graph's `order`.
    std::uint32_t position(NodeId node) const { return links_->positions[node.index]; }
    /// A node's inputs, and the values that its bodies capture.
    std::vector<ValueId> reads(NodeId node) const { return links_->readsOf(model_.nodes[node]); }

    const Tensor* initializerOf(ValueId value) const;
    /// An initializer that the caller cannot override, or the output of a Constant node.
    bool isStoredConstant(ValueId value) const;
    /// The first with this name, outer graphs first; or no id.
    NodeId findNode(std::string_view name) const;
    ValueId findValue(std::string_view name) const;
    /// All with this name, in the same order. A node without a name goes by its first output's.
    std::vector<NodeId> nodesNamed(std::string_view name) const;
    std::vector<ValueId> valuesNamed(std::string_view name) const;

private:
    struct Names;

    Model model_;
    std::shared_ptr<const Links> links_;
    std::shared_ptr<Names> names_;
};

} // namespace fixpoint
