#include "core/edit/draft.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/candidates/candidate.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostOrphans = 6;

/// Whether a node can read the value without making a cycle.
bool comesBefore(const ModelIndex& index, ValueId value, NodeId reader)
{
    const Model& model = index.model();
    const NodeId producer = index.definition(value).producer;
    if (!isVisible(model, value, model.nodes[reader].graph))
        return false;
    while (producer && model.nodes[reader].graph != model.nodes[producer].graph)
        reader = index.graph(model.nodes[reader].graph).owner;
    return !producer || index.position(producer) < index.position(reader);
}

void swapOperands(const Clues& clues, SiteId site, std::span<const std::size_t> inputs,
                  Candidates& found)
{
    const NodeId id = clues.types.nodeIdAt(site);
    const Node& node = clues.types.nodeAt(site);
    if (traitsOf(clues.types.at(site).op).commutes)
        return;
    for (const std::size_t a : inputs) {
        for (const std::size_t b : inputs) {
            if (a < b && node.inputs[a] != node.inputs[b])
                found.push_back({{Connect{id, a, node.inputs[b]}, Connect{id, b, node.inputs[a]}},
                                 b == a + 1 ? costs::swappedNeighbours : costs::swappedOperands,
                                 Nature::Slip,
                                 site});
        }
    }
}

void adoptOrphans(const Clues& clues, SiteId site, std::span<const std::size_t> inputs,
                  Candidates& found)
{
    const NodeId id = clues.types.nodeIdAt(site);
    const std::size_t count = clues.types.nodeAt(site).inputs.size();
    for (const ValueId orphan : orphansBefore(clues, site)) {
        for (const std::size_t input : inputs)
            found.push_back(
                {{Connect{id, input, orphan}}, costs::adoptedOrphan, Nature::Free, site});
        // As an input that the node has lost.
        for (std::size_t place = 0; place <= count && count < mostVariedInputs; ++place) {
            Candidate widened{{Connect{id, place, orphan}},
                              place == count ? costs::lostLastInput : costs::lostInnerInput,
                              Nature::Free,
                              site};
            for (std::size_t later = place; later < count; ++later)
                widened.edits.emplace_back(
                    Connect{id, later + 1, clues.types.nodeAt(site).inputs[later]});
            widened.title = "Insert an input: " + widened.edits[0].describe(clues.types.model());
            found.push_back(std::move(widened));
        }
    }
}

void leaveOut(const Clues& clues, SiteId site, Candidates& found)
{
    const TypedGraph& types = clues.types;
    const Node& node = types.nodeAt(site);
    const Traits& traits = traitsOf(types.at(site).op);
    if (node.outputs.size() != 1 || !node.input(0) || !node.output(0) ||
        types.index().isStoredConstant(node.input(0)) ||
        (site == clues.failing() && isPinnedByWeights(clues)))
        return;
    const bool onlyArranges = traits.reshapes || node.attribute("perm") || node.attribute("to");
    found.push_back({{DeleteNodes{{types.nodeIdAt(site)}, true}},
                     onlyArranges ? costs::deletedArrangement : costs::deletedNode,
                     onlyArranges ? Nature::Slip : Nature::Lossy,
                     site});
}

void changeOperator(const Clues& clues, SiteId site, Candidates& found)
{
    const ModelIndex& index = clues.types.index();
    const Node& node = clues.types.nodeAt(site);
    if (!node.output(0) || index.uses(node.output(0)).empty())
        return;
    const std::string& reader = index.model().nodes[index.uses(node.output(0))[0].node].opType;
    std::set<std::string_view> tried{node.opType};
    for (const Habits::Example& example :
         clues.habits.between(producingOperator(index, node.input(0)), reader)) {
        const Node& other = example.node();
        if (other.inputs.size() == node.inputs.size() && tried.insert(other.opType).second)
            found.push_back({{SetOperator{clues.types.nodeIdAt(site), other.opType, other.domain}},
                             costs::otherOperator,
                             Nature::Free,
                             site});
    }
}

} // namespace

std::vector<ValueId> orphansBefore(const Clues& clues, SiteId site)
{
    const auto canBeRead = [&](ValueId orphan) {
        return comesBefore(clues.types.index(), orphan, clues.types.nodeIdAt(site));
    };
    return {std::from_range, clues.orphans | std::views::reverse | std::views::filter(canBeRead) |
                                 std::views::take(mostOrphans)};
}

Candidates otherWiring(const Clues& clues, SiteId site)
{
    Candidates found;
    const std::vector<std::size_t> inputs = variedInputs(clues.types, site);
    swapOperands(clues, site, inputs, found);
    adoptOrphans(clues, site, inputs, found);
    leaveOut(clues, site, found);
    changeOperator(clues, site, found);
    return found;
}

Candidates nearbyValues(const Clues& clues, SiteId site)
{
    constexpr std::size_t mostNear = 24;
    constexpr std::uint32_t farthest = 300;
    const TypedGraph& types = clues.types;
    const ModelIndex& index = types.index();
    const NodeId id = types.nodeIdAt(site);
    const Node& node = types.nodeAt(site);

    // Further back, one value of each type has to do.
    std::vector<ValueId> values;
    std::set<const Type*> typesSeen;
    const auto consider = [&](ValueId value) {
        if (value && !index.isStoredConstant(value) &&
            (typesSeen.insert(&types.type(types.slot(types.scopeOf(site), value))).second ||
             values.size() < mostNear))
            values.push_back(value);
    };
    const std::uint32_t position = index.position(id);
    for (std::uint32_t back = 1; back <= std::min(position, farthest); ++back)
        std::ranges::for_each(index.ports().outputs(index.graph(node.graph).order[position - back]),
                              consider);
    for (const Declaration& input :
         *index.model().graphs[node.graph].inputs | std::views::take(mostNear))
        consider(input.value);

    Candidates found;
    for (const std::size_t input : variedInputs(types, site)) {
        const bool isConstant = index.isStoredConstant(node.inputs[input]);
        double cost = isConstant ? costs::valueForConstant : costs::nearbyValue;
        for (const ValueId value : values) {
            const bool holdsSizes =
                types.type(types.slot(types.scopeOf(site), value)).contents.has_value();

            const double forRepeating =
                std::ranges::contains(node.inputs, value) ? costs::forRepeatedOperand : 0;
            if (value != node.inputs[input] && (!isConstant || holdsSizes))
                found.push_back({{Connect{id, input, value}},
                                 std::min(cost, costs::farthestValue) + forRepeating,
                                 Nature::Free,
                                 site});
            cost += costs::perNearerValue;
        }
    }
    return found;
}

} // namespace fixpoint
