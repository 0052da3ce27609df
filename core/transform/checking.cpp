#include "core/transform/checking.h"

#include "core/edit/declare.h"
#include "core/infer/analysis.h"
#include "core/support/refuse.h"

#include <spdlog/spdlog.h>

namespace fixpoint {
namespace {

/// ONNX Runtime believes declared types, so those that edits have made stale would mislead it.
Model readyToRun(const Model& model)
{
    return withCurrentDeclarations(
        Inferencer().types(model, {.staleBeforeEdits = std::set<ValueId>{}}));
}

/// One that has nothing to compare leaves the verdict to the other.
Judgement worseOf(Judgement first, Judgement second)
{
    const bool takesSecond =
        first.outputs.empty() ? first.ground <= Ground::NotRun : second.ground > first.ground;
    Judgement& worse = takesSecond ? second : first;
    worse.outputs.append_range((takesSecond ? first : second).outputs);
    return std::move(worse);
}

} // namespace

bool Attempt::isObjected() const
{
    return !edited.promise.changesNumbers && judgement.ground >= Ground::NoKernel;
}

bool Attempt::isRefused() const
{
    if (edited.promise.changesNumbers)
        return judgement.ground == Ground::Fails && !judgement.hasRun;
    return judgement.verdict() == Verdict::Differs;
}

Retrial::Retrial(ModelIndex before, VerifyOptions options, Context context)
    : before_(std::move(before)),
      options_{.bindings = std::move(options.bindings),
               .inputs = std::move(options.inputs),
               .seed = options.seed,
               .against = readyToRun(before_.model()),
               .tolerance = options.tolerance,
               .settings = std::move(options.settings),
               .samples = std::move(options.samples)},
      context_(std::move(context))
{
    context_.runtime = std::make_shared<const RunSettings>(options_.settings);
    // A size that a transform opens has no number but the old one to be compared at.
    const InputSizes sizes(before_, {});
    std::erase_if(options_.bindings,
                  [&](const auto& binding) { return !sizes.find(binding.first); });
}

Attempt Retrial::attempt(const Edit& transform) const
{
    return attemptWith(transform, options_);
}

Attempt Retrial::attemptOnWitness(const Edit& transform) const
{
    VerifyOptions options = options_;
    options.loadsByDefault = objected.judgement.ground == Ground::Fails;
    if (objected.judgement.inputs) {
        options.inputs = objected.judgement.inputs->other;
        options.bindings.clear();
        options.samples.reset();
    }
    return attemptWith(transform, std::move(options));
}

Attempt Retrial::attemptWith(const Edit& transform, VerifyOptions options) const
{
    Attempt result{orRefuse(apply(before_, transform, context_))};
    const Promise& promise = result.edited.promise;
    const Model model = readyToRun(result.edited.model);
    options.ports = promise.ports;
    if (promise.samples)
        options.samples = promise.samples;
    if (promise.tolerance) {
        options.tolerance = promise.tolerance;
        options.looksInside = false;
    }
    result.judgement = promise.ownJudge ? promise.ownJudge(model, options, context_)
                                        : judge(model, options, context_);
    if (promise.addedPart) {
        options.against = promise.addedPart->source;
        options.ports = promise.addedPart->ports;
        options.samples.reset();
        result.judgement = worseOf(std::move(result.judgement), judge(model, options, context_));
    }
    if (!promise.beyondSource.empty() && result.judgement.verdict() == Verdict::Same) {
        result.judgement.ground = Ground::NotRun;
        result.judgement.reason = promise.beyondSource;
    }
    if (context_.stop.stop_requested())
        refuse("The check was cancelled");
    spdlog::debug("Checked {}: {}", transform.info().name, result.judgement.reason);
    return result;
}

Attempt applyChecked(const ModelIndex& before, Edit& transform, const VerifyOptions& options,
                     const Context& context)
{
    // A retreat answers one trial, and another may then object.
    constexpr int mostRetreats = 3;
    Retrial retrial(before, options, context);
    Attempt best = retrial.objected = retrial.attempt(transform);
    Edit careful = transform;
    std::vector<std::string> notes;
    for (int round = 0; round < mostRetreats && retrial.objected.isObjected(); ++round) {
        const std::optional<std::string> note = careful.retreat(retrial);
        if (!note)
            break;
        notes.push_back(*note);
        retrial.objected = retrial.attempt(careful);
        if (retrial.objected.judgement.verdict() < best.judgement.verdict()) {
            transform = careful;
            best = retrial.objected;
            best.edited.notes.append_range(notes);
        }
    }
    return best;
}

} // namespace fixpoint
