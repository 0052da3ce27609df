#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Far above any real node, and low enough that a mistyped number allocates nothing.
constexpr std::size_t mostPorts = 100'000;

void checkVisible(const Model& model, ValueId value, GraphId graph)
{
    if (value && !isVisible(model, value, graph))
        refuse("{} belongs to another body or function, and cannot be read here",
               inQuotes(model.values[value].name));
}

void setInput(Draft& draft, NodeId id, std::size_t input, ValueId value)
{
    if (input >= mostPorts)
        refuse("A node has at most {} inputs", mostPorts);
    Node& node = draft.rewire(id);
    node.inputs.resize(std::max(node.inputs.size(), input + 1));
    draft.dropIfUnused(std::exchange(node.inputs[input], value));
    while (!node.inputs.empty() && !node.inputs.back())
        node.inputs.pop_back();
}

std::size_t requiredOutputs(const Model& model, const Node& node)
{
    if (const Function* function = functionOf(model, node))
        return model.graphs[function->body].outputs->size();
    const Operator* op = operatorOf(model, node);
    return op ? std::max<std::size_t>(leastCount(op->signature->outputs), 1) : 1;
}

/// A name that nodes already read, and nothing produces, is taken up.
ValueId outputNamed(Draft& draft, GraphId graph, const std::string& name)
{
    const ValueId known = draft.before().findValue(name);
    if (!known || !isVisible(draft.model(), known, graph))
        return draft.addValue(graph, name);
    if (draft.before().definition(known).exists() || draft.model().values[known].graph != graph)
        refuse("Another value is called {}", inQuotes(name));
    return known;
}

void checkNewNode(const Node& node)
{
    if (node.opType.empty())
        refuse("An operator needs a name");
    if (!node.bodies().empty())
        refuse("A node with a body is added by pasting it");
}

NodeId addWithOutputs(Draft& draft, Node node)
{
    checkNewNode(node);
    const NodeId id = draft.addNode(std::move(node));
    const Node added = draft.model().nodes[id];
    if (added.outputs.empty())
        change(draft, SetOutputCount{id, requiredOutputs(draft.model(), added)});
    return id;
}

} // namespace

void change(Draft& draft, const Connect& edit)
{
    checkVisible(draft.model(), edit.value, draft.model().nodes[edit.node].graph);
    setInput(draft, edit.node, edit.input, edit.value);
}

void change(Draft& draft, const ConnectConstant& edit)
{
    if (const auto fault = faultOf(edit.tensor))
        refuse("The tensor cannot be stored. {}", *fault);
    setInput(draft, edit.node, edit.input,
             draft.addConstantFor(edit.node, edit.input, edit.tensor));
}

void change(Draft& draft, const RemoveNodeInput& edit)
{
    std::vector<ValueId>& inputs = draft.rewire(edit.node).inputs;
    if (edit.input >= inputs.size())
        refuse("{} has no input {}", describeNode(draft.model(), edit.node), edit.input);
    draft.dropIfUnused(inputs[edit.input]);
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(edit.input));
}

void change(Draft& draft, const SetOutputCount& edit)
{
    if (edit.count > mostPorts)
        refuse("A node has at most {} outputs", mostPorts);
    Node node = draft.model().nodes[edit.node];
    const std::string name = draft.model().nameOf(edit.node);
    while (node.outputs.size() < edit.count)
        node.outputs.push_back(
            draft.addValue(node.graph, fmt::format("{}_output_{}", name, node.outputs.size())));
    node.outputs.resize(edit.count);
    draft.rewire(edit.node).outputs = node.outputs;
}

void change(Draft& draft, const SeparateOutput& edit)
{
    const ModelIndex& index = draft.before();
    const Model& model = index.model();
    const Node& writer = model.nodes[edit.node];
    const ValueId shared = writer.output(edit.output);
    if (!shared)
        refuse("{} has no output {}", describeNode(model, edit.node), edit.output);
    const ValueId own =
        draft.addValue(writer.graph, edit.name.empty() ? draft.nameOf(shared) : edit.name);
    draft.rewire(edit.node).outputs[edit.output] = own;

    const std::vector<NodeId>& nodes = *model.graphs[writer.graph].nodes;
    std::unordered_set<NodeId> following;
    for (auto next = std::ranges::find(nodes, edit.node) + 1; next != nodes.end(); ++next) {
        following.insert(*next);
        if (std::ranges::contains(model.nodes[*next].outputs, shared))
            break;
    }
    for (const Use& use : index.uses(shared)) {
        NodeId outermost = use.node;
        while (outermost && model.nodes[outermost].graph != writer.graph)
            outermost = index.graph(model.nodes[outermost].graph).owner;
        if (following.contains(outermost))
            setInput(draft, use.node, use.input, own);
    }
}

void change(Draft& draft, const Redirect& edit)
{
    const NodeId source = draft.before().definition(edit.with).producer;
    for (const Use& use : draft.before().uses(edit.value)) {
        if (use.node != source)
            change(draft, Connect{use.node, use.input, edit.with});
    }
    const Definition& old = draft.before().definition(edit.value);
    if (!old.exists() && old.isOutput && edit.with != edit.value) {
        checkVisible(draft.model(), edit.with, draft.model().values[edit.value].graph);
        draft.bypass(edit.value, edit.with);
    }
}

void change(Draft& draft, const AddNode& edit)
{
    Node node{.name = edit.name,
              .opType = edit.opType,
              .domain = edit.domain,
              .inputs = edit.inputs,
              .attributes = edit.attributes,
              .graph = edit.graph};
    for (const ValueId input : edit.inputs)
        checkVisible(draft.model(), input, edit.graph);
    for (const std::string& name : edit.outputs)
        node.outputs.push_back(name.empty() ? ValueId{} : outputNamed(draft, edit.graph, name));
    addWithOutputs(draft, std::move(node));
}

void change(Draft& draft, const InsertNode& edit)
{
    const Model& model = draft.before().model();
    if (edit.consumer && model.nodes[edit.consumer].input(edit.input) != edit.value)
        refuse("Input {} of {} is not {}", edit.input, describeNode(model, edit.consumer),
               inQuotes(draft.nameOf(edit.value)));
    const GraphId graph = edit.consumer                    ? model.nodes[edit.consumer].graph
                          : edit.graph == Model::mainGraph ? model.values[edit.value].graph
                                                           : edit.graph;
    checkVisible(model, edit.value, graph);
    Node node{.opType = edit.opType,
              .domain = edit.domain,
              .inputs = {edit.value},
              .attributes = edit.attributes,
              .graph = graph};
    const Definition& source = draft.before().definition(edit.value);
    // An output keeps its name, so the new node takes the value over from its producer.
    const bool takesOver = !edit.consumer && source.isOutput && source.producer &&
                           graph == model.values[edit.value].graph;
    if (takesOver) {
        node.inputs[0] = draft.addValue(graph, draft.nameOf(edit.value) + "_before_" + edit.opType);
        node.outputs = {edit.value};
        draft.rewire(source.producer).outputs[source.output] = node.inputs[0];
    }
    const NodeId id = addWithOutputs(draft, std::move(node));
    const std::span<const Use> uses = draft.before().uses(edit.value);
    NodeId firstReader = edit.consumer;
    if (!firstReader && !uses.empty())
        firstReader = uses[0].node;
    if (firstReader && model.nodes[firstReader].graph == graph)
        draft.moveNewestBefore(firstReader);
    for (std::size_t input = 1; const Tensor& constant : edit.constants)
        change(draft, ConnectConstant{id, input++, constant});
    for (std::size_t input = 1 + edit.constants.size(); const ValueId operand : edit.operands)
        change(draft, Connect{id, input++, operand});
    const ValueId output = draft.model().nodes[id].output(0);
    if (!output)
        refuse("{} has no output", inQuotes(edit.opType));
    if (takesOver)
        return;
    if (edit.consumer)
        return setInput(draft, edit.consumer, edit.input, output);
    for (const Use& use : uses) {
        if (isVisible(draft.model(), output, model.nodes[use.node].graph))
            setInput(draft, use.node, use.input, output);
    }
}

void change(Draft& draft, const DeleteNodes& edit)
{
    const ModelIndex& index = draft.before();
    std::vector<NodeId> nodes = edit.nodes;
    std::ranges::sort(nodes, {}, [&](NodeId node) { return index.position(node); });
    for (const NodeId id : nodes) {
        if (draft.isRemoved(id))
            continue;
        const Node& node = index.model().nodes[id];
        draft.removeNode(id);
        const auto computed = std::ranges::find_if(
            node.inputs, [&](ValueId input) { return input && !index.isStoredConstant(input); });
        const ValueId source = computed == node.inputs.end() ? node.input(0) : *computed;
        if (edit.reconnect && source && node.output(0))
            draft.bypass(node.output(0), source);
        for (const ValueId input : index.reads(id))
            draft.dropIfUnused(input);
    }
}

void change(Draft& draft, const SortNodes& /*edit*/)
{
    draft.model() = withSortedNodes(draft.before());
}

} // namespace fixpoint
