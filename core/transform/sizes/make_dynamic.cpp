#include "core/transform/sizes/make_dynamic.h"

#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/constant_inputs.h"
#include "core/transform/inline_functions.h"
#include "core/transform/sizes/axis_tracing.h"
#include "core/transform/sizes/baked_sizes.h"

#include <algorithm>

namespace fixpoint {

namespace {

DynamicAxis nameTheAxis(Draft& draft, const MakeDynamic& edit)
{
    if (edit.inputs.empty() || trimmed(edit.name).empty())
        refuse("At least one input, and a name for the size, are needed");
    DynamicAxis dynamic{.size = {.name = edit.name}};
    for (const ValueId input : edit.inputs) {
        const Definition& definition = draft.before().definition(input);
        if (!definition.isInput() || draft.model().values[input].graph != Model::mainGraph)
            refuse("{} is not an input of the model", inQuotes(draft.nameOf(input)));
        Type type = (*draft.model().main().inputs)[definition.input].type;
        const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
        if (edit.axis < -rank || edit.axis >= rank)
            refuse("{} has no axis {}", inQuotes(draft.nameOf(input)), edit.axis);
        const std::int64_t axis = (edit.axis + rank) % rank;
        Dim& dim = (*type.shape)[static_cast<std::size_t>(axis)];
        if (dim.isNumber() && dynamic.input && dim != dynamic.fixed)
            refuse("Axis {} is {} in one input and {} in another, so it is not one size", edit.axis,
                   dynamic.fixed, dim);
        if (dim.number() > 0)
            dynamic = {dynamic.size, *dim.number(), input, axis};
        dim = Dim::named(edit.name);
        change(draft, SetType{input, type});
    }
    return dynamic;
}

/// Whether a node picks samples by indices that may be those of the old size.
bool picksSamples(const TypedGraph& types, SiteId site, std::string_view size)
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

void warnOfDoubts(Draft& draft, const MakeDynamic& edit, const DynamicAxis& dynamic)
{
    const TypedGraph& types = draft.types();
    const std::string name = inQuotes(edit.name);
    // Along other axes, such as a sequence, mixing is what a model is for.
    const bool isBatch = holdsSamples(edit.axis, edit.name);
    for (const SiteId site : types.order()) {
        const NodeId id = types.nodeIdAt(site);
        const NodeResult* result = types.at(site).result;
        const bool wasFixed = dynamic.input && result && types.at(site).health != Health::Silenced;
        if (wasFixed && dynamic.isRestrictedBy(result->outcome)) {
            const Outcome& outcome = result->outcome;
            const std::string& reason =
                outcome.fault ? outcome.fault->message : outcome.requirements.front().reason;
            draft.warn(id,
                       fmt::format("it does not work for every {}: {}", name, printable(reason)));
        } else if (isBatch && mixesSlices(types, site, edit.name)) {
            draft.warn(id, "it mixes or drops samples along " + name);
        } else if (wasFixed && !dynamic.indexed.contains(id) &&
                   picksSamples(types, site, edit.name)) {
            draft.warn(id, fmt::format("its indices pick along {}, and may cover only the old size",
                                       name));
        }
    }
}

} // namespace

FIXPOINT_TRANSFORM(MakeDynamic)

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
    const TypedGraph original = draft.types();
    DynamicAxis dynamic = nameTheAxis(draft, *this);
    draft.settle();
    if (dynamic.input) {
        const NamedSize* size = draft.types().sizes().find(name);
        if (!size || !size->dim.symbol())
            refuse("The size needs a name, but {} is a placeholder or a formula", inQuotes(name));
        dynamic.size = *size->dim.symbol();
        if (holdsSamples(axis, name)) {
            Stacking& stacking = draft.promise().ports.stacking.emplace(Stacking{.axis = axis});
            for (const ValueId input : inputs)
                stacking.inputs.push_back(draft.nameOf(input));
        } else {
            draft.promise().beyondSource = fmt::format(
                "The outputs are the same where {} is {}, but the source runs at no other size.",
                inQuotes(name), dynamic.fixed);
        }
        const std::vector<Pattern> patterns = bakedSizePatterns(dynamic, original);
        // A change inside a body is followed out of it only by the next round's inference.
        while (rewrite(draft, patterns) > 0) {
        }
    }
    warnOfDoubts(draft, *this, dynamic);
    draft.model() = withCurrentDeclarations(draft.types());
}

} // namespace fixpoint
