#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/edit/moved_attributes.h"
#include "core/infer/types/callee.h"
#include "core/io/model_decoder.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

// Edits of a node or constant that leave the wiring alone.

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

void change(Draft& draft, const SetAttribute& edit)
{
    if (!edit.attribute.graphs().empty())
        refuse("A body is edited node by node, not set as a whole");
    if (!edit.attribute.reference.empty() &&
        !draft.model().functionAround(draft.model().nodes[edit.node].graph))
        refuse("Only a node inside a function can refer to its caller's attribute");
    const auto isSparse = [](const Shared<Tensor>& tensor) { return tensor->sparse != nullptr; };
    if (const auto tensors = edit.attribute.tensors();
        std::ranges::any_of(tensors, isSparse) && !std::ranges::all_of(tensors, isSparse))
        refuse("A list cannot hold both sparse and dense tensors");
    store(draft, edit.node, edit.attribute);
}

void change(Draft& draft, const AddBody& edit)
{
    const Model& model = draft.before().model();
    const Node& node = model.nodes[edit.node];
    int depth = 0;
    for (GraphId graph = node.graph; graph; graph = model.graphs[graph].parent)
        ++depth;
    if (depth > maxGraphNesting)
        refuse("Bodies lie at most {} deep", maxGraphNesting);
    std::vector<GraphId> bodies;
    if (const Attribute* old = node.attribute(edit.name))
        bodies.assign_range(old->graphs());
    if (!bodies.empty() && !edit.inList)
        refuse("{} has the body {} already", describeNode(model, edit.node), inQuotes(edit.name));
    bodies.push_back(draft.model().graphs.add({.name = edit.name, .parent = node.graph}));
    store(draft, edit.node,
          Attribute::of(edit.name, edit.inList ? AttributeValue(bodies) : bodies[0]));
}

void change(Draft& draft, const RemoveBody& edit)
{
    const NodeId owner = draft.before().graph(edit.graph).owner;
    if (!owner)
        refuse("The graph is no body of a node");
    const Attribute& holder = *draft.before().model().nodes[owner].attributeHolding(edit.graph);
    std::vector<GraphId> bodies(std::from_range, holder.graphs());
    std::erase(bodies, edit.graph);
    if (holder.graph())
        change(draft, RemoveAttribute{owner, holder.name});
    else
        store(draft, owner, Attribute::of(holder.name, bodies));
}

void change(Draft& draft, const RemoveAttribute& edit)
{
    existingAttribute(draft.model(), edit.node, edit.name);
    std::erase_if(draft.node(edit.node).attributes,
                  [&](const Attribute& attribute) { return attribute.name == edit.name; });
}

void change(Draft& draft, const AttributeToInput& edit)
{
    const Attribute attribute = existingAttribute(draft.model(), edit.node, edit.name);
    const Operator* op = operatorOf(draft.model(), draft.model().nodes[edit.node]);
    const auto input = op ? inputForAttribute(*op->signature, edit.name) : std::nullopt;
    const TypedGraph& types = draft.types();
    const auto tensor =
        input ? attributeAsInput(attribute, *op, *input,
                                 commonType(types, draft.model().nodes[edit.node].input(0)).dtype)
              : std::nullopt;
    if (!tensor)
        refuse("{} has no input in place of the attribute {}",
               describeNode(draft.model(), edit.node), inQuotes(edit.name));
    change(draft, RemoveAttribute{edit.node, edit.name});
    change(draft, ConnectConstant{edit.node, *input, *tensor});
}

void change(Draft& draft, const SetOperator& edit)
{
    if (edit.opType.empty())
        refuse("An operator needs a name");
    Node& node = draft.node(edit.node);
    node.opType = edit.opType;
    node.domain = edit.domain;
    node.overload.clear();
    draft.importDomain(node.graph, edit.domain);
}

void change(Draft& draft, const SetConstant& edit)
{
    const Definition& definition = draft.before().definition(edit.value);
    const GraphId graph = draft.model().values[edit.value].graph;
    if (const auto fault = faultOf(edit.tensor))
        refuse("The tensor cannot be stored. {}", *fault);
    if (definition.isInitializer()) {
        draft.graph(graph).initializers.edit()[definition.initializer].tensor =
            draft.stored(edit.tensor);
        if (definition.isInput())
            draft.graph(graph).inputs.edit()[definition.input].setType(edit.tensor.type());
    } else if (draft.before().isStoredConstant(edit.value)) {
        draft.node(definition.producer).attributes = {constantAttribute(draft.stored(edit.tensor))};
    } else {
        refuse("{} is not a constant", inQuotes(draft.nameOf(edit.value)));
    }
    const auto& declared = *draft.model().graphs[graph].valueInfo;
    const auto found = std::ranges::find(declared, edit.value, &Declaration::value);
    if (const auto position = found - declared.begin(); found != declared.end())
        draft.graph(graph).valueInfo.edit()[position].setType(edit.tensor.type());
}

void change(Draft& draft, const TransposeConstant& edit)
{
    const std::optional<Tensor> tensor = storedTensor(draft.before(), edit.value);
    if (!tensor || tensor->dims.size() != 2 || tensor->sparse || bitWidth(tensor->dtype) < 8)
        refuse("{} is not a constant matrix of whole bytes", inQuotes(draft.nameOf(edit.value)));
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
    change(draft, SetConstant{edit.value, std::move(transposed)});
}

void change(Draft& draft, const ConvertConstant& edit)
{
    const std::optional<Tensor> tensor = storedTensor(draft.before(), edit.value);
    if (!tensor)
        refuse("{} is not a constant", inQuotes(draft.nameOf(edit.value)));
    if (bitWidth(edit.dtype) == 0)
        refuse("A constant can only be converted to a type of numbers");
    Tensor converted = orRefuse(castTensor(*tensor, edit.dtype));
    converted.external = tensor->external;
    change(draft, SetConstant{edit.value, std::move(converted)});
}

void change(Draft& draft, const RenameNode& edit)
{
    const Model& model = draft.model();
    for (const NodeId other : *model.graphs[model.nodes[edit.node].graph].nodes) {
        if (other != edit.node && !edit.name.empty() && model.nodes[other].name == edit.name)
            refuse("Another node is called {}", inQuotes(edit.name));
    }
    draft.node(edit.node).name = edit.name;
}

void change(Draft& draft, const RenameValue& edit)
{
    if (edit.name.empty())
        refuse("A value needs a name");
    const Model& model = draft.before().model();
    const GraphId root = rootOf(model, model.values[edit.value].graph);
    for (const GraphId graph : draft.before().graphs()) {
        if (rootOf(model, graph) != root)
            continue;
        for (const ValueId other : draft.before().graph(graph).values) {
            if (other == edit.value || model.values[other].name != edit.name)
                continue;
            if (draft.before().contains(other))
                refuse("Another value{} is called {}",
                       model.graphs[graph].parent ? ", inside a body," : "", inQuotes(edit.name));
            // A declaration of nothing would come to describe this value.
            std::erase_if(draft.graph(graph).valueInfo.edit(),
                          [&](const Declaration& entry) { return entry.value == other; });
        }
    }
    draft.model().values.edit(edit.value).name = edit.name;
}

} // namespace fixpoint
