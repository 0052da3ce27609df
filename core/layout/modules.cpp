#include "core/layout/modules.h"

#include "core/layout/modules/node_order.h"
#include "core/layout/modules/part.h"
#include "core/layout/node_roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

std::vector<NodeId> drawnNodes(const ModelIndex& index, GraphId graph)
{
    std::vector<NodeId> nodes = index.graph(graph).order;
    std::erase_if(nodes, [&](NodeId node) { return !isDrawn(index, node); });
    return nodes;
}

} // namespace

bool isDrawn(const ModelIndex& index, NodeId node)
{
    if (!index.ports().traits(node).isConstant)
        return true;
    const std::span<const ValueId> outputs = index.ports().outputs(node);
    return outputs.empty() || !outputs[0] || index.uses(outputs[0]).empty() ||
           index.definition(outputs[0]).isOutput;
}

ModuleTree::ModuleTree(const ModelIndex& index, GraphId graph)
    : moduleOf_(index.model().nodes.size())
{
    const NodeOrder order(index, drawnNodes(index, graph));
    nodes_ = order.nodes;
    isInFileOrder_ = !order.differsFromFile;
    const Structure structure(index, nodes_);
    modules_.push_back({.last = static_cast<std::uint32_t>(nodes_.size())});
    TextMap<int> pathCounts;
    add(root, namedParts(index, nodes_, order.paths, structure), structure, pathCounts);
    countParameters(index);
}

void ModuleTree::add(ModuleId parent, std::span<const Part> parts, const Structure& structure,
                     TextMap<int>& pathCounts)
{
    modules_[parent.index].height = structure.heightOf(parts);
    for (const Part& part : parts) {
        if (!part.sort) {
            moduleOf_[nodes_[part.first].index] = parent;
            continue;
        }
        const ModuleId id{modules_.size()};
        std::string path = fmt::format("{}/{}", (*this)[parent].path, part.name);
        if (const int earlier = pathCounts[path]++; earlier > 0)
            path += fmt::format("#{}", earlier);
        modules_.push_back({*part.sort,
                            part.name,
                            std::move(path),
                            parent,
                            {},
                            part.first,
                            part.last,
                            0,
                            part.head});
        modules_[parent.index].children.push_back(id);
        add(id, part.children, structure, pathCounts);
    }
}

/// A weight counts at its first reader.
void ModuleTree::countParameters(const ModelIndex& index)
{
    std::vector<bool> isCounted(index.model().values.size());
    std::vector<std::uint64_t> before{0};
    for (const NodeId node : nodes_) {
        before.push_back(before.back());
        for (const ValueId input : index.ports().inputs(node)) {
            if (!input || isCounted[input.index])
                continue;
            isCounted[input.index] = true;
            before.back() += parametersOf(index, input);
        }
    }
    for (Module& module : modules_)
        module.parameters = before[module.last] - before[module.first];
}

std::optional<ModuleTree> ModuleTree::carriedOverTo(const ModelIndex& index, GraphId graph) const
{
    ModuleTree tree = *this;
    tree.nodes_ = drawnNodes(index, graph);
    if (!isInFileOrder_) {
        std::optional<std::vector<NodeId>> order = orderLike(nodes_, index, tree.nodes_);
        if (!order)
            return std::nullopt;
        tree.nodes_ = std::move(*order);
    }
    tree.moduleOf_.resize(index.model().nodes.size());
    std::vector<std::uint32_t> counts(modules_.size());
    const auto extend = [&](ModuleId id, std::uint32_t first, std::uint32_t last,
                            std::uint32_t count) {
        Module& module = tree.modules_[id.index];
        module.first = counts[id.index] == 0 ? first : std::min(module.first, first);
        module.last = counts[id.index] == 0 ? last : std::max(module.last, last);
        counts[id.index] += count;
    };
    ModuleId following = root;
    for (auto position = static_cast<std::uint32_t>(tree.nodes_.size()); position-- > 0;) {
        ModuleId& own = tree.moduleOf_[tree.nodes_[position].index];
        following = own = own ? own : following;
        extend(own, position, position + 1, 1);
    }
    for (std::size_t id = modules_.size(); id-- > 0;) {
        Module& module = tree.modules_[id];
        if (counts[id] == 0 || counts[id] != module.nodeCount() ||
            !std::ranges::is_sorted(module.children, {},
                                    [&](ModuleId child) { return tree[child].first; }))
            return std::nullopt;
        if (module.head && !index.contains(module.head))
            return std::nullopt;
        if (module.parent)
            extend(module.parent, module.first, module.last, counts[id]);
    }
    tree.countParameters(index);
    return tree;
}

Expansion ModuleTree::fullExpansion() const
{
    return modules_ | std::views::transform(&Module::path) | std::ranges::to<Expansion>();
}

Expansion ModuleTree::defaultExpansion() const
{
    constexpr double closedHeight = 88;
    constexpr double usualHeight = 1400;
    const auto isCard = [&](ModuleId id) { return (*this)[id].sort == Module::Sort::Card; };
    Expansion open;
    double height = closedHeight;
    for (const Module& module : modules_) {
        if (module.sort != Module::Sort::Card) {
            height += module.height - closedHeight;
            open.insert(module.path);
        }
    }
    if (height <= tallestColumn)
        return open;

    open.clear();
    height = (*this)[root].height;
    // The largest first, and of equal ones the first that was met.
    std::multimap<std::uint32_t, ModuleId, std::greater<>> closed;
    const auto addChildren = [&](const Module& module) {
        for (const ModuleId child : module.children)
            closed.emplace((*this)[child].nodeCount(), child);
    };
    addChildren((*this)[root]);
    while (!closed.empty()) {
        const Module& module = (*this)[closed.extract(closed.begin()).mapped()];
        const bool saysLittle = height < 4 * closedHeight;
        const bool holdsModules = !std::ranges::all_of(module.children, isCard);
        if ((module.sort != Module::Sort::Named && module.sort != Module::Sort::Stage) ||
            (!holdsModules && !saysLittle) ||
            height + module.height - closedHeight > (saysLittle ? tallestColumn : usualHeight))
            continue;
        height += module.height - closedHeight;
        open.insert(module.path);
        addChildren(module);
    }
    return open;
}

} // namespace fixpoint
