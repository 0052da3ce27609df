#include "core/infer/sizes/requirements.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/report/report_writer.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

void addValues(ReportWriter& report, const Analysis& analysis)
{
    report["iterations"] = analysis.iterations();
    Json& values = report["values"] = Json::object();
    for (const ValueId value : analysis.index().graph(Model::mainGraph).values) {
        if (!analysis.index().definition(value).exists())
            continue;
        const SlotId slot = analysis.slot(mainScope, value);
        Json& entry = values[analysis.model().values[value].name] = toJson(analysis.type(slot));
        entry["kind"] =
            analysis.kind(slot) == Kind::None ? Json() : Json(toString(analysis.kind(slot)));
    }
    Json& requirements = report["requirements"] = Json::array();
    for (const Requirement& requirement : requirementsOf(analysis)) {
        std::vector<std::string> nodes;
        for (const SiteId site : requirement.sites)
            nodes.push_back(analysis.model().nameOf(analysis.nodeIdAt(site)));
        requirements.push_back({{"text", requirement.text}, {"nodes", nodes}});
    }
}

void addDeclared(ReportWriter& report, const Analysis& analysis, std::string_view title,
                 std::span<const Declaration> declarations)
{
    report.line("\n{}", title);
    for (const Declaration& declaration : declarations) {
        if (!analysis.index().initializerOf(declaration.value) ||
            !analysis.index().isStoredConstant(declaration.value))
            report.line("  {}: {}", printable(analysis.model().values[declaration.value].name),
                        analysis.type(declaration.value));
    }
}

void addSummary(ReportWriter& report, const Analysis& analysis, std::string_view title)
{
    std::size_t values = 0;
    std::size_t exact = 0;
    for (const Event& event : analysis.trace().events()) {
        if (event.what == Event::What::Typed) {
            ++values;
            exact += analysis.type(event.slot).isComplete() ? 1 : 0;
        }
    }
    report.line("{}: {}, {} of {} fully typed, {}, {}", printable(title),
                counted(analysis.siteCount(), "node"), exact, counted(values, "value"),
                counted(analysis.iterations(), "iteration"),
                counted(analysis.readBacks().size(), "read-back"));
    addDeclared(report, analysis, "Inputs", *analysis.model().main().inputs);
    addDeclared(report, analysis, "Outputs", *analysis.model().main().outputs);
    const std::vector<Requirement> requirements = requirementsOf(analysis);
    if (!requirements.empty())
        report.line("\nRequirements");
    for (const auto& [text, condition, sites] : requirements)
        report.line("  {} ({}{})", text,
                    describeNode(analysis.model(), analysis.nodeIdAt(sites.front())),
                    sites.size() > 1 ? " and " + counted(sites.size() - 1, "other") : "");
    report.line("");
}

/// For each bound size that the model refuses, the nearest ones that it accepts.
void addRefusedSizes(ReportWriter& report, const TypedGraph& unbound, const Bindings& bindings)
{
    const AcceptedSizes accepted(unbound);
    for (const auto& [name, size] : bindings) {
        const NearestSizes nearest = accepted.nearest(bindings, name);
        std::vector<std::int64_t> sizes;
        for (const auto& fitting : {nearest.below, nearest.above}) {
            if (fitting)
                sizes.push_back(*fitting);
        }
        if (sizes.empty())
            continue;
        report["nearest_sizes"][name] = sizes;
        report.line("{} {} is refused; the nearest that fit: {}", printable(name), size,
                    fmt::join(sizes, ", "));
    }
}

} // namespace

Report inferReport(const Analysis& analysis, std::string_view title, Format format)
{
    ReportWriter report(format);
    if (report.hasJson())
        addValues(report, analysis);
    if (report.hasText())
        addSummary(report, analysis, title);
    const Bindings& bindings = analysis.options().bindings;
    if (analysis.hasErrors() && !bindings.empty())
        addRefusedSizes(report, Inferencer().types(analysis.model()), bindings);
    return report.finish(analysis);
}

} // namespace fixpoint
