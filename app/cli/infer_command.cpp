#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/edit/declare.h"
#include "core/io/save.h"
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
    report["problems"] = problemsToJson(analysis);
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
    fmt::println("");
    printProblems(analysis);
}

} // namespace

ExitStatus infer(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    Inferencer inferencer;
    const Analysis analysis = inferencer.analyse(model, optionsFor(model, arguments));
    if (shouldWrite(arguments, analysis)) {
        const Model typed = arguments.bindings.empty() ? withInferredTypes(analysis)
                                                       : withInferredTypes(inferencer.types(model));
        orRefuse(saveModel(typed, arguments.output));
    }
    if (arguments.json)
        print(reportOf(analysis));
    else
        printSummary(analysis, arguments.model);
    return statusOf(analysis);
}

} // namespace fixpoint::cli
