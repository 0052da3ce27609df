#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// A typed graph as the kind solver sees it: one flat list of tasks, through bodies and calls.
class KindTasks {
public:
    /// A node, or one value standing for another across the edge of a function or a branch.
    struct Task {
        enum class Role : std::uint8_t {
            Source, ///< an input or initializer
            Node,
            Alias, ///< the output is the input
            Merge, ///< the output is on the host where all inputs are
        };

        Role role = Role::Node;
        SiteId site;
        const KindRules* rules = nullptr;
        /// Runs in `links_`: the inputs, then the outputs.
        std::uint32_t firstInput = 0;
        std::uint32_t firstOutput = 0;
        std::uint32_t end = 0;
    };

    explicit KindTasks(const TypedGraph& graph);

    /// In topological order.
    std::span<const Task> all() const { return tasks_; }
    const Task& operator[](std::uint32_t task) const { return tasks_[task]; }
    std::uint32_t linkCount() const { return static_cast<std::uint32_t>(links_.size()); }

    std::span<const SlotId> inputsOf(const Task& task) const
    {
        return {links_.data() + task.firstInput, links_.data() + task.firstOutput};
    }
    std::span<const SlotId> outputsOf(const Task& task) const
    {
        return {links_.data() + task.firstOutput, links_.data() + task.end};
    }

    std::uint32_t definerOf(SlotId slot) const { return definedBy_[slot.index]; }
    std::span<const std::uint32_t> readersOf(SlotId slot) const
    {
        return {readers_.data() + firstReader_[slot.index],
                readers_.data() + firstReader_[slot.index + 1]};
    }

    /// The initializers, and the outputs of Constant nodes.
    std::span<const SlotId> constants() const { return constants_; }
    /// Whether an input is on the host from the start, provided that it is a scalar.
    bool startsOnHost(SlotId input) const { return nativeInputs_.contains(input); }

private:
    void addScope(ScopeId id);
    void addSource(ScopeId id, ValueId value);
    /// `inner` are the scopes of its bodies or its call.
    void addNode(ScopeId scope, NodeId id, std::span<const ScopeId> inner);
    void addResult(Task::Role role, SiteId site, std::span<const ScopeId> inner,
                   std::size_t position, SlotId output);
    void addTask(Task::Role role, SiteId site, std::span<const SlotId> inputs, SlotId output);
    /// Of the task that is added next.
    void addOutput(SlotId output);
    /// No id for an output that is left empty, or that something else defined first.
    SlotId slotDefinedBy(ScopeId scope, NodeId node, ValueId output) const;
    void indexReaders();

    const TypedGraph& graph_;
    std::vector<Task> tasks_;
    std::vector<SlotId> links_;
    std::vector<std::uint32_t> firstReader_;
    std::vector<std::uint32_t> readers_;
    std::vector<std::uint32_t> definedBy_;
    std::vector<SlotId> constants_;
    std::set<SlotId> nativeInputs_;
};

/// An output of a body or function; no id where it has fewer.
SlotId resultOf(const TypedGraph& graph, ScopeId scope, std::size_t position);

} // namespace fixpoint
