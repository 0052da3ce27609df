#include "core/api/model_state.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/simplify/simplify.h"

#include <ranges>

// What the arguments of onnxsim come to.

namespace fixpoint::api {
namespace {

constexpr auto constantFolding = std::to_array<std::string_view>(
    {"evaluate constants", "fold known values", "fold reshape target", "fold expand target"});

/// The start of an optimiser's name, and a pattern that does its work. Most optimisers of onnxsim
/// have no such pattern, and so nothing to skip.
constexpr auto patternsOfOptimisers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"eliminate_common_subexpression", "merge duplicates"},
    {"eliminate_deadend", "remove unused"},
    {"eliminate_duplicate_initializer", "merge constants"},
    {"eliminate_duplicate_initializer", "merge weights"},
    {"eliminate_identity", "remove no-op"},
    {"eliminate_if_with_const_cond", "inline decided branch"},
    {"eliminate_nop_with_unit", "remove neutral operation"},
    {"eliminate_nop_", "remove no-op"},
    {"fuse_add_bias_into_conv", "fold scale or bias"},
    {"fuse_attention", "fuse attention"},
    {"fuse_bn_into_conv", "fold batch normalization"},
    {"fuse_concat_into_reshape", "fold reshape target"},
    {"fuse_consecutive_concats", "merge concats"},
    {"fuse_consecutive_slices", "merge slices"},
    {"fuse_consecutive_squeeze", "merge reshapes"},
    {"fuse_consecutive_transposes", "merge transposes"},
    {"fuse_consecutive_unsqueezes", "merge reshapes"},
    {"fuse_gelu", "fuse gelu"},
    {"fuse_layer_norm", "fuse layer normalization"},
    {"fuse_matmul_add_bias_into_gemm", "make gemm"},
    {"fuse_pad_into_", "fold padding"},
    {"fuse_rms_norm", "fuse rms normalization"},
});

std::vector<std::string> skippedPatterns(const OnnxsimRequest& request)
{
    std::vector<std::string> skip = request.skip;
    for (const std::string& name : patternNames()) {
        const bool folds = std::ranges::contains(constantFolding, name);
        // What folding leaves behind must go too.
        if (folds ? !request.foldsConstants : !request.optimises && name != "remove unused")
            skip.push_back(name);
    }
    for (const std::string& optimiser : request.skippedOptimisers) {
        for (const auto& [start, pattern] : patternsOfOptimisers) {
            if (optimiser.starts_with(start))
                skip.emplace_back(pattern);
        }
    }
    return skip;
}

const Declaration& inputCalled(const ModelIndex& index, const std::string& name)
{
    std::vector<const Declaration*> found;
    for (const Declaration& input : *index.model().main().inputs) {
        if (name.empty() ? !index.initializerOf(input.value)
                         : index.model().values[input.value].name == name)
            found.push_back(&input);
    }
    if (found.size() != 1 && name.empty())
        refuse("The model has {}, so a shape needs the name of its input",
               counted(found.size(), "input"));
    if (found.empty())
        refuse("The model has no input called {}", inQuotes(name));
    return *found.front();
}

Type typeWithSizes(const ModelIndex& index, const Declaration& input,
                   std::span<const std::int64_t> sizes)
{
    Shape shape = input.type.shape.value_or(Shape(sizes.size(), Dim::unknown()));
    if (shape.size() != sizes.size())
        refuse("The input {} is {}, and so cannot get the shape {}",
               inQuotes(index.model().values[input.value].name), input.type, sizes);
    for (const auto [dim, size] : std::views::zip(shape, sizes)) {
        if (size > 0)
            dim = size;
    }
    return Type::tensor(input.type.dtype, std::move(shape));
}

std::vector<EditRequest> portEditsFor(const ModelIndex& index, const OnnxsimRequest& request)
{
    std::vector<EditRequest> edits;
    for (const auto& [name, sizes] : request.inputShapes) {
        const Declaration& input = inputCalled(index, name);
        edits.push_back({"set_type",
                         {{"value", index.model().values[input.value].name},
                          {"type", toString(typeWithSizes(index, input, sizes))}}});
    }
    for (const std::string& name : request.unusedOutputs)
        edits.push_back({"remove_port", {{"side", "output"}, {"value", name}}});
    return edits;
}

std::vector<EditRequest> transformsFor(const ModelIndex& index, const OnnxsimRequest& request)
{
    const auto mayBeOverridden = [&](const Initializer& each) {
        return !index.isStoredConstant(each.value);
    };
    std::vector<EditRequest> edits;
    if (request.freezesWeights &&
        std::ranges::any_of(*index.model().main().initializers, mayBeOverridden))
        edits.push_back({"freeze_weights"});
    if (request.inlinesFunctions && !index.model().functions->empty())
        edits.push_back({"inline_functions"});
    if (request.opset)
        edits.push_back({"set_opset", {{"version", *request.opset}}});
    edits.push_back({"simplify", {{"skip", skippedPatterns(request)}}});
    return edits;
}

void bindTestShapes(const ModelState& state, const OnnxsimRequest::Shapes& shapes,
                    Bindings& bindings)
{
    for (const auto& [name, sizes] : shapes) {
        const Declaration& input = inputCalled(state.index(), name);
        const Type tested = typeWithSizes(state.index(), input, sizes);
        const Shape open = state.analysis().type(input.value).shape.value_or(Shape());
        for (const auto [dim, size] : std::views::zip(open, *tested.shape)) {
            if (dim.symbol() && size.isNumber())
                bindings[dim.symbol()->name] = *size.number();
        }
    }
}

} // namespace

Expected<Model> Model::simplifiedAsAsked(const OnnxsimRequest& request,
                                         const CheckRequest& check) const
{
    return tryTo([&] {
        // The check holds the result against the source with its new ports.
        const ModelState source(revised(*state_,
                                        revisionFor(*state_, portEditsFor(state_->index(), request),
                                                    planFor(*state_, {.isOn = false})),
                                        {}));
        EditPlan plan = planFor(source, check);
        bindTestShapes(source, request.testShapes, plan.options.bindings);
        return Model(std::make_shared<ModelState>(
            revised(source, revisionFor(source, transformsFor(source.index(), request), plan),
                    plan.notes, check.keepsRefused)));
    });
}

} // namespace fixpoint::api
