#include "core/compare/judge.h"

#include "core/compare/arrays.h"
#include "core/compare/hearing.h"
#include "core/compare/measure.h"
#include "core/infer/analysis.h"
#include "core/run/pieces.h"
#include "core/samples/sample_feed.h"
#include "core/support/refuse.h"

namespace fixpoint {
namespace {

/// A proof says nothing of a file's form, and the trials run 16-bit floats with Casts around them.
/// So neither shows that the model works as it is.
void requireLoading(const Model& model, const VerifyOptions& options, const Context& context,
                    Judgement& judgement)
{
    const bool isOnlyProven = judgement.ground == Ground::Proven && !judgement.hasRun;
    const bool isNarrow = judgement.hasRun && judgement.tolerance() >= toleranceOf(DType::Float16);
    if (!options.loadsByDefault || judgement.verdict() == Verdict::Differs ||
        (!isOnlyProven && !isNarrow))
        return;
    RunSettings settings = options.settings;
    settings.optimisation = isNarrow ? Optimisation::All : Optimisation::None;
    const auto load = [&](const Model& whole, const NamedTensors TrialInputs::* side) -> Result<> {
        const Context quiet = context.part(1, 1);
        if (weightBytesOf(whole) > largestWholeRun)
            return loadInRuntime(trivialModelLike(whole), settings, quiet);
        if (!judgement.inputs)
            return loadInRuntime(whole, settings, quiet);
        return runModel(whole, (*judgement.inputs).*side, quiet, settings)
            .transform([](const auto&) {});
    };
    const Result<> loaded = load(model, &TrialInputs::own);
    if (loaded)
        return;
    const bool didSourceLoad = options.against && load(*options.against, &TrialInputs::other);
    if (isNarrow && options.against && !didSourceLoad)
        return;
    judgement.reason =
        asSentence((isNarrow ? "With its default options, "
                             : "It is computed in the same way, but was not loaded. ") +
                   loaded.error().message);
    if (options.against && !didSourceLoad)
        judgement.ground = Ground::NotRun;
    else if (isBeyondRuntime(loaded.error(), model, settings, context))
        judgement.ground = Ground::NoKernel;
    else
        judgement.ground = Ground::Fails;
}

} // namespace

Judgement judge(const Model& model, const VerifyOptions& options, const Context& context)
{
    Judgement judgement = orUndecided([&] {
        if (!options.arrays.empty() || !options.hasReference())
            return judgeByArrays(model, withFirstSample(model, options, context), context);
        return judgeModels(model, withOtherModel(model, options, context), context,
                           Subject::WholeModels);
    });
    requireLoading(model, options, context, judgement);
    return judgement;
}

VerifyOptions withFirstSample(const Model& model, VerifyOptions options, const Context& context)
{
    if (const std::shared_ptr<const Samples> samples = std::exchange(options.samples, nullptr)) {
        SampleFeed feed(*samples, Inferencer().types(model, {.bindings = options.bindings}),
                        context, options.inputs);
        options.inputs = feed.spread(1).begin()->second;
    }
    return options;
}

VerifyOptions withOtherModel(const Model& model, VerifyOptions options, const Context& context)
{
    if (!options.otherSettings)
        return options;
    options.against = options.against.value_or(model);
    if (options.otherSettings->optimisation != Optimisation::None) {
        options.against =
            orRefuse(optimisedByRuntime(*options.against, *options.otherSettings, context));
        options.otherSettings->optimisation = Optimisation::None;
    }
    return options;
}

} // namespace fixpoint
