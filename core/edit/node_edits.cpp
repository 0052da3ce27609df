#include "core/edit/node_edits.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/moved_attributes.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/callee.h"
#include "core/io/model_decoder.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

GraphId rootOf(const Model& model, GraphId graph)
{
    while (model.graphs[graph].parent)
        graph = model.graphs[graph].parent;
    return graph;
}

const Attribute& existingAttribute(const Model& model, NodeId node, std::string_view name)
{
    const Attribute* attribute = model.nodes[node].attribute(name);
    if (!attribute)
        refuse("{} has no attribute {}", describeNode(model, node), inQuotes(name));
    return *attribute;
}

void store(Draft& draft, NodeId node, Attribute attribute)
{
    if (attribute.name.empty())
        refuse("An attribute needs a name");
    std::vector<Attribute>& attributes = draft.node(node).attributes;
    const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name);
    attribute.stored.clear();
    (found == attributes.end() ? attributes.emplace_back() : *found) = std::move(attribute);
}

} // namespace

FIXPOINT_EDIT(SetAttribute)

std::string SetAttribute::describe(const Model& before) const
{
    return fmt::format("Set {} of {} to {}", attribute.name, describeNode(before, node),
                       shortValueText(attribute));
}

void SetAttribute::apply(Draft& draft) const
{
    if (!attribute.graphs().empty())
        refuse("A body is edited node by node, not set as a whole");
    if (!attribute.reference.empty() &&
        !draft.model().functionAround(draft.model().nodes[node].graph))
        refuse("Only a node inside a function can refer to its caller's attribute");
    const auto isSparse = [](const Shared<Tensor>& tensor) { return tensor->sparse != nullptr; };
    if (const auto tensors = attribute.tensors();
        std::ranges::any_of(tensors, isSparse) && !std::ranges::all_of(tensors, isSparse))
        refuse("A list cannot hold both sparse and dense tensors");
    store(draft, node, attribute);
}

FIXPOINT_EDIT(AddBody)

void AddBody::apply(Draft& draft) const
{
    const Model& model = draft.before().model();
    const Node& holder = model.nodes[node];
    int depth = 0;
    for (GraphId graph = holder.graph; graph; graph = model.graphs[graph].parent)
        ++depth;
    if (depth > maxGraphNesting)
        refuse("Bodies lie at most {} deep", maxGraphNesting);
    std::vector<GraphId> bodies;
    if (const Attribute* old = holder.attribute(name))
        bodies.assign_range(old->graphs());
    if (!bodies.empty() && !inList)
        refuse("{} has the body {} already", describeNode(model, node), inQuotes(name));
    bodies.push_back(draft.model().graphs.add({.name = name, .parent = holder.graph}));
    store(draft, node, Attribute::of(name, inList ? AttributeValue(bodies) : bodies[0]));
}

FIXPOINT_EDIT(RemoveBody)

void RemoveBody::apply(Draft& draft) const
{
    const NodeId owner = draft.before().graph(graph).owner;
    if (!owner)
        refuse("The graph is no body of a node");
    const Attribute& holder = *draft.before().model().nodes[owner].attributeHolding(graph);
    std::vector<GraphId> bodies(std::from_range, holder.graphs());
    std::erase(bodies, graph);
    if (holder.graph())
        RemoveAttribute{owner, holder.name}.apply(draft);
    else
        store(draft, owner, Attribute::of(holder.name, bodies));
}

FIXPOINT_EDIT(RemoveAttribute)

void RemoveAttribute::apply(Draft& draft) const
{
    existingAttribute(draft.model(), node, name);
    std::erase_if(draft.node(node).attributes,
                  [&](const Attribute& attribute) { return attribute.name == name; });
}

FIXPOINT_EDIT(AttributeToInput)

void AttributeToInput::apply(Draft& draft) const
{
    const Attribute attribute = existingAttribute(draft.model(), node, name);
    const Operator* op = operatorOf(draft.model(), draft.model().nodes[node]);
    const auto input = op ? inputForAttribute(*op->signature, name) : std::nullopt;
    const TypedGraph& types = draft.types();
    const auto tensor =
        input ? attributeAsInput(attribute, *op, *input,
                                 commonType(types, draft.model().nodes[node].input(0)).dtype)
              : std::nullopt;
    if (!tensor)
        refuse("{} has no input in place of the attribute {}", describeNode(draft.model(), node),
               inQuotes(name));
    RemoveAttribute{node, name}.apply(draft);
    ConnectConstant{node, *input, *tensor}.apply(draft);
}

FIXPOINT_EDIT(SetOperator)

void SetOperator::apply(Draft& draft) const
{
    if (opType.empty())
        refuse("An operator needs a name");
    Node& changed = draft.node(node);
    changed.opType = opType;
    changed.domain = domain;
    changed.overload.clear();
    draft.importDomain(changed.graph, domain);
}

FIXPOINT_EDIT(SetConstant)

void SetConstant::apply(Draft& draft) const
{
    const Definition& definition = draft.before().definition(value);
    const GraphId graph = draft.model().values[value].graph;
    if (const auto fault = faultOf(tensor))
        refuse("The tensor cannot be stored. {}", *fault);
    if (definition.isInitializer()) {
        draft.graph(graph).initializers.edit()[definition.initializer].tensor =
            draft.stored(tensor);
        if (definition.isInput())
            draft.graph(graph).inputs.edit()[definition.input].setType(tensor.type());
    } else if (draft.before().isStoredConstant(value)) {
        draft.node(definition.producer).attributes = {constantAttribute(draft.stored(tensor))};
    } else {
        refuse("{} is not a constant", inQuotes(draft.nameOf(value)));
    }
    const auto& declared = *draft.model().graphs[graph].valueInfo;
    const auto found = std::ranges::find(declared, value, &Declaration::value);
    if (const auto position = found - declared.begin(); found != declared.end())
        draft.graph(graph).valueInfo.edit()[position].setType(tensor.type());
}

FIXPOINT_EDIT(TransposeConstant)

void TransposeConstant::apply(Draft& draft) const
{
    const std::optional<Tensor> tensor = storedTensor(draft.before(), value);
    if (!tensor || tensor->dims.size() != 2 || tensor->sparse || bitWidth(tensor->dtype) < 8)
        refuse("{} is not a constant matrix of whole bytes", inQuotes(draft.nameOf(value)));
    const std::string source = orRefuse(rawData(*tensor));
    const auto rows = static_cast<std::size_t>(tensor->dims[0]);
    const auto columns = static_cast<std::size_t>(tensor->dims[1]);
    const auto width = static_cast<std::size_t>(bitWidth(tensor->dtype) / 8);
    std::string target(source.size(), '\0');
    for (std::size_t element = 0; element < source.size() / width; ++element)
        source.copy(&target[(element % columns * rows + element / columns) * width], width,
                    element * width);
    Tensor transposed =
        tensorOfRaw(tensor->dtype, {tensor->dims[1], tensor->dims[0]}, std::move(target));
    transposed.external = tensor->external;
    SetConstant{value, std::move(transposed)}.apply(draft);
}

FIXPOINT_EDIT(ConvertConstant)

void ConvertConstant::apply(Draft& draft) const
{
    const std::optional<Tensor> tensor = storedTensor(draft.before(), value);
    if (!tensor)
        refuse("{} is not a constant", inQuotes(draft.nameOf(value)));
    if (bitWidth(dtype) == 0)
        refuse("A constant can only be converted to a type of numbers");
    Tensor converted = orRefuse(castTensor(*tensor, dtype));
    converted.external = tensor->external;
    SetConstant{value, std::move(converted)}.apply(draft);
}

FIXPOINT_EDIT(RenameNode)

void RenameNode::apply(Draft& draft) const
{
    const Model& model = draft.model();
    for (const NodeId other : *model.graphs[model.nodes[node].graph].nodes) {
        if (other != node && !name.empty() && model.nodes[other].name == name)
            refuse("Another node is called {}", inQuotes(name));
    }
    draft.node(node).name = name;
}

FIXPOINT_EDIT(RenameValue)

void RenameValue::apply(Draft& draft) const
{
    if (name.empty())
        refuse("A value needs a name");
    const Model& model = draft.before().model();
    const GraphId root = rootOf(model, model.values[value].graph);
    for (const GraphId graph : draft.before().graphs()) {
        if (rootOf(model, graph) != root)
            continue;
        for (const ValueId other : draft.before().graph(graph).values) {
            if (other == value || model.values[other].name != name)
                continue;
            if (draft.before().contains(other))
                refuse("Another value{} is called {}",
                       model.graphs[graph].parent ? ", inside a body," : "", inQuotes(name));
            // A declaration of nothing would come to describe this value.
            std::erase_if(draft.graph(graph).valueInfo.edit(),
                          [&](const Declaration& entry) { return entry.value == other; });
        }
    }
    draft.model().values.edit(value).name = name;
}

} // namespace fixpoint
