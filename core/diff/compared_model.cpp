#include "core/diff/compared_model.h"

#include "core/diff/matching.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {

ComparedModel::ComparedModel(const TypedGraph& inferred)
    : types(inferred), index(inferred.index()), model(inferred.model())
{
    for (std::size_t scope = 0; scope < types.scopes().size(); ++scope)
        scopesOfGraph_[types.scopes()[scope].graph].emplace_back(scope);
}

Type ComparedModel::typeOf(ValueId value) const
{
    const auto scopes = scopesOfGraph_.find(model.values[value].graph);
    if (scopes == scopesOfGraph_.end())
        return {};
    Type common = types.type(types.slot(scopes->second.front(), value)).withoutContents();
    for (const ScopeId scope : scopes->second | std::views::drop(1))
        common = join(common, types.type(types.slot(scope, value)).withoutContents());
    return common;
}

std::vector<ValueId> ComparedModel::inputsOf(GraphId graph) const
{
    std::vector<ValueId> inputs;
    for (const Declaration& input : *model.graphs[graph].inputs) {
        if (!index.isStoredConstant(input.value))
            inputs.push_back(input.value);
    }
    return inputs;
}

std::vector<ValueId> ComparedModel::outputsOf(GraphId graph) const
{
    return {std::from_range,
            *model.graphs[graph].outputs | std::views::transform(&Declaration::value)};
}

bool ComparedModel::comesFromUnmatched(ValueId value) const
{
    const NodeId producer = index.definition(value).producer;
    return producer && !matched.contains(producer) && !isStoringNode(index, producer);
}

ComparedModel::Constants ComparedModel::constantsOf(GraphId graph) const
{
    Constants constants;
    for (const ValueId value : index.graph(graph).values) {
        const Definition& definition = index.definition(value);
        const bool isNode = definition.producer && isStoringNode(index, definition.producer);
        if (!isNode && !definition.isInitializer())
            continue;
        const auto uses = index.uses(value);
        if (uses.empty() && !definition.isOutput)
            constants.unread.emplace(nameOf(value), value);
        const auto isMatched = [&](const Use& use) { return matched.contains(use.node); };
        if (uses.empty() || definition.isOutput || std::ranges::any_of(uses, isMatched))
            ++(isNode ? constants.nodes : constants.initializers);
    }
    return constants;
}

} // namespace fixpoint
