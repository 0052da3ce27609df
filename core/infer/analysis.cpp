#include "core/infer/analysis.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Past this, most entries belong to snapshots that are long gone.
constexpr std::size_t mostCachedEntries = 100'000;

bool decidesKindsAlike(const Type& a, const Type& b)
{
    return &a == &b || (a.category == b.category && a.dtype == b.dtype && a.rank() == b.rank() &&
                        hostKind(a) == hostKind(b));
}

bool haveSameKinds(const TypedGraph& a, const TypedGraph& b)
{
    for (std::size_t slot = 0; slot < a.slotCount(); ++slot) {
        if (!decidesKindsAlike(a.type(SlotId{slot}), b.type(SlotId{slot})))
            return false;
    }
    return std::ranges::all_of(a.order(),
                               [&](SiteId site) { return a.at(site).op == b.at(site).op; });
}

} // namespace

Analysis::Analysis(TypedGraph types)
    : TypedGraph(std::move(types)), kinds_(std::make_shared<KindSolution>(solveKinds(*this)))
{
}

Analysis::Analysis(TypedGraph types, const Analysis& earlier)
    : TypedGraph(std::move(types)),
      kinds_(haveSameKinds(*this, earlier)
                 ? earlier.kinds_
                 : std::make_shared<const KindSolution>(solveKinds(*this)))
{
}

Analysis Inferencer::update(const Analysis& earlier, const Model& model,
                            const InferenceOptions& options, const std::stop_token& stop)
{
    std::optional<TypedGraph> updated =
        earlier.options() == options ? earlier.updatedFor(model) : std::nullopt;
    return updated ? Analysis(std::move(*updated), earlier) : analyse(model, options, stop);
}

TypedGraph Inferencer::types(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    if (cache_->size() > mostCachedEntries + 2 * model.values.size())
        cache_ = std::make_shared<OutcomeCache>();
    return {std::make_shared<const ModelIndex>(model), options, cache_, stop};
}

Analysis Inferencer::analyse(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return Analysis(types(model, options, stop));
}

} // namespace fixpoint
