#include "core/repair/candidates/names.h"

#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/scores.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr double mostSlippedKeys = 2;
constexpr double longestEnding = 4;
/// A long name is still known with one of this many letters wrong.
constexpr double lettersPerSlip = 4;

SiteId siteOfProblem(const Clues& clues)
{
    return clues.problem.node ? clues.failing() : SiteId{};
}

/// Those in the writer's own graph that follow it in the file.
std::vector<Use> laterReaders(const ModelIndex& index, NodeId writer, ValueId value)
{
    const std::vector<NodeId>& nodes =
        *index.model().graphs[index.model().nodes[writer].graph].nodes;
    const std::unordered_set<NodeId> later(std::ranges::find(nodes, writer) + 1, nodes.end());
    std::vector<Use> readers;
    std::ranges::copy_if(index.uses(value), std::back_inserter(readers),
                         [&](const Use& use) { return later.contains(use.node); });
    return readers;
}

/// A slip of a key or two, or an ending that was gained or lost.
bool looksMisspelt(std::string_view a, std::string_view b, double difference)
{
    const bool differsInEnding = a.starts_with(b) || b.starts_with(a);
    return differsInEnding ? difference <= longestEnding
                           : difference <= std::min(mostSlippedKeys,
                                                    static_cast<double>(a.size()) / lettersPerSlip);
}

/// Nodes that could have stood between a value without a reader and the missing one.
Candidates lostProducers(const Clues& clues)
{
    constexpr std::size_t mostOrphans = 3;
    const Model& model = clues.types.model();
    const Node& reader = model.nodes[clues.problem.node];
    const std::string& missing = model.values[clues.problem.value].name;
    Candidates found;
    for (const ValueId orphan :
         clues.orphans | std::views::reverse | std::views::take(mostOrphans)) {
        if (model.values[orphan].graph != reader.graph)
            continue;
        for (const Habits::Example& example :
             clues.habits.between(producingOperator(clues.types.index(), orphan), reader.opType)) {
            const Node& node = example.node();
            if (node.inputs.size() != 1 || node.outputs.size() != 1 ||
                hasReferences(node.attributes))
                continue;
            found.push_back(
                {.edits = {AddNode{node.opType,
                                   node.domain,
                                   "",
                                   {orphan},
                                   {missing},
                                   node.attributes,
                                   reader.graph}},
                 .cost = costs::lostProducer,
                 .nature = Nature::Free,
                 .site = clues.failing(),
                 .title = fmt::format("Add {} between {} and {}", printable(node.opType),
                                      inQuotes(model.values[orphan].name), inQuotes(missing))});
        }
    }
    return found;
}

} // namespace

double differenceOfNames(std::string_view a, std::string_view b)
{
    static constexpr std::size_t longestCompared = 200;
    const auto tail = [](std::string_view name) {
        return name.substr(name.size() - std::min(name.size(), longestCompared));
    };
    const auto digitsOf = [](std::string_view name) {
        return name |
               std::views::filter([](char letter) { return letter >= '0' && letter <= '9'; }) |
               std::ranges::to<std::string>();
    };
    // Another number mostly means another thing of the same sort, not a misspelling.
    constexpr double forOtherDigits = 4;
    return static_cast<double>(editDistance(tail(a), tail(b))) +
           (digitsOf(a) == digitsOf(b) ? 0 : forOtherDigits);
}

Candidates reconnections(const Clues& clues)
{
    constexpr std::size_t mostKept = 24;
    constexpr std::uint32_t near = 24;
    const Problem& problem = clues.problem;
    const ModelIndex& index = clues.types.index();
    const Model& model = index.model();
    const std::string& missing = model.values[problem.value].name;
    constexpr double whollyUnlike = 10;
    const double likeEnough =
        mostSlippedKeys + 1 + static_cast<double>(missing.size()) / lettersPerSlip;
    const std::unordered_set<ValueId> orphans(clues.orphans.begin(), clues.orphans.end());
    const auto isJustBefore = [&](NodeId producer) {
        return producer && problem.node &&
               index.position(problem.node) - index.position(producer) <= near;
    };
    Candidates found;
    for (GraphId graph = clues.types.scope(problem.scope).graph; graph;
         graph = model.graphs[graph].parent) {
        for (const ValueId value : index.graph(graph).values) {
            const Definition& source = index.definition(value);
            const std::string& name = model.values[value].name;
            // A graph hardly gives one value twice.
            if (!source.exists() ||
                (problem.node ? source.producer == problem.node : source.isOutput))
                continue;
            const bool isUnread = index.uses(value).empty() && !source.isOutput;
            const bool isLikely = isUnread || isJustBefore(source.producer);
            if (!isLikely &&
                std::abs(static_cast<double>(std::ssize(name) - std::ssize(missing))) > likeEnough)
                continue;
            const double difference = differenceOfNames(missing, name);
            if (!isLikely && difference > likeEnough)
                continue;
            const bool isAlike = looksMisspelt(missing, name, difference);
            found.push_back({{Redirect{problem.value, value}},
                             (isAlike ? 0 : costs::unlikeName) +
                                 std::min(difference, whollyUnlike) * costs::perLetter +
                                 (isUnread ? costs::forUnreadValue : 0),
                             isAlike ? Nature::Slip : Nature::Free,
                             siteOfProblem(clues)});
            if (isAlike) {
                found.back().reason = "the names are nearly the same";
            } else if (!problem.node && orphans.contains(value)) {
                found.back().cost += scores::forAdoptedOrphan;
                found.back().reason = "nothing else reads it";
            }
        }
    }
    std::ranges::stable_sort(found, {}, [&](const Candidate& candidate) {
        const bool adopts = orphans.contains(candidate.edits[0].as<Redirect>()->with);
        return candidate.cost + (adopts ? scores::forAdoptedOrphan : 0);
    });
    found.resize(std::min(found.size(), mostKept));
    if (problem.node)
        found.append_range(lostProducers(clues));
    return found;
}

Candidates separations(const Clues& clues)
{
    constexpr std::size_t mostUndecided = 7;
    const ModelIndex& index = clues.types.index();
    const NodeId writer = clues.problem.node;
    const ValueId value = clues.problem.value;
    const auto separate = [&](NodeId node) {
        const std::vector<ValueId>& outputs = index.model().nodes[node].outputs;
        return SeparateOutput{
            node, static_cast<std::size_t>(std::ranges::find_last(outputs, value).begin() -
                                           outputs.begin())};
    };
    const NodeId first = index.definition(value).producer;
    if (first && index.definition(value).isOutput &&
        index.uses(value).size() == laterReaders(index, writer, value).size())
        return {{{separate(first)}, costs::slip, Nature::Free, clues.failing()},
                {{separate(writer)},
                 costs::slip + costs::forSecondWriter,
                 Nature::Free,
                 clues.failing()}};

    // A reader after the second writer most likely means that one, but may mean the first.
    const std::vector<Use> readers = laterReaders(index, writer, value);
    const auto leaving = [&](const auto& staysWithFirst) {
        Candidate candidate{{separate(writer)}, costs::slip, Nature::Slip, clues.failing()};
        for (std::size_t reader = 0; reader < readers.size(); ++reader) {
            if (staysWithFirst(reader))
                candidate.edits.emplace_back(
                    Connect{readers[reader].node, readers[reader].input, value});
        }
        if (const std::size_t kept = candidate.edits.size() - 1; kept > 0) {
            candidate.cost +=
                costs::forKeepingReaders + costs::perKeptReader * static_cast<double>(kept);
            candidate.title = fmt::format("{}, but leave {} with the first",
                                          candidate.edits[0].describe(index.model()),
                                          counted(kept, "later reader"));
        }
        return candidate;
    };
    Candidates found;
    if (readers.size() <= mostUndecided) {
        for (std::size_t subset = 0; subset < std::size_t{1} << readers.size(); ++subset)
            found.push_back(
                leaving([&](std::size_t reader) { return (subset >> reader & 1U) != 0; }));
        return found;
    }
    found.push_back(leaving([](std::size_t) { return false; }));
    for (std::size_t split = 0; split < mostUndecided; ++split) {
        found.push_back(leaving([&](std::size_t reader) { return reader > split; }));
        found.push_back(leaving([&](std::size_t reader) { return reader == split; }));
    }
    return found;
}

Candidate renaming(const Clues& clues)
{
    const Problem& problem = clues.problem;
    const ModelIndex& index = clues.types.index();
    const Model& model = index.model();
    const std::string& taken =
        problem.value ? model.values[problem.value].name : model.nodes[problem.node].name;
    // Its id keeps the name apart from those that other fixes choose.
    std::string name = fmt::format("{}_{}", taken, problem.node.index);
    while (!index.nodesNamed(name).empty() || index.findValue(name))
        name += '_';
    return {{problem.value ? Edit(RenameValue{problem.value, name})
                           : Edit(RenameNode{problem.node, name})},
            costs::slip,
            Nature::Form,
            clues.failing()};
}

} // namespace fixpoint
