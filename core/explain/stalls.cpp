#include "core/explain/stalls.h"

#include "core/edit/wiring_edits.h"
#include "core/explain/events.h"
#include "core/explain/sources.h"
#include "core/infer/types/callee.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {

Stall stallAt(const Analysis& analysis, const ReadBack& readBack)
{
    constexpr std::size_t longestPath = 64;
    const auto isComputedOnDevice = [&](SlotId slot) {
        return !isOnHost(analysis.kind(slot)) && !analysis.constantBehind(slot);
    };
    const auto holdsData = [&](SlotId slot) { return analysis.type(slot).rank().value_or(2) > 1; };
    Stall stall{readBack.slot, {readBack.slot}};
    std::string_view clause = "puts it on the GPU, although its inputs are on the CPU";
    while (stall.path.size() < longestPath) {
        const std::vector<SlotId> sources = sourcesOf(analysis, stall.cause);
        const auto source = std::ranges::find_if(sources, isComputedOnDevice);
        if (source == sources.end())
            break;
        if (holdsData(*source) && !analysis.type(*source).contents) {
            clause = "computes it from the data";
            break;
        }
        stall.path.insert(stall.path.begin(), stall.cause = *source);
    }
    const bool isInput = analysis.scopeOf(stall.cause) == mainScope &&
                         analysis.index().definition(analysis.valueAt(stall.cause)).isInput();
    stall.sentence = fmt::format(
        "{} needs '{}' on the CPU, so everything waits here until the GPU has finished. {} {}.",
        describeNode(analysis.model(), analysis.nodeIdAt(readBack.site)),
        nameAt(analysis, readBack.slot),
        isInput ? "It comes from the" : describeOrigin(analysis, stall.cause),
        isInput ? describeOrigin(analysis, stall.cause) : std::string(clause));

    const Type& type = analysis.type(readBack.slot);
    const Node& reader = analysis.nodeAt(readBack.site);
    const auto input = std::ranges::find(reader.inputs, analysis.valueAt(readBack.slot));
    const bool holdsAlways = analysis.options().bindings.empty() &&
                             analysis.options().facts.empty() &&
                             !analysis.model().functionAround(reader.graph);
    if (const auto tensor = tensorOfContents(type);
        tensor && holdsAlways && input != reader.inputs.end()) {
        stall.remedy = Stall::Remedy::Constant;
        stall.edit =
            ConnectConstant{analysis.nodeIdAt(readBack.site),
                            static_cast<std::size_t>(input - reader.inputs.begin()), *tensor};
    } else if (isInput) {
        stall.remedy = Stall::Remedy::FixInput;
    } else if (type.contents && std::ranges::all_of(*type.contents, &Element::isKnown)) {
        stall.remedy = Stall::Remedy::BindSizes;
    }
    return stall;
}

std::vector<LikeReadBacks> likeReadBacksIn(const Analysis& analysis)
{
    const auto operatorAt = [&](SiteId site) {
        return site ? analysis.nodeAt(site).opType : std::string_view();
    };
    std::vector<LikeReadBacks> groups;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
    for (const ReadBack& readBack : analysis.readBacks()) {
        const auto [place, isNew] = places.try_emplace(
            {operatorAt(readBack.site), operatorAt(analysis.producer(readBack.slot))},
            groups.size());
        if (isNew)
            groups.emplace_back();
        groups[place->second].push_back(&readBack);
    }
    return groups;
}

} // namespace fixpoint
