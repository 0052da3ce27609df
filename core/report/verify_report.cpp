#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/report/answer_report.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <cfloat>
#include <unordered_set>

namespace fixpoint {

Json toJson(const Judgement& judgement)
{
    // JSON has no infinity, and null would read as "not measured".
    const auto number = [](double real) {
        return std::isfinite(real) ? Json(real) : Json(fmt::format("{}", real));
    };
    Json outputs = Json::array();
    for (const OutputVerdict& output : judgement.outputs) {
        const double error = output.error.value_or(0);
        const bool isKnown = output.error || output.ground == Ground::Proven;
        Json& entry =
            outputs.emplace_back(Json{{"name", output.name},
                                      {"verdict", toString(output.verdict())},
                                      {"error", isKnown ? Json(std::min(error, DBL_MAX)) : Json()},
                                      {"reason", output.reason}});
        if (const std::optional<Witness>& witness = output.witness)
            entry["witness"] = {{"trial", witness->trial},
                                {"index", witness->index},
                                {"actual", number(witness->actual)},
                                {"expected", number(witness->expected)}};
    }
    return {{"verdict", toString(judgement.verdict())},
            {"reason", judgement.reason},
            {"outputs", std::move(outputs)},
            {"runtime", judgement.runtime.empty() ? Json() : Json(judgement.runtime)}};
}

Report verifyReport(const Model& model, const Verification& verification, bool withAllValues,
                    const AnswerSection* answers, Format format)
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
    report.nameRuntime(verification.run->result.runtime);
    const std::vector<std::string> summary = summaryOf(model, verification);
    report["summary"] = summary;
    report.line("{}", fmt::join(summary, "\n"));
    bool passed = verification.passed();
    if (answers) {
        answers->writeTo(report);
        passed = answers->passed() &&
                 (answers->leastAgreement ? !verification.hasFailedAlone() : passed);
    }
    report["passed"] = passed;
    report["sizes"] = verification.sizes;
    report["first_nan"] =
        verification.firstNaN ? Json(model.nameOf(verification.firstNaN)) : Json();
    report["first_overflow"] =
        verification.firstOverflow ? Json(model.nameOf(verification.firstOverflow)) : Json();
    report["first_difference"] = report["origin"] = Json();
    if (const std::optional<TestedOrigin>& origin = verification.origin) {
        if (origin->witness)
            report["first_difference"] = model.values[origin->witness].name;
        report["origin"] = {
            {"node", model.nameOf(origin->node)},
            {"operator", model.nodes[origin->node].opType},
            {"module", verification.module.empty() ? Json() : Json(verification.module)},
            {"confirmed", origin->isConfirmed}};
    }
    if (verification.judgement) {
        const Json judgement = toJson(*verification.judgement);
        for (const char* key : {"verdict", "reason", "outputs"})
            report[key] = judgement[key];
    }
    return report.finish(passed);
}

Report harmReport(const Model& model, const LayerRanking& ranking, Format format)
{
    ReportWriter report(format);
    report.nameRuntime(ranking.runtime);
    report["error"] = ranking.error;
    report.line("The error of the outputs is {}. With one layer in float it is:",
                asPercent(ranking.error));
    for (const LayerHarm& layer : ranking.layers) {
        report["layers"].push_back({{"node", model.nameOf(layer.node)},
                                    {"error_without", layer.errorWithout},
                                    {"advice", layer.advice}});
        report.line("  {:>8}  {}", asPercent(layer.errorWithout), describeNode(model, layer.node));
        // Only the worst few are worth the reading.
        if (constexpr std::size_t mostAdvised = 5;
            !layer.advice.empty() && report["layers"].size() <= mostAdvised)
            report.line("            {}", layer.advice);
    }
    return report.finish(true);
}

Report reduceReport(const Reduction& reduction, std::string_view runtime, Format format)
{
    ReportWriter report(format);
    report.nameRuntime(runtime);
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
