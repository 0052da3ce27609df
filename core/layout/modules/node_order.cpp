#include "core/layout/modules/node_order.h"

#include "core/io/node_metadata.h"
#include "core/support/hash.h"

#include <fmt/format.h>

#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

/// "['', 'model', 'model.layers.0', 'linear']" becomes "model/layers.0/linear". A node that the
/// exporter placed in no module gets no slash.
std::string pathFromScopes(std::string_view scopes)
{
    std::string path;
    std::string_view outer;
    for (const auto [position, part] : std::views::split(scopes, '\'') | std::views::enumerate) {
        const std::string_view scope(part);
        if (position % 2 == 0 || scope.empty() || scope.starts_with("_empty_nn_module_stack"))
            continue;
        const bool isInside =
            scope.starts_with(outer) && scope.substr(outer.size()).starts_with('.');
        path += fmt::format("{}{}", path.empty() ? "" : "/",
                            isInside ? scope.substr(outer.size() + 1) : scope);
        outer = scope;
    }
    return path;
}

/// The positions of the drawn nodes that each one reads.
using Producers = std::vector<std::vector<std::uint32_t>>;

constexpr std::uint32_t notDrawn = UINT32_MAX;

std::vector<std::uint32_t> positionsOf(const ModelIndex& index, std::span<const NodeId> nodes)
{
    std::vector<std::uint32_t> positions(index.model().nodes.size(), notDrawn);
    for (std::uint32_t position = 0; position < nodes.size(); ++position)
        positions[nodes[position].index] = position;
    return positions;
}

/// The edge that closes a cycle is left out.
Producers producersOf(const ModelIndex& index, std::span<const NodeId> nodes)
{
    const std::vector<std::uint32_t> positions = positionsOf(index, nodes);
    Producers producers(nodes.size());
    for (std::uint32_t position = 0; position < nodes.size(); ++position) {
        for (const ValueId value : index.reads(nodes[position])) {
            const NodeId producer = value ? index.definition(value).producer : NodeId{};
            if (producer && positions[producer.index] < position)
                producers[position].push_back(positions[producer.index]);
        }
    }
    return producers;
}

/// Lists nodes, each after all that it reads.
class Emitter {
public:
    Emitter(const Producers& producers, std::vector<bool>& isDone)
        : producers_(producers), isDone_(isDone)
    {
    }

    std::vector<std::uint32_t> order;

    void emit(std::uint32_t start)
    {
        std::vector<std::pair<std::uint32_t, std::size_t>> stack{{start, 0}};
        while (!stack.empty()) {
            auto& [node, next] = stack.back();
            if (!isDone_[node] && next < producers_[node].size()) {
                stack.emplace_back(producers_[node][next++], 0);
                continue;
            }
            if (!isDone_[node])
                order.push_back(node);
            isDone_[node] = true;
            stack.pop_back();
        }
    }

private:
    const Producers& producers_;
    std::vector<bool>& isDone_;
};

/// The trunk comes first, and each side branch just before the node that it joins.
std::vector<std::uint32_t> branchByBranch(Producers producers)
{
    std::vector<std::uint32_t> depths(producers.size());
    std::vector<bool> isRead(producers.size());
    for (std::size_t node = 0; node < producers.size(); ++node) {
        std::ranges::stable_sort(producers[node], std::greater(),
                                 [&](std::uint32_t each) { return depths[each]; });
        depths[node] = producers[node].empty() ? 0 : depths[producers[node][0]] + 1;
        for (const std::uint32_t producer : producers[node])
            isRead[producer] = true;
    }
    std::vector<bool> isDone(producers.size());
    Emitter emitter(producers, isDone);
    for (std::uint32_t node = 0; node < producers.size(); ++node) {
        if (!isRead[node])
            emitter.emit(node);
    }
    return std::move(emitter.order);
}

/// Orders the nodes module by module. A module is split only where it depends on another that
/// depends on it.
class Regrouper {
public:
    Regrouper(const Producers& producers, std::span<const std::string_view> paths)
        : producers_(producers),
          rest_(paths.begin(), paths.end()),
          isDone_(producers.size(), true),
          groupOf_(producers.size())
    {
    }

    void regroup(std::span<std::uint32_t> nodes, int depth)
    {
        constexpr int deepest = 12;
        std::vector<Group> groups;
        TextMap<std::size_t> byName;
        for (const std::uint32_t node : nodes) {
            const std::size_t slash = rest_[node].find('/');
            const std::string_view name =
                rest_[node].substr(0, slash == std::string_view::npos ? 0 : slash);
            rest_[node].remove_prefix(slash == std::string_view::npos ? rest_[node].size()
                                                                      : slash + 1);
            groupOf_[node] =
                name.empty() ? groups.size()
                             : byName.try_emplace(std::string(name), groups.size()).first->second;
            (groupOf_[node] == groups.size() ? groups.emplace_back() : groups[groupOf_[node]])
                .nodes.push_back(node);
            isDone_[node] = false;
        }
        Emitter emitter(producers_, isDone_);
        for (Group& group : groups)
            emitGroup(groups, group, emitter, 0);
        std::ranges::copy(emitter.order, nodes.begin());
        const auto areOfOneGroup = [&](std::uint32_t a, std::uint32_t b) {
            return groupOf_[a] == groupOf_[b];
        };
        const std::vector<std::span<std::uint32_t>> runs(
            std::from_range, nodes | std::views::chunk_by(areOfOneGroup));
        for (const std::span<std::uint32_t> run : runs) {
            if (run.size() > 2 && depth < deepest)
                regroup(run, depth + 1);
        }
    }

private:
    struct Group {
        std::vector<std::uint32_t> nodes;
        bool isStarted = false;
    };

    void emitGroup(std::vector<Group>& groups, Group& group, Emitter& emitter, int depth)
    {
        constexpr int longestChain = 200;
        if (std::exchange(group.isStarted, true))
            return;
        for (const std::uint32_t node : group.nodes) {
            for (const std::uint32_t producer : producers_[node]) {
                if (!isDone_[producer] && depth < longestChain &&
                    !dependsOn(groups[groupOf_[producer]], groupOf_[node]))
                    emitGroup(groups, groups[groupOf_[producer]], emitter, depth + 1);
            }
        }
        for (const std::uint32_t node : group.nodes)
            emitter.emit(node);
    }

    bool dependsOn(const Group& group, std::size_t other) const
    {
        return !group.isStarted && std::ranges::any_of(group.nodes, [&](std::uint32_t node) {
            return std::ranges::any_of(producers_[node], [&](std::uint32_t producer) {
                return !isDone_[producer] && groupOf_[producer] == other;
            });
        });
    }

    const Producers& producers_;
    std::vector<std::string_view> rest_;
    /// False only for the nodes of the module that is being ordered.
    std::vector<bool> isDone_;
    std::vector<std::size_t> groupOf_;
};

/// Quantisers and optimisers sort a graph anew, which interleaves its modules.
bool areInterleaved(std::span<const std::string_view> paths)
{
    std::unordered_set<std::string_view> seen;
    std::string_view last;
    std::size_t returns = 0;
    for (const std::string_view path : paths) {
        const std::string_view module = path.substr(0, path.rfind('/') + 1);
        if (module.empty() || module == last)
            continue;
        // To come back out of a module's own child is no interleaving.
        const bool wasSeen = !seen.insert(module).second;
        if (wasSeen && !last.starts_with(module))
            ++returns;
        last = module;
    }
    const auto withoutPath =
        static_cast<std::size_t>(std::ranges::count(paths, std::string_view()));
    // More than one return for 20 modules, or more than a tenth of the nodes without a path.
    return 20 * returns > seen.size() || 10 * withoutPath > paths.size();
}

} // namespace

NodeOrder::NodeOrder(const ModelIndex& index, std::vector<NodeId> inFileOrder)
    : nodes(std::move(inFileOrder))
{
    constexpr std::size_t fewNodes = 16;
    const Model& model = index.model();
    for (const NodeId id : nodes) {
        const Node& node = model.nodes[id];
        const auto scopes = metadataOf(node, "pkg.torch.onnx.name_scopes");
        std::string_view path =
            scopes ? madePaths_.emplace_back(pathFromScopes(*scopes)) : node.name;
        // A fused node has lost its name, but not that of its result.
        if (!path.contains('/') && node.output(0) &&
            model.values[node.output(0)].name.starts_with('/'))
            path = model.values[node.output(0)].name;
        paths.push_back(path.contains('/') ? path : "");
    }
    const auto withoutPath =
        static_cast<std::size_t>(std::ranges::count(paths, std::string_view()));
    const bool hasPaths = 4 * withoutPath < 3 * nodes.size();
    if (nodes.size() <= fewNodes || (hasPaths && !areInterleaved(paths)))
        return;

    const Producers producers = producersOf(index, nodes);
    std::vector<std::uint32_t> order = branchByBranch(producers);
    if (hasPaths) {
        // A node without a path, such as a weight's Dequantize, joins its first reader.
        const std::vector<std::string_view> own = paths;
        for (const std::uint32_t node : order | std::views::reverse) {
            for (const std::uint32_t producer : producers[node])
                paths[producer] = own[producer].empty() ? paths[node] : own[producer];
        }
        std::vector<std::string_view> relative = paths;
        for (std::string_view& path : relative)
            path.remove_prefix(path.starts_with('/') ? 1 : 0);
        Regrouper(producers, relative).regroup(order, 0);
    }
    differsFromFile = !std::ranges::is_sorted(order);
    const auto inOrder = [&](const auto& list) {
        return order |
               std::views::transform([&](std::uint32_t position) { return list[position]; }) |
               std::ranges::to<std::vector>();
    };
    nodes = inOrder(nodes);
    paths = hasPaths ? inOrder(paths) : std::vector<std::string_view>(nodes.size());
}

std::optional<std::vector<NodeId>> orderLike(std::span<const NodeId> old, const ModelIndex& index,
                                             std::span<const NodeId> drawn)
{
    // An undo gives a snapshot with fewer nodes.
    std::vector<std::uint32_t> oldPositions(index.model().nodes.size(), notDrawn);
    for (std::uint32_t position = 0; position < old.size(); ++position) {
        if (index.contains(old[position]))
            oldPositions[old[position].index] = position;
    }
    std::vector<std::uint32_t> places(index.model().nodes.size(),
                                      static_cast<std::uint32_t>(old.size()));
    for (const NodeId node : drawn | std::views::reverse) {
        if (oldPositions[node.index] != notDrawn) {
            if (places[node.index] < oldPositions[node.index])
                return std::nullopt;
            places[node.index] = oldPositions[node.index];
        }
        for (const ValueId value : index.reads(node)) {
            const NodeId producer = value ? index.definition(value).producer : NodeId{};
            if (producer && index.position(producer) < index.position(node))
                places[producer.index] = std::min(places[producer.index], places[node.index]);
        }
    }
    std::vector<NodeId> order(drawn.begin(), drawn.end());
    std::ranges::stable_sort(order, {}, [&](NodeId node) { return places[node.index]; });
    return order;
}

} // namespace fixpoint
