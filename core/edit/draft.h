#pragma once

#include "core/edit/edit.h"
#include "core/edit/name_pool.h"

#include <unordered_set>

namespace fixpoint {

/// A snapshot under edit. New nodes go to the end of their graph; `finish` restores the order.
class Draft {
public:
    explicit Draft(const ModelIndex& before, std::stop_token stop = {});

    /// The links as they were before the edit.
    const ModelIndex& before() const { return before_; }
    const Model& model() const { return model_; }
    Model& model() { return model_; }
    const std::stop_token& stop() const { return stop_; }
    /// Throws a Refusal once the edit is cancelled.
    void checkStop() const;

    /// For all of a node but its inputs and outputs.
    Node& node(NodeId id) { return model_.nodes.edit(id); }
    Node& rewire(NodeId id);
    Graph& graph(GraphId id) { return model_.graphs.edit(id); }
    std::string nameOf(ValueId value) const { return model_.values[value].name; }

    /// Each takes a free name that starts with the given one.
    ValueId addValue(GraphId graph, std::string_view name);
    NodeId addNode(Node node);
    ValueId addConstant(GraphId graph, std::string_view name, Tensor tensor);
    /// Makes a value, whose producer is gone, a constant.
    void defineConstant(ValueId value, Tensor tensor);
    /// Adds a standard operator with one output: `output`, or a new value named after the input.
    ValueId addOperation(GraphId graph, std::string_view opType, std::vector<ValueId> inputs,
                         std::vector<Attribute> attributes = {}, ValueId output = {});
    /// Makes the names inside a body free, ahead of its removal.
    void releaseNames(GraphId body);
    void importDomain(GraphId graph, std::string_view domain);

    /// Puts the newest node of a graph before another, which saves sorting them on `finish`.
    void moveNewestBefore(NodeId reader);
    void removeNode(NodeId node);
    bool isRemoved(NodeId node) const { return removed_.contains(node); }
    /// On `finish`, nodes that read `from` read `to`.
    void redirect(ValueId from, ValueId to);
    /// The same for a value whose producer is gone, which also keeps it if it is a graph's output.
    void bypass(ValueId from, ValueId to);
    /// What a value stands for after the redirections so far.
    ValueId resolved(ValueId value) const;
    /// On `finish`, removes the constant if nothing reads it any more.
    void dropIfUnused(ValueId constant);

    void note(std::string text);
    /// Takes the result of other drafts, for an edit in several passes.
    void replaceWith(Edited edited);
    Edited finish() &&;

private:
    void applyRedirections();
    void applyRemovals();
    void trimNodeLists();
    ModelIndex tidy();

    const ModelIndex& before_;
    Model model_;
    std::stop_token stop_;
    std::vector<std::string> notes_;
    NamePool valueNames_;
    NamePool nodeNames_;
    std::unordered_set<NodeId> removed_;
    std::unordered_map<ValueId, ValueId> redirections_;
    std::vector<NodeId> rewired_;
    std::vector<ValueId> perhapsUnused_;
};

/// Whether a node in `graph` can read the value.
bool isVisible(const Model& model, ValueId value, GraphId graph);
/// No id where a node in `graph` can read none of that name.
ValueId visibleValueNamed(const ModelIndex& index, GraphId graph, std::string_view name);
/// The version of the default domain in force in a graph.
int defaultOpset(const Model& model, GraphId graph);

Tensor integerVector(std::span<const std::int64_t> integers);

} // namespace fixpoint
