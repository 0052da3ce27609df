#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/script/history.h"
#include "core/script/script.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint::cli {

ExitStatus editCommand(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    const Result<Revision> revision =
        splitScript(orRefuse(readFile(arguments.script, largestScript)))
            .and_then([&](const auto& lines) { return replay(model, lines); });
    if (!revision)
        refuse("Cannot apply {}: {}", inQuotes(arguments.script), revision.error().message);
    const Model edited = readyToSave(model, revision->model);
    const TypedGraph types = Inferencer().types(edited, optionsFor(edited, arguments));
    if (shouldWrite(arguments, types))
        write(edited, arguments);

    if (!arguments.json) {
        fmt::println("{} applied; the model has {}", counted(revision->lines.size(), "edit"),
                     counted(types.siteCount(), "node"));
        for (const std::string& note : revision->notes)
            fmt::println("note: {}", note);
    }
    Json report = newReport();
    report.update({{"edits", revision->lines.size()}, {"notes", revision->notes}});
    return finish(arguments, types, std::move(report));
}

} // namespace fixpoint::cli
