#include "core/transform/decoder/merged_decoder.h"

#include "core/edit/graph_copy.h"
#include "core/support/refuse.h"
#include "core/transform/dead_parts.h"
#include "core/transform/decoder/decoder_ports.h"

namespace fixpoint {
namespace {

/// The encoder's keys and values as inputs, by their place among the If's outputs.
std::map<std::size_t, ValueId> lastingCachesOf(Draft& draft, const Node& merged)
{
    const std::vector<GrowingCache> growing = growingCachesOf(draft.types());
    std::map<std::size_t, ValueId> caches;
    for (const Declaration& input : *draft.model().main().inputs) {
        const std::string name = draft.nameOf(input.value);
        const auto present =
            std::ranges::find(merged.outputs, draft.before().findValue(cacheOutputFor(name)));
        if (roleOfPort(name) == PortRole::Cache && present != merged.outputs.end() &&
            !std::ranges::contains(growing, input.value, &GrowingCache::past))
            caches[static_cast<std::size_t>(present - merged.outputs.begin())] = input.value;
    }
    return caches;
}

/// Copies the branch into the main graph, where it reads the encoder's caches from the If.
void hoistLaterSteps(Draft& draft, const Node& merged, GraphId later,
                     const std::map<std::size_t, ValueId>& lasting)
{
    const Model& source = draft.before().model();
    draft.releaseNames(later);
    GraphCopy copy(source, draft);
    for (const ValueId captured : draft.before().graph(later).captures)
        copy.map(captured, captured);
    for (const auto& [place, past] : lasting)
        copy.map(past, merged.outputs[place]);
    for (const auto [place, result] : std::views::enumerate(*source.graphs[later].outputs)) {
        if (!lasting.contains(static_cast<std::size_t>(place)))
            copy.map(result.value, merged.output(static_cast<std::size_t>(place)));
    }
    copy.contents(later, Model::mainGraph);
}

void keepOnlyLastingCaches(Draft& draft, NodeId id, const std::map<std::size_t, ValueId>& lasting)
{
    const Node merged = draft.model().nodes[id];
    const GraphId first = merged.attribute("else_branch")->graph();
    const GraphId passing =
        draft.model().graphs.add({.name = "keep_cache", .parent = Model::mainGraph});
    std::vector<Declaration> computed;
    std::vector<ValueId> outputs;
    for (const auto& [place, past] : lasting) {
        const ValueId kept = draft.addOperation(passing, "Identity", {past});
        draft.graph(passing).outputs.edit().push_back(
            {kept, declaredInputType(draft.model(), past)});
        computed.push_back(draft.model().graphs[first].outputs->at(place));
        outputs.push_back(merged.outputs[place]);
    }
    draft.graph(first).outputs.edit() = std::move(computed);
    Node& node = draft.rewire(id);
    node.outputs = std::move(outputs);
    node.attributes = {Attribute::of("then_branch", passing), Attribute::of("else_branch", first)};
}

} // namespace

void unmergeDecoder(Draft& draft)
{
    const ValueId flag = inputWithRole(draft.model(), PortRole::CacheSwitch);
    if (!flag || draft.before().uses(flag).empty())
        return;
    const NodeId id = draft.before().uses(flag)[0].node;
    const Node merged = draft.model().nodes[id];
    if (!merged.is("If") || merged.graph != Model::mainGraph || draft.types().hasErrors())
        refuse("The switch of this merged decoder does not choose between two sound branches");
    const std::map<std::size_t, ValueId> lasting = lastingCachesOf(draft, merged);
    hoistLaterSteps(draft, merged, merged.attribute("then_branch")->graph(), lasting);
    if (lasting.empty())
        draft.removeNode(id);
    else
        keepOnlyLastingCaches(draft, id, lasting);
    draft.settle();
    removeDeadParts(draft);
}

} // namespace fixpoint
