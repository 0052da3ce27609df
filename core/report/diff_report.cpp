#include "core/diff/diff.h"
#include "core/report/report_writer.h"
#include "core/support/text.h"

namespace fixpoint {

Report diffReport(const TypedGraph& first, const TypedGraph& second, Format format)
{
    const std::vector<Difference> differences = diff(first, second);
    ReportWriter report(format);
    report["differences"] = Json::array();
    for (const auto& [what, text, node, value, neighbour, opType] : differences) {
        report.line("{}: {}", toString(what), text);
        report["differences"].push_back(
            {{"what", toString(what)},
             {"text", text},
             {"node", node ? Json(second.model().nameOf(node)) : Json()},
             {"value", value ? Json(second.model().values[value].name) : Json()}});
    }
    report.line("{}", counted(differences.size(), "difference"));
    return report.finish(differences.empty());
}

} // namespace fixpoint
