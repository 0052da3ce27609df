#include "core/edit/declare.h"
#include "core/edit/interface_edits.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/decoder/decoder_ports.h"
#include "core/transform/decoder/fix_cache.h"
#include "core/transform/decoder/positions.h"

// The source is bound to a short cache. The result gets nodes around it that give it the same
// ports: they pad the mask with zeros, and the cache with copies of its first token. Any fixed
// number might get no attention, and so hide a mask that does nothing.

namespace fixpoint {
namespace {

constexpr std::int64_t mostFilledPlaces = 3;

/// Callers then give only the last `kept` places of the input.
void padInput(Draft& draft, ValueId input, std::size_t axis, std::int64_t kept, const char* mode)
{
    Type type = declaredInputType(draft.model(), input);
    std::vector<std::int64_t> pads(2 * type.shape->size());
    pads[axis] = type.shape->at(axis).number().value() - kept;
    const ValueId amounts = draft.addConstant(Model::mainGraph, "pads", integerVector(pads));
    const ValueId padded = draft.addOperation(Model::mainGraph, "Pad", {input, amounts},
                                              {Attribute::of("mode", std::string(mode))});
    for (const Use& use : draft.before().uses(input))
        draft.rewire(use.node).inputs[use.input] = padded;
    type.shape->at(axis) = kept;
    SetType{input, type}.apply(draft);
}

void fillInput(Draft& draft, ValueId input, double number)
{
    const Type type = draft.types().type(input);
    const std::vector<double> numbers(
        static_cast<std::size_t>(type.elementCount().number().value()), number);
    std::erase_if(draft.graph(Model::mainGraph).inputs.edit(),
                  [&](const Declaration& each) { return each.value == input; });
    draft.defineConstant(input, tensorOfReals(type.dtype, numbersOf(*type.shape).value(), numbers));
    draft.settle();
}

/// One sample, and for a merged decoder a later step.
void narrowToOneCase(Draft& draft)
{
    const ValueId words = newTokensOf(draft.model());
    if (!draft.types().type(words).shape->front().isNumber())
        bindAxis(draft, words, 0, 1);
    if (const ValueId flag = inputWithRole(draft.model(), PortRole::CacheSwitch))
        fillInput(draft, flag, 1);
}

Model finishedForRun(Draft& draft)
{
    draft.settle();
    return withCurrentDeclarations(draft.types());
}

/// Inside, the two models are meant to differ in every length.
Judgement byOutputsAlone(Judgement judgement, std::int64_t filled)
{
    const auto agrees = [](const OutputVerdict& output) {
        const bool hasInnerDoubt =
            output.ground == Ground::Hidden || output.ground == Ground::Unshown;
        return output.verdict() == Verdict::Same ||
               (hasInnerDoubt && output.error && *output.error <= output.tolerance);
    };
    if (judgement.outputs.empty() || !std::ranges::all_of(judgement.outputs, agrees))
        return judgement;
    judgement.ground = Ground::Measured;
    judgement.reason = fmt::format(
        "A step after {} gives the source's outputs, with an error of {}.",
        counted(static_cast<std::size_t>(filled), "token"), asPercent(judgement.error()));
    for (OutputVerdict& output : judgement.outputs) {
        output.ground = Ground::Measured;
        output.reason = judgement.reason;
    }
    return judgement;
}

} // namespace

Judgement judgeFixedCache(const Model& model, const VerifyOptions& given, const Context& context)
{
    VerifyOptions options = given;
    Draft source(ModelIndex(options.against.value()), context);
    Draft fixed(ModelIndex(model), context);
    const std::vector<GrowingCache> caches = growingCachesOf(source.types());
    const auto twinOf = [&](ValueId value) {
        return fixed.before().findValue(source.nameOf(value));
    };
    const auto sizeOf = [&](ValueId input, std::size_t axis) {
        return declaredInputType(model, input).shape->at(axis).number().value();
    };
    const std::int64_t tokens = sizeOf(newTokensOf(model), 1);
    const std::int64_t length = sizeOf(twinOf(caches.at(0).past), caches[0].axis);
    const std::int64_t filled = std::min(mostFilledPlaces, length - tokens);

    bindAxis(source, newTokensOf(source.model()), 1, tokens);
    bindCacheLength(source, caches, filled, tokens);
    narrowToOneCase(source);
    narrowToOneCase(fixed);

    const ValueId mask = inputWithRole(model, PortRole::Mask);
    for (const GrowingCache& cache : caches)
        cutOutput(fixed, twinOf(cache.present), cache.axis, length - filled - tokens, length);
    fixed.settle();
    for (const GrowingCache& cache : caches)
        padInput(fixed, twinOf(cache.past), cache.axis, filled, "edge");
    padInput(fixed, mask, 1, filled + tokens, "constant");
    fixed.settle();
    if (!inputWithRole(source.model(), PortRole::Mask))
        fillInput(fixed, mask, 1);
    if (const ValueId position = fixed.before().findValue(positionInput);
        position && !source.before().findValue(positionInput))
        fillInput(fixed, position, static_cast<double>(filled));

    // The user's sizes and inputs are for another step.
    options.bindings.clear();
    options.inputs.clear();
    options.samples.reset();
    // The branch for later steps returns nothing in place of the encoder's cache, unlike the
    // result.
    if (inputWithRole(model, PortRole::CacheSwitch)) {
        for (Draft* each : {&source, &fixed})
            std::erase_if(each->graph(Model::mainGraph).outputs.edit(),
                          [&](const Declaration& output) {
                              const std::string name = each->nameOf(output.value);
                              return roleOfPort(name) == PortRole::Cache &&
                                     std::ranges::none_of(caches, [&](const GrowingCache& cache) {
                                         return source.nameOf(cache.present) == name;
                                     });
                          });
    }
    options.against = finishedForRun(source);
    return byOutputsAlone(judge(finishedForRun(fixed), options, context), filled);
}

} // namespace fixpoint
