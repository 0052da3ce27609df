#include "core/explain/events.h"
#include "core/explain/sources.h"
#include "core/explain/why.h"

#include <algorithm>

// Why a value has its element type and its kind.

namespace fixpoint {
namespace {

constexpr int longestKindChain = 12;
constexpr std::size_t mostKindLinks = 48;

bool passesTypeOn(const TypedGraph& types, SlotId from, SlotId to)
{
    const SiteId site = types.producer(to);
    if (types.type(from).dtype != types.type(to).dtype)
        return false;
    const Operator* op = site ? types.at(site).op : nullptr;
    if (!op || !types.scopesInside(site).empty())
        return true;
    const Formal* output =
        formalAt(op->signature->outputs, types.index().definition(types.valueAt(to)).output);
    for (std::size_t input = 0; output && input < types.nodeAt(site).inputs.size(); ++input) {
        const Formal* formal = formalAt(op->signature->inputs, input);
        if (types.input(site, input) == from && formal && !formal->typeVariable.empty() &&
            formal->typeVariable == output->typeVariable)
            return true;
    }
    return false;
}

/// The input that reached the host last is the one that settled a value there.
SlotId decisiveSource(const Analysis& analysis, SlotId slot, const Event& change)
{
    if (!isOnHost(change.after))
        return {};
    const Trace& trace = analysis.trace();
    SlotId decisive;
    const Event* latest = nullptr;
    for (const SlotId source : sourcesOf(analysis, slot)) {
        const Event* moved = trace.lastChange(source, trace.end());
        if (moved && isOnHost(moved->after) && moved < &change && (!latest || moved > latest)) {
            decisive = source;
            latest = moved;
        }
    }
    return decisive;
}

std::string reasonForKind(const Analysis& analysis, SlotId slot, const Event& change,
                          bool hasHostSource)
{
    const std::string origin = describeOrigin(analysis, slot);
    if (analysis.constantBehind(slot))
        return isOnHost(change.after) ? "it is a constant, and a node asks for it on the host"
                                      : "constants start on the device, and no request moves it";
    if (!change.site)
        return fmt::format("it is {}, which never moves", origin);
    if (!isOnHost(change.after))
        return origin + " computes it on the device";
    return origin +
           (hasHostSource ? " has its inputs on the host" : " gives its result on the host");
}

} // namespace

Explanation whyElementType(const TypedGraph& types, SlotId slot)
{
    Explanation result;
    for (std::set<SlotId> seen; seen.insert(slot).second;) {
        result.path.push_back(slot);
        const std::vector<SlotId> sources = sourcesOf(types, slot);
        const auto source = std::ranges::find_if(
            sources, [&](SlotId from) { return passesTypeOn(types, from, slot); });
        if (source != sources.end())
            slot = *source;
    }
    const DType dtype = types.type(slot).dtype;
    result.links.push_back(
        {dtype == DType::Unknown
             ? fmt::format("The element type is unknown from {} on", describeOrigin(types, slot))
             : fmt::format("{} comes from {}", dtype, describeOrigin(types, slot)),
         slot, types.producer(slot)});
    return result;
}

Explanation whyKind(const Analysis& analysis, SlotId slot)
{
    Explanation result;
    const Trace& trace = analysis.trace();
    for (int depth = 0; slot && depth < longestKindChain; ++depth) {
        const Event* change = trace.lastChange(slot, trace.end());
        result.path.push_back(slot);
        if (!change || change->after == Kind::None) {
            result.links.push_back({"Only tensors have a kind", slot, analysis.producer(slot)});
            break;
        }
        const SlotId decisive = decisiveSource(analysis, slot, *change);
        result.links.push_back(
            {fmt::format("'{}' is a {} since iteration {}: {}", nameAt(analysis, slot),
                         toString(change->after), change->iteration,
                         reasonForKind(analysis, slot, *change, static_cast<bool>(decisive))),
             slot, analysis.producer(slot), depth});
        for (const Preference& preference : analysis.preferences()) {
            const bool asksForIt =
                preference.slot == slot || analysis.constantBehind(preference.slot) == slot;
            if (asksForIt && (depth == 0 || !decisive) && result.links.size() < mostKindLinks)
                result.links.push_back({fmt::format("In iteration {}, {}", preference.iteration,
                                                    describe(analysis, preference)),
                                        preference.slot, preference.site, depth + 1});
        }
        slot = decisive;
    }
    return result;
}

} // namespace fixpoint
