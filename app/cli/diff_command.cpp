#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/diff/diff.h"
#include "core/support/text.h"

namespace fixpoint::cli {

ExitStatus diffCommand(const Arguments& arguments)
{
    const Model first = load(arguments.model);
    const Model second = load(arguments.other);
    const InferenceOptions options = optionsFor(first, arguments);
    Inferencer inferencer;
    const std::vector<Difference> differences =
        diff(inferencer.types(first, options), inferencer.types(second, options));
    Json report = newReport();
    report["differences"] = Json::array();
    for (const auto& [what, text, node, value] : differences) {
        if (!arguments.json)
            fmt::println("{}: {}", toString(what), text);
        report["differences"].push_back(
            {{"what", toString(what)},
             {"text", text},
             {"node", node ? Json(second.nameOf(node)) : Json()},
             {"value", value ? Json(second.values[value].name) : Json()}});
    }
    if (arguments.json)
        print(report);
    else
        fmt::println("{}", counted(differences.size(), "difference"));
    return differences.empty() ? ExitStatus::Clean : ExitStatus::HasErrors;
}

} // namespace fixpoint::cli
