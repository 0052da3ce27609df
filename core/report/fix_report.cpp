#include "core/report/report_writer.h"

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
    for (const Problem& problem : types.problems()) {
        const Diagnosis diagnosis = diagnose(types, problem);
        Json entry = toJson(types, problem);
        for (const Suspect& suspect : diagnosis.suspects)
            entry["suspects"].push_back(suspect.name);
        entry["fixes"] = Json::array();
        report.line(types, problem);
        for (const Fix& fix : diagnosis.fixes) {
            entry["fixes"].push_back(fixToJson(fix));
            if (const auto revision = revise(types.index(), fix.edits)) {
                for (const std::string& line : revision->lines)
                    entry["fixes"].back()["edits"].push_back(Json::parse(line));
            }
            report.line("  {}. {}\n     {}", entry["fixes"].size(), fix.title, consequencesOf(fix));
        }
        if (diagnosis.fixes.empty())
            report.line("  No single change resolves this.");
        problems.push_back(std::move(entry));
    }
    if (types.problems().empty())
        report.line("There is nothing to fix.");
    return report.finish(!types.hasErrors());
}

Report repairReport(const TypedGraph& types, std::span<const Fix> applied, Format format)
{
    ReportWriter report(format);
    report["applied"] = Json::array();
    for (const Fix& fix : applied) {
        report["applied"].push_back(fixToJson(fix));
        report.line("fixed: {}\n  {}", fix.title, consequencesOf(fix));
    }
    return report.finish(types);
}

} // namespace fixpoint
