#include "core/repair/verdict.h"

#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/repair/scores.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

std::string effectOf(const TypedGraph& before, const Examined& change)
{
    constexpr std::size_t mostOutputs = 2;
    const TypedGraph& after = change.types;
    if (change.errors() > 0)
        return counted(change.errors(), "error") + " left";
    std::vector<std::string> clauses;
    for (const auto& [was, is] :
         std::views::zip(*before.model().main().outputs, *after.model().main().outputs)) {
        const bool isChanged = after.staleDeclarations().contains(is.value);
        if (clauses.size() < mostOutputs &&
            (isChanged || !before.type(was.value).isComplete() || was.type != is.type))
            clauses.push_back(printable(fmt::format(
                "{} {} {}", inQuotes(after.model().values[is.value].name),
                isChanged ? "changes to" : "is", after.type(is.value).withoutContents())));
    }
    return fmt::format("{}", fmt::join(clauses, "; "));
}

std::vector<std::string> evidenceFor(const TypedGraph& before, const Examined& change)
{
    const Model& model = before.model();
    std::vector<std::string> clauses;
    if (!change.candidate.reason.empty())
        clauses.push_back(change.candidate.reason);
    if (change.candidate.nature == Nature::Form)
        clauses.emplace_back("it loses nothing, and only mends the form");
    if (change.twins.isClear)
        clauses.push_back(change.twins.twin ? "the layer is then like its twin at " +
                                                  describeNode(model, change.twins.twin)
                                            : "the layer is then as in the reference model");
    if (change.restoresDeclarations)
        clauses.emplace_back("it restores the declared types");
    if (!change.adopted.empty())
        clauses.push_back(fmt::format("it gives {} a reader again",
                                      inQuotes(model.values[change.adopted[0]].name)));
    if (const std::size_t errors = before.count(Severity::Error); errors > change.errors() + 1)
        clauses.push_back(fmt::format("it clears {}", counted(errors - change.errors(), "error")));
    return clauses;
}

std::vector<std::string> risksOf(const TypedGraph& before, const Examined& change)
{
    std::vector<std::string> clauses;
    if (!change.abandoned.empty())
        clauses.push_back(fmt::format(
            "it discards {}", inQuotes(change.types.model().values[change.abandoned[0]].name)));
    else if (change.discardsData())
        clauses.emplace_back("it discards or invents data");
    if (change.candidate.nature == Nature::Port || change.changesOutputs)
        clauses.emplace_back(change.changesOutputs ? "it changes an output's type"
                                                   : "it changes an input's type");
    if (change.holdsAtOneSize && before.count(Severity::Error) > 0)
        clauses.emplace_back("it holds only at some input sizes");
    return clauses;
}

std::vector<std::string> doubtsAbout(const TypedGraph& before, const Examined& change)
{
    std::vector<std::string> clauses;
    const Nature nature = change.candidate.nature;
    if (change.hasOpenPlaces)
        clauses.emplace_back("the types do not tell all the places that need it");
    if (change.leavesOrphans && nature != Nature::Form && change.adopted.empty())
        clauses.emplace_back("a value nearby is still without a reader");
    if (change.isBacked())
        return clauses;
    if (change.uncovered)
        clauses.emplace_back("another error then shows");
    if (change.movesBatch)
        clauses.emplace_back("it moves the first axis of an output");
    if (change.collapsesAxis)
        clauses.emplace_back("it brings in an axis of 1, which fits anything");
    if (change.twins.isClearLoss())
        clauses.emplace_back("it makes the layer unlike its twins");
    // Many places leave room for other changes that fit, unless each of them had its own error.
    const bool isOpen = nature == Nature::Free || nature == Nature::Window ||
                        change.places > std::max<std::size_t>(before.count(Severity::Error), 1);
    if (clauses.empty() && isOpen && !change.restoresDeclarations)
        clauses.emplace_back("only the types speak for it");
    return clauses;
}

bool hasRival(std::span<const Examined> changes)
{
    const Examined& best = changes.front();
    std::optional<std::size_t> fingerprint;
    return std::ranges::any_of(changes.subspan(1), [&](const Examined& other) {
        const bool areBothForm =
            best.candidate.nature == Nature::Form && other.candidate.nature == Nature::Form;
        if (!areOnPar(best, other) || other.score >= best.score + scores::sureLead || areBothForm)
            return false;
        if (!fingerprint)
            fingerprint = fingerprintOf(best.general());
        return fingerprint != fingerprintOf(other.general());
    });
}

Fix fixFrom(const TypedGraph& types, const Examined& change)
{
    const Candidate& candidate = change.candidate;
    Fix fix{.title = titleOf(types, candidate),
            .edits = candidate.edits,
            .node = candidate.site && !candidate.value ? types.nodeIdAt(candidate.site) : NodeId{},
            .value = candidate.value,
            .evidence = evidenceFor(types, change),
            .doubts = risksOf(types, change),
            .effect = effectOf(types, change),
            .canChangeNumbers = candidate.nature != Nature::Form};
    fix.isRisky = !fix.doubts.empty();
    fix.doubts.append_range(doubtsAbout(types, change));
    return fix;
}

} // namespace

std::vector<Fix> fixesFrom(const TypedGraph& types, std::span<const Examined> changes)
{
    std::vector<Fix> fixes;
    for (const Examined& change : changes)
        fixes.push_back(fixFrom(types, change));
    if (fixes.empty())
        return fixes;
    Fix& best = fixes.front();
    if (hasRival(changes))
        best.doubts.emplace_back("another change fits as well");
    best.isSure = best.doubts.empty();
    if (best.isSure && best.evidence.empty())
        best.evidence.emplace_back("no other change this small fits the types");
    for (Fix& other : fixes | std::views::drop(1)) {
        if (other.doubts.empty())
            other.doubts.emplace_back(best.isSure ? "the fix above it has better evidence"
                                                  : "another change fits as well");
    }
    return fixes;
}

} // namespace fixpoint
