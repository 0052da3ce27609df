#include "core/compare/judgement.h"

#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fixpoint {

Verdict verdictOf(Ground ground)
{
    if (ground <= Ground::Measured)
        return Verdict::Same;
    return ground <= Ground::Noise ? Verdict::Undecided : Verdict::Differs;
}

std::string_view toString(Verdict verdict)
{
    constexpr std::array words{"same", "undecided", "differs"};
    return words.at(static_cast<std::size_t>(verdict));
}

double Judgement::error() const
{
    double greatest = 0;
    for (const OutputVerdict& output : outputs)
        greatest = std::max(greatest, output.error.value_or(0));
    return greatest;
}

double Judgement::tolerance() const
{
    double greatest = 0;
    for (const OutputVerdict& output : outputs)
        greatest = std::max(greatest, output.tolerance);
    return greatest;
}

void Judgement::sumUp(std::size_t trials)
{
    const auto worst = std::ranges::max_element(outputs, {}, &OutputVerdict::ground);
    if (worst == outputs.end())
        return;
    ground = worst->ground;
    if (ground == Ground::Proven)
        reason = "The outputs are the same, since they are computed in the same way.";
    else if (ground == Ground::Measured && error() == 0)
        reason = fmt::format("The outputs are the same in {}.", counted(trials, "trial"));
    else if (ground == Ground::Measured)
        reason = fmt::format("The outputs are the same in {}, with an error of {}.",
                             counted(trials, "trial"), asPercent(error()));
    else
        reason = worst->reason;
}

std::string asPercent(double error)
{
    constexpr double negligible = 1e-6;
    if (error > 0 && error < negligible)
        return "under 0.0001%";
    // Three digits would take an exponent there.
    if (error >= 9.995 && error < 1000)
        return fmt::format("{:.0f}%", 100 * error);
    return std::isfinite(error) ? fmt::format("{:.3g}%", 100 * error) : "infinite";
}

} // namespace fixpoint
