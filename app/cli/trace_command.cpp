#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/explain/events.h"
#include "core/infer/types/callee.h"

namespace fixpoint::cli {
namespace {

Json toJson(const Analysis& analysis, const Event& event)
{
    const Model& model = analysis.model();
    Json json{
        {"node", event.site ? Json(model.nameOf(analysis.nodeIdAt(event.site))) : Json()},
        {"value", event.slot ? Json(model.values[analysis.valueAt(event.slot)].name) : Json()},
        {"text", changeText(analysis, event)}};
    if (event.what == Event::What::Asked) {
        const Preference& preference = analysis.preferences()[event.detail];
        json.update({{"input", preference.input},
                     {"kind", toString(preference.kind)},
                     {"fate", toString(preference.fate)}});
    } else if (event.after != Kind::None) {
        json["before"] = event.what == Event::What::Moved ? Json(toString(event.before)) : Json();
        json["after"] = toString(event.after);
    }
    return json;
}

void printEvent(const Analysis& analysis, const Event& event)
{
    if (event.what == Event::What::Asked)
        fmt::println("  {}", changeText(analysis, event));
    else
        fmt::println("  {}: {}",
                     event.slot ? nameAt(analysis, event.slot)
                                : describeNode(analysis.model(), analysis.nodeIdAt(event.site)),
                     changeText(analysis, event));
}

} // namespace

ExitStatus traceCommand(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    const Analysis analysis = analyse(model, optionsFor(model, arguments));
    const ValueId wanted =
        arguments.value.empty() ? ValueId{} : analysis.valueAt(slotNamed(analysis, arguments));
    const auto isShown = [&](SlotId slot) {
        return !wanted || (slot && analysis.valueAt(slot) == wanted);
    };

    Json report = newReport();
    for (std::size_t number = 1;
         const IterationSummary& iteration : analysis.trace().iterations()) {
        Json entry{{"changes", Json::array()}, {"preferences", Json::array()}};
        if (!arguments.json)
            fmt::println("Iteration {}", number++);
        for (const Event& event :
             analysis.trace().events().subspan(iteration.begin, iteration.end - iteration.begin)) {
            if (event.what == Event::What::PhaseBegins || !isShown(event.slot))
                continue;
            if (arguments.json)
                entry[event.what == Event::What::Asked ? "preferences" : "changes"].push_back(
                    toJson(analysis, event));
            else
                printEvent(analysis, event);
        }
        report["iterations"].push_back(std::move(entry));
    }
    report["read_backs"] = Json::array();
    if (!arguments.json)
        fmt::println("{}\n", describeStep(analysis, analysis.trace().end()));
    for (const ReadBack& readBack : analysis.readBacks()) {
        if (!isShown(readBack.slot))
            continue;
        if (arguments.json)
            report["read_backs"].push_back(model.values[analysis.valueAt(readBack.slot)].name);
        else
            fmt::println("{}", describe(analysis, readBack));
    }
    return finish(arguments, analysis, std::move(report));
}

} // namespace fixpoint::cli
