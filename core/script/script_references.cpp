#include "core/script/script_values.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>

// How a script names nodes, values and graphs.

namespace fixpoint {
namespace {

using Json = ScriptJson;

template <class Id>
Json referenceTo(const ModelIndex& index, Id id, const std::string& name,
                 const std::vector<Id>& namesakes)
{
    const auto occurrence = std::ranges::find(namesakes, id) - namesakes.begin();
    const Json text = toScript(index, name);
    return occurrence == 0 && text.is_string() ? text
                                               : Json{{"name", text}, {"occurrence", occurrence}};
}

template <class Id>
Id resolve(const ModelIndex& index, const Json& json, std::string_view noun,
           std::vector<Id> (ModelIndex::*named)(std::string_view) const)
{
    if (json.is_null())
        return {};
    const auto name = read<std::string>(index, json.is_object() ? member(json, "name") : json);
    const auto occurrence =
        json.is_object() ? read<std::size_t>(index, member(json, "occurrence")) : 0;
    const std::vector<Id> namesakes = (index.*named)(name);
    if (occurrence >= namesakes.size())
        refuse("the model has no {}{} called {}", namesakes.empty() ? "" : "further ", noun,
               inQuotes(name));
    return namesakes[occurrence];
}

} // namespace

Json toScript(const ModelIndex& index, NodeId node)
{
    if (!node)
        return {};
    if (node.index >= index.model().nodes.size())
        refuse("That node exists only in the preview; apply it first");
    const std::string& name = index.model().nameOf(node);
    return referenceTo(index, node, name, index.nodesNamed(name));
}

void fromScript(const ModelIndex& index, const Json& json, NodeId& node)
{
    node = resolve(index, json, "node", &ModelIndex::nodesNamed);
}

Json toScript(const ModelIndex& index, ValueId value)
{
    if (!value)
        return {};
    if (value.index >= index.model().values.size())
        refuse("That value exists only in the preview; apply it first");
    const std::string& name = index.model().values[value].name;
    return referenceTo(index, value, name, index.valuesNamed(name));
}

void fromScript(const ModelIndex& index, const Json& json, ValueId& value)
{
    value = resolve(index, json, "value", &ModelIndex::valuesNamed);
}

Json toScript(const ModelIndex& index, GraphId graph)
{
    if (const NodeId owner = index.graph(graph).owner) {
        const Attribute& holder = *index.model().nodes[owner].attributeHolding(graph);
        Json json{{"node", toScript(index, owner)}, {"attribute", toScript(index, holder.name)}};
        if (!holder.graph())
            json["position"] = std::ranges::find(holder.graphs(), graph) - holder.graphs().begin();
        return json;
    }
    const Function* function = index.model().functionAround(graph);
    if (!function)
        return {};
    Json json{{"function", toScript(index, function->name)},
              {"domain", toScript(index, function->domain)}};
    if (!function->overload.empty())
        json["overload"] = toScript(index, function->overload);
    return json;
}

void fromScript(const ModelIndex& index, const Json& json, GraphId& graph)
{
    graph = json.is_null() ? Model::mainGraph : GraphId{};
    if (json.contains("function")) {
        for (const Function& function : *index.model().functions) {
            const auto fits = [&](const char* key, const std::string& own) {
                return !json.contains(key) || own == read<std::string>(index, json[key]);
            };
            // Where no overload is named, the function that has none is preferred.
            if (fits("function", function.name) && fits("domain", function.domain) &&
                fits("overload", function.overload) && (!graph || function.overload.empty()))
                graph = function.body;
        }
    } else if (const NodeId owner = graph ? NodeId{} : read<NodeId>(index, member(json, "node"))) {
        const auto name = read<std::string>(index, member(json, "attribute"));
        const auto position =
            json.contains("position") ? read<std::size_t>(index, json["position"]) : 0;
        if (const Attribute* holder = index.model().nodes[owner].attribute(name);
            holder && position < holder->graphs().size())
            graph = holder->graphs()[position];
    }
    if (!graph)
        refuse("the model has no such body or function");
}

} // namespace fixpoint
