#pragma once

#include "core/compare/judgement.h"
#include "core/edit/promise.h"
#include "core/infer/options.h"
#include "core/run/runner.h"

// The one call that says whether a model computes what it should.

namespace fixpoint {

class Samples;

struct VerifyOptions {
    Bindings bindings;
    /// They stay the same in every trial. Any other input is made up.
    NamedTensors inputs;
    std::uint64_t seed = 0;
    /// A model whose results must be the same.
    std::optional<Model> against;
    /// For `Deviation::error`. Nothing takes that of the narrowest type on the way to each output.
    std::optional<double> tolerance;
    /// In place of a model: what some of the values should be, under any names.
    NamedTensors arrays;
    RunSettings settings;
    /// For the other side. Without another model, this one is compared with itself.
    std::optional<RunSettings> otherSettings;
    /// Each step but the first takes its cache or state from the outputs of the one before.
    int steps = 1;
    /// Whether to check that it also loads with ONNX Runtime's default options.
    bool loadsByDefault = true;
    /// False for a model whose inner values are meant to differ, as a quantised one's are.
    bool looksInside = true;
    PortMap ports;
    /// If there are any, they are the ordinary trials.
    std::shared_ptr<const Samples> samples;

    bool hasReference() const { return against || otherSettings || !arrays.empty(); }
};

/// Without a reference the model is only run, and the best verdict is undecided. That is also the
/// verdict once it is cancelled.
Judgement judge(const Model& model, const VerifyOptions& options, const Context& context);

/// For work that takes one run: the first sample that can be read joins the inputs. Throws a
/// Refusal where there is none.
VerifyOptions withFirstSample(const Model& model, VerifyOptions options, const Context& context);

/// Observing a value keeps a runtime from fusing its node. So where the other side is to be
/// optimised, these options have the graph that the runtime makes of it. Throws a Refusal.
VerifyOptions withOtherModel(const Model& model, VerifyOptions options, const Context& context);

} // namespace fixpoint
