#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/repair/diagnosis.h"
#include "core/support/text.h"

namespace fixpoint::cli {
namespace {

Json fixToJson(const Fix& fix)
{
    return {{"title", fix.title},
            {"effect", fix.effect},
            {"mends_cause", fix.mendsCause},
            {"can_change_numbers", fix.canChangeNumbers}};
}

ExitStatus listFixes(const Arguments& arguments, const TypedGraph& types)
{
    Json problems = Json::array();
    for (const Problem& problem : types.problems()) {
        const Diagnosis diagnosis = diagnose(types, problem);
        Json entry = cli::toJson(types, problem);
        for (const Suspect& suspect : diagnosis.suspects)
            entry["suspects"].push_back(suspect.name);
        entry["fixes"] = Json::array();
        if (!arguments.json)
            printProblem(types, problem);
        for (const Fix& fix : diagnosis.fixes) {
            entry["fixes"].push_back(fixToJson(fix));
            if (const auto revision = revise(types.index(), fix.edits)) {
                for (const std::string& line : revision->lines)
                    entry["fixes"].back()["edits"].push_back(Json::parse(line));
            }
            if (!arguments.json)
                fmt::println("  {}. {}\n     {}", entry["fixes"].size(), fix.title,
                             consequencesOf(fix));
        }
        if (!arguments.json && diagnosis.fixes.empty())
            fmt::println("  No single change resolves this.");
        problems.push_back(std::move(entry));
    }
    Json report = newReport();
    report["problems"] = std::move(problems);
    if (arguments.json)
        print(report);
    else if (types.problems().empty())
        fmt::println("There is nothing to fix.");
    return statusOf(types);
}

} // namespace

ExitStatus fixCommand(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    const InferenceOptions options = optionsFor(model, arguments);
    if (arguments.output.empty())
        return listFixes(arguments, Inferencer().types(model, options));
    const Repair repaired = repair(model, options);
    const TypedGraph types = Inferencer().types(repaired.model, options);
    if (shouldWrite(arguments, types))
        write(repaired.model, arguments);
    Json report = newReport();
    report["applied"] = Json::array();
    for (const Fix& fix : repaired.fixes) {
        report["applied"].push_back(fixToJson(fix));
        if (!arguments.json)
            fmt::println("fixed: {}\n  {}", fix.title, consequencesOf(fix));
    }
    return finish(arguments, types, std::move(report));
}

} // namespace fixpoint::cli
