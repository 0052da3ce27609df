#include "core/transform/target/adapt.h"

#include "core/compare/rounding.h"
#include "core/edit/fragment.h"
#include "core/infer/types/callee.h"
#include "core/io/output_guard.h"
#include "core/support/text.h"
#include "core/transform/expand_operator.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/opset.h"
#include "core/transform/sizes/bind.h"
#include "core/transform/target/target.h"

namespace fixpoint {
namespace {

struct StandIn {
    DType from;
    DType to;
    bool losesNothing = true;
};

/// The best first.
constexpr auto standIns = [] {
    using enum DType;
    return std::to_array<StandIn>({{Bool, UInt8},
                                   {Bool, Int32},
                                   {Bool, Float32},
                                   {Float16, Float32},
                                   {BFloat16, Float32},
                                   {Int32, Int64},
                                   {UInt32, Int64, false},
                                   {Int8, Int32, false},
                                   {UInt8, Int32, false},
                                   {Int16, Int32, false},
                                   {UInt16, Int32, false},
                                   {Float64, Float32, false},
                                   {Int64, Int32, false},
                                   {Int32, Float32, false},
                                   {Int64, Float32, false}});
}();

bool castAround(Draft& draft, SiteId site, const Target& target)
{
    const TypedGraph& types = draft.types();
    const Node& node = types.nodeAt(site);
    const bool converts = node.is("Cast") || node.is("CastLike") || node.is("BitCast");
    if (!types.at(site).op || hasBodies(node.attributes) || converts)
        return false;
    for (const auto& [from, to, losesNothing] : standIns) {
        // Division of floats does not round.
        if ((node.is("Div") && !isFloat(from) && isFloat(to)) ||
            !hasKernel(types, site, target, {{from, to}}) ||
            !computeIn(draft, types, site, from, to))
            continue;
        if (!losesNothing)
            draft.warn(
                types.nodeIdAt(site),
                fmt::format(
                    "it now computes in {} in place of {}, which rounds or overflows otherwise", to,
                    from));
        return true;
    }
    return false;
}

bool mendNodes(Draft& draft, const Target& target)
{
    const TypedGraph& types = draft.types();
    bool hasMended = false;
    for (const Warning& problem : unsupportedIn(types, target)) {
        if (!problem.node)
            continue;
        const SiteId site =
            types.site(types.firstScopeOf(types.model().nodes[problem.node].graph), problem.node);
        if (hasKernel(types, site, target, {}))
            continue;
        if (castAround(draft, site, target)) {
            hasMended = true;
        } else if (const Result<Model> definition = definitionOf(types, problem.node)) {
            replaceByFragment(draft, problem.node, *definition);
            hasMended = true;
        }
    }
    draft.settle();
    return hasMended;
}

} // namespace

FIXPOINT_EDIT(Adapt)

void Adapt::apply(Draft& draft) const
{
    // A definition may use operators that need theirs.
    constexpr int mostRounds = 4;
    const Target goal = orRefuse(loadTarget(target));
    if (!std::ranges::contains(builtInTargets(), target))
        recordReading(draft.model(), target);
    if (goal.needsStaticSizes && !sizes.empty()) {
        Bind bind;
        bind.dims = sizes;
        bind.apply(draft);
        draft.settle();
    }
    const int opset = defaultOpset(draft.model(), Model::mainGraph);
    if (opset > 0 && !goal.opsets.contains(opset)) {
        SetOpset{.version = opset < goal.opsets.first ? goal.opsets.first : goal.opsets.last}.apply(
            draft);
        draft.settle();
    }
    if (!draft.model().functions->empty() && !unsupportedIn(draft.types(), goal).empty())
        InlineFunctions::apply(draft);
    for (int round = 0; round < mostRounds && mendNodes(draft, goal); ++round)
        draft.checkStop();
    const std::vector<Warning> left = unsupportedIn(draft.types(), goal);
    if (!left.empty())
        draft.fallShort(fmt::format("The target still cannot run the model, for {}. {}.",
                                    counted(left.size(), "reason"), left.front().text));
    for (const auto& [node, text] : left) {
        if (node)
            draft.warn(node,
                       std::string_view(text).substr(describeNode(draft.model(), node).size() + 2));
        else
            draft.note(text + ".");
    }
}

} // namespace fixpoint
