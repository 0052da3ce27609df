#include "core/edit/wiring_edits.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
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
        SetOutputCount{id, requiredOutputs(draft.model(), added)}.apply(draft);
    return id;
}

} // namespace

FIXPOINT_EDIT(Connect)

std::string Connect::describe(const Model& before) const
{
    const std::string port = fmt::format("input {} of {}", input, describeNode(before, node));
    return value ? fmt::format("Connect {} to {}", port, inQuotes(before.values[value].name))
                 : "Disconnect " + port;
}

void Connect::apply(Draft& draft) const
{
    checkVisible(draft.model(), value, draft.model().nodes[node].graph);
    setInput(draft, node, input, value);
}

FIXPOINT_EDIT(ConnectConstant)

void ConnectConstant::apply(Draft& draft) const
{
    if (const auto fault = faultOf(tensor))
        refuse("The tensor cannot be stored. {}", *fault);
    setInput(draft, node, input, draft.addConstantFor(node, input, tensor));
}

FIXPOINT_EDIT(RemoveNodeInput)

void RemoveNodeInput::apply(Draft& draft) const
{
    std::vector<ValueId>& inputs = draft.rewire(node).inputs;
    if (input >= inputs.size())
        refuse("{} has no input {}", describeNode(draft.model(), node), input);
    draft.dropIfUnused(inputs[input]);
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(input));
}

FIXPOINT_EDIT(SetOutputCount)

std::string SetOutputCount::describe(const Model& before) const
{
    return fmt::format("Give {} {}", describeNode(before, node), counted(count, "output"));
}

void SetOutputCount::apply(Draft& draft) const
{
    if (count > mostPorts)
        refuse("A node has at most {} outputs", mostPorts);
    const GraphId graph = draft.model().nodes[node].graph;
    const std::string name = draft.model().nameOf(node);
    std::vector<ValueId> outputs = draft.model().nodes[node].outputs;
    while (outputs.size() < count)
        outputs.push_back(draft.addValue(graph, fmt::format("{}_output_{}", name, outputs.size())));
    outputs.resize(count);
    draft.rewire(node).outputs = outputs;
}

FIXPOINT_EDIT(SeparateOutput)

void SeparateOutput::apply(Draft& draft) const
{
    const ModelIndex& index = draft.before();
    const Model& model = index.model();
    const Node& writer = model.nodes[node];
    const ValueId shared = writer.output(output);
    if (!shared)
        refuse("{} has no output {}", describeNode(model, node), output);
    const ValueId own = draft.addValue(writer.graph, name.empty() ? draft.nameOf(shared) : name);
    draft.rewire(node).outputs[output] = own;

    const std::vector<NodeId>& nodes = *model.graphs[writer.graph].nodes;
    std::unordered_set<NodeId> following;
    for (auto next = std::ranges::find(nodes, node) + 1; next != nodes.end(); ++next) {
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

FIXPOINT_EDIT(Redirect)

void Redirect::apply(Draft& draft) const
{
    const NodeId source = draft.before().definition(with).producer;
    for (const Use& use : draft.before().uses(value)) {
        if (use.node != source)
            Connect{use.node, use.input, with}.apply(draft);
    }
    const Definition& old = draft.before().definition(value);
    if (!old.exists() && old.isOutput && with != value) {
        checkVisible(draft.model(), with, draft.model().values[value].graph);
        draft.bypass(value, with);
    }
}

FIXPOINT_EDIT(AddNode)

void AddNode::apply(Draft& draft) const
{
    Node node{.name = name,
              .opType = opType,
              .domain = domain,
              .inputs = inputs,
              .attributes = attributes,
              .graph = graph};
    for (const ValueId input : inputs)
        checkVisible(draft.model(), input, graph);
    for (const std::string& output : outputs)
        node.outputs.push_back(output.empty() ? ValueId{} : outputNamed(draft, graph, output));
    addWithOutputs(draft, std::move(node));
}

FIXPOINT_EDIT(InsertNode)

void InsertNode::apply(Draft& draft) const
{
    const Model& model = draft.before().model();
    if (consumer && model.nodes[consumer].input(input) != value)
        refuse("Input {} of {} is not {}", input, describeNode(model, consumer),
               inQuotes(draft.nameOf(value)));
    const GraphId home = consumer                    ? model.nodes[consumer].graph
                         : graph == Model::mainGraph ? model.values[value].graph
                                                     : graph;
    checkVisible(model, value, home);
    Node node{.opType = opType,
              .domain = domain,
              .inputs = {value},
              .attributes = attributes,
              .graph = home};
    const Definition& source = draft.before().definition(value);
    // An output keeps its name, so the new node takes the value over from its producer.
    const bool takesOver =
        !consumer && source.isOutput && source.producer && home == model.values[value].graph;
    if (takesOver) {
        node.inputs[0] = draft.addValue(home, draft.nameOf(value) + "_before_" + opType);
        node.outputs = {value};
        draft.rewire(source.producer).outputs[source.output] = node.inputs[0];
    }
    const NodeId id = addWithOutputs(draft, std::move(node));
    const std::span<const Use> uses = draft.before().uses(value);
    NodeId firstReader = consumer;
    if (!firstReader && !uses.empty())
        firstReader = uses[0].node;
    if (firstReader && model.nodes[firstReader].graph == home)
        draft.moveNewestBefore(firstReader);
    for (std::size_t port = 1; const Tensor& constant : constants)
        ConnectConstant{id, port++, constant}.apply(draft);
    for (std::size_t port = 1 + constants.size(); const ValueId operand : operands)
        Connect{id, port++, operand}.apply(draft);
    const ValueId output = draft.model().nodes[id].output(0);
    if (!output)
        refuse("{} has no output", inQuotes(opType));
    if (takesOver)
        return;
    if (consumer)
        return setInput(draft, consumer, input, output);
    for (const Use& use : uses) {
        if (isVisible(draft.model(), output, model.nodes[use.node].graph))
            setInput(draft, use.node, use.input, output);
    }
}

FIXPOINT_EDIT(DeleteNodes)

std::string DeleteNodes::describe(const Model& before) const
{
    return fmt::format("Delete {}{}",
                       nodes.size() == 1 ? describeNode(before, nodes[0])
                                         : counted(nodes.size(), "node"),
                       reconnect ? " and reconnect" : "");
}

void DeleteNodes::apply(Draft& draft) const
{
    const ModelIndex& index = draft.before();
    std::vector<NodeId> sorted = nodes;
    std::ranges::sort(sorted, {}, [&](NodeId node) { return index.position(node); });
    for (const NodeId id : sorted) {
        if (draft.isRemoved(id))
            continue;
        const Node& node = index.model().nodes[id];
        draft.removeNode(id);
        const auto computed = std::ranges::find_if(
            node.inputs, [&](ValueId input) { return input && !index.isStoredConstant(input); });
        const ValueId source = computed == node.inputs.end() ? node.input(0) : *computed;
        if (reconnect && source && node.output(0))
            draft.bypass(node.output(0), source);
        for (const ValueId input : index.reads(id))
            draft.dropIfUnused(input);
    }
}

FIXPOINT_EDIT(SortNodes)

void SortNodes::apply(Draft& draft)
{
    draft.model() = withSortedNodes(draft.before());
}

} // namespace fixpoint
