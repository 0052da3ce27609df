#include "core/transform/sizes/make_dynamic.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/interface_edits.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/batch/known_choices.h"
#include "core/transform/batch/vectorise.h"
#include "core/transform/constant_inputs.h"
#include "core/transform/inline_functions.h"
#include "core/transform/sizes/axis_tracing.h"
#include "core/transform/sizes/baked_sizes.h"

#include <algorithm>

namespace fixpoint {

namespace {

/// The axes that the edit names, and the number that they have. That is 0 where none has one.
BatchInputs axesOf(const Draft& draft, const MakeDynamic& edit)
{
    if (edit.inputs.empty() || trimmed(edit.name).empty())
        refuse("At least one input, and a name for the size, are needed");
    BatchInputs axes{.fixed = 0, .name = edit.name};
    for (const ValueId input : edit.inputs) {
        const Definition& definition = draft.before().definition(input);
        if (!definition.isInput() || draft.model().values[input].graph != Model::mainGraph)
            refuse("{} is not an input of the model", inQuotes(draft.nameOf(input)));
        const Type& type = (*draft.model().main().inputs)[definition.input].type;
        const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
        if (edit.axis < -rank || edit.axis >= rank)
            refuse("{} has no axis {}", inQuotes(draft.nameOf(input)), edit.axis);
        const auto axis = static_cast<std::size_t>((edit.axis + rank) % rank);
        const Dim dim = (*type.shape)[axis];
        if (dim.isNumber() && axes.fixed > 0 && dim != axes.fixed)
            refuse("Axis {} is {} in one input and {} in another, so it is not one size", edit.axis,
                   axes.fixed, dim);
        if (dim.number() > 0)
            axes.fixed = *dim.number();
        axes.inputs[input] = axis;
    }
    return axes;
}

void setAxes(Draft& draft, const BatchInputs& axes, Dim dim)
{
    for (const auto& [input, axis] : axes.inputs) {
        Type type = (*draft.model().main().inputs)[draft.before().definition(input).input].type;
        (*type.shape)[axis] = dim;
        SetType{input, type}.apply(draft);
    }
    draft.settle();
}

Symbol nameAxes(Draft& draft, const BatchInputs& axes)
{
    setAxes(draft, axes, Dim::named(axes.name));
    const NamedSize* size = draft.types().sizes().find(axes.name);
    if (!size || !size->dim.symbol())
        refuse("The size needs a name, but {} is a placeholder or a formula", inQuotes(axes.name));
    return *size->dim.symbol();
}

/// Whether a node picks slices by indices that may be those of the old size.
bool picksSlices(const TypedGraph& types, SiteId site, std::string_view size)
{
    const Node& node = types.nodeAt(site);
    const bool takesTuples = node.is("ScatterND") || node.is("GatherND");
    if ((!takesTuples && !node.is("ScatterElements") && !node.is("Scatter") &&
         !node.is("GatherElements")) ||
        !node.input(0) || !node.input(1))
        return false;
    const Type& data = types.type(types.input(site, 0));
    const std::optional<std::size_t> axis = axisWith(data, size);
    const Attribute* given = node.attribute(takesTuples ? "batch_dims" : "axis");
    const std::int64_t first =
        given && given->get<std::int64_t>() ? *given->get<std::int64_t>() : 0;
    if (!axis)
        return false;
    if (!takesTuples)
        return std::cmp_equal(first < 0 ? first + std::ssize(*data.shape) : first, *axis);
    const Type& indices = types.type(types.input(site, 1));
    const auto columns = indices.rank() > 0 ? indices.shape->back().number() : std::nullopt;
    return std::cmp_greater_equal(*axis, first) &&
           (!columns || std::cmp_less(*axis, first + *columns));
}

void warnOfDoubts(Draft& draft, const DynamicAxis& dynamic)
{
    const TypedGraph& types = draft.types();
    const std::string name = inQuotes(dynamic.size.name);
    for (const SiteId site : types.order()) {
        const NodeId id = types.nodeIdAt(site);
        const NodeResult* result = types.at(site).result;
        if (!result || types.at(site).health == Health::Silenced)
            continue;
        if (dynamic.isRestrictedBy(result->outcome)) {
            const Outcome& outcome = result->outcome;
            const std::string& reason =
                outcome.fault ? outcome.fault->message : outcome.requirements.front().reason;
            draft.warn(id,
                       fmt::format("it does not work for every {}: {}", name, printable(reason)));
        } else if (picksSlices(types, site, dynamic.size.name)) {
            draft.warn(id, fmt::format("its indices pick along {}, and may cover only the old size",
                                       name));
        }
    }
}

/// Along a sequence or a height, mixing is what a model is for. So only the old number must go.
void openAxis(Draft& draft, const BatchInputs& axes)
{
    const TypedGraph original = draft.types();
    const auto& [input, axis] = *axes.inputs.begin();
    DynamicAxis dynamic{nameAxes(draft, axes), axes.fixed, input, static_cast<std::int64_t>(axis)};
    draft.promise().beyondSource = fmt::format(
        "The outputs are the same where {} is {}, but the source runs at no other size.",
        inQuotes(axes.name), axes.fixed);
    const std::vector<Pattern> patterns = bakedSizePatterns(dynamic, original);
    // A change inside a body is followed out of it only by the next round's inference.
    while (rewrite(draft, patterns) > 0) {
    }
    warnOfDoubts(draft, dynamic);
}

void openBatch(Draft& draft, BatchInputs batch, std::int64_t axis)
{
    // An input that has this size already takes the same samples.
    for (const Declaration& input : *draft.model().main().inputs) {
        const Shape dims = input.type.shape.value_or(Shape{});
        const auto named = std::ranges::find_if(
            dims, [&](Dim dim) { return dim.symbol() && dim.symbol()->name == batch.name; });
        if (named != dims.end())
            batch.inputs.try_emplace(input.value, named - dims.begin());
    }
    Stacking& stacking = draft.promise().ports.stacking.emplace(Stacking{.axis = axis});
    for (const auto& input : batch.inputs)
        stacking.inputs.push_back(draft.nameOf(input.first));
    setAxes(draft, batch, batch.fixed);
    if (draft.types().hasErrors())
        refuse("The model has errors, so its samples cannot be followed. Mend them first");
    settleKnownChoices(draft);
    const TypedGraph source = draft.types();
    nameAxes(draft, batch);
    vectorise(draft, source, batch);
}

/// Inference cannot refute a declared `8*H` where it finds `H*W`, so it would stay.
Model withDeclaredSize(const TypedGraph& types, std::string_view size)
{
    std::set<ValueId> values;
    for (std::uint32_t slot = 0; slot < types.slotCount(); ++slot) {
        if (axisWith(types.type(SlotId{slot}), size))
            values.insert(types.valueAt(SlotId{slot}));
    }
    return withRefreshedDeclarations(types, values);
}

} // namespace

FIXPOINT_EDIT(MakeDynamic)

std::string MakeDynamic::suggest(const Situation& now)
{
    name = "batch";
    for (const Declaration& input : *now.types.model().main().inputs) {
        if (!now.types.index().initializerOf(input.value) && input.type.rank() != 0)
            inputs.push_back(input.value);
    }
    return {};
}

std::string MakeDynamic::describe(const Model& /*before*/) const
{
    return fmt::format("Make axis {} dynamic as {}", axis, inQuotes(name));
}

void MakeDynamic::apply(Draft& draft) const
{
    if (!draft.model().functions->empty()) {
        InlineFunctions::apply(draft);
        draft.note("The functions were inlined, as each call may need its own change");
    }
    // Inference cannot trust the sizes in what a caller may override.
    if (const std::size_t count = makeWeightsConstant(draft, DType::Int64); count > 0)
        draft.note(
            fmt::format("{} that held sizes became constant", counted(count, "stored input")));
    const BatchInputs axes = axesOf(draft, *this);
    if (axes.fixed == 0)
        setAxes(draft, axes, Dim::named(name));
    else if (holdsSamples(axis, name))
        openBatch(draft, axes, axis);
    else
        openAxis(draft, axes);
    draft.model() = withCurrentDeclarations(draft.types());
    draft.settle();
    draft.model() = withDeclaredSize(draft.types(), name);
}

} // namespace fixpoint
