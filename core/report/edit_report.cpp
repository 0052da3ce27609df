#include "core/report/report_writer.h"
#include "core/script/checks.h"
#include "core/support/text.h"

namespace fixpoint {

Report editReport(const TypedGraph& types, const Revision& revision, Format format)
{
    ReportWriter report(format);
    report["edits"] = revision.lines.size();
    report.line("{} applied; the model has {}", counted(revision.lines.size(), "edit"),
                counted(types.siteCount(), "node"));
    std::map<std::string, std::size_t> counts;
    for (const Rewrite& rewrite : revision.rewrites)
        ++counts[rewrite.pattern];
    report["rewrites"] = counts;
    for (const auto& [pattern, count] : counts)
        report.line("  {}: {}", printable(pattern), count);
    for (const auto& [bytes, error, isChosen] : revision.tradeoffs)
        report["tradeoffs"].push_back({{"bytes", bytes}, {"error", error}, {"chosen", isChosen}});
    report["notes"] = revision.notes;
    Json& warnings = report["warnings"] = Json::array();
    for (const auto& [node, text] : revision.warnings) {
        warnings.push_back({{"node", types.model().nameOf(node)}, {"message", text}});
        report.line("warning: {}", text);
    }
    for (const std::string& note : revision.notes)
        report.line("note: {}", note);
    const CheckSummary check = checkOf(revision);
    report["check"] = check.judgement
                          ? toJson(*check.judgement)
                          : Json{{"verdict", toString(check.verdict)}, {"reason", check.reason}};
    report.nameRuntime(check.judgement ? check.judgement->runtime : "");
    report["refusal"] = revision.refusal ? Json(*revision.refusal) : Json();
    Report finished = report.finish(types, check.sentence);
    finished.passed = finished.passed && !revision.refusal;
    return finished;
}

} // namespace fixpoint
