#include "core/analysis/cost/cost_table.h"
#include "core/infer/types/callee.h"
#include "core/report/report_writer.h"
#include "core/support/text.h"
#include "core/transform/target/target.h"

#include <ranges>

namespace fixpoint {
namespace {

/// A number that JSON's readers might round is given as a formula of its digits.
Json jsonOfCount(const Count& count)
{
    const std::optional<double> number = count.number();
    if (number && *number < 0x1p53)
        return static_cast<std::int64_t>(*number);
    return count.isKnown() ? Json(toString(count)) : Json();
}

Json withFigures(Json entry, const Figures& figures)
{
    for (const Measure measure : measures) {
        entry[keyOf(measure)] = jsonOfCount(figures[measure]);
        if (figures[measure].isKnown() && figures.isPartial(measure))
            entry["at_least"].push_back(keyOf(measure));
    }
    return entry;
}

void reportBranches(ReportWriter& report, const Model& model, std::span<const BranchCost> branches)
{
    constexpr std::size_t mostLines = 8;
    report["branches"] = Json::array();
    for (const auto& [node, branch, figures] : branches)
        report["branches"].push_back(
            withFigures({{"node", model.nameOf(node)}, {"branch", branch}}, figures));
    if (!branches.empty())
        report.line("Each If counts with its costlier branch.");
    const auto multiplies = [](const BranchCost& each) {
        return each.figures[Measure::Macs].number() != 0;
    };
    for (const auto& [node, branch, figures] :
         branches | std::views::filter(multiplies) | std::views::take(mostLines))
        report.line("  MACs of {} in {}: {}", printable(branch), describeNode(model, node),
                    describe(figures, Measure::Macs));
}

std::string originClause(const Model& model, KernelOrigin origin, NodeId node)
{
    if (origin == KernelOrigin::Own)
        return {};
    return fmt::format(", {}{}", toString(origin),
                       node ? " from " + describeNode(model, node) : "");
}

} // namespace

Report costReport(const TypedGraph& types, Format format)
{
    constexpr std::size_t mostLines = 8;
    const Model& model = types.model();
    const Cost cost = costOf(types);
    ReportWriter report(format);
    for (const Measure measure : measures)
        report.line("{}: {}", titleOf(measure), describe(cost.total, measure));
    report["total"] =
        withFigures({{"peak_bytes", jsonOfCount(cost.peak)},
                     {"is_upper_bound", !cost.branches.empty() && cost.unknown.empty()},
                     {"is_lower_bound", !cost.unknown.empty()},
                     {"at_least", Json::array()}},
                    cost.total);
    if (cost.peakIsPartial)
        report["total"]["at_least"].push_back("peak_bytes");
    if (!cost.nodes.empty()) {
        report["total"]["peak_node"] = model.nameOf(cost.nodes[cost.peakAt].node);
        report.line(
            "Peak of live bytes, at {}: {}", describeNode(model, cost.nodes[cost.peakAt].node),
            describe(cost.peak, cost.peakIsPartial ? Certainty::AtLeast : Certainty::Exact));
    }
    if (cost.cache) {
        report["total"]["cache_bytes"] = jsonOfCount(*cost.cache);
        report.line("Bytes of the cache: {}", describe(*cost.cache));
    }
    reportBranches(report, model, cost.branches);
    report["modules"] = report["nodes"] = report["unknown"] = Json::array();
    for (const NodeId node : cost.unknown)
        report["unknown"].push_back(model.nameOf(node));
    if (!cost.unknown.empty())
        report.line("The totals leave out what is unknown of {}, first {}.",
                    counted(cost.unknown.size(), "node"), describeNode(model, cost.unknown[0]));
    if (report.hasText()) {
        std::vector<CostRow> rows = costByOperator(cost, model);
        std::ranges::stable_sort(rows, std::greater(), [](const CostRow& row) {
            return usualValue(row.figures[Measure::Macs]);
        });
        for (const CostRow& row : rows | std::views::take(mostLines)) {
            if (usualValue(row.figures[Measure::Macs]) > 0)
                report.line("  MACs of {} {}: {}", row.nodes.size(), printable(row.name),
                            describe(row.figures, Measure::Macs));
        }
    }
    if (!report.hasJson())
        return report.finish(!types.hasErrors());
    for (const CostRow& row :
         costByModule(cost, types.index(), ModuleTree(types.index(), Model::mainGraph)) |
             std::views::drop(1))
        report["modules"].push_back(withFigures({{"name", row.name}}, row.figures));
    for (const auto& [node, figures] : cost.nodes) {
        const ValueId output = model.nodes[node].output(0);
        report["nodes"].push_back(
            withFigures({{"name", model.nameOf(node)},
                         {"operator", model.nodes[node].opType},
                         {"output", output ? Json(model.values[output].name) : Json()}},
                        figures));
    }
    return report.finish(!types.hasErrors());
}

Report profileReport(const Model& model, const Profile& profile, std::string_view runtime,
                     Format format)
{
    constexpr std::size_t mostLines = 20;
    ReportWriter report(format);
    report.nameRuntime(runtime);
    double total = 0;
    for (const auto& [name, opType, provider, microseconds, node, origin] : profile) {
        total += microseconds;
        report["kernels"].push_back({{"name", name},
                                     {"operator", opType},
                                     {"provider", provider},
                                     {"microseconds", microseconds},
                                     {"node", node ? Json(model.nameOf(node)) : Json()},
                                     {"origin", toString(origin)},
                                     {"fused", origin == KernelOrigin::Fused}});
        if (report["kernels"].size() > mostLines)
            continue;
        if (origin == KernelOrigin::Rest)
            report.line("{:10.1f} µs  {}", microseconds, name);
        else
            report.line("{:10.1f} µs  {} {} on {}{}", microseconds, printable(opType),
                        inQuotes(name), printable(provider), originClause(model, origin, node));
    }
    report["microseconds"] = total;
    const auto isKernel = [](const TimedKernel& each) { return each.origin != KernelOrigin::Rest; };
    report.line(
        "{:10.1f} µs in {}", total,
        counted(static_cast<std::size_t>(std::ranges::count_if(profile, isKernel)), "kernel"));
    return report.finish(true);
}

Report targetReport(const TypedGraph& types, const Target& target, Format format)
{
    const Model& model = types.model();
    const std::vector<Warning> unsupported = unsupportedIn(types, target);
    ReportWriter report(format);
    report["unsupported"] = Json::array();
    for (const auto& [node, text] : unsupported) {
        report["unsupported"].push_back(
            {{"node", node ? Json(model.nameOf(node)) : Json()}, {"reason", text}});
        report.line("{}", text);
    }
    report["target"] = {{"title", target.title}, {"confirmed", target.isConfirmed}};
    report["notes"] = target.remarks;
    for (const std::string& remark : target.remarks)
        report.line("note: {}", remark);
    report.line("{}", standingOf(target));
    report.line("{} unsupported",
                unsupported.empty() ? "Nothing" : std::to_string(unsupported.size()));
    return report.finish(unsupported.empty());
}

} // namespace fixpoint
