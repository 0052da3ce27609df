#include "core/transform/target/stand_ins.h"

#include "core/compare/rounding.h"
#include "core/edit/interface_edits.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/target/integer_ranges.h"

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
    return std::to_array<StandIn>({{Int64, Int32},
                                   {Bool, UInt8},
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
                                   {Int32, Float32, false},
                                   {Int64, Float32, false}});
}();

DType inputTypeAt(const TypedGraph& types, SiteId site, std::size_t input)
{
    return types.nodeAt(site).input(input) ? types.type(types.input(site, input)).dtype
                                           : DType::Unknown;
}

/// A Cast to int64 can go by way of int32, so that its second half cancels the next Cast.
bool isCastToInt64(const TypedGraph& types, SiteId site)
{
    return types.nodeAt(site).is("Cast") && types.nodeAt(site).output(0) &&
           inputTypeAt(types, site, 0) != DType::Int32 &&
           types.type(types.output(site, 0)).dtype == DType::Int64;
}

/// Whether the standard lets one of the node's inputs of that type have the other.
bool allowsStandIn(const TypedGraph& types, SiteId site, const StandIn& standIn)
{
    for (std::size_t input = 0; input < types.nodeAt(site).inputs.size(); ++input) {
        const Formal* formal = formalAt(types.at(site).op->signature->inputs, input);
        if (formal && inputTypeAt(types, site, input) == standIn.from &&
            std::ranges::contains(formal->allowed, standIn.to, &Type::dtype))
            return true;
    }
    return false;
}

std::optional<StandIn> standInFor(const TypedGraph& types, const TargetGap& gap,
                                  const Target& target, Loss loss)
{
    const Node& node = types.nodeAt(gap.site);
    if (gap.cause != TargetGap::Cause::Type || hasBodies(node.attributes) || node.is("CastLike") ||
        node.is("BitCast"))
        return std::nullopt;
    for (const StandIn& each : standIns) {
        // Division of floats does not round, and the Casts would be lacking themselves.
        const bool isUnfit =
            ((node.is("Div") || node.is("Mod")) && !isFloat(each.from) && isFloat(each.to)) ||
            (!each.losesNothing && loss == Loss::Refused) || !target.kernels.contains("Cast");
        const bool isAllowed = node.is("Cast")
                                   ? each.from == DType::Int64 && each.to == DType::Int32 &&
                                         isCastToInt64(types, gap.site)
                                   : allowsStandIn(types, gap.site, each);
        if (!isUnfit && isAllowed && hasKernel(types, gap.site, target, {{each.from, each.to}}))
            return each;
    }
    return std::nullopt;
}

Attribute castingTo(DType dtype)
{
    return Attribute::of("to", static_cast<std::int64_t>(dtype));
}

void castByWayOfInt32(Draft& draft, NodeId id)
{
    const Node node = draft.model().nodes[id];
    draft.rewire(id).inputs[0] =
        draft.addOperation(node.graph, "Cast", {node.input(0)}, {castingTo(DType::Int32)});
}

/// A Slice says "to the end" with the ends of int64, which a Cast would wrap round.
void clampBounds(Draft& draft, const TypedGraph& types, SiteId site)
{
    const NodeId id = types.nodeIdAt(site);
    for (std::size_t input = 1; input < types.nodeAt(site).inputs.size(); ++input) {
        const std::optional<Tensor> bounds =
            inputTypeAt(types, site, input) == DType::Int64
                ? tensorOfContents(types.type(types.input(site, input)))
                : std::nullopt;
        if (!bounds)
            continue;
        std::vector<std::int64_t> numbers = orRefuse(integersOf(*bounds));
        for (std::int64_t& number : numbers)
            number = std::clamp<std::int64_t>(number, INT32_MIN, INT32_MAX);
        // It takes the place of the Cast that the bound has just been given.
        const ValueId clamped =
            draft.addConstantFor(id, input, tensorOfIntegers(DType::Int32, bounds->dims, numbers));
        draft.rewire(id).inputs[input] = clamped;
    }
}

} // namespace

bool hasStandIn(const TypedGraph& types, const TargetGap& gap, const Target& target, Loss loss)
{
    return standInFor(types, gap, target, loss).has_value();
}

bool castAround(Draft& draft, std::span<const TargetGap> gaps, const Target& target, Loss loss)
{
    const TypedGraph& types = draft.types();
    std::map<SiteId, std::pair<StandIn, std::string>> plan;
    std::vector<SiteId> wide;
    for (const TargetGap& gap : gaps) {
        if (const std::optional<StandIn> standIn = standInFor(types, gap, target, loss)) {
            plan.try_emplace(gap.site, *standIn, gap.clause);
            if (standIn->from == DType::Int64)
                wide.push_back(gap.site);
        }
    }
    const Narrowing narrowing = narrowingOf(types, wide);
    for (const SiteId site : narrowing.tooLarge)
        plan.erase(site);
    if (plan.empty())
        return false;
    if (narrowing.largestInput)
        draft.note(fmt::format("With int32 for int64, the results are the same while the whole "
                               "numbers in the inputs and the sizes are at most {} away from 0.",
                               *narrowing.largestInput));

    draft.startRound();
    for (const auto& [site, step] : plan) {
        const auto& [standIn, clause] = step;
        const NodeId node = types.nodeIdAt(site);
        if (types.nodeAt(site).is("Cast"))
            castByWayOfInt32(draft, node);
        else
            computeIn(draft, types, site, standIn.from, standIn.to);
        if (types.nodeAt(site).is("Slice") && standIn.from == DType::Int64 &&
            standIn.to == DType::Int32)
            clampBounds(draft, types, site);
        draft.record(
            {fmt::format("{} for {}, since the target {}", standIn.to, standIn.from, clause), node,
             fmt::format("{} computes in {}, since {} {}", describeNode(types.model(), node),
                         standIn.to, printable(target.title), clause)});
        if (!standIn.losesNothing)
            draft.warn(
                node,
                fmt::format(
                    "it now computes in {} in place of {}, which rounds or overflows otherwise",
                    standIn.to, standIn.from));
    }
    draft.settle();
    return true;
}

void convertPorts(Draft& draft, const Target& target)
{
    if (target.hasType(DType::Float32) && !target.hasType(DType::Float16) &&
        !target.hasType(DType::BFloat16)) {
        widenHalves(draft);
        draft.settle();
    }
    for (const Side side : {Side::Input, Side::Output}) {
        const Graph& main = draft.model().main();
        for (const Declaration& port :
             std::vector(side == Side::Input ? *main.inputs : *main.outputs)) {
            const DType own = draft.types().type(port.value).dtype;
            const auto standIn = std::ranges::find_if(standIns, [&](const StandIn& each) {
                return each.from == own && target.hasType(each.to);
            });
            if (target.hasType(own) || standIn == standIns.end() ||
                !attempt([&] { ConvertPort{side, port.value, standIn->to}.apply(draft); }))
                continue;
            draft.note(fmt::format(
                "The {} {} is {} now, since {} lacks {}.", side == Side::Input ? "input" : "output",
                inQuotes(draft.nameOf(port.value)), standIn->to, printable(target.title), own));
            draft.settle();
        }
    }
}

Model withOutputTypesOf(const Model& source, const Model& adapted)
{
    Draft draft{ModelIndex(adapted)};
    for (const auto& [wanted, own] :
         std::views::zip(*source.main().outputs, *adapted.main().outputs)) {
        // The judge takes floats of any width, and holds them to the narrower one's tolerance.
        if (wanted.type.dtype == own.type.dtype || isFloat(wanted.type.dtype))
            continue;
        ConvertPort{Side::Output, own.value, wanted.type.dtype}.apply(draft);
        draft.settle();
    }
    return std::move(draft).finish().model;
}

} // namespace fixpoint
