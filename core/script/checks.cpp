#include "core/script/checks.h"

#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace fixpoint {
namespace {

std::string whyUnchecked(const Revision& revision)
{
    if (revision.lines.empty())
        return "There is no edit.";
    if (revision.checks.empty())
        return revision.isWholeModel ? "The check was switched off." : "Small edits are not run.";
    return fmt::format("{} kept the outputs, and {} went without a check.",
                       counted(revision.checks.size(), "transform"),
                       counted(revision.lines.size() - revision.checks.size(), "other edit"));
}

} // namespace

CheckSummary checkOf(const Revision& revision)
{
    CheckSummary summary;
    const auto worst = std::ranges::max_element(revision.checks, {}, &Judgement::ground);
    const bool areAllChecked = revision.checks.size() == revision.lines.size();
    if (worst != revision.checks.end() && (areAllChecked || (*worst)->verdict() != Verdict::Same))
        summary = {(*worst)->verdict(), (*worst)->reason, *worst};
    else
        summary.reason = whyUnchecked(revision);

    if (revision.refusal)
        summary.sentence = "Refused. " + *revision.refusal;
    else if (summary.verdict == Verdict::Same)
        summary.sentence = "Checked. " + summary.reason;
    else if (summary.verdict == Verdict::Differs)
        summary.sentence = "This edit is meant to change the numbers. " + summary.reason;
    else
        summary.sentence = "The result was not checked. " + summary.reason;
    return summary;
}

Revision revisionOf(const Model& model, const Float16Search& search, const Context& context)
{
    Revision revision =
        orRefuse(revise(ModelIndex(model), std::array{Edit(search.conversion)}, context));
    revision.notes.insert(revision.notes.begin(), toString(search));
    revision.checks = {std::make_shared<Judgement>(search.judgement)};
    if (!search.meetsTolerance)
        revision.refusal = "No choice of nodes meets the tolerance. " + search.judgement.reason;
    return revision;
}

} // namespace fixpoint
