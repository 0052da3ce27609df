#include "core/rewrite/equation.h"

#include "core/edit/fragment.h"
#include "core/support/refuse.h"

#include <algorithm>

namespace fixpoint {

ValueId Terms::operator[](std::string_view name) const
{
    const auto found = match_.values.find(pattern_.index().findValue(name));
    return found == match_.values.end() ? ValueId{} : found->second;
}

Shape Terms::shape(std::string_view name) const
{
    const Shape shape = type(name).shape.value_or(Shape{});
    return std::ranges::all_of(shape, &Dim::isKnown) ? shape : Shape{};
}

std::optional<double> Terms::number(std::string_view name) const
{
    return graph_.scalar((*this)[name]);
}

bool Terms::is(std::string_view name, double wanted) const
{
    constexpr double precision = 1e-5;
    const std::optional<double> found = number(name);
    return !(*this)[name] || (found && std::abs(*found - wanted) <= precision * std::abs(wanted));
}

bool Terms::isLastAxis(std::int64_t axis, std::string_view name) const
{
    return axis == -1 || type(name).rank() == static_cast<std::size_t>(axis + 1);
}

CompiledEquation::CompiledEquation(Equation equation)
    : equation_(std::move(equation)), find_(orRefuse(parseNodes(equation_.find, emptyModel())))
{
}

Pattern CompiledEquation::pattern(Misses& misses) const
{
    return {equation_.name, equation_.did,
            [this, &misses](Rewriter& rewriter, NodeId id) { return apply(rewriter, id, misses); }};
}

bool CompiledEquation::apply(Rewriter& rewriter, NodeId id, Misses& misses) const
{
    if (!rewriter.op(id) || !rewriter.isSound(id))
        return false;
    // The first match takes the longest alternatives, so its objection says most.
    Objection objection;
    const std::optional<Match> match = find_.matchAt(rewriter, id, [&](const Match& each) {
        const Objection found = equation_.guard({rewriter, find_, each});
        objection = objection ? objection : found;
        return !found;
    });
    if (match && rewriter.op(id)->opset >= equation_.opset) {
        equation_.replace(rewriter, id, {rewriter, find_, *match});
        return true;
    }
    if (match)
        objection = fmt::format("it needs opset {}", equation_.opset);
    if (objection)
        misses.try_emplace(id, equation_.name, *objection);
    return false;
}

} // namespace fixpoint
