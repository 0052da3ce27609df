#include "core/infer/analysis.h"

#include "core/infer/kinds/kind_update.h"

namespace fixpoint {
namespace {

/// Past this, most entries belong to snapshots that are long gone.
constexpr std::size_t mostCachedEntries = 100'000;

} // namespace

Analysis::Analysis(TypedGraph types)
    : TypedGraph(std::move(types)), kinds_(std::make_shared<KindSolution>(solveKinds(*this)))
{
}

Analysis::Analysis(TypedGraph types, const Analysis& earlier)
    : TypedGraph(std::move(types)), kinds_(earlier.kinds_)
{
    if (solveAlike(*this, earlier))
        return;
    std::optional<KindSolution> updated = updatedKinds(*this, earlier, *earlier.kinds_);
    kinds_ =
        std::make_shared<const KindSolution>(updated ? std::move(*updated) : solveKinds(*this));
}

void Inferencer::trimCache(const Model& model)
{
    if (cache_->size() > mostCachedEntries + 2 * model.values.size())
        cache_ = std::make_shared<OutcomeCache>();
}

TypedGraph Inferencer::types(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    trimCache(model);
    return {ModelIndex(model), options, cache_, stop};
}

Analysis Inferencer::update(const Analysis& earlier, ModelIndex index,
                            const InferenceOptions& options, const std::stop_token& stop)
{
    trimCache(index.model());
    return {TypedGraph(std::move(index), options, cache_, stop, &earlier), earlier};
}

Analysis Inferencer::analyse(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return analyse(ModelIndex(model), options, stop);
}

Analysis Inferencer::analyse(ModelIndex index, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    trimCache(index.model());
    return Analysis({std::move(index), options, cache_, stop});
}

} // namespace fixpoint
