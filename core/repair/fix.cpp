#include "core/repair/fix.h"

#include "core/edit/draft.h"

#include <fmt/ranges.h>

namespace fixpoint {

void Fix::confirmByReference()
{
    if (!std::exchange(reproduces, true))
        evidence.insert(evidence.begin(), "it gives the reference's outputs");
    isSure = !isRisky;
    if (isSure)
        doubts.clear();
}

std::string verdictOn(const Fix& fix)
{
    std::string text = fix.isSure ? "Sure" : "A guess";
    if (!fix.evidence.empty())
        text += fmt::format(": {}", fmt::join(fix.evidence, "; "));
    if (!fix.doubts.empty())
        text +=
            fmt::format("{} {}", fix.evidence.empty() ? ":" : ". But", fmt::join(fix.doubts, "; "));
    return fix.effect.empty() ? text + "." : fmt::format("{}. Afterwards: {}.", text, fix.effect);
}

Result<Edited> applyTogether(const ModelIndex& before, std::span<const Edit> edits)
{
    return attempt([&] {
        Draft draft(before);
        for (const Edit& edit : edits)
            edit.apply(draft);
        return std::move(draft).finish();
    });
}

} // namespace fixpoint
