#include "core/infer/kind_tasks.h"

#include <numeric>

namespace fixpoint {

KindTasks::KindTasks(const TypedGraph& graph) : graph_(graph), definedBy_(graph.slotCount())
{
    tasks_.reserve(graph.slotCount());
    links_.reserve(3 * graph.slotCount());
    addScope(mainScope);
    indexReaders();
}

void KindTasks::addTask(Task::Role role, SiteId site, std::span<const SlotId> inputs,
                        std::span<const SlotId> outputs, const KindRules* rules)
{
    const auto first = static_cast<std::uint32_t>(links_.size());
    const auto middle = static_cast<std::uint32_t>(first + inputs.size());
    for (const SlotId input : inputs)
        links_.push_back(input);
    for (const SlotId output : outputs) {
        if (!output)
            continue;
        links_.push_back(output);
        definedBy_[output.index] = static_cast<std::uint32_t>(tasks_.size());
    }
    tasks_.push_back({role, site, rules, first, middle, std::uint32_t(links_.size())});
}

void KindTasks::addScope(ScopeId id)
{
    const Scope& scope = graph_.scope(id);
    const ModelIndex& index = graph_.index();
    const SiteId caller = scope.parent ? graph_.site(scope.parent, scope.caller) : SiteId{};
    for (const ValueId value : index.graph(scope.graph).values) {
        const Definition& definition = index.definition(value);
        if (definition.producer || !index.contains(value))
            continue;
        const SlotId slot = graph_.slot(id, value);
        const SlotId actual = scope.isCall && definition.isInput()
                                  ? graph_.input(caller, definition.input)
                                  : SlotId{};
        if (actual)
            addTask(Task::Role::Alias, {}, {&actual, 1}, {&slot, 1});
        else
            addTask(Task::Role::Source, {}, {}, {&slot, 1});
        if (index.isStoredConstant(value))
            constants_.push_back(slot);
        else if (definition.isInput() &&
                 (!scope.parent || (definition.input < 2 && graph_.nodeAt(caller).is("Loop"))))
            nativeInputs_.insert(slot);
    }
    for (const NodeId node : index.graph(scope.graph).order)
        addNode(id, node);
}

void KindTasks::addNode(ScopeId scope, NodeId id)
{
    const NodePorts& ports = graph_.index().ports();
    const SiteId site = graph_.site(scope, id);
    const std::vector<ScopeId> inner =
        graph_.scope(scope).children.empty() ? std::vector<ScopeId>() : graph_.scopesInside(site);
    for (const ScopeId child : inner)
        addScope(child);

    inputs_.clear();
    outputs_.clear();
    for (const ValueId input : ports.inputs(id))
        inputs_.push_back(input ? graph_.slot(scope, input) : SlotId{});
    for (const ValueId output : ports.outputs(id)) {
        const bool defines = output && graph_.index().definition(output).producer == id;
        outputs_.push_back(defines ? graph_.slot(scope, output) : SlotId{});
    }
    const Operator* op = graph_.at(site).op;
    const bool isCall = !inner.empty() && graph_.scope(inner[0]).isCall;
    if (isCall || (inner.size() == 2 && op->kinds.placement == Placement::BothBranches)) {
        addTask(Task::Role::Node, site, inputs_, {}, op ? &op->kinds : nullptr);
        addResults(isCall ? Task::Role::Alias : Task::Role::Merge, site, inner);
        return;
    }
    const bool isIdentity = inputs_.size() == 1 && inputs_[0] && ports.traits(id).isIdentity;
    addTask(isIdentity ? Task::Role::Alias : Task::Role::Node, site, inputs_, outputs_,
            op ? &op->kinds : nullptr);
    if (inputs_.empty() && !outputs_.empty() && outputs_[0] && ports.traits(id).isConstant)
        constants_.push_back(outputs_[0]);
}

void KindTasks::addResults(Task::Role role, SiteId site, std::span<const ScopeId> inner)
{
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
        std::vector<SlotId> results;
        for (const ScopeId child : inner) {
            if (const SlotId result = resultOf(graph_, child, position))
                results.push_back(result);
        }
        addTask(results.size() == inner.size() ? role : Task::Role::Node, site, results,
                {&outputs_[position], 1});
    }
}

void KindTasks::indexReaders()
{
    firstReader_.resize(graph_.slotCount() + 2);
    for (const Task& task : tasks_) {
        for (const SlotId input : inputsOf(task)) {
            if (input)
                ++firstReader_[input.index + 2];
        }
    }
    std::partial_sum(firstReader_.begin(), firstReader_.end(), firstReader_.begin());
    readers_.resize(firstReader_.back());
    for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
        for (const SlotId input : inputsOf(tasks_[task])) {
            if (input)
                readers_[firstReader_[input.index + 1]++] = task;
        }
    }
}

SlotId resultOf(const TypedGraph& graph, ScopeId scope, std::size_t position)
{
    const auto& outputs = *graph.model().graphs[graph.scope(scope).graph].outputs;
    return position < outputs.size() ? graph.slot(scope, outputs[position].value) : SlotId{};
}

} // namespace fixpoint
