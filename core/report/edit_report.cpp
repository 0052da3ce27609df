#include "core/report/report_writer.h"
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
    report["notes"] = revision.remarks();
    Json& warnings = report["warnings"] = Json::array();
    for (const auto& [node, text] : revision.warnings) {
        warnings.push_back({{"node", types.model().nameOf(node)}, {"message", text}});
        report.line("warning: {}", text);
    }
    for (const std::string& note : revision.notes)
        report.line("note: {}", note);
    return report.finish(types);
}

} // namespace fixpoint
