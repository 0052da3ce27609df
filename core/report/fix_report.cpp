#include "core/report/report_writer.h"
#include "core/script/script.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

Json fixToJson(const Fix& fix)
{
    return {{"title", fix.title},
            {"sure", fix.isSure},
            {"evidence", fix.evidence},
            {"doubts", fix.doubts},
            {"effect", fix.effect}};
}

void addFixes(ReportWriter& report, const TypedGraph& types, const Diagnosis& diagnosis,
              Json& entry)
{
    Json& fixes = entry["fixes"] = Json::array();
    for (const Fix& fix : diagnosis.fixes) {
        fixes.push_back(fixToJson(fix));
        for (const Edit& edit : fix.edits) {
            if (const auto line = report.hasJson() ? scriptLine(types.index(), edit) : "{}")
                fixes.back()["edits"].push_back(Json::parse(*line));
        }
        report.line("  {}. {}\n     {}", fixes.size(), fix.title, verdictOn(fix));
    }
    if (diagnosis.fixes.empty())
        report.line("  No single change{} resolves this.", diagnosis.isNearby ? " nearby" : "");
}

} // namespace

Report fixesReport(const TypedGraph& types, const VerifyOptions& reference, const Context& context,
                   Format format)
{
    ReportWriter report(format);
    Json& problems = report["problems"] = Json::array();
    Diagnoser diagnoser(types, {reference}, context);
    for (const Cause& cause : causesOf(types)) {
        const Diagnosis diagnosis = diagnoser.of(types.problems()[cause.positions[0]]);
        Json entry = report.problem(types, cause, diagnosis);
        addFixes(report, types, diagnosis, entry);
        problems.push_back(std::move(entry));
    }
    if (types.problems().empty())
        report.line("There is nothing to fix.");
    return report.finish(!types.hasErrors());
}

std::string warningAboutGuess(const AppliedFix& fix)
{
    return fmt::format("This fix is a guess: {}. {}{}", fix.title,
                       fix.otherChoices.empty() ? "No other was found" : "The other choices: ",
                       fmt::join(fix.otherChoices, "; "));
}

Report repairReport(const TypedGraph& types, const Repair& repair, Format format)
{
    ReportWriter report(format);
    report["applied"] = Json::array();
    report["warnings"] = Json::array();
    for (const AppliedFix& fix : repair.fixes) {
        report["applied"].push_back(fixToJson(fix));
        report["applied"].back()["other_choices"] = fix.otherChoices;
        report.line("fixed: {}\n  {}", fix.title, verdictOn(fix));
        if (fix.isSure)
            continue;
        const std::string warning = warningAboutGuess(fix);
        report["warnings"].push_back(
            {{"node", fix.node ? Json(types.model().nameOf(fix.node)) : Json()},
             {"message", warning}});
        report.line("warning: {}", warning);
    }
    if (repair.limitReached) {
        report["limit_reached"] = *repair.limitReached;
        report.line("{}", *repair.limitReached);
    }
    const bool hasFailed = repair.hasVerdict(Verdict::Differs);
    if (repair.judgement) {
        report["run"] = {{"failed", hasFailed}, {"message", repair.judgement->reason}};
        report["check"] = toJson(*repair.judgement);
        report.nameRuntime(repair.judgement->runtime);
        report.line("{}", repair.judgement->reason);
    }
    if (types.hasErrors() && repair.hasLeftGuesses)
        report.line("No fix for the errors that are left is sure. Ask for guesses to go on.");
    Report finished = report.finish(types);
    finished.passed = finished.passed && !hasFailed;
    return finished;
}

} // namespace fixpoint
