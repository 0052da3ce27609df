#include "core/report/report_writer.h"
#include "core/script/script.h"

namespace fixpoint {
namespace {

Json fixToJson(const Fix& fix)
{
    return {{"title", fix.title},
            {"effect", fix.effect},
            {"mends_cause", fix.mendsCause},
            {"can_change_numbers", fix.canChangeNumbers}};
}

} // namespace

Report fixesReport(const TypedGraph& types, Format format)
{
    ReportWriter report(format);
    Json& problems = report["problems"] = Json::array();
    Diagnoser diagnoser(types);
    for (const Problem& problem : types.problems()) {
        const Diagnosis diagnosis = diagnoser.of(problem);
        Json entry = toJson(types, problem);
        for (const Suspect& suspect : diagnosis.suspects)
            entry["suspects"].push_back(suspect.name);
        entry["fixes"] = Json::array();
        report.line(types, problem);
        for (const Fix& fix : diagnosis.fixes) {
            entry["fixes"].push_back(fixToJson(fix));
            for (const Edit& edit : fix.edits) {
                if (const auto line = scriptLine(types.index(), edit))
                    entry["fixes"].back()["edits"].push_back(Json::parse(*line));
            }
            report.line("  {}. {}\n     {}", entry["fixes"].size(), fix.title, consequencesOf(fix));
        }
        if (diagnosis.fixes.empty())
            report.line("  No single change{} resolves this.", diagnosis.isNearby ? " nearby" : "");
        problems.push_back(std::move(entry));
    }
    if (types.problems().empty())
        report.line("There is nothing to fix.");
    return report.finish(!types.hasErrors());
}

Report repairReport(const TypedGraph& types, const Repair& repair, Format format)
{
    ReportWriter report(format);
    report["applied"] = Json::array();
    for (const Fix& fix : repair.fixes) {
        report["applied"].push_back(fixToJson(fix));
        report.line("fixed: {}\n  {}", fix.title, consequencesOf(fix));
    }
    if (repair.limitReached) {
        report["limit_reached"] = *repair.limitReached;
        report.line("{}", *repair.limitReached);
    }
    return report.finish(types);
}

} // namespace fixpoint
