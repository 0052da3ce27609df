#include "core/infer/types/name_checks.h"

#include "core/infer/types/callee.h"
#include "core/ir/model_changes.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <bit>
#include <map>

namespace fixpoint {
namespace {

using NameHashes = std::vector<std::uint32_t>;

/// Renews the hashes of the `edited` rows, and adds those that are missing.
template <class RowId, class Rows>
void rehash(NameHashes& hashes, const Rows& rows, const std::vector<RowId>& edited)
{
    const auto hashOf = [&](RowId id) {
        const std::string& name = rows[id].name;
        return name.empty() ? 0 : static_cast<std::uint32_t>(std::hash<std::string>{}(name)) | 1U;
    };
    hashes.resize(std::min(hashes.size(), rows.size()));
    for (const RowId id : edited) {
        if (id.index < hashes.size())
            hashes[id.index] = hashOf(id);
    }
    while (hashes.size() < rows.size())
        hashes.push_back(hashOf(RowId{hashes.size()}));
}

/// Rows by name, in one array: a standard map would allocate for each.
template <class RowId, class Rows>
class RowsByName {
public:
    RowsByName(const Rows& rows, const NameHashes& hashes, std::size_t capacity)
        : rows_(rows), hashes_(hashes), places_(std::bit_ceil(2 * capacity + 1))
    {
    }

    /// The place of the row that has the name of `id`. It holds no id where there is none yet.
    RowId& placeFor(RowId id)
    {
        const std::uint32_t hash = hashes_[id.index];
        for (std::size_t probe = hash >> 1;; ++probe) {
            RowId& place = places_[probe & (places_.size() - 1)];
            if (!place || (hashes_[place.index] == hash && rows_[place].name == rows_[id].name))
                return place;
        }
    }

private:
    const Rows& rows_;
    const NameHashes& hashes_;
    std::vector<RowId> places_;
};

using NodesByName = RowsByName<NodeId, decltype(Model::nodes)>;
using ValuesByName = RowsByName<ValueId, decltype(Model::values)>;

ValuesByName definedIn(const ModelIndex& index, GraphId graph, const NameHashes& hashes)
{
    const std::vector<ValueId>& values = index.graph(graph).values;
    ValuesByName defined(index.model().values, hashes, values.size());
    for (const ValueId value : values) {
        if (index.definition(value).exists())
            defined.placeFor(value) = value;
    }
    return defined;
}

/// A look through all hashes for each of a few nodes is quicker than a table of all names.
bool mayHaveNamesakes(const ModelIndex& index, std::span<const NodeId> nodes,
                      const NameHashes& hashes)
{
    constexpr std::size_t mostLooks = 8;
    const auto hasNamesake = [&](NodeId node) {
        const std::uint32_t hash = index.contains(node) ? hashes[node.index] : 0;
        for (NodeId other{0}; hash != 0 && other.index < hashes.size(); ++other.index) {
            if (hashes[other.index] == hash && other != node && index.contains(other))
                return true;
        }
        return false;
    };
    return nodes.size() > mostLooks || std::ranges::any_of(nodes, hasNamesake);
}

bool isDefinedBefore(const ModelIndex& index, ValueId value, NodeId node)
{
    const NodeId producer = index.definition(value).producer;
    return !producer || index.position(producer) < index.position(node);
}

} // namespace

NameCheck::NameCheck(const ModelIndex& index)
{
    findRepeatedNodeNames(index);
    findShadowedValues(index);
}

NameCheck::NameCheck(const ModelIndex& index, const NameCheck& earlier,
                     const ModelIndex& earlierIndex)
    : nodeHashes_(earlier.nodeHashes_), valueHashes_(earlier.valueHashes_)
{
    const Model& model = index.model();
    std::vector<NodeId> changed = editedNodes(earlierIndex.model(), model);
    rehash(nodeHashes_, model.nodes, changed);
    if (!valueHashes_.empty())
        rehash(valueHashes_, model.values, editedValues(earlierIndex.model(), model));
    for (NodeId node{0}; node.index < model.nodes.size(); ++node.index) {
        if (index.contains(node) && !earlierIndex.contains(node))
            changed.push_back(node);
    }
    if (!earlier.problems_.empty() || mayHaveNamesakes(index, changed, nodeHashes_))
        findRepeatedNodeNames(index);
    findShadowedValues(index);
}

void NameCheck::findRepeatedNodeNames(const ModelIndex& index)
{
    const Model& model = index.model();
    rehash<NodeId>(nodeHashes_, model.nodes, {});
    for (const GraphId graph : index.graphs()) {
        const std::vector<NodeId>& nodes = index.graph(graph).order;
        NodesByName named(model.nodes, nodeHashes_, nodes.size());
        for (const NodeId node : nodes) {
            // ONNX Runtime turns a Constant into an initializer before it looks at names.
            if (nodeHashes_[node.index] == 0 || index.ports().traits(node).isConstant)
                continue;
            NodeId& first = named.placeFor(node);
            if (!first) {
                first = node;
                continue;
            }
            problems_.push_back(
                {.kind = ProblemKind::RepeatedName,
                 .message = fmt::format("{}: an earlier {} has the same name, which ONNX Runtime "
                                        "refuses",
                                        describeNode(model, node),
                                        printable(elided(model.nodes[first].opType, 100))),
                 .node = node});
        }
    }
}

void NameCheck::findShadowedValues(const ModelIndex& index)
{
    const Model& model = index.model();
    std::map<GraphId, ValuesByName> defined;
    const auto shadows = [&](ValueId value, GraphId body) {
        for (; model.graphs[body].parent; body = model.graphs[body].parent) {
            const GraphId outer = model.graphs[body].parent;
            if (!defined.contains(outer))
                defined.emplace(outer, definedIn(index, outer, valueHashes_));
            const ValueId other = defined.at(outer).placeFor(value);
            if (other && isDefinedBefore(index, other, index.graph(body).owner))
                return true;
        }
        return false;
    };
    for (const GraphId body : index.graphs()) {
        if (!model.graphs[body].parent)
            continue;
        rehash<ValueId>(valueHashes_, model.values, {});
        for (const ValueId value : index.graph(body).values) {
            const NodeId node = index.definition(value).producer;
            if (node && shadows(value, body))
                problems_.push_back(
                    {.kind = ProblemKind::RepeatedName,
                     .message =
                         fmt::format("{}: its output {} has the name of a value that a "
                                     "graph around it has already defined",
                                     describeNode(model, node), inQuotes(model.values[value].name)),
                     .node = node,
                     .value = value});
        }
    }
}

} // namespace fixpoint
