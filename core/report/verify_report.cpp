#include "core/infer/types/callee.h"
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
    std::unordered_map<ValueId, const ValueDrift*> drifts;
    for (const ValueDrift& each : verification.drift.values)
        drifts[each.value] = &each;
    for (const ObservedValue& observed : verification.values) {
        if (model.values[observed.value].graph != Model::mainGraph ||
            observed.inferred.isContainer())
            continue;
        const std::string& name = model.values[observed.value].name;
        const std::optional<Statistics>& statistics = observed.statistics;
        Json& entry = report["values"][name] = toJson(observed.real);
        entry["agrees"] = observed.agrees;
        if (statistics)
            entry.update({{"min", statistics->least},
                          {"max", statistics->greatest},
                          {"mean", statistics->mean},
                          {"nans", statistics->nans}});
        const ValueDrift* drift = drifts[observed.value];
        if (drift)
            entry.update(
                {{"partner", drift->partner}, {"error", drift->error}, {"added", drift->added}});
        if (withAllValues || outputs.contains(observed.value))
            report.line("{}: {}{}{}", printable(name), observed.real,
                        statistics ? ", " + toString(*statistics) : "",
                        drift ? ", error " + asPercent(drift->error) : "");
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
    report["first_overflow"] =
        verification.firstOverflow ? Json(model.nameOf(verification.firstOverflow)) : Json();
    const Drift& drift = verification.drift;
    report["origin"] = drift.origin ? Json{{"node", model.nameOf(drift.origin)},
                                           {"operator", model.nodes[drift.origin].opType},
                                           {"value", model.values[drift.witness].name}}
                                    : Json();
    return report.finish(verification.passed());
}

Report harmReport(const Model& model, const LayerRanking& ranking, Format format)
{
    ReportWriter report(format);
    report["error"] = ranking.error;
    report.line("The error of the outputs is {}. With one layer in float it is:",
                asPercent(ranking.error));
    for (const LayerHarm& layer : ranking.layers) {
        report["layers"].push_back(
            {{"node", model.nameOf(layer.node)}, {"error_without", layer.errorWithout}});
        report.line("  {:>8}  {}", asPercent(layer.errorWithout), describeNode(model, layer.node));
    }
    return report.finish(true);
}

Report reduceReport(const Reduction& reduction, Format format)
{
    ReportWriter report(format);
    report["nodes"] = Json::array();
    for (const NodeId node : *reduction.model.main().nodes) {
        report["nodes"].push_back(reduction.model.nameOf(node));
        report.line("{}", describeNode(reduction.model, node));
    }
    report["runs"] = reduction.runs;
    report["failure"] = reduction.failure;
    report.line("{}", toString(reduction));
    return report.finish(true);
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
