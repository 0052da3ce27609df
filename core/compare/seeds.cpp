#include "core/compare/seeds.h"

#include "core/infer/types/callee.h"
#include "core/ir/model_index.h"

namespace fixpoint {
namespace {

const AttributeSpec* seedSpecOf(const Model& model, const Node& node)
{
    const Traits& traits =
        builtInOperators().ownTraitsOf(canonicalDomain(node.domain), node.opType);
    const Operator* op = traits.purity == Purity::Random ? operatorOf(model, node) : nullptr;
    return op && node.output(0) ? op->signature->attribute("seed") : nullptr;
}

std::vector<NodeId> unseededNodesOf(const Model& model)
{
    const ModelIndex index(model);
    std::vector<NodeId> nodes;
    for (const GraphId graph : index.graphs()) {
        for (const NodeId id : index.graph(graph).order) {
            if (seedSpecOf(model, model.nodes[id]) && !model.nodes[id].attribute("seed"))
                nodes.push_back(id);
        }
    }
    return nodes;
}

void setSeed(Model& model, NodeId id, std::int64_t seed)
{
    const bool isWhole = seedSpecOf(model, model.nodes[id])->type == AttributeType::Int;
    model.nodes.edit(id).attributes.push_back(Attribute::of(
        "seed", isWhole ? AttributeValue(seed) : AttributeValue(static_cast<float>(seed))));
}

} // namespace

void seedAlike(Model& own, Model& other)
{
    std::vector<NodeId> ownNodes = unseededNodesOf(own);
    std::vector<NodeId> otherNodes = unseededNodesOf(other);
    std::int64_t seed = 0;
    const auto seedPairs = [&](const auto& keyOf) {
        std::erase_if(ownNodes, [&](NodeId node) {
            const auto match = std::ranges::find_if(otherNodes, [&](NodeId candidate) {
                return keyOf(other, candidate) == keyOf(own, node);
            });
            if (match == otherNodes.end())
                return false;
            setSeed(own, node, ++seed);
            setSeed(other, *match, seed);
            otherNodes.erase(match);
            return true;
        });
    };
    seedPairs([](const Model& model, NodeId id) {
        return std::pair(model.nodes[id].opType, model.values[model.nodes[id].output(0)].name);
    });
    seedPairs([](const Model& model, NodeId id) { return model.nodes[id].opType; });
    // A generator may have become another, as RandomNormalLike does once its shape is known.
    seedPairs([](const Model& /*model*/, NodeId /*id*/) { return 0; });
    for (const NodeId node : ownNodes)
        setSeed(own, node, ++seed);
    for (const NodeId node : otherNodes)
        setSeed(other, node, ++seed);
}

} // namespace fixpoint
