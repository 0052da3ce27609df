#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/edit/declare.h"
#include "core/infer/sizes/requirements.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"

namespace fixpoint::cli {
namespace {

Json reportOf(const Analysis& analysis)
{
    Json report = newReport();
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
    return report;
}

void printDeclared(const Analysis& analysis, std::string_view title,
                   std::span<const Declaration> declarations)
{
    fmt::println("\n{}", title);
    for (const Declaration& declaration : declarations) {
        if (!analysis.index().initializerOf(declaration.value) ||
            !analysis.index().isStoredConstant(declaration.value))
            fmt::println("  {}: {}", printable(analysis.model().values[declaration.value].name),
                         analysis.type(declaration.value));
    }
}

void printSummary(const Analysis& analysis, const std::string& path)
{
    std::size_t values = 0;
    std::size_t exact = 0;
    for (const Event& event : analysis.trace().events()) {
        if (event.what == Event::What::Typed) {
            ++values;
            exact += analysis.type(event.slot).isComplete() ? 1 : 0;
        }
    }
    fmt::println("{}: {}, {} of {} fully typed, {}, {}", printable(path),
                 counted(analysis.siteCount(), "node"), exact, counted(values, "value"),
                 counted(analysis.iterations(), "iteration"),
                 counted(analysis.readBacks().size(), "read-back"));
    printDeclared(analysis, "Inputs", *analysis.model().main().inputs);
    printDeclared(analysis, "Outputs", *analysis.model().main().outputs);
    const std::vector<Requirement> requirements = requirementsOf(analysis);
    if (!requirements.empty())
        fmt::println("\nRequirements");
    for (const auto& [text, condition, sites] : requirements)
        fmt::println("  {} ({}{})", text,
                     describeNode(analysis.model(), analysis.nodeIdAt(sites.front())),
                     sites.size() > 1 ? " and " + counted(sites.size() - 1, "other") : "");
    fmt::println("");
}

/// For each bound size that the model refuses, the nearest ones that it accepts.
void addRefusedSizes(const Arguments& arguments, const TypedGraph& unbound,
                     const Bindings& bindings, Json& report)
{
    for (const auto& [name, size] : bindings) {
        const NearestSizes nearest = nearestSizes(unbound, bindings, name);
        std::vector<std::int64_t> sizes;
        for (const auto& fitting : {nearest.below, nearest.above}) {
            if (fitting)
                sizes.push_back(*fitting);
        }
        if (!sizes.empty() && arguments.json)
            report["nearest_sizes"][name] = sizes;
        else if (!sizes.empty())
            fmt::println("{} {} is refused; the nearest that fit: {}", printable(name), size,
                         fmt::join(sizes, ", "));
    }
}

} // namespace

ExitStatus inferCommand(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    Inferencer inferencer;
    const Analysis analysis = inferencer.analyse(model, optionsFor(model, arguments));
    if (shouldWrite(arguments, analysis)) {
        const Model typed = arguments.bindings.empty() ? withInferredTypes(analysis)
                                                       : withInferredTypes(inferencer.types(model));
        write(typed, arguments);
    }
    if (!arguments.json)
        printSummary(analysis, arguments.model);
    Json report = arguments.json ? reportOf(analysis) : Json();
    if (analysis.hasErrors() && !arguments.bindings.empty())
        addRefusedSizes(arguments, inferencer.types(model), analysis.options().bindings, report);
    return finish(arguments, analysis, std::move(report));
}

} // namespace fixpoint::cli
