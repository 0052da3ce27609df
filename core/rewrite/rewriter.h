#pragma once

#include "core/rewrite/live_graph.h"

namespace fixpoint {

class Rewriter;

/// One way to change a graph at a node.
struct Pattern {
    /// "remove no-op".
    std::string name;
    /// What it did, to follow the node's description: "does nothing, and is removed".
    std::string did;
    /// False, with nothing changed, where it does not match.
    std::function<bool(Rewriter& rewriter, NodeId node)> apply;
};

/// Applies patterns to a draft until none matches. It visits each node in topological order, and
/// again when a change reaches it; the draft keeps a record of each application.
class Rewriter : public LiveGraph {
public:
    explicit Rewriter(Draft& draft);

    /// The first pattern that matches a node wins. Returns how often one did. Throws a Refusal
    /// once the edit is cancelled, and where patterns undo each other for ever.
    std::size_t run(std::span<const Pattern> patterns);

    // What a pattern changes the graph with. Each keeps the links and types true.

    /// Runs `build`, which may only add to the draft, and returns its result.
    template <class Build>
    auto add(const Build& build)
    {
        auto result = build(draft_);
        adopt();
        return result;
    }
    void setInput(NodeId id, std::size_t input, ValueId value);
    /// Gives the input a constant of its own.
    void setInput(NodeId id, std::size_t input, Tensor tensor);
    void setAttributes(NodeId id, std::vector<Attribute> attributes);
    /// Whatever reads `from` reads `to`. An output of a graph stays as it is.
    void replaceUses(ValueId from, ValueId to);
    /// Removes a node, after which a pattern must define those of its outputs that are needed.
    void remove(NodeId id);
    /// False where one of its outputs is needed.
    bool removeIfUnused(NodeId id);
    /// Removes a node and puts in its place what `build` adds, which defines its outputs.
    void replace(NodeId id, const std::function<void(Draft&)>& build);
    /// The same for one standard operator, which keeps the node's name and its first output.
    void replace(NodeId id, std::string_view opType, std::vector<ValueId> inputs,
                 std::vector<Attribute> attributes = {});
    /// A new constant in the graph of a node.
    ValueId addConstant(NodeId reader, std::string_view name, Tensor tensor);
    /// False where that would take more than an initializer or a Constant node.
    bool canBecomeConstant(ValueId value, DType dtype) const;
    /// Makes a value, whose producer is gone, a constant.
    void defineConstant(ValueId value, const Tensor& given);
    /// Removes a node whose first output is `source`. False, with nothing changed, unless
    /// `canBypass`.
    bool bypass(NodeId id, ValueId source);
    void warn(NodeId id, std::string_view clause) { draft_.warn(id, clause); }

private:
    void visit(NodeId id, std::span<const Pattern> patterns);
    void enqueue(NodeId id);
    void enqueueProducer(ValueId value);
    void markForRetyping(NodeId id);
    void retypeNow(NodeId id);
    void adopt();

    std::set<std::pair<Rank, NodeId>> worklist_;
    std::unordered_set<NodeId> needsTypes_;
    /// Types are not followed around a cycle, where they might never settle.
    bool hasCycles_ = false;
    NodeId current_;
    std::size_t applications_ = 0;
    std::size_t mostApplications_;
};

/// Runs a fresh Rewriter on a draft, and settles it.
std::size_t rewrite(Draft& draft, std::span<const Pattern> patterns);

} // namespace fixpoint
