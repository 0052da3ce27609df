#include "core/layout/graphviz.h"

#include "core/support/c_locale.h"

#include <graphviz/gvc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numeric>
#include <ranges>
#include <string>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace fixpoint {
namespace {

constexpr double gap = 18;
constexpr double pointsPerInch = 72;
/// Graphviz takes more than linear time, and cannot be interrupted.
constexpr std::size_t largestForGraphviz = 2500;

/// Older releases of cgraph take names as `char*`, though they only read them.
Agsym_t* declare(Agraph_t* graph, int kind, std::string name, const std::string& value)
{
    return agattr_text(graph, kind, name.data(), value.c_str());
}

std::vector<double> byGraphviz(const Chunk& chunk)
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const CLocale plainNumbers;
    static std::array<lt_symlist_t, 2> plugins{
        {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {}}};
    static GVC_t* const context = gvContextPlugins(plugins.data(), 0);
    agseterr(AGMAX);

    Agraph_t* graph = agopen(nullptr, Agdirected, nullptr);
    declare(graph, AGRAPH, "splines", "none");
    declare(graph, AGRAPH, "nodesep", std::to_string(gap / pointsPerInch));
    declare(graph, AGRAPH, "mclimit", "0.5");
    declare(graph, AGRAPH, "nslimit", "8");
    declare(graph, AGNODE, "shape", "box");
    declare(graph, AGNODE, "label", "");
    declare(graph, AGNODE, "fixedsize", "true");
    Agsym_t* width = declare(graph, AGNODE, "width", "1");
    Agsym_t* weight = declare(graph, AGEDGE, "weight", "1");
    std::vector<Agnode_t*> nodes;
    for (const Chunk::Item& item : chunk.items) {
        nodes.push_back(agnode(graph, nullptr, 1));
        agxset(nodes.back(), width, std::to_string(item.width / pointsPerInch).c_str());
    }
    for (const Chunk::Link& link : chunk.links)
        agxset(agedge(graph, nodes[link.from], nodes[link.to], nullptr, 1), weight,
               std::to_string(link.weight).c_str());
    std::vector<double> centres(nodes.size());
    if (gvLayout(context, graph, "dot") == 0)
        std::ranges::transform(nodes, centres.begin(),
                               [](Agnode_t* node) { return ND_coord(node).x; });
    gvFreeLayout(context, graph);
    agclose(graph);
    return centres;
}

/// Graphviz knows nothing of the rows of parts that are not connected, so those may overlap.
void separate(const Chunk& chunk, std::span<std::uint32_t> row, std::vector<double>& centres)
{
    std::ranges::stable_sort(row, {}, [&](std::uint32_t item) { return centres[item]; });
    for (const auto [left, right] : row | std::views::pairwise)
        centres[right] = std::max(
            centres[right],
            std::floor(centres[left] + (chunk.items[left].width + chunk.items[right].width) / 2.0 +
                       gap - 1));
}

} // namespace

std::vector<double> arrange(const Chunk& chunk)
{
    const bool isHuge = chunk.items.size() + chunk.links.size() > largestForGraphviz;
    std::vector<double> centres =
        isHuge ? std::vector<double>(chunk.items.size()) : byGraphviz(chunk);
    std::vector<std::uint32_t> parent(chunk.items.size());
    std::vector<std::uint32_t> items(chunk.items.size());
    std::ranges::iota(items, 0);
    std::ranges::iota(parent, 0);
    if (isHuge) {
        for (const Chunk::Link& link : chunk.links)
            parent[link.to] = link.from;
    }
    const auto shareRow = [&](std::uint32_t a, std::uint32_t b) {
        return chunk.items[a].row == chunk.items[b].row;
    };
    for (const auto row : std::vector(items) | std::views::chunk_by(shareRow)) {
        for (const std::uint32_t item : row)
            centres[item] = centres[parent[item]];
        separate(chunk, std::span(items).subspan(row.front(), row.size()), centres);
    }
    return centres;
}

} // namespace fixpoint
