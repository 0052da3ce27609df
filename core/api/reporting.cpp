#include "core/api/model_state.h"
#include "core/explain/why.h"
#include "core/io/arrays/tensor_file.h"
#include "core/io/output_guard.h"
#include "core/ir/type_text.h"
#include "core/layout/layout.h"
#include "core/layout/picture.h"
#include "core/layout/sketch.h"
#include "core/report/reports.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <cmath>

// What a model tells about itself: reports and pictures.

namespace fixpoint::api {
namespace {

/// The first place of the value, or of the node's first output, with this name.
SlotId slotNamed(const TypedGraph& types, std::string_view path, std::string_view name)
{
    ValueId value = types.index().findValue(name);
    if (const NodeId node = types.index().findNode(name); node && !value)
        value = types.model().nodes[node].output(0);
    if (!value)
        refuse("{} has no value or node called {}", inQuotes(path), inQuotes(name));
    const ScopeId scope = types.firstScopeOf(types.model().values[value].graph);
    if (!scope)
        refuse("In {}, {} lies in a function that is never called", inQuotes(path), inQuotes(name));
    return types.slot(scope, value);
}

View viewOf(const Analysis& analysis, bool collapsed)
{
    View view;
    if (!collapsed)
        view.expansion = ModuleTree(analysis.index(), fixpoint::Model::mainGraph).fullExpansion();
    return view;
}

std::string svgOf(const Analysis& analysis, bool collapsed)
{
    return toSvg(*layOut(analysis.index(), viewOf(analysis, collapsed)), analysis, mainScope);
}

std::string dotOf(const Analysis& analysis, bool collapsed)
{
    return toDot(sketchOf(analysis.index(), viewOf(analysis, collapsed)), analysis, mainScope);
}

} // namespace

Expected<> Model::render(const std::filesystem::path& path, bool collapsed) const
{
    return tryTo([&] {
        const std::string ending = lowerCase(path.extension().string());
        if (ending != ".svg" && ending != ".dot")
            refuse("Cannot write {}: its name must end in .svg or .dot", inQuotes(path.string()));
        const auto draw = ending == ".svg" ? svgOf : dotOf;
        orRefuse(
            writeOutput(path, draw(state_->analysis(), collapsed), state_->model.header->source));
    });
}

Expected<std::string> Model::svg(bool collapsed) const
{
    return tryTo([&] { return svgOf(state_->analysis(), collapsed); });
}

Report Model::problemsReport(Format format) const
{
    return fixpoint::problemsReport(state_->analysis(), format);
}

Report Model::inferReport(Format format) const
{
    return fixpoint::inferReport(state_->analysis(), state_->path, format);
}

Expected<Report> Model::traceReport(const std::string& value, Format format) const
{
    return tryTo([&] {
        const Analysis& analysis = state_->analysis();
        const ValueId only =
            value.empty() ? ValueId{} : analysis.valueAt(slotNamed(analysis, state_->path, value));
        return fixpoint::traceReport(analysis, only, format);
    });
}

Expected<Report> Model::explainReport(const std::string& value, std::optional<std::int64_t> axis,
                                      Format format) const
{
    return tryTo([&] {
        const Analysis& analysis = state_->analysis();
        const SlotId slot = slotNamed(analysis, state_->path, value);
        const Type& type = analysis.type(slot);
        const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
        if (axis && type.shape && (*axis < -rank || *axis >= rank))
            refuse("In {}, {} is {}, which has no axis {}", inQuotes(state_->path), inQuotes(value),
                   type, *axis);
        return fixpoint::explainReport(analysis, slot, axis, format);
    });
}

Expected<Report> Model::fusionReport(const std::string& node, Format format) const
{
    return tryTo([&] {
        const Analysis& analysis = state_->analysis();
        const SlotId slot = slotNamed(analysis, state_->path, node);
        return fixpoint::fusionReport(
            analysis, slot, orRefuse(whyNotFused(analysis, slot, state_->context)), format);
    });
}

Report Model::changesReport(Format format) const
{
    if (const auto* revision = std::get_if<Revision>(&state_->change))
        return withNotes(editReport(state_->analysis(), *revision, format), state_->inputNotes);
    if (const auto* result = std::get_if<Repair>(&state_->change))
        return withNotes(repairReport(state_->analysis(), *result, format), state_->inputNotes);
    return problemsReport(format);
}

Report Model::diffReport(const Model& other, Format format) const
{
    return fixpoint::diffReport(state_->analysis(),
                                Inferencer().types(other.state_->model, state_->options), format);
}

} // namespace fixpoint::api
