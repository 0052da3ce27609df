#pragma once

#include "core/infer/kinds/kind_solver.h"
#include "core/infer/sizes/labels.h"

namespace fixpoint {

/// All that inference knows about one snapshot: types, kinds, problems and the trace. Immutable.
class Analysis : public TypedGraph {
public:
    explicit Analysis(TypedGraph types);
    /// The kinds of `earlier` serve again where the edits since then leave them alone.
    Analysis(TypedGraph types, const Analysis& earlier);

    Kind kind(SlotId slot) const { return kinds_->kinds[slot.index]; }
    /// The constant that a value is, perhaps through Identity nodes and calls; or no id.
    SlotId constantBehind(SlotId slot) const { return kinds_->constants[slot.index]; }
    std::span<const Preference> preferences() const { return kinds_->preferences; }
    std::span<const ReadBack> readBacks() const { return kinds_->readBacks; }
    const Trace& trace() const { return kinds_->trace; }
    std::size_t iterations() const { return trace().iterations().size(); }

private:
    std::shared_ptr<const KindSolution> kinds_;
};

/// Infers snapshots one after another, and runs a rule only for what it has not seen before.
/// It serves one thread at a time.
class Inferencer {
public:
    TypedGraph types(const Model& model, const InferenceOptions& options = {},
                     const std::stop_token& stop = {});
    TypedGraph types(ModelIndex index, const InferenceOptions& options,
                     const std::stop_token& stop);
    /// The same, sooner, where this inferencer gave `earlier` for another snapshot.
    TypedGraph typesAfter(const TypedGraph& earlier, ModelIndex index,
                          const InferenceOptions& options, const std::stop_token& stop = {});
    Analysis analyse(const Model& model, const InferenceOptions& options = {},
                     const std::stop_token& stop = {});
    Analysis analyse(ModelIndex index, const InferenceOptions& options,
                     const std::stop_token& stop);

    /// The same, but it visits only the nodes edited since `earlier`, and what their changes reach.
    Analysis update(const Analysis& earlier, ModelIndex index, const InferenceOptions& options = {},
                    const std::stop_token& stop = {});

    /// How often a rule had to run.
    std::size_t evaluations() const { return cache_->evaluations(); }

private:
    TypedGraph infer(ModelIndex index, InferenceOptions options, const std::stop_token& stop,
                     const TypedGraph* earlier);
    void trimCache(const Model& model, const InferenceOptions& options);

    /// Those that the cached outcomes belong to.
    Registry operators_ = builtInOperators();
    std::shared_ptr<OutcomeCache> cache_ = std::make_shared<OutcomeCache>();
    LabelCheck labelCheck_;
};

inline Analysis analyse(const Model& model, const InferenceOptions& options = {})
{
    return Inferencer().analyse(model, options);
}

} // namespace fixpoint
