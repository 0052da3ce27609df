#include "core/compare/branches.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::string_view thenBranch = "then_branch";

bool isChoice(const Node& node)
{
    return node.attribute(thenBranch) != nullptr;
}

std::vector<NodeId> choicesOf(const ModelIndex& index)
{
    std::vector<NodeId> nodes;
    for (const GraphId graph : index.graphs()) {
        std::ranges::copy_if(index.graph(graph).order, std::back_inserter(nodes),
                             [&](NodeId node) { return isChoice(index.model().nodes[node]); });
    }
    return nodes;
}

/// The smallest tensor of a graph, since each trip writes it.
ValueId markerOf(const TypedGraph& types, ScopeId scope)
{
    ValueId marker;
    std::int64_t fewest = 0;
    for (const ValueId value : types.index().graph(types.scope(scope).graph).values) {
        const Type& type = types.type(types.slot(scope, value));
        const Definition& source = types.index().definition(value);
        const std::int64_t count = type.elementCount().number().value_or(INT64_MAX);
        const bool isPlain = type.isTensor() && type.dtype != DType::Unknown &&
                             type.dtype <= DType::BFloat16 && source.exists() && source.output == 0;
        if (isPlain && (!marker || count < fewest)) {
            marker = value;
            fewest = count;
        }
    }
    return marker;
}

TypedGraph withConditions(const TypedGraph& types, const std::map<NodeId, bool>& conditions)
{
    Draft draft(types.index());
    for (const auto [node, isTrue] : conditions) {
        const Tensor condition = tensorOfReals(DType::Bool, {}, std::array{isTrue ? 1.0 : 0.0});
        const ValueId constant = draft.addConstantFor(node, 0, condition);
        draft.rewire(node).inputs[0] = constant;
    }
    return Inferencer().types(std::move(draft).finish().model, types.options());
}

} // namespace

Branches::Branches(const Pairing& pairing) : pairing_(pairing)
{
    for (const Party* party : {&pairing.own, &pairing.other}) {
        std::set<GraphId> seen;
        for (const auto& [position, scope] : std::views::enumerate(party->types.scopes())) {
            const Graph& graph = party->types.model().graphs[scope.graph];
            if (!graph.parent || scope.reach == Reach::Never || !seen.insert(scope.graph).second)
                continue;
            const NodeId owner = party->index().graph(scope.graph).owner;
            const auto isProven = [&](ValueId value) {
                return !value || party->proven.contains(value);
            };
            const ValueId marker =
                markerOf(party->types, ScopeId{static_cast<std::size_t>(position)});
            if (marker && !std::ranges::all_of(*graph.outputs, isProven, &Declaration::value) &&
                !std::ranges::all_of(party->index().ports().outputs(owner), isProven))
                bodies_.push_back({party == &pairing.own, scope.graph, marker});
        }
    }
}

const Party& Branches::partyOf(const Body& body) const
{
    return body.isOwn ? pairing_.own : pairing_.other;
}

void Branches::watch(Watched& watched) const
{
    for (const Body& body : bodies_)
        (body.isOwn ? watched.own : watched.other).push_back(body.marker);
}

void Branches::noteReached(std::span<const Bout> bouts)
{
    for (const Bout& bout : bouts | std::views::filter(&Bout::isComplete)) {
        for (Body& body : bodies_) {
            const RunResult& result = body.isOwn ? *bout.own : *bout.other;
            body.isReached = body.isReached || result.last(body.marker);
        }
    }
}

/// It has not been reached, but the body around it has.
bool Branches::isNext(const Body& body) const
{
    const GraphId parent = partyOf(body).types.model().graphs[body.graph].parent;
    return !body.isReached && std::ranges::none_of(bodies_, [&](const Body& outer) {
        return outer.isOwn == body.isOwn && outer.graph == parent && !outer.isReached;
    });
}

NodeId Branches::counterpartOf(const Body& body) const
{
    const Party& party = partyOf(body);
    const Party& opposite = body.isOwn ? pairing_.other : pairing_.own;
    const NodeId owner = party.index().graph(body.graph).owner;
    if (!isChoice(party.types.model().nodes[owner]))
        return {};
    const std::vector<NodeId> own = choicesOf(party.index());
    const std::vector<NodeId> others = choicesOf(opposite.index());
    const auto resultName = [](const Party& each, NodeId node) {
        return each.nameOf(each.types.model().nodes[node].output(0));
    };
    std::vector<NodeId> namesakes;
    std::ranges::copy_if(others, std::back_inserter(namesakes), [&](NodeId node) {
        return resultName(opposite, node) == resultName(party, owner);
    });
    if (namesakes.size() == 1)
        return namesakes.front();
    if (own.size() != others.size())
        return {};
    return others[static_cast<std::size_t>(std::ranges::find(own, owner) - own.begin())];
}

std::optional<Pairing> Branches::forced()
{
    const auto before = conditions_;
    std::set<std::pair<NodeId, NodeId>> decided;
    for (const Body& body : bodies_) {
        const NodeId counterpart = isNext(body) ? counterpartOf(body) : NodeId{};
        if (!counterpart)
            continue;
        const NodeId owner = partyOf(body).index().graph(body.graph).owner;
        const auto pair =
            body.isOwn ? std::pair(owner, counterpart) : std::pair(counterpart, owner);
        const Node& node = partyOf(body).types.model().nodes[owner];
        if (decided.insert(pair).second)
            conditions_[pair] = node.attribute(thenBranch)->graph() == body.graph;
    }
    if (conditions_ == before)
        return std::nullopt;
    std::map<NodeId, bool> own;
    std::map<NodeId, bool> other;
    for (const auto& [pair, isTrue] : conditions_)
        own[pair.first] = other[pair.second] = isTrue;
    Pairing pairing = pairing_;
    pairing.own.types = withConditions(pairing_.own.types, own);
    pairing.other.types = withConditions(pairing_.other.types, other);
    return pairing;
}

std::optional<std::string> Branches::firstUnreached() const
{
    for (const Body& body : bodies_) {
        if (!isNext(body))
            continue;
        const Party& party = partyOf(body);
        const Model& model = party.types.model();
        const NodeId owner = party.index().graph(body.graph).owner;
        std::vector<ValueId> free = requiredInputsOf(party.index());
        std::erase_if(free,
                      [&](ValueId input) { return party.given.contains(party.nameOf(input)); });
        // One that sizes alone decide is a guard, and the trials have several sizes.
        const ValueSet open = dependantsOf(party.types, free);
        if (std::ranges::any_of(model.nodes[owner].inputs,
                                [&](ValueId input) { return open.contains(input); }))
            return fmt::format("No trial has reached the {} of {}{}.",
                               printable(model.nodes[owner].attributeHolding(body.graph)->name),
                               describeNode(model, owner), body.isOwn ? "" : " in the other model");
    }
    return std::nullopt;
}

} // namespace fixpoint
