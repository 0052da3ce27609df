#include "core/ir/type_text.h"
#include "core/report/report_writer.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <unordered_set>

namespace fixpoint {

Report verifyReport(const Model& model, const Verification& verification, bool withAllValues,
                    Format format)
{
    ReportWriter report(format);
    std::unordered_set<ValueId> outputs;
    for (const Declaration& output : *model.main().outputs)
        outputs.insert(output.value);
    report["values"] = Json::object();
    for (const ObservedValue& observed : verification.values) {
        const std::string& name = model.values[observed.value].name;
        const std::optional<Statistics>& statistics = observed.statistics;
        Json& entry = report["values"][name] = toJson(observed.real);
        entry["agrees"] = observed.agrees;
        if (statistics)
            entry.update({{"min", statistics->least},
                          {"max", statistics->greatest},
                          {"mean", statistics->mean},
                          {"nans", statistics->nans}});
        if (withAllValues || outputs.contains(observed.value))
            report.line("{}: {}{}", printable(name), observed.real,
                        statistics ? ", " + toString(*statistics) : "");
    }
    const std::vector<std::string> summary = summaryOf(model, verification);
    report["summary"] = summary;
    report.line("{}", fmt::join(summary, "\n"));
    report["passed"] = verification.passed();
    report["sizes"] = verification.sizes;
    report["first_nan"] =
        verification.firstNaN ? Json(model.nameOf(verification.firstNaN)) : Json();
    report["first_difference"] =
        verification.firstDifference ? Json(verification.firstDifference->name) : Json();
    return report.finish(verification.passed());
}

Report failedRunReport(const TypedGraph& types, const Error& error, Format format)
{
    ReportWriter writer(format);
    writer["passed"] = false;
    Report report = writer.finish(types);
    report.remark = error.message;
    return report;
}

} // namespace fixpoint
