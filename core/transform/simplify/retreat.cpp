#include "core/run/pieces.h"
#include "core/support/text.h"
#include "core/transform/checking.h"
#include "core/transform/readmission.h"
#include "core/transform/simplify/simplify.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {

std::optional<std::string> Simplify::retreat(const Retrial& retrial)
{
    constexpr std::uint64_t fewBytes = 32U << 20U;
    constexpr std::size_t mostNamed = 5;
    const Edited& objected = retrial.objected.edited;
    std::map<std::string, std::vector<OptionalChange>> rewritesOf;
    for (const Rewrite& rewrite : objected.rewrites)
        rewritesOf[rewrite.pattern].push_back(
            {patternAtNode(rewrite.pattern, objected.model.nameOf(rewrite.node))});
    const auto passesWithout = [&](const Names& some, const Names& others = {}) {
        Simplify careful{.skip = skip};
        careful.skip.append_range(some);
        careful.skip.append_range(others);
        return !retrial.attemptOnWitness(careful).isObjected();
    };

    Names leftOut(std::from_range, rewritesOf | std::views::keys);
    if (leftOut.empty() || !passesWithout(leftOut))
        return std::nullopt;
    std::vector<OptionalChange> patterns;
    for (const std::string& pattern : leftOut)
        patterns.push_back({pattern});
    leftOut = leftOutOf(patterns, INT32_MAX, passesWithout);

    // Each attempt loads the model, so a large one gets few.
    const int attempts = weightBytesOf(retrial.source()) <= fewBytes ? 24 : 6;
    for (const std::string& pattern : Names(leftOut)) {
        Names others = leftOut;
        std::erase(others, pattern);
        const Names nodes = leftOutOf(rewritesOf[pattern], attempts, [&](const Names& some) {
            return passesWithout(some, others);
        });
        if (nodes.size() < rewritesOf[pattern].size()) {
            leftOut = std::move(others);
            leftOut.append_range(nodes);
        }
    }

    skip.append_range(leftOut);
    return fmt::format(
        "Left out to keep the outputs: {}{}. With all rewrites: {}",
        fmt::join(leftOut | std::views::take(mostNamed) | std::views::transform(inQuotes), ", "),
        leftOut.size() > mostNamed ? " and " + counted(leftOut.size() - mostNamed, "other") : "",
        retrial.objected.judgement.reason);
}

} // namespace fixpoint
