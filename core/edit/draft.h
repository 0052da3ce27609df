#pragma once

#include "core/edit/edit.h"
#include "core/edit/name_pool.h"
#include "core/infer/analysis.h"

#include <unordered_set>

namespace fixpoint {

/// A snapshot under edit. New nodes go to the end of their graph; `finish` restores the order.
class Draft {
public:
    explicit Draft(ModelIndex before, Context context = {});
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    /// The links as they were before the edit, or at the last `settle`.
    const ModelIndex& before() const { return before_; }
    /// The types of `before`, inferred on the first call. They hold until the next `settle`.
    const TypedGraph& types();
    /// Whether the types must, from now on, also hold for empty inputs.
    void allowEmptyInputs(bool allows);
    const Model& model() const { return model_; }
    Model& model() { return model_; }
    const Context& context() const { return context_; }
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
    /// The same, named after the input of a node that it is meant for.
    ValueId addConstantFor(NodeId reader, std::size_t input, Tensor tensor);
    /// Makes a value, whose producer is gone, a constant.
    void defineConstant(ValueId value, Tensor tensor);
    /// The same with a Constant node, and a Cast where the opset's Constant lacks the type.
    void defineByNode(ValueId value, Tensor tensor);
    /// The same tensor, for the model to hold. Beyond a budget, its data moves to a temporary file.
    Tensor stored(Tensor tensor);
    /// Adds a standard operator with one output: `output`, or a new value named after the input.
    ValueId addOperation(GraphId graph, std::string_view opType, std::vector<ValueId> inputs,
                         std::vector<Attribute> attributes = {}, ValueId output = {});
    /// Lists a value last among its graph's outputs. On `finish`, any other declaration of it goes.
    void addOutput(Declaration output);
    /// Of its own graph: before the edit, or through `addOutput`.
    bool isOutput(ValueId value) const;
    /// Makes the names inside a body free, ahead of its removal.
    void releaseNames(GraphId body);
    void importDomain(GraphId graph, std::string_view domain);

    /// In a small edit, puts the newest node before another, which saves sorting on `finish`.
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
    /// The clause follows the node's description: "it mixes samples".
    void warn(NodeId node, std::string_view clause);
    /// What the result will be held to. At first, that is the same outputs for the same inputs.
    Promise& promise() { return promise_; }
    /// The result can be looked at, but is refused.
    void fallShort(std::string sentence) { shortfall_ = std::move(sentence); }
    void offer(Tradeoff tradeoff) { tradeoffs_.push_back(tradeoff); }
    /// It belongs to the current round.
    void record(Rewrite rewrite);
    void startRound() { ++round_; }
    /// Does now what would wait for `finish`, and makes the result the new `before`. An edit of
    /// several passes calls it between them.
    void settle();
    Edited finish() &&;

private:
    void applyRedirections();
    void applyRemovals();
    void trimNodeLists();
    ModelIndex tidy();
    std::optional<ModelIndex> carryOutPending();

    ModelIndex before_;
    Model model_;
    Context context_;
    /// Passes differ little, so most outcomes are known from the last one.
    std::optional<Inferencer> inferencer_;
    InferenceOptions options_{.staleBeforeEdits = std::set<ValueId>{}};
    std::optional<TypedGraph> types_;
    std::vector<std::string> notes_;
    std::vector<Rewrite> rewrites_;
    std::size_t round_ = 0;
    std::vector<Warning> warnings_;
    Promise promise_;
    std::optional<std::string> shortfall_;
    std::vector<Tradeoff> tradeoffs_;
    std::uint64_t newBytesInMemory_ = 0;
    NamePool valueNames_;
    NamePool nodeNames_;
    std::unordered_set<NodeId> removed_;
    std::unordered_map<ValueId, ValueId> redirections_;
    std::vector<NodeId> rewired_;
    std::vector<ValueId> perhapsUnused_;
    std::unordered_set<ValueId> addedOutputs_;
};

/// Whether a node in `graph` can read the value.
bool isVisible(const Model& model, ValueId value, GraphId graph);
/// No id where a node in `graph` can read none of that name.
ValueId visibleValueNamed(const ModelIndex& index, GraphId graph, std::string_view name);
/// The version of the default domain in force in a graph.
int defaultOpset(const Model& model, GraphId graph);
/// Whether a constant of that graph can be an initializer.
bool holdsInitializers(const Model& model, GraphId graph);
/// Whether a Constant node in that graph can have that element type.
bool hasConstantNodeFor(const Model& model, GraphId graph, DType dtype);

Tensor integerVector(std::span<const std::int64_t> integers);

} // namespace fixpoint
