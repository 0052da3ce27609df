#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/explain/events.h"
#include "core/explain/why.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint::cli {

ExitStatus explainCommand(const Arguments& arguments)
{
    const Model model = load(arguments.model);
    const Analysis analysis = analyse(model, optionsFor(model, arguments));
    const SlotId slot = slotNamed(analysis, arguments);
    const Type& type = analysis.type(slot);
    const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
    if (arguments.axis && type.shape && (arguments.axis < -rank || arguments.axis >= rank))
        refuse("In {}, {} is {}, which has no axis {}", inQuotes(arguments.model),
               inQuotes(arguments.value), type, *arguments.axis);

    std::vector<std::pair<std::string, Explanation>> parts;
    if (!arguments.axis)
        parts.emplace_back("element type", whyElementType(analysis, slot));
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        if (!arguments.axis || arguments.axis == axis || arguments.axis == axis - rank)
            parts.emplace_back(fmt::format("axis {}", axis),
                               whySize(analysis, slot, static_cast<std::size_t>(axis)));
    }
    if (type.isTensor() && !type.shape)
        parts.emplace_back("rank", whySize(analysis, slot, 0));
    if (!arguments.axis)
        parts.emplace_back("kind", whyKind(analysis, slot));

    Json report = newReport();
    report["type"] = toJson(type);
    if (!arguments.json)
        fmt::println("{}: {}", nameAt(analysis, slot), type);
    for (const auto& [subject, explanation] : parts) {
        Json links = Json::array();
        if (!arguments.json)
            fmt::println("\nWhy this {}", subject);
        for (const Link& link : explanation.links) {
            links.push_back(
                {{"text", link.text},
                 {"depth", link.depth},
                 {"value", model.values[analysis.valueAt(link.slot)].name},
                 {"node", link.site ? Json(model.nameOf(analysis.nodeIdAt(link.site))) : Json()}});
            if (!arguments.json)
                fmt::println("{:{}}{}", "", 2 + 2 * link.depth, link.text);
        }
        report["explanations"].push_back({{"subject", subject}, {"links", links}});
    }
    if (!arguments.json)
        fmt::println("");
    return finish(arguments, analysis, std::move(report));
}

} // namespace fixpoint::cli
