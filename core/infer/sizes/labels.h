#pragma once

#include "core/infer/types/typed_graph.h"

// A label is the name of an input's axis that is a formula, such as "past + 1". It is a claim,
// which the graph may contradict.

namespace fixpoint {

/// True of every model that has one, and of few others.
bool mayHaveLabels(const ModelIndex& index);

/// Whether a label might be to blame for an error or a requirement. `types` must be inferred
/// without bindings or facts, and with every label believed.
bool doubtsLabels(const TypedGraph& types);

/// Infers a model with each label as a size of its own, to learn what the graph needs there.
class LabelCheck {
public:
    /// Of `options`, the bindings and facts make no difference.
    WrongLabels run(const ModelIndex& index, InferenceOptions options,
                    const std::shared_ptr<OutcomeCache>& cache, const std::stop_token& stop);

private:
    /// From the last run, so that the next visits only what was edited since.
    std::optional<TypedGraph> believed_;
    std::optional<TypedGraph> freed_;
    /// Its result, unless it was stopped. That serves again while only the sizes change.
    std::optional<WrongLabels> found_;
};

/// The sizes as inference takes them under these bindings.
InputSizes checkedSizes(const ModelIndex& index, const Bindings& bindings);

/// A warning for each wrong label, whose condition says what the label should be.
std::vector<Problem> labelWarnings(const TypedGraph& types);

} // namespace fixpoint
