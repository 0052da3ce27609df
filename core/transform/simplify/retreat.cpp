#include "core/run/pieces.h"
#include "core/support/text.h"
#include "core/transform/checking.h"
#include "core/transform/simplify/simplify.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

/// Entries of `Simplify::skip`.
using Skips = std::vector<std::string>;

/// Starts with a result that passes, and lets in again all that does no harm.
class Readmission {
public:
    Readmission(const Retrial& retrial, Skips chosen)
        : retrial_(retrial), chosen_(std::move(chosen))
    {
    }

    const Skips& leftOut() const { return leftOut_; }

    /// Whether the result passes with these left out, in which case they are.
    bool tryLeavingOut(Skips skips)
    {
        ++attempts_;
        Simplify careful{.skip = chosen_};
        careful.skip.append_range(skips);
        if (retrial_.attemptOnWitness(careful).isObjected())
            return false;
        leftOut_ = std::move(skips);
        return true;
    }

    /// `suspects` are left out, and known to do harm together. Each half is tried on its own.
    void narrowDown(std::span<const std::string> suspects, int mostAttempts)
    {
        if (suspects.size() < 2)
            return;
        const std::size_t middle = suspects.size() / 2;
        const auto first = suspects.first(middle);
        const auto second = suspects.subspan(middle);
        if (attempts_ < mostAttempts && letIn(first))
            return narrowDown(second, mostAttempts);
        if (attempts_ < mostAttempts && !letIn(second))
            narrowDown(second, mostAttempts);
        narrowDown(first, mostAttempts);
    }

    /// Goes from a pattern to those of its rewrites that do harm, if they are fewer than all.
    void narrowToNodes(const std::string& pattern, const Skips& rewrites, int moreAttempts)
    {
        const Skips before = leftOut_;
        Skips byNode = leftOut_;
        std::erase(byNode, pattern);
        byNode.append_range(rewrites);
        const int mostAttempts = attempts_ + moreAttempts;
        if (rewrites.size() < 2 || !tryLeavingOut(byNode))
            return;
        narrowDown(rewrites, mostAttempts);
        if (leftOut_ == byNode)
            leftOut_ = before;
    }

private:
    bool letIn(std::span<const std::string> entries)
    {
        const std::set<std::string_view> admitted(std::from_range, entries);
        Skips fewer = leftOut_;
        std::erase_if(fewer, [&](const std::string& entry) { return admitted.contains(entry); });
        return tryLeavingOut(std::move(fewer));
    }

    const Retrial& retrial_;
    Skips chosen_;
    Skips leftOut_;
    int attempts_ = 0;
};

} // namespace

std::optional<std::string> Simplify::retreat(const Retrial& retrial)
{
    constexpr std::uint64_t fewBytes = 32U << 20U;
    constexpr std::size_t mostNamed = 5;
    const Edited& objected = retrial.objected.edited;
    std::map<std::string, Skips> rewritesOf;
    for (const Rewrite& rewrite : objected.rewrites)
        rewritesOf[rewrite.pattern].push_back(
            patternAtNode(rewrite.pattern, objected.model.nameOf(rewrite.node)));
    const Skips patterns(std::from_range, rewritesOf | std::views::keys);
    Readmission search(retrial, skip);
    if (patterns.empty() || !search.tryLeavingOut(patterns))
        return std::nullopt;
    search.narrowDown(patterns, INT32_MAX);
    // Each attempt loads the model, so a large one gets few.
    const int attemptsForNodes = weightBytesOf(retrial.source()) <= fewBytes ? 24 : 4;
    for (const std::string& pattern : Skips(search.leftOut()))
        search.narrowToNodes(pattern, rewritesOf[pattern], attemptsForNodes);

    const Skips& leftOut = search.leftOut();
    skip.append_range(leftOut);
    return fmt::format(
        "Left out to keep the outputs: {}{}. With all rewrites: {}",
        fmt::join(leftOut | std::views::take(mostNamed) | std::views::transform(inQuotes), ", "),
        leftOut.size() > mostNamed ? " and " + counted(leftOut.size() - mostNamed, "other") : "",
        retrial.objected.judgement.reason);
}

} // namespace fixpoint
