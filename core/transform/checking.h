#pragma once

#include "core/compare/judge.h"
#include "core/edit/edit.h"

// Every transform ends with the judge.

namespace fixpoint {

struct Attempt {
    Edited edited;
    Judgement judgement;

    /// Whether a change has done harm, or may have, so that a more careful result would be better.
    bool isObjected() const;
    /// Whether the result breaks its promise.
    bool isRefused() const;
};

/// Applies transforms to one model and judges the results. Each call throws a Refusal where a
/// transform cannot be done, or once it is cancelled.
class Retrial {
public:
    /// Of the options, it uses the inputs, the samples, the sizes, the tolerance and the runtime.
    Retrial(ModelIndex before, VerifyOptions options, Context context);

    /// The source, with its declarations up to date.
    const Model& source() const { return *options_.against; }
    const VerifyOptions& options() const { return options_; }
    const Context& context() const { return context_; }

    Attempt attempt(const Edit& transform) const;
    /// Sooner, on only the inputs of the trial that has shown the objection.
    Attempt attemptOnWitness(const Edit& transform) const;

    /// The attempt that a transform retreats from.
    Attempt objected;

private:
    Attempt attemptWith(const Edit& transform, VerifyOptions options) const;

    ModelIndex before_;
    VerifyOptions options_;
    Context context_;
};

/// Where the judge objects, the transform retreats and is applied again. It is left with the
/// parameters that gave the result.
Attempt applyChecked(const ModelIndex& before, Edit& transform, const VerifyOptions& options,
                     const Context& context);

} // namespace fixpoint
