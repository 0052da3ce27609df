#include "core/dim/printer.h"
#include "core/explain/sources.h"
#include "core/explain/why.h"
#include "core/infer/types/rerun.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

// No rule says how it computed a size. Running it again with a name in place of one input number
// shows whether, and by which formula, that number reaches the output.

namespace fixpoint {
namespace {

constexpr std::size_t mostSizeLinks = 40;
constexpr std::size_t mostProbedElements = 16;
/// Each probe runs the whole rule, so only so many inputs of a wide node get one.
constexpr std::size_t mostProbedSources = 8;

/// One integer of a value: a dimension, or an element of its contents.
struct Facet {
    SlotId slot;
    bool isElement = false;
    std::size_t index = 0;

    auto operator<=>(const Facet&) const = default;
};

Dim dimIn(const Type& type, const Facet& facet)
{
    if (facet.isElement)
        return type.contents && facet.index < type.contents->size()
                   ? (*type.contents)[facet.index].value
                   : Dim::unknown();
    return facet.index < type.rank() ? (*type.shape)[facet.index] : Dim::unknown();
}

Dim probe(std::size_t number)
{
    return Dim(Symbol{.name = fmt::format("probe{}_", number), .range = {1, maxNamedSize}});
}

class SizeTracer {
public:
    explicit SizeTracer(const TypedGraph& types) : types_(types) {}

    Explanation explain(const Facet& facet) &&
    {
        if (dimOf(facet).isKnown())
            trace(facet, 0);
        else
            traceUnknown(facet.slot);
        return std::move(result_);
    }

    std::string derivationOf(const Facet& facet) const
    {
        const SiteId site = types_.producer(facet.slot);
        if (!dimOf(facet).isKnown() || !site || !canRerun(types_, site))
            return {};
        const std::vector<Facet> causes = causesOf(facet);
        const std::string formula = causes.empty() ? "" : formulaOf(facet, causes);
        return formula.empty() || formula == toString(dimOf(facet)) ||
                       formula == asOperand(dimOf(facet))
                   ? ""
                   : printable(fmt::format("{} is {}", dimOf(facet), formula));
    }

private:
    Dim dimOf(const Facet& facet) const { return dimIn(types_.type(facet.slot), facet); }

    void add(SlotId slot, int depth, const std::string& text)
    {
        result_.links.push_back({printable(text), slot, types_.producer(slot), depth});
    }

    /// Computed values come first: they say more than a constant with the same number.
    std::vector<Facet> facetsOf(std::span<const SlotId> sources) const
    {
        std::vector<Facet> facets;
        for (const SlotId source : sources) {
            const Type& type = types_.type(source);
            for (std::size_t axis = 0; axis < type.rank(); ++axis)
                facets.push_back({source, false, axis});
            for (std::size_t index = 0;
                 type.contents && index < std::min(type.contents->size(), mostProbedElements);
                 ++index)
                facets.push_back({source, true, index});
        }
        std::erase_if(facets, [&](const Facet& facet) {
            return !dimOf(facet).isKnown() || dimOf(facet).number().value_or(1) < 1;
        });
        std::ranges::stable_partition(facets, [&](const Facet& facet) {
            return !types_.index().isStoredConstant(types_.valueAt(facet.slot));
        });
        return facets;
    }

    /// The target's dim with a probe for each of the facets: the same one, or one each.
    Dim probed(const Facet& target, std::span<const Facet> facets, bool areAlike) const
    {
        const SiteId site = types_.producer(target.slot);
        std::map<SlotId, Type> changed;
        for (std::size_t number = 0; const Facet& facet : facets) {
            Type& type = changed.try_emplace(facet.slot, types_.type(facet.slot)).first->second;
            const Dim name = probe(areAlike ? 0 : number++);
            if (!facet.isElement) {
                (*type.shape)[facet.index] = name;
                type.contents.reset();
            } else if (type.contents) {
                (*type.contents)[facet.index].value = name;
            }
        }
        std::vector<const Type*> inputs = inputTypesAt(types_, site);
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            if (const auto found = changed.find(types_.input(site, input)); found != changed.end())
                inputs[input] = &found->second;
        }
        const Outcome outcome = rerun(*types_.at(site).op, types_.nodeAt(site), inputs);
        const std::size_t output = types_.index().definition(types_.valueAt(target.slot)).output;
        return output < outcome.outputs.size() ? dimIn(outcome.outputs[output], target)
                                               : Dim::unknown();
    }

    static bool hasProbe(Dim dim)
    {
        return std::ranges::contains(symbolsOf(dim), probe(0).symbol());
    }

    /// The facets that the target is computed from; just one, with its value, where it is a copy.
    std::vector<Facet> causesOf(const Facet& target) const
    {
        const std::vector<SlotId> sources = sourcesOf(types_, target.slot);
        std::vector<Facet> equal = facetsOf(sources);
        std::erase_if(equal, [&](const Facet& facet) { return dimOf(facet) != dimOf(target); });
        const SiteId site = types_.producer(target.slot);
        if (!site || !canRerun(types_, site)) {
            const auto twin = std::ranges::find_if(equal, [&](const Facet& facet) {
                return facet.isElement == target.isElement && facet.index == target.index;
            });
            return equal.empty() ? equal : std::vector{twin == equal.end() ? equal[0] : *twin};
        }
        // Of sizes that must be equal, a rule keeps the number, and so hides a single probe.
        const auto isCopyOfEqual = [&] {
            return !equal.empty() && probed(target, equal, true) == probe(0);
        };
        if (equal.size() > mostProbedSources && isCopyOfEqual())
            return {equal[0]};
        std::vector<Facet> causes;
        for (const Facet& facet : facetsOf(mostTelling(types_, sources, mostProbedSources))) {
            const Dim dim = probed(target, std::span(&facet, 1), true);
            if (dim == probe(0) && dimOf(facet) == dimOf(target))
                return {facet};
            if (hasProbe(dim))
                causes.push_back(facet);
        }
        if (isCopyOfEqual())
            return {equal[0]};
        // A weight's shape, such as a kernel's, reads better as a plain number in the formula.
        const auto isWeight = [&](const Facet& facet) {
            return !facet.isElement && types_.index().isStoredConstant(types_.valueAt(facet.slot));
        };
        if (!std::ranges::all_of(causes, isWeight))
            std::erase_if(causes, isWeight);
        return causes;
    }

    std::string formulaOf(const Facet& target, std::span<const Facet> causes) const
    {
        const Dim formula = probed(target, causes, false);
        if (!formula.isKnown())
            return {};
        std::vector<std::pair<std::string, std::string>> values;
        for (std::size_t number = 0; number < causes.size(); ++number)
            values.emplace_back(probe(number).symbol()->name, asOperand(dimOf(causes[number])));
        return absl::StrReplaceAll(toString(formula), values);
    }

    void trace(Facet facet, int depth)
    {
        std::vector<Facet> causes;
        const Dim dim = dimOf(facet);
        for (;; facet = causes[0]) {
            if (result_.links.size() >= mostSizeLinks || !visited_.insert(facet).second)
                return;
            result_.path.push_back(facet.slot);
            causes = causesOf(facet);
            if (causes.size() != 1 || dimOf(causes[0]) != dim)
                break;
        }
        const std::string origin = describeOrigin(types_, facet.slot);
        const SiteId site = types_.producer(facet.slot);
        if (!causes.empty()) {
            const std::string formula = formulaOf(facet, causes);
            add(facet.slot, depth,
                formula.empty() || formula == toString(dim)
                    ? fmt::format("{} is computed by {}", dim, origin)
                    : fmt::format("{} is {} from {}", dim, formula, origin));
        } else if (!site || types_.index().ports().traits(types_.nodeIdAt(site)).isConstant) {
            add(facet.slot, depth,
                fmt::format("{} is {}, {} {}", dim, origin, facet.isElement ? "element" : "axis",
                            facet.index));
        } else if (const NodeResult* result = types_.at(site).result;
                   result && std::ranges::contains(result->outcome.introduced, dim.symbol())) {
            add(facet.slot, depth,
                fmt::format("{} starts at {}: {}", dim, origin,
                            lossAt(facet.slot, "only a run can tell it")));
        } else {
            add(facet.slot, depth,
                fmt::format("{} is {} {}", dim, result ? "set by" : "declared for", origin));
        }
        for (const Facet& cause : causes)
            trace(cause, depth + 1);
    }

    void traceUnknown(SlotId slot)
    {
        const auto isIncomplete = [&](SlotId source) { return !types_.type(source).isComplete(); };
        for (std::set<SlotId> seen; seen.insert(slot).second;) {
            result_.path.push_back(slot);
            const SiteId site = types_.producer(slot);
            const std::vector<SlotId> sources = sourcesOf(types_, slot);
            const auto vague = std::ranges::find_if(sources, isIncomplete);
            if (vague == sources.end() || (site && types_.at(site).health == Health::Failed))
                break;
            slot = *vague;
        }
        add(slot, 0,
            fmt::format("It is unknown from {} on: {}", describeOrigin(types_, slot),
                        lossAt(slot, "the types of its inputs do not settle it")));
    }

    std::string lossAt(SlotId slot, std::string otherwise) const
    {
        const SiteId site = types_.producer(slot);
        if (!site)
            return fmt::format("the model declares only {}", types_.type(slot));
        if (types_.at(site).health == Health::Failed)
            return "the node has an error";
        if (!types_.scopesInside(site).empty())
            return "its branches or rounds give different sizes";
        if (!types_.at(site).op)
            return "the operator is unknown; declare its output's type to go on";
        for (std::size_t input = 0; input < types_.nodeAt(site).inputs.size(); ++input) {
            const SlotId source = types_.input(site, input);
            const Lifting& lifting = types_.at(site).op->kinds.lifting;
            if (source && lifting.role == Lifting::Role::Parameter && lifting.covers(input) &&
                !(types_.type(source).contents &&
                  std::ranges::all_of(*types_.type(source).contents, &Element::isKnown)))
                return fmt::format("it needs the contents of {}, which only a run can tell",
                                   inQuotes(types_.model().values[types_.valueAt(source)].name));
        }
        return otherwise;
    }

    const TypedGraph& types_;
    Explanation result_;
    std::set<Facet> visited_;
};

} // namespace

std::string derivationOf(const TypedGraph& types, SlotId slot, std::size_t axis)
{
    return SizeTracer(types).derivationOf({slot, false, axis});
}

Explanation whySize(const TypedGraph& types, SlotId slot, std::size_t axis)
{
    return SizeTracer(types).explain({slot, false, axis});
}

} // namespace fixpoint
