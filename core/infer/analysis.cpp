#include "core/infer/analysis.h"

namespace fixpoint {
namespace {

/// Past this, most entries belong to snapshots that are long gone.
constexpr std::size_t mostCachedEntries = 100'000;

} // namespace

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
