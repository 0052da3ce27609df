#include "core/ir/model.h"

#include <algorithm>
#include <climits>

namespace fixpoint {

const Attribute* Node::attribute(std::string_view attributeName) const
{
    return findAttribute(attributes, attributeName);
}

ValueId Node::input(std::size_t index) const
{
    return index < inputs.size() ? inputs[index] : ValueId{};
}

ValueId Node::output(std::size_t index) const
{
    return index < outputs.size() ? outputs[index] : ValueId{};
}

bool Node::is(std::string_view standardOperator) const
{
    return opType == standardOperator && canonicalDomain(domain).empty();
}

std::vector<GraphId> Node::bodies() const
{
    std::vector<GraphId> graphs;
    for (const Attribute& attribute : attributes)
        graphs.append_range(attribute.graphs());
    return graphs;
}

const Attribute* Node::attributeHolding(GraphId body) const
{
    const auto found = std::ranges::find_if(attributes, [&](const Attribute& attribute) {
        return std::ranges::contains(attribute.graphs(), body);
    });
    return found == attributes.end() ? nullptr : &*found;
}

void Declaration::setType(Type newType)
{
    type = std::move(newType);
    storedType.reset();
}

const Function* Model::functionAround(GraphId graph) const
{
    while (graphs[graph].parent)
        graph = graphs[graph].parent;
    const auto found = std::ranges::find(*functions, graph, &Function::body);
    return found == functions->end() ? nullptr : &*found;
}

std::span<const OpsetImport> Model::opsetsOf(GraphId graph) const
{
    const Function* function = functionAround(graph);
    return function ? function->opsets : header->opsets;
}

const std::string& Model::nameOf(NodeId node) const
{
    const Node& entry = nodes[node];
    return entry.name.empty() && entry.output(0) ? values[entry.output(0)].name : entry.name;
}

bool Model::sharesWith(const Model& other) const
{
    return header.sharesWith(other.header) && graphs.sharesWith(other.graphs) &&
           nodes.sharesWith(other.nodes) && values.sharesWith(other.values) &&
           functions.sharesWith(other.functions);
}

std::string_view canonicalDomain(std::string_view domain)
{
    return domain == "ai.onnx" ? std::string_view() : domain;
}

std::optional<int> opsetVersion(std::span<const OpsetImport> opsets, std::string_view domain)
{
    std::optional<int> version;
    for (const OpsetImport& opset : opsets) {
        if (canonicalDomain(opset.domain) == canonicalDomain(domain))
            version = std::clamp<std::int64_t>(opset.version.value_or(0), 0, INT_MAX);
    }
    return version;
}

} // namespace fixpoint
