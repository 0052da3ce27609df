#include "core/analysis/numbers/drift.h"

#include "core/analysis/numbers/likeness.h"
#include "core/analysis/numbers/matching.h"
#include "core/compare/data_flow.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_parts.h"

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
        if (others.areArrays())
            vouchForSourcesOfRightValues();
        for (const NodeId node : order() | std::views::reverse) {
            const auto outputs = index_.ports().outputs(node);
            if (std::ranges::none_of(outputs, [&](ValueId output) { return isInDoubt(output); }))
                continue;
            inDoubt_.insert(node);
            if (traitsAt(run.types, node).data != DataRole::Unread)
                feedsDoubt_.insert_range(index_.reads(node));
        }
    }

    std::vector<Origin> origins() const
    {
        constexpr std::size_t most = 4;
        std::vector<Origin> found;
        ValueId fallback;
        for (const NodeId node : order()) {
            // The rounding of a weight counts for the layer that reads it.
            if (traitsAt(run_.types, node).requantizes &&
                index_.isStoredConstant(index_.model().nodes[node].input(0)))
                continue;
            for (const ValueId output : index_.ports().outputs(node)) {
                const Partner* partner = partnerOf(output);
                if (!partner || !isInDoubt(output) || found.size() == most)
                    continue;
                // Another value may account for the partner.
                if (!taken_.contains(partner->other))
                    found.push_back({originOf(output), output});
                fallback = fallback ? fallback : output;
            }
        }
        if (found.empty() && fallback)
            found.push_back({originOf(fallback), fallback});
        for (const Declaration& output : *index_.model().main().outputs) {
            if (found.empty() && isInDoubt(output.value) &&
                index_.definition(output.value).producer)
                found.push_back({originOf(output.value)});
        }
        return found;
    }

    std::vector<Origin> suspectsBefore(ValueId witness) const
    {
        constexpr std::size_t most = 3;
        std::vector<Origin> found;
        for (const NodeId node : order()) {
            const ValueId output = index_.model().nodes[node].output(0);
            if (output == witness || found.size() == most)
                break;
            const Partner* partner = partnerOf(output);
            if (!partner || partner->error <= bound_ || taken_.contains(partner->other))
                continue;
            if (others_.areArrays() ||
                others_.operatorOf(*partner->other) == index_.model().nodes[node].opType)
                found.push_back({node, output});
        }
        return found;
    }

private:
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
            if (cone.contains(node) && couldBeOrigin(node))
                return node;
        }
        return partnerOf(witness) && !others_.areArrays() ? lastFoldedInto(witness)
                                                          : index_.definition(witness).producer;
    }

    /// Sizes and indices seldom have a partner, and a wrong one shows in the node that uses it.
    bool couldBeOrigin(NodeId node) const
    {
        const ValueId result = index_.model().nodes[node].output(0);
        return !onlyPassesOn(run_.types, node) && result &&
               !isInteger(run_.types.type(result).dtype) &&
               (!others_.areArrays() || run_.types.type(result).dtype != DType::Bool);
    }

    /// Few values have an array. All that a right one is computed from is right too.
    void vouchForSourcesOfRightValues()
    {
        for (const NodeId node : order() | std::views::reverse) {
            const bool isVouchedFor =
                std::ranges::any_of(index_.ports().outputs(node), [&](ValueId output) {
                    const Partner* partner = partnerOf(output);
                    return partner
                               ? partner->error <= bound_ && isFloat(partner->other->tensor.dtype)
                               : vouched_.contains(output);
                });
            if (isVouchedFor && traitsAt(run_.types, node).data != DataRole::Unread)
                vouched_.insert_range(index_.reads(node));
        }
    }

    const std::vector<NodeId>& order() const { return index_.graph(Model::mainGraph).order; }

    const Partner* partnerOf(ValueId value) const
    {
        const auto found = partners_.find(value);
        return found == partners_.end() ? nullptr : &found->second;
    }

    bool isInDoubt(ValueId value) const
    {
        const Partner* partner = partnerOf(value);
        return value && (partner ? partner->error > bound_ : !vouched_.contains(value)) &&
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
    std::unordered_set<ValueId> vouched_;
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
        isQuantised |= traitsAt(run.types, node).requantizes;
        for (const ValueId output : index.ports().outputs(node)) {
            const auto found = partners.find(output);
            if (found == partners.end())
                continue;
            const auto& [other, layout, error, inherited] = found->second;
            const double added = error > inherited ? error - inherited : 0;
            drift.values.push_back(
                {output, other->name, other->tensor, layout, error, added, other->aliases});
            if (index.definition(output).isOutput)
                atOutputs = std::max(atOutputs, error);
            mostAdded = std::max(mostAdded, std::min(added, 1.0));
        }
    }
    // Every quantiser adds some error, so only one that stands out is an origin.
    constexpr double shareThatStandsOut = 1.0 / 3;
    const auto exactValues = std::ranges::count_if(
        drift.values, [&](const ValueDrift& each) { return each.error <= tolerance; });
    const bool hasNoise = isQuantised && exactValues <= 1;
    const double bound = hasNoise ? std::max(tolerance, mostAdded * shareThatStandsOut) : tolerance;
    // An output may differ in few elements, and so have an error below the bound.
    const bool isBelowBound =
        atOutputs > 0 &&
        std::ranges::all_of(*index.model().main().outputs, [&](const Declaration& output) {
            return partners.contains(output.value);
        });
    const OriginSearch search(run, others, partners,
                              isBelowBound ? std::min(bound, atOutputs / 2) : bound);
    drift.origins = search.origins();
    if (!drift.origins.empty())
        drift.earlierSuspects = search.suspectsBefore(drift.origins.front().witness);
    return drift;
}

Tensor expectedFor(const ValueDrift& drift, const Tensor& own)
{
    Tensor expected =
        drift.layout.empty() ? drift.expected : orRefuse(transposed(drift.expected, drift.layout));
    expected.dims = own.dims;
    return orRefuse(castTensor(expected, own.dtype));
}

} // namespace fixpoint
