#include "core/edit/wiring_edits.h"
#include "core/repair/candidates/candidate.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The reads in a graph of what the file lists no earlier than the reader, nearest to `around`
/// first. A cycle needs one, and in a file that was sorted it is the mistake.
std::vector<Use> forwardReads(const ModelIndex& index, NodeId around)
{
    const std::vector<NodeId>& nodes =
        *index.model().graphs[index.model().nodes[around].graph].nodes;
    std::unordered_map<NodeId, std::ptrdiff_t> places;
    for (const NodeId node : nodes)
        places.emplace(node, std::ssize(places));
    std::vector<Use> reads;
    for (const NodeId node : nodes) {
        for (const auto [input, value] : std::views::enumerate(index.model().nodes[node].inputs)) {
            const auto source =
                value ? places.find(index.definition(value).producer) : places.end();
            if (source != places.end() && source->second >= places.at(node))
                reads.push_back({node, static_cast<std::uint32_t>(input)});
        }
    }
    std::ranges::stable_sort(reads, {}, [&](const Use& read) {
        return std::abs(places.at(read.node) - places.at(around));
    });
    return reads;
}

/// What the file lists before the node, nearest first, and then the graph's inputs.
std::vector<ValueId> valuesListedBefore(const ModelIndex& index, NodeId reader)
{
    const Graph& graph = index.model().graphs[index.model().nodes[reader].graph];
    std::vector<ValueId> values;
    for (const Declaration& input : *graph.inputs)
        values.push_back(input.value);
    for (const NodeId node :
         std::ranges::subrange(graph.nodes->begin(), std::ranges::find(*graph.nodes, reader)))
        values.append_range(index.model().nodes[node].outputs);
    std::erase_if(values, [&](ValueId value) { return !value || index.isStoredConstant(value); });
    std::ranges::reverse(values);
    return values;
}

} // namespace

Candidates cycleCuts(const Clues& clues)
{
    constexpr std::size_t mostReads = 3;
    constexpr std::size_t mostNear = 128;
    const ModelIndex& index = clues.types.index();
    const std::unordered_set<ValueId> orphans(clues.orphans.begin(), clues.orphans.end());
    Candidates found;
    for (const Use& read : forwardReads(index, clues.problem.node) | std::views::take(mostReads)) {
        const std::size_t first = found.size();
        for (const ValueId value : valuesListedBefore(index, read.node)) {
            const std::size_t offered = found.size() - first;
            if (offered >= mostNear && (!orphans.contains(value) || offered >= 2 * mostNear))
                continue;

            const bool repeats =
                std::ranges::contains(index.model().nodes[read.node].inputs, value);
            found.push_back({{Connect{read.node, read.input, value}},
                             costs::nearbyValue + (repeats ? costs::forRepeatedOperand : 0) +
                                 costs::perNearerCut * static_cast<double>(offered),
                             Nature::Free,
                             clues.types.site(clues.problem.scope, read.node)});
        }
    }
    return found;
}

} // namespace fixpoint
