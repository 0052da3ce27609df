#include "core/transform/quantise/recipe_choice.h"

#include "core/edit/draft.h"
#include "core/io/onnx_text.h"
#include "core/ir/port_roles.h"
#include "core/run/runner.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/target/target.h"

#include <ranges>

namespace fixpoint {
namespace {

bool takes(const Target& target, std::string_view graph)
{
    const Model model = orRefuse(parseModelText(
        fmt::format(R"(<ir_version: 8, opset_import: ["" : 13, "com.microsoft" : 1]> {})", graph)));
    return std::ranges::none_of(unsupportedIn(Inferencer().types(model), target),
                                [](const Warning& each) { return static_cast<bool>(each.node); });
}

bool takesZeroPoints(const Target& target)
{
    return takes(target, R"(g (float[1,8] x) => (float[1,8] y) <float s = {0.5}, uint8 z = {3}> {
        q = QuantizeLinear (x, s, z)  y = DequantizeLinear (q, s, z) })");
}

bool takesRuntimesOperators(const Target& target)
{
    return takes(target, R"(g (float[1,32] x, uint8[1,1,16] w, float[1,1] s) => (float[1,1] y) {
        y = com.microsoft.MatMulNBits <K = 32, N = 1, block_size = 32> (x, w, s) })");
}

/// Without VNNI, x86-64 adds two products of 8 bits in 16 bits.
bool productsSaturate(const Context& context)
{
    const Model model = orRefuse(parseModelText(R"(<ir_version: 8, opset_import: ["" : 13]>
        g (uint8[2,2] x) => (int32[2,2] y) <int8[2,2] w = {127, 127, 127, 127}> { y = MatMulInteger (x, w) })"));
    const Tensor brightest = tensorOfRaw(DType::UInt8, {2, 2}, std::string(4, '\xff'));
    const NamedTensors outputs =
        orRefuse(runModel(model, {{"x", brightest}}, context, settingsIn(context)));
    return orRefuse(integersOf(outputs.at("y"))).at(0) != std::int64_t{2} * 255 * 127;
}

bool isMostlyConvolutions(std::span<const Layer> layers)
{
    const auto convolves = [](const Layer& layer) { return layer.has(LayerRole::Convolution); };
    return 2 * std::ranges::count_if(layers, convolves) > std::ssize(layers);
}

QuantisedForm formFor(const Quantise& request, const Target& target, std::span<const Layer> layers,
                      bool isDecoder, Draft& draft)
{
    using enum QuantisedForm;
    static const std::map<std::string_view, QuantisedForm> forms{
        {"dynamic", Dynamic}, {"static", Static}, {"weights", Weights}};
    if (const auto named = forms.find(request.form); named != forms.end()) {
        if (named->second != Static && !takesRuntimesOperators(target))
            refuse(
                "The form {} needs operators of ONNX Runtime that {} lacks; take the form static",
                request.form, printable(target.title));
        return named->second;
    }
    if (request.form != "auto")
        refuse("The form is auto, dynamic, static or weights, not {}", inQuotes(request.form));
    const auto choose = [&](std::string_view form, std::string_view reason) {
        draft.note(fmt::format("The form is {}, since {}.", form, reason));
        return forms.at(form);
    };
    if (!takesRuntimesOperators(target))
        return choose("static", printable(target.title) + " takes no other");
    if (isDecoder)
        return choose("weights", "the model is a decoder");
    if (!isMostlyConvolutions(layers))
        return choose("dynamic", "most layers are matrix products");
    if (request.samples.empty())
        return choose("dynamic",
                      "there are no samples. With some, the convolutions would get quicker too");
    return choose("static", "most layers are convolutions");
}

std::set<Method> methodsFor(const Quantise& request)
{
    std::set methods{Method::Channels, Method::Equalise, Method::Ranges, Method::Rounding};
    for (const std::string& name : request.skip) {
        const auto* found = std::ranges::find(methodNames, name);
        if (found == methodNames.end())
            refuse("No method is called {}; there are {}", inQuotes(name),
                   fmt::join(methodNames, ", "));
        methods.erase(static_cast<Method>(found - methodNames.begin()));
    }
    if (request.samples.empty()) {
        methods.erase(Method::Equalise);
        methods.erase(Method::Rounding);
    }
    return methods;
}

} // namespace

Recipe recipeFor(const Quantise& request, std::span<const Layer> layers, Draft& draft)
{
    const Target target = orRefuse(loadTarget(request.target));
    const auto isCache = [&](const Declaration& output) {
        return roleOfPort(draft.nameOf(output.value)) == PortRole::Cache;
    };
    Recipe recipe{.isDecoder = std::ranges::any_of(*draft.model().main().outputs, isCache),
                  .methods = methodsFor(request)};
    recipe.form = formFor(request, target, layers, recipe.isDecoder, draft);
    if (recipe.form == QuantisedForm::Static && request.samples.empty())
        refuse("The form static needs samples: scales from random inputs would not fit real ones");
    if (request.samples.empty())
        draft.note("Without samples, the weights are only rounded to the nearest, and the layers "
                   "are ranked on random inputs.");
    recipe.hasZeroPointsOfZero = recipe.form == QuantisedForm::Static && !takesZeroPoints(target);
    if (recipe.hasZeroPointsOfZero)
        draft.note(fmt::format("Activations are int8 with zero points of 0, as {} needs.",
                               printable(target.title)));
    recipe.avoidsSaturation = request.hasSevenBits;
    if (recipe.form == QuantisedForm::Weights || recipe.hasZeroPointsOfZero || request.hasSevenBits)
        return recipe;
    recipe.avoidsSaturation = productsSaturate(draft.context());
    draft.note(recipe.avoidsSaturation
                   ? "Weights take 7 bits, since this CPU's 8-bit products saturate."
                   : "It assumes a CPU like this one, whose 8-bit products do not saturate. For "
                     "x86-64 without VNNI, give seven_bits.");
    return recipe;
}

} // namespace fixpoint
