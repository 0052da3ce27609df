#include "core/transform/target/chain_search.h"

#include "core/ir/attribute_text.h"
#include "core/ops/lowerings/lowering.h"
#include "core/ops/misspellings.h"
#include "core/transform/expand_operator.h"
#include "core/transform/target/stand_ins.h"

namespace fixpoint {
namespace {

constexpr int longestChain = 7;
constexpr double noChain = std::numeric_limits<double>::infinity();
constexpr double costOfStep = 0.125;
constexpr double costOfNode = 1;
/// It moves nothing, and mostly merges with another.
constexpr double costOfReshape = 0.25;
/// The node, and a Cast on each side.
constexpr double costOfStandIn = 3;
/// Any chain that keeps the numbers is better.
constexpr double costOfLoss = 1000;

std::string keyOfNode(const TypedGraph& types, SiteId site, int stepsLeft)
{
    const Node& node = types.nodeAt(site);
    std::string key =
        fmt::format("{} {} {} {}", stepsLeft, node.domain, node.opType, types.at(site).op->opset);
    for (const Attribute& attribute : node.attributes)
        key += fmt::format(" {}={}", attribute.name, valueText(attribute));
    for (const ValueId input : node.inputs)
        key += input ? fmt::format(" {}{}", types.type(input).hash(),
                                   types.index().isStoredConstant(input) ? "c" : "")
                     : " -";
    for (const ValueId output : node.outputs)
        key += output && types.index().uses(output).empty() ? " unread" : " read";
    return key;
}

} // namespace

ChainSearch::ChainSearch(Target target) : target_(std::move(target))
{
    // A node that is alone in a fragment has company in the model.
    for (std::vector<Kernel>& kernels : target_.kernels | std::views::values) {
        for (Kernel& kernel : kernels)
            std::erase_if(kernel.limits,
                          [](const Limit& limit) { return limit.name == nodeItself; });
    }
}

std::optional<FirstStep> ChainSearch::firstStep(const TypedGraph& types, const TargetGap& gap)
{
    if (hasStandIn(types, gap, target_, Loss::Refused))
        return std::nullopt;
    std::optional<FirstStep> step = cheapest(types, gap, longestChain);
    if (step && step->cost >= costOfLoss && hasStandIn(types, gap, target_, Loss::Accepted))
        return std::nullopt;
    return step;
}

std::optional<FirstStep> ChainSearch::cheapest(const TypedGraph& types, const TargetGap& gap,
                                               int stepsLeft)
{
    const Node& node = types.nodeAt(gap.site);
    const NodeId id = types.nodeIdAt(gap.site);
    const SiteTypes& site = types.at(gap.site);
    if (stepsLeft == 0 || !site.op || site.health != Health::Sound || hasBodies(node.attributes) ||
        hasReferences(node.attributes))
        return std::nullopt;
    std::optional<FirstStep> best;
    const auto consider = [&](std::string_view how, Result<Model> fragment) {
        const double cost =
            fragment ? costOfStep + costOfFragment(*fragment, stepsLeft - 1) : noChain;
        if (cost < (best ? best->cost : noChain))
            best = {how, std::move(*fragment), cost};
    };
    const std::string name = fullNameOf(canonicalDomain(node.domain), node.opType);
    if (gap.cause == TargetGap::Cause::Rank || gap.cause == TargetGap::Cause::Limit) {
        for (const Lowering& lowering : axisLoweringsOf(name))
            consider(lowering.how, loweredBy(lowering.write, types, id));
    }
    // The same operator with fewer axes is what a user expects.
    if (best && gap.cause == TargetGap::Cause::Rank)
        return best;
    for (const Lowering& lowering : loweringsOf(name))
        consider(lowering.how, loweredBy(lowering.write, types, id));
    // The standard's definitions are not written for their rounding, so they come last.
    if (!best || site.op->traits.definition)
        consider("as its definition", definitionOf(types, id));
    return best;
}

double ChainSearch::costOfGap(const TypedGraph& types, const TargetGap& gap, int stepsLeft)
{
    // Such a Reshape cancels the one that the next node's lowering brings.
    if (gap.cause == TargetGap::Cause::Rank && types.nodeAt(gap.site).is("Reshape"))
        return costOfReshape;
    if (hasStandIn(types, gap, target_, Loss::Refused))
        return costOfStandIn;
    if (!types.at(gap.site).op || types.scopeOf(gap.site) != mainScope)
        return noChain;
    const std::string key = keyOfNode(types, gap.site, stepsLeft);
    if (const auto known = costs_.find(key); known != costs_.end())
        return known->second;
    const std::optional<FirstStep> step = cheapest(types, gap, stepsLeft);
    const double withLoss = hasStandIn(types, gap, target_, Loss::Accepted) ? costOfLoss : noChain;
    return costs_[key] = std::min(step ? step->cost : noChain, withLoss);
}

double ChainSearch::costOfFragment(const Model& fragment, int stepsLeft)
{
    const TypedGraph types = inferencer_.types(fragment);
    if (types.hasErrors())
        return noChain;
    std::vector<bool> isCounted = foldableSites(types);
    double cost = 0;
    for (const TargetGap& gap : gapsIn(types, target_)) {
        if (isCounted[gap.site.index])
            continue;
        isCounted[gap.site.index] = true;
        cost += costOfGap(types, gap, stepsLeft);
        if (cost == noChain)
            return noChain;
    }
    for (const SiteId site : types.order()) {
        if (!isCounted[site.index])
            cost += traitsOf(types.at(site).op).reshapes ? costOfReshape : costOfNode;
    }
    return cost;
}

} // namespace fixpoint
