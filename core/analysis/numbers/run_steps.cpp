#include "core/analysis/numbers/run_steps.h"

#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <absl/strings/numbers.h>

namespace fixpoint {
namespace {

using Quantity = RunCondition::Quantity;

/// Nothing where the value does not have it.
std::optional<double> amountOf(Quantity quantity, const LiveValue& value)
{
    if (quantity == Quantity::Error)
        return value.drift ? std::optional(value.drift->error) : std::nullopt;
    if (!value.statistics)
        return std::nullopt;
    const Statistics& numbers = *value.statistics;
    if (quantity == Quantity::NaN || quantity == Quantity::Inf)
        return static_cast<double>(quantity == Quantity::NaN ? numbers.nans : numbers.infinities);
    if (quantity == Quantity::Abs && numbers.infinities > 0)
        return HUGE_VAL;
    if (numbers.finite == 0)
        return std::nullopt;
    if (quantity == Quantity::Abs)
        return std::max(-numbers.least, numbers.greatest);
    if (quantity == Quantity::Mean)
        return numbers.mean;
    return quantity == Quantity::Max ? numbers.greatest : numbers.least;
}

bool stopsAt(const RunBreakpoint& breakpoint, const LiveRun& run, ValueId value)
{
    const auto meets = [&](ValueId each) {
        const LiveValue* numbers = run.find(each);
        return numbers && breakpoint.condition.holdsFor(*numbers);
    };
    if (breakpoint.value)
        return breakpoint.value == value && meets(value);
    return meets(value) &&
           std::ranges::none_of(run.index.ports().inputs(run.index.definition(value).producer),
                                meets);
}

Rewrite stepFor(const LiveRun& run, ValueId id, std::span<const RunBreakpoint> breakpoints)
{
    const LiveValue& value = run.values.at(id);
    const NodeId node = run.index.definition(id).producer;
    const Type real = typeWithContents(value.trips.back());
    Rewrite step{"", node,
                 fmt::format("{} gives {}", describeNode(run.index.model(), node), label(real))};
    if (value.statistics && real.elementCount() != 1)
        step.sentence += ", " + toString(*value.statistics);
    if (const auto change = run.changes.find(id); change != run.changes.end())
        step.sentence += ". It is changed to " + toString(change->second);
    if (value.drift && value.drift->error > 0) {
        step.sentence += fmt::format(". Its error is {}, of which it adds {}",
                                     asPercent(value.drift->error), asPercent(value.drift->added));
        step.isBreak = value.drift->added > run.tolerance;
    }
    const auto hit = std::ranges::find_if(
        breakpoints, [&](const RunBreakpoint& each) { return stopsAt(each, run, id); });
    if (hit != breakpoints.end()) {
        step.isBreak = true;
        step.sentence += ". It meets the condition " + printable(hit->condition.text);
    }
    return step;
}

} // namespace

bool RunCondition::holdsFor(const LiveValue& value) const
{
    const std::optional<double> amount = amountOf(quantity, value);
    return amount && (isAbove ? *amount > bound : *amount < bound);
}

Result<RunCondition> parseRunCondition(std::string_view text)
{
    static constexpr std::array<std::string_view, 7> names{"max",   "min", "abs", "mean",
                                                           "error", "nan", "inf"};
    const std::string lower = lowerCase(trimmed(text));
    const std::size_t sign = lower.find_first_of("<>");
    const auto name = std::ranges::find(names, trimmed(std::string_view(lower).substr(0, sign)));
    RunCondition condition{.text = std::string(trimmed(text))};
    if (name != names.end())
        condition.quantity = static_cast<Quantity>(name - names.begin());
    const bool needsBound = condition.quantity < Quantity::NaN;
    if (name == names.end() || (needsBound && sign == std::string::npos))
        return failure("Write nan, inf, or a comparison of max, min, abs, mean or error, such as "
                       "max > 1e4");
    if (sign == std::string::npos)
        return condition;

    condition.isAbove = lower[sign] == '>';
    std::string_view number = trimmed(std::string_view(lower).substr(sign + 1));
    const bool isPercentage = number.ends_with('%');
    if (isPercentage)
        number.remove_suffix(1);
    if (!absl::SimpleAtod(number, &condition.bound) || std::isnan(condition.bound))
        return failure("{} is not a number", inQuotes(number));
    if (isPercentage)
        condition.bound /= 100;
    return condition;
}

std::vector<Rewrite> stepsOf(const LiveRun& run, std::span<const RunBreakpoint> breakpoints)
{
    std::vector<RunBreakpoint> all(std::from_range, breakpoints);
    all.push_back({{}, {.quantity = Quantity::NaN, .text = "nan"}});
    all.push_back({{}, {.quantity = Quantity::Inf, .text = "inf"}});
    std::vector<Rewrite> steps;
    for (const ValueId value : run.order)
        steps.push_back(stepFor(run, value, all));
    return steps;
}

std::string numbersInBrief(const Statistics& numbers)
{
    if (numbers.nans > 0)
        return fmt::format("{} NaN", numbers.nans);
    if (numbers.infinities > 0)
        return fmt::format("{} infinite", numbers.infinities);
    if (numbers.finite == 0)
        return "empty";
    if (numbers.least == numbers.greatest)
        return fmt::format("{} {:.4g}", numbers.finite == 1 ? "=" : "all", numbers.least);
    return fmt::format("{:.3g} … {:.3g}", numbers.least, numbers.greatest);
}

std::string standingOf(const LiveRun& run, ValueId id)
{
    const LiveValue* value = run.find(id);
    std::vector<std::string> clauses;
    if (const auto change = run.changes.find(id); change != run.changes.end())
        clauses.push_back("changed to " + toString(change->second));
    if (value && value->shift > 0)
        clauses.push_back("moved by " + asPercent(value->shift));
    if (value && (value->isLikeReference || (value->drift && value->drift->error == 0)))
        clauses.emplace_back("same as the other side");
    else if (value && value->drift)
        clauses.push_back(fmt::format("{} off the other side", asPercent(value->drift->error)));
    return fmt::format("{}", fmt::join(clauses, "; "));
}

std::string toString(const Change& change)
{
    if (change.source == Change::Source::File)
        return inQuotes(change.file.path.filename().string());
    return change.source == Change::Source::Zeros ? "zeros" : "the other side's numbers";
}

} // namespace fixpoint
