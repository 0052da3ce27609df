#include "core/explain/events.h"
#include "core/infer/types/callee.h"
#include "core/report/report_writer.h"

namespace fixpoint {
namespace {

Json eventToJson(const Analysis& analysis, const Event& event)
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

void addEventLine(ReportWriter& report, const Analysis& analysis, const Event& event)
{
    if (event.what == Event::What::Asked)
        report.line("  {}", changeText(analysis, event));
    else
        report.line("  {}: {}",
                    event.slot ? nameAt(analysis, event.slot)
                               : describeNode(analysis.model(), analysis.nodeIdAt(event.site)),
                    changeText(analysis, event));
}

} // namespace

Report traceReport(const Analysis& analysis, ValueId only, Format format)
{
    const Model& model = analysis.model();
    const auto isShown = [&](SlotId slot) {
        return !only || (slot && analysis.valueAt(slot) == only);
    };

    ReportWriter report(format);
    for (std::size_t number = 1;
         const IterationSummary& iteration : analysis.trace().iterations()) {
        Json entry{{"changes", Json::array()}, {"preferences", Json::array()}};
        report.line("Iteration {}", number++);
        for (const Event& event :
             analysis.trace().events().subspan(iteration.begin, iteration.end - iteration.begin)) {
            if (event.what == Event::What::PhaseBegins || !isShown(event.slot))
                continue;
            if (report.hasJson())
                entry[event.what == Event::What::Asked ? "preferences" : "changes"].push_back(
                    eventToJson(analysis, event));
            if (report.hasText())
                addEventLine(report, analysis, event);
        }
        report["iterations"].push_back(std::move(entry));
    }
    report["read_backs"] = Json::array();
    report.line("{}\n", describeStep(analysis, analysis.trace().end()));
    for (const ReadBack& readBack : analysis.readBacks()) {
        if (!isShown(readBack.slot))
            continue;
        report["read_backs"].push_back(model.values[analysis.valueAt(readBack.slot)].name);
        if (report.hasText())
            report.line("{}", describe(analysis, readBack));
    }
    return report.finish(analysis);
}

} // namespace fixpoint
