#include "core/transform/quantise/quantise.h"

#include "core/compare/judgement.h"
#include "core/compare/measure.h"
#include "core/edit/declare.h"
#include "core/support/parallel.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/constant_inputs.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/opset.h"
#include "core/transform/quantise/budget.h"
#include "core/transform/quantise/equalising.h"
#include "core/transform/quantise/recipe_choice.h"
#include "core/transform/simplify/simplify.h"
#include "core/transform/target/target.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The first with a scale for each channel.
constexpr int opsetOfChannelScales = 13;

/// Leaves weights where a layer reads them, and each stored once.
void prepare(Draft& draft)
{
    if (draft.types().hasErrors())
        refuse("Mend the model's errors first: it must run to be quantised");
    if (!draft.model().functions->empty())
        InlineFunctions::apply(draft);
    if (const int opset = defaultOpset(draft.model(), Model::mainGraph);
        opset < opsetOfChannelScales) {
        SetOpset{.version = opsetOfChannelScales}.apply(draft);
        draft.settle();
        draft.note(fmt::format("The opset rises from {} to {}.", opset, opsetOfChannelScales));
    }
    if (const std::size_t count = makeWeightsConstant(draft, DType::Float32))
        draft.note(fmt::format("The list of inputs loses {}, which callers could override.",
                               counted(count, "stored weight")));
    // Its rewrites would bury those of the quantiser.
    draft.model() = orRefuse(apply(draft.before(), Simplify{}, draft.context())).model;
    draft.settle();
}

std::vector<ValueId> inputsOf(std::span<const Layer> layers, const Model& model)
{
    std::vector<ValueId> inputs;
    for (const Layer& layer : layers) {
        for (const Reader& reader : layer.readers) {
            if (reader.role != LayerRole::Lookup)
                inputs.push_back(model.nodes[reader.node].input(0));
        }
    }
    return inputs;
}

/// All that the form needs the numbers of.
std::vector<ValueId> watchedFor(const Recipe& recipe, std::span<const Layer> layers,
                                const TypedGraph& types)
{
    std::set<ValueId> watched(std::from_range, inputsOf(layers, types.model()));
    if (recipe.form == QuantisedForm::Static)
        watched.insert_range(IntegerChain(types, layers).origins());
    return {std::from_range, watched};
}

std::vector<double> multiplicationsOf(std::span<const Layer> layers, const TypedGraph& atSizes)
{
    std::vector<double> counts;
    for (const Layer& layer : layers) {
        const Reader& lead = layer.lead();
        const Type result = commonType(atSizes, atSizes.model().nodes[lead.node].output(0));
        const auto elements =
            static_cast<double>(result.elementCount().number().value_or(layer.rows()));
        counts.push_back(
            lead.role == LayerRole::Lookup ? 0 : elements * static_cast<double>(layer.columns()));
    }
    return counts;
}

FittedModel fitLayers(const std::vector<Layer>& layers, const TypedGraph& types,
                      const Calibration& calibration, const Recipe& recipe, const Context& context)
{
    const bool isStatic = recipe.form == QuantisedForm::Static;
    FittedModel fitted{
        types.index(), layers, {IntegerChain(types, isStatic ? layers : std::span<const Layer>())}};
    if (isStatic)
        fitted.activations.scales =
            scalesOf(watchedFor(recipe, layers, types), calibration, recipe);
    fitted.rungs.resize(layers.size());
    std::atomic<std::size_t> done = 0;
    forEachInParallel(layers.size(), [&](std::size_t layer) {
        if (context.stop.stop_requested())
            refuse("The edit was cancelled");
        fitted.rungs[layer] =
            rungsOf(layers[layer], fitted.index, calibration, fitted.activations, recipe);
        context.progress(static_cast<double>(++done) / static_cast<double>(layers.size()));
    });
    return fitted;
}

/// From the harm of each layer at its narrowest, and what each method has done for the layer's own
/// result.
void tellGains(Draft& draft, const FittedModel& fitted, std::span<const double> harms,
               const std::unordered_map<NodeId, double>& leftByEqualising)
{
    static const std::map<Method, std::string_view> titles{
        {Method::Channels, "a scale for each channel"},
        {Method::Equalise, "equalised channels"},
        {Method::Ranges, "searched ranges"},
        {Method::Rounding, "rounding against the inputs"}};
    std::map<Method, double> before;
    for (const auto& [layer, rungs, harm] : std::views::zip(fitted.layers, fitted.rungs, harms)) {
        const Rung& rung = rungs[0];
        double error = rung.error;
        double factor = 1;
        for (const Method method : titles | std::views::keys | std::views::reverse) {
            if (const auto found = rung.errorBefore.find(method); found != rung.errorBefore.end())
                error = found->second;
            if (const auto left = leftByEqualising.find(layer.lead().node);
                method == Method::Equalise && left != leftByEqualising.end())
                factor = 1 / left->second;
            before[method] += rung.error > 0 ? harm * factor * error / rung.error : harm;
        }
    }
    draft.startRound();
    std::vector<std::string> steps;
    for (auto each = before.begin(); each != before.end(); ++each) {
        const double after = std::next(each) == before.end()
                                 ? std::ranges::fold_left(harms, 0.0, std::plus())
                                 : std::next(each)->second;
        if (after >= each->second)
            continue;
        steps.push_back(fmt::format("{} from {} to {}", titles.at(each->first),
                                    asPercent(std::sqrt(each->second)),
                                    asPercent(std::sqrt(after))));
        draft.record(
            {"fit weights", fitted.layers[0].lead().node, "The error goes, with " + steps.back()});
    }
    if (!steps.empty())
        draft.note(fmt::format("With all layers narrow, the estimated error goes with {}.",
                               fmt::join(steps, ", with ")));
}

void tellSchemes(Draft& draft, const FittedModel& fitted, const Widths& widths)
{
    std::map<Scheme, std::size_t> counts;
    for (const auto& [rungs, width] : std::views::zip(fitted.rungs, widths))
        ++counts[rungs[width].scheme];
    std::vector<std::string> parts;
    for (const auto& [scheme, count] : counts)
        parts.push_back(fmt::format("{} {}", count == 1 ? "one" : fmt::format("each of {}", count),
                                    outcomeOf(scheme)));
    draft.note(
        fmt::format("There are {}: {}.", counted(widths.size(), "layer"), fmt::join(parts, "; ")));
}

void fallShortOfTarget(Draft& draft, const std::string& name, std::size_t oldNodes)
{
    for (const Warning& unsupported : unsupportedIn(draft.types(), orRefuse(loadTarget(name)))) {
        if (unsupported.node && unsupported.node.index >= oldNodes)
            return draft.fallShort(
                fmt::format("The target does not take this form. {}.", unsupported.text));
    }
}

} // namespace

FIXPOINT_EDIT(Quantise)

Parameters Quantise::parameters()
{
    return {
        takes("samples", &samples,
              "Real inputs: a folder of images, sounds or .npz files, or lines of text")
            .labelled("Samples", Parameter::Among::Samples),
        takes("form", &form,
              "dynamic, static or weights; auto takes what suits the model and the target")
            .labelled("Form")
            .choosing({"auto", "dynamic", "static", "weights"}),
        takes("megabytes", &megabytes,
              "The largest size of the file with its weights, in 10^6 bytes; 0 for none")
            .labelled("Megabytes"),
        takes("tolerance", &tolerance,
              "The error that an output may have, such as 0.02; 0 for none")
            .labelled("Tolerance"),
        takes("slowdown", &slowdown,
              "Without a tolerance, the share that wider layers may add to the time of all layers")
            .labelled("Slowdown"),
        takes("target", &target, "The built-in target, or its file, whose rules the result follows")
            .labelled("Target"),
        takes("seven_bits", &hasSevenBits,
              "Take 7 bits for weights, which x86-64 without VNNI needs"),
        takes("pin", &pins,
              "Each is NAME=BITS, for an operator, a node or a module, with 4, 8 or 32 bits")
            .labelled("Pins"),
        takes("skip", &skip, "The methods to leave out")
            .labelled("Methods")
            .choosing({methodNames.begin(), methodNames.end()})};
}

void Quantise::pin(std::string_view name, int bits)
{
    std::erase_if(pins,
                  [&](std::string_view old) { return old.substr(0, old.rfind('=')) == name; });
    pins.push_back(fmt::format("{}={}", name, bits));
}

void Quantise::apply(Draft& draft) const
{
    for (const double number : {megabytes, tolerance, slowdown}) {
        if (!(number >= 0))
            refuse("A size, a tolerance and a slowdown are numbers from 0 up, not {}", number);
    }
    const Context& context = draft.context();
    prepare(draft);
    std::vector<Layer> layers = layersOf(draft.types());
    if (layers.empty())
        refuse("The model has no MatMul, Gemm, Conv or Gather with float32 weights. "
               "convert_to_float32 and remove_quantisation lead back to those");
    std::ignore = pinnedBitsOf(pins, layers, draft.model());
    Recipe recipe = recipeFor(*this, layers, draft);
    const SampleSets sets =
        readSampleSets(samples, watchedFor(recipe, layers, draft.types()), draft);

    std::unordered_map<NodeId, double> leftByEqualising;
    if (recipe.methods.contains(Method::Equalise) && recipe.form != QuantisedForm::Weights) {
        leftByEqualising =
            equaliseChannels(draft, layers,
                             Calibration(draft.types(), sets, inputsOf(layers, draft.model()),
                                         context.part(0, 0.15)),
                             recipe);
        layers = layersOf(draft.types());
    }
    const Calibration calibration(draft.types(), sets, watchedFor(recipe, layers, draft.types()),
                                  context.part(0.2, 0.3));
    FittedModel fitted =
        fitLayers(layers, draft.types(), calibration, recipe, context.part(0.3, 0.6));
    if (recipe.form == QuantisedForm::Dynamic && megabytes > 0 &&
        isAbove(megabytes, fitted.at(Widths(layers.size()), true, context))) {
        draft.note("With 8 bits the file would be too large, so the layers start at 4.");
        recipe.startsAtFourBits = true;
        fitted = fitLayers(layers, draft.types(), calibration, recipe, context.part(0.3, 0.6));
    }
    const std::vector<double> multiplications = multiplicationsOf(fitted.layers, sets.types);
    const std::vector<double> harms =
        fitted.measureHarms(calibration, std::ranges::fold_left(multiplications, 0.0, std::plus()),
                            context.part(0.6, 0.9));
    tellGains(draft, fitted, harms, leftByEqualising);

    BudgetSolver solver(*this, recipe, fitted, calibration, multiplications, harms, draft);
    solver.solve(context.part(0.9, 1));
    tellSchemes(draft, fitted, solver.widths());
    fallShortOfTarget(draft, target, fitted.index.model().nodes.size());
    draft.promise() = {.changesNumbers = true,
                       .samples = sets.reported,
                       .tolerance = tolerance > 0 ? tolerance : toleranceOf(DType::BFloat16)};
}

} // namespace fixpoint
