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

/// Whether both are sure to have the same kinds and trace.
bool solveAlike(const TypedGraph& a, const TypedGraph& b)
{
    const auto sameScope = [](const Scope& x, const Scope& y) {
        return x.graph == y.graph && x.parent == y.parent && x.caller == y.caller &&
               x.isCall == y.isCall;
    };
    const auto sameSite = [&](SiteId site) {
        const auto roundsIn = [&](const TypedGraph& graph) {
            return graph.at(site).result ? graph.at(site).result->outcome.rounds.size() : 0;
        };
        return a.at(site).op == b.at(site).op &&
               (a.at(site).result == b.at(site).result || roundsIn(a) == roundsIn(b));
    };
    if (!a.index().sharesLinksWith(b.index()) ||
        a.model().listsConstantsAsInputs() != b.model().listsConstantsAsInputs() ||
        !std::ranges::equal(a.scopes(), b.scopes(), sameScope))
        return false;
    for (std::size_t slot = 0; slot < a.slotCount(); ++slot) {
        if (!decidesKindsAlike(a.type(SlotId{slot}), b.type(SlotId{slot})))
            return false;
    }
    return std::ranges::all_of(a.order(), sameSite);
}

} // namespace

Analysis::Analysis(TypedGraph types)
    : TypedGraph(std::move(types)), kinds_(std::make_shared<KindSolution>(solveKinds(*this)))
{
}

Analysis::Analysis(TypedGraph types, const Analysis& earlier)
    : TypedGraph(std::move(types)), kinds_(earlier.kinds_)
{
    if (!solveAlike(*this, earlier))
        kinds_ = std::make_shared<KindSolution>(solveKinds(*this));
}

void Inferencer::trimCache(const Model& model, const InferenceOptions& options)
{
    const bool isFull = cache_->size() > mostCachedEntries + 2 * model.values.size();
    if (std::exchange(operators_, options.operators) != options.operators || isFull)
        cache_ = std::make_shared<OutcomeCache>();
}

TypedGraph Inferencer::infer(ModelIndex index, InferenceOptions options,
                             const std::stop_token& stop, const TypedGraph* earlier)
{
    trimCache(index.model(), options);
    if (options.wrongLabels || options.surroundings || !mayHaveLabels(index))
        return {std::move(index), std::move(options), cache_, stop, earlier};
    // Labels are mostly right, and without bindings the result itself shows that.
    const bool wereDoubted =
        earlier && earlier->options().wrongLabels && !earlier->options().wrongLabels->empty();
    if (options.bindings.empty() && options.facts.empty() && !wereDoubted) {
        TypedGraph believed(index, options, cache_, stop, earlier);
        if (!doubtsLabels(believed))
            return believed;
    }
    options.wrongLabels = labelCheck_.run(index, options, cache_, stop);
    return {std::move(index), std::move(options), cache_, stop, earlier};
}

TypedGraph Inferencer::types(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return types(ModelIndex(model), options, stop);
}

TypedGraph Inferencer::types(ModelIndex index, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return infer(std::move(index), options, stop, nullptr);
}

TypedGraph Inferencer::typesAfter(const TypedGraph& earlier, ModelIndex index,
                                  const InferenceOptions& options, const std::stop_token& stop)
{
    return infer(std::move(index), options, stop, &earlier);
}

Analysis Inferencer::update(const Analysis& earlier, ModelIndex index,
                            const InferenceOptions& options, const std::stop_token& stop)
{
    return {infer(std::move(index), options, stop, &earlier), earlier};
}

Analysis Inferencer::analyse(const Model& model, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return analyse(ModelIndex(model), options, stop);
}

Analysis Inferencer::analyse(ModelIndex index, const InferenceOptions& options,
                             const std::stop_token& stop)
{
    return Analysis(types(std::move(index), options, stop));
}

} // namespace fixpoint
