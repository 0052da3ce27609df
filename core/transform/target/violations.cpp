#include "core/infer/analysis.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/transform/target/target.h"

namespace fixpoint {
namespace {

std::vector<TargetViolation> violationsOfVersions(const Model& model, const Target& target)
{
    std::vector<TargetViolation> found;
    const auto note = [&](std::string_view what, std::int64_t version) {
        const std::string title = printable(target.title);
        const std::string text =
            fmt::format("The model has {} {}, which {} does not take", what, version, title);
        found.push_back({{{}, text}, std::string(what), title + " does not take it"});
    };
    const std::optional<int> opset = opsetVersion(model.header->opsets, "");
    if (opset && !target.opsets.contains(*opset))
        note("opset", *opset);
    const auto version = model.header->irVersion;
    if (version && (*version < target.irVersions.first || *version > target.irVersions.last))
        note("IR version", *version);
    return found;
}

std::vector<TargetViolation> violationsAtPorts(const TypedGraph& types, const Target& target)
{
    const Model& model = types.model();
    std::vector<TargetViolation> found;
    for (const auto list : {&Graph::inputs, &Graph::outputs}) {
        const bool isInput = list == &Graph::inputs;
        const std::string subject = isInput ? "input" : "output";
        for (const Declaration& port : *(model.main().*list)) {
            const Type& type = types.type(port.value);
            const auto note = [&](std::string_view clause, std::string_view clauseForMany) {
                const std::string title = printable(target.title);
                const std::string text = fmt::format("The {} {} is {}, but {} {}", subject,
                                                     inQuotes(model.values[port.value].name),
                                                     printable(toString(type)), title, clause);
                found.push_back({{{}, text}, subject, fmt::format("{} {}", title, clauseForMany)});
            };
            if (isInput && target.needsStaticSizes && !type.elementCount().isNumber())
                note("needs static sizes", "needs static sizes");
            else if (type.isTensor() && !target.hasType(type.dtype) &&
                     !types.index().isStoredConstant(port.value))
                note("lacks that type", fmt::format("lacks {}", type.dtype));
        }
    }
    return found;
}

} // namespace

std::vector<TargetViolation> violationsOf(const TypedGraph& types, const Target& target)
{
    std::vector<TargetViolation> found = violationsOfVersions(types.model(), target);
    found.append_range(violationsAtPorts(types, target));
    for (const TargetGap& gap : gapsIn(types, target)) {
        const NodeId node = types.nodeIdAt(gap.site);
        const std::string reason = fmt::format("{} {}", printable(target.title), gap.clause);
        found.push_back({{node, fmt::format("{}: {}", describeNode(types.model(), node), reason)},
                         printable(types.nodeAt(gap.site).opType) + " node",
                         reason});
    }
    return found;
}

std::vector<LikeViolations> likeViolationsIn(std::span<const TargetViolation> violations)
{
    std::vector<LikeViolations> groups;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> positions;
    for (const TargetViolation& violation : violations) {
        const auto [position, isNew] =
            positions.try_emplace({violation.subject, violation.reason}, groups.size());
        LikeViolations& group = isNew ? groups.emplace_back() : groups[position->second];
        group.members.push_back(violation.warning);
        group.text = isNew ? violation.warning.text
                           : fmt::format("{}: {}", counted(group.members.size(), violation.subject),
                                         violation.reason);
    }
    return groups;
}

std::vector<Warning> unsupportedIn(const TypedGraph& types, const Target& target)
{
    std::vector<Warning> warnings;
    for (TargetViolation& violation : violationsOf(types, target))
        warnings.push_back(std::move(violation.warning));
    return warnings;
}

} // namespace fixpoint
