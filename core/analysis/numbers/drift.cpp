#include "core/analysis/numbers/drift.h"

#include "core/analysis/numbers/error_measure.h"
#include "core/analysis/numbers/matching.h"

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// A value without an equal on the other side may be wrong, or only fused away there. It is cleared
/// where all that is computed from it has an equal.
class OriginSearch {
public:
    OriginSearch(const KeptRun& run, const Counterparts& others,
                 const std::unordered_map<ValueId, Partner>& partners, double bound)
        : run_(run), index_(run.types.index()), others_(others), partners_(partners), bound_(bound)
    {
        for (const auto& [value, partner] : partners) {
            if (partner.error <= bound)
                taken_.insert(partner.other);
        }
        for (const NodeId node : order() | std::views::reverse) {
            const auto outputs = index_.ports().outputs(node);
            if (std::ranges::none_of(outputs, [&](ValueId output) { return isInDoubt(output); }))
                continue;
            inDoubt_.insert(node);
            if (traitsOf(run.types.at(run.types.site(mainScope, node)).op).data != DataRole::Unread)
                feedsDoubt_.insert_range(index_.reads(node));
        }
    }

    /// The first value that differs from a partner which nothing else accounts for.
    ValueId witness() const
    {
        ValueId fallback;
        for (const NodeId node : order()) {
            for (const ValueId output : index_.ports().outputs(node)) {
                const Partner* partner = partnerOf(output);
                if (!partner || !isInDoubt(output))
                    continue;
                if (!taken_.contains(partner->other))
                    return output;
                fallback = fallback ? fallback : output;
            }
        }
        return fallback;
    }

    NodeId originOf(ValueId witness) const
    {
        std::set<NodeId> cone;
        std::vector<NodeId> pending{index_.definition(witness).producer};
        while (!pending.empty()) {
            const NodeId node = pending.back();
            pending.pop_back();
            if (!inDoubt_.contains(node) || !cone.insert(node).second)
                continue;
            for (const ValueId input : index_.reads(node)) {
                if (isInDoubt(input) && !index_.isStoredConstant(input))
                    pending.push_back(index_.definition(input).producer);
            }
        }
        for (const NodeId node : order()) {
            if (node == index_.definition(witness).producer)
                break;
            if (cone.contains(node) && !onlyPassesOn(run_.types, node))
                return node;
        }
        return lastFoldedInto(witness);
    }

private:
    const std::vector<NodeId>& order() const { return index_.graph(Model::mainGraph).order; }

    const Partner* partnerOf(ValueId value) const
    {
        const auto found = partners_.find(value);
        return found == partners_.end() ? nullptr : &found->second;
    }

    bool isInDoubt(ValueId value) const
    {
        const Partner* partner = partnerOf(value);
        return value && (!partner || partner->error > bound_) &&
               (index_.definition(value).isOutput || feedsDoubt_.contains(value));
    }

    /// Where the other side has folded a bias or a scale into a layer, and the layer itself is
    /// right, the mistake is in what follows it.
    NodeId lastFoldedInto(ValueId value) const
    {
        const Tensor& fused = partnerOf(value)->other->tensor;
        const auto isOnItsWay = [&](ValueId each) {
            const std::optional<Tensor> tensor = run_.tensorOf(each);
            return tensor && isComparable(*tensor) && differByChannel(*tensor, fused);
        };
        while (index_.uses(value).size() == 1 && isOnItsWay(value)) {
            const Node& reader = index_.model().nodes[index_.uses(value)[0].node];
            const Partner* own = partnerOf(reader.output(0));
            if (reader.graph != Model::mainGraph || !reader.output(0) ||
                (own && others_.operatorOf(*own->other) == reader.opType) ||
                onlyPassesOn(run_.types, index_.uses(value)[0].node) ||
                !isOnItsWay(reader.output(0)))
                break;
            value = reader.output(0);
        }
        return index_.definition(value).producer;
    }

    const KeptRun& run_;
    const ModelIndex& index_;
    const Counterparts& others_;
    const std::unordered_map<ValueId, Partner>& partners_;
    double bound_;
    std::unordered_set<const Counterpart*> taken_;
    std::unordered_set<NodeId> inDoubt_;
    std::unordered_set<ValueId> feedsDoubt_;
};

} // namespace

const ValueDrift* Drift::find(ValueId value) const
{
    const auto found = std::ranges::find(values, value, &ValueDrift::value);
    return found == values.end() ? nullptr : &*found;
}

Drift driftBetween(const KeptRun& run, const Counterparts& others, double tolerance,
                   const Context& context)
{
    const auto partners = partnersOf(run, others, tolerance, context);
    const ModelIndex& index = run.types.index();
    Drift drift;
    double mostAdded = 0;
    double atOutputs = 0;
    bool isQuantised = false;
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        isQuantised |= traitsOf(run.types.at(run.types.site(mainScope, node)).op).requantizes;
        for (const ValueId output : index.ports().outputs(node)) {
            const auto found = partners.find(output);
            if (found == partners.end())
                continue;
            const auto& [other, layout, error, inherited] = found->second;
            const double added = error > inherited ? error - inherited : 0;
            drift.values.push_back({output, other->name, other->tensor, layout, error, added});
            if (index.definition(output).isOutput)
                atOutputs = std::max(atOutputs, error);
            mostAdded = std::max(mostAdded, std::min(added, 1.0));
        }
    }
    // Every quantiser adds some error, so only one that stands out is an origin.
    const bool hasNoise = isQuantised && std::ranges::count_if(drift.values, [&](const auto& each) {
                                             return each.error <= tolerance;
                                         }) < 2;
    const double bound = hasNoise ? std::max(tolerance, mostAdded / 3) : tolerance;
    // An output may differ in few elements, and so have an error below the bound.
    const OriginSearch search(run, others, partners,
                              atOutputs > 0 ? std::min(bound, atOutputs / 2) : bound);
    drift.witness = search.witness();
    if (drift.witness)
        drift.origin = search.originOf(drift.witness);
    return drift;
}

std::string asPercent(double error)
{
    constexpr double negligible = 1e-6;
    if (error > 0 && error < negligible)
        return "under 0.0001%";
    return std::isfinite(error) ? fmt::format("{:.3g}%", 100 * error) : "infinite";
}

} // namespace fixpoint
