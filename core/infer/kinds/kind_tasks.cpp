#include "core/infer/kinds/kind_tasks.h"

#include <numeric>

namespace fixpoint {

KindTasks::KindTasks(const TypedGraph& graph) : graph_(graph), definedBy_(graph.slotCount())
{
    tasks_.reserve(graph.slotCount());
    links_.reserve(3 * graph.slotCount());
    addScope(mainScope);
    indexReaders();
}

void KindTasks::addOutput(SlotId output)
{
    links_.push_back(output);
    definedBy_[output.index] = static_cast<std::uint32_t>(tasks_.size());
}

void KindTasks::addTask(Task::Role role, SiteId site, std::span<const SlotId> inputs, SlotId output)
{
    const std::uint32_t firstInput = linkCount();
    links_.append_range(inputs);
    const std::uint32_t firstOutput = linkCount();
    if (output)
        addOutput(output);
    tasks_.push_back({role, site, nullptr, firstInput, firstOutput, linkCount()});
}

void KindTasks::addSource(ScopeId id, ValueId value)
{
    const Scope& scope = graph_.scope(id);
    const Definition& definition = graph_.index().definition(value);
    const SiteId caller = scope.parent ? graph_.site(scope.parent, scope.caller) : SiteId{};
    const SlotId slot = graph_.slot(id, value);
    const SlotId actual =
        scope.isCall && definition.isInput() ? graph_.input(caller, definition.input) : SlotId{};
    if (actual)
        addTask(Task::Role::Alias, {}, {&actual, 1}, slot);
    else
        addTask(Task::Role::Source, {}, {}, slot);
    const bool controlsLoop =
        caller && traitsOf(graph_.at(caller).op).hasLoopControl && definition.input < 2;
    if (graph_.index().isStoredConstant(value))
        constants_.push_back(slot);
    else if (definition.isInput() && (!scope.parent || controlsLoop))
        nativeInputs_.insert(slot);
}

void KindTasks::addScope(ScopeId id)
{
    const Scope& scope = graph_.scope(id);
    const ModelIndex& index = graph_.index();
    for (const ValueId value : index.graph(scope.graph).values) {
        if (!index.definition(value).producer && index.contains(value))
            addSource(id, value);
    }
    std::span<const ScopeId> children = scope.children;
    for (const NodeId node : index.graph(scope.graph).order) {
        const auto others = std::ranges::find_if(
            children, [&](ScopeId child) { return graph_.scope(child).caller != node; });
        const std::span<const ScopeId> inner(children.begin(), others);
        children = {others, children.end()};
        for (const ScopeId child : inner)
            addScope(child);
        addNode(id, node, inner);
    }
}

SlotId KindTasks::slotDefinedBy(ScopeId scope, NodeId node, ValueId output) const
{
    const bool defines = output && graph_.index().definition(output).producer == node;
    return defines ? graph_.slot(scope, output) : SlotId{};
}

void KindTasks::addNode(ScopeId scope, NodeId id, std::span<const ScopeId> inner)
{
    const NodePorts& ports = graph_.index().ports();
    const std::span<const ValueId> inputs = ports.inputs(id);
    const std::span<const ValueId> outputs = ports.outputs(id);
    const SiteId site = graph_.site(scope, id);
    const Operator* op = graph_.at(site).op;
    const bool isCall = !inner.empty() && graph_.scope(inner[0]).isCall;
    const bool passesResults =
        isCall || (inner.size() == 2 && op->kinds.placement == Placement::BothBranches);
    const bool isIdentity = ports.traits(id).isIdentity && inputs.size() == 1 && inputs[0];

    const std::uint32_t firstInput = linkCount();
    for (const ValueId input : inputs)
        links_.push_back(input ? graph_.slot(scope, input) : SlotId{});
    const std::uint32_t firstOutput = linkCount();
    for (const ValueId output : outputs) {
        if (const SlotId slot = slotDefinedBy(scope, id, output); slot && !passesResults)
            addOutput(slot);
    }
    tasks_.push_back({isIdentity && !passesResults ? Task::Role::Alias : Task::Role::Node, site,
                      op ? &op->kinds : nullptr, firstInput, firstOutput, linkCount()});

    if (passesResults) {
        for (std::size_t position = 0; position < outputs.size(); ++position)
            addResult(isCall ? Task::Role::Alias : Task::Role::Merge, site, inner, position,
                      slotDefinedBy(scope, id, outputs[position]));
    } else if (ports.traits(id).isConstant && inputs.empty() && !outputs.empty()) {
        if (const SlotId constant = slotDefinedBy(scope, id, outputs[0]))
            constants_.push_back(constant);
    }
}

void KindTasks::addResult(Task::Role role, SiteId site, std::span<const ScopeId> inner,
                          std::size_t position, SlotId output)
{
    std::vector<SlotId> results;
    for (const ScopeId child : inner) {
        if (const SlotId result = resultOf(graph_, child, position))
            results.push_back(result);
    }
    addTask(results.size() == inner.size() ? role : Task::Role::Node, site, results, output);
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
