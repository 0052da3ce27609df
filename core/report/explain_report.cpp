#include "core/explain/events.h"
#include "core/explain/why.h"
#include "core/report/report_writer.h"

namespace fixpoint {

namespace {

/// Each with its subject.
using ExplainedParts = std::vector<std::pair<std::string, Explanation>>;

Report reportOn(const Analysis& analysis, SlotId slot, const ExplainedParts& parts, Format format)
{
    const Model& model = analysis.model();
    const Type& type = analysis.type(slot);
    ReportWriter report(format);
    report["type"] = toJson(type);
    report.line("{}: {}", nameAt(analysis, slot), type);
    for (const auto& [subject, explanation] : parts) {
        Json links = Json::array();
        report.line("\nWhy this {}", subject);
        for (const Link& link : explanation.links) {
            links.push_back(
                {{"text", link.text},
                 {"depth", link.depth},
                 {"value", model.values[analysis.valueAt(link.slot)].name},
                 {"node", link.site ? Json(model.nameOf(analysis.nodeIdAt(link.site))) : Json()}});
            report.line("{:{}}{}", "", 2 + 2 * link.depth, link.text);
        }
        report["explanations"].push_back({{"subject", subject}, {"links", links}});
    }
    report.line("");
    return report.finish(analysis);
}

} // namespace

Report explainReport(const Analysis& analysis, SlotId slot, std::optional<std::int64_t> only,
                     Format format)
{
    const Type& type = analysis.type(slot);
    const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
    ExplainedParts parts;
    if (!only)
        parts.emplace_back("element type", whyElementType(analysis, slot));
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        if (!only || only == axis || only == axis - rank)
            parts.emplace_back(fmt::format("axis {}", axis),
                               whySize(analysis, slot, static_cast<std::size_t>(axis)));
    }
    if (type.isTensor() && !type.shape)
        parts.emplace_back("rank", whySize(analysis, slot, 0));
    if (!only)
        parts.emplace_back("kind", whyKind(analysis, slot));

    return reportOn(analysis, slot, parts, format);
}

Report fusionReport(const Analysis& analysis, SlotId slot, const Explanation& why, Format format)
{
    return reportOn(analysis, slot, {{"is not fused", why}}, format);
}

} // namespace fixpoint
