#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/layout/layout.h"
#include "core/layout/picture.h"
#include "core/layout/sketch.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint::cli {

ExitStatus renderCommand(const Arguments& arguments)
{
    const std::string ending =
        lowerCase(std::filesystem::path(arguments.output).extension().string());
    if (ending != ".svg" && ending != ".dot")
        refuse("Cannot write {}: its name must end in .svg or .dot", inQuotes(arguments.output));
    const Model model = load(arguments.model);
    const Analysis analysis = analyse(model, optionsFor(model, arguments));
    View view;
    if (!arguments.collapse)
        view.expansion = ModuleTree(analysis.index(), Model::mainGraph).fullExpansion();
    // A picture of a broken model marks its errors, and is wanted most of all.
    orRefuse(writeFile(arguments.output,
                       ending == ".svg"
                           ? toSvg(*layOut(analysis.index(), view), analysis, mainScope)
                           : toDot(sketchOf(analysis.index(), view), analysis, mainScope)));
    return finish(arguments, analysis, newReport());
}

} // namespace fixpoint::cli
