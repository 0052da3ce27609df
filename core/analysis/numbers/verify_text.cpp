#include "core/analysis/numbers/verify.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

std::vector<std::string> sentencesOn(const Judgement& judgement)
{
    constexpr std::size_t most = 6;
    std::vector<std::string> lines{judgement.reason};
    std::size_t more = 0;
    for (const OutputVerdict& output : judgement.outputs) {
        if (output.verdict() == Verdict::Same || std::ranges::contains(lines, output.reason))
            continue;
        if (lines.size() < most)
            lines.push_back(output.reason);
        else
            ++more;
    }
    if (more > 0)
        lines.push_back(fmt::format("The same holds for {}.", counted(more, "more output")));
    if (judgement.verdict() == Verdict::Undecided)
        lines[0].insert(0, "The comparison is undecided. ");
    return lines;
}

std::vector<std::string> sentencesOn(const TestedOrigin& origin, const Model& model,
                                     const Verification& verification)
{
    const std::string& module = verification.module;
    std::vector<std::string> lines{
        fmt::format("The numbers first part at {}{}.", describeNode(model, origin.node),
                    module.empty() ? "" : ", in the module " + inQuotes(module))};
    if (const ValueDrift* witness = verification.drift.find(origin.witness))
        lines.push_back(fmt::format("The first value that differs is {}: by {} from {}. {}",
                                    inQuotes(model.values[origin.witness].name),
                                    asPercent(witness->error), inQuotes(witness->partner),
                                    origin.isConfirmed
                                        ? "With those numbers in its place, the difference is gone."
                                        : "That alone does not account for the outputs."));
    return lines;
}

} // namespace

std::vector<std::string> summaryOf(const Model& model, const Verification& verification)
{
    std::vector<std::string> sizes;
    for (const auto& [name, size] : verification.sizes)
        sizes.push_back(printable(fmt::format("{} {}", name, size)));
    const auto checked = static_cast<std::size_t>(
        std::ranges::count_if(verification.values, [&](const ObservedValue& each) {
            return model.values[each.value].graph == Model::mainGraph &&
                   !each.inferred.isContainer();
        }));
    std::vector<std::string> lines{fmt::format(
        "The model runs{}{}. {} of {} have the inferred type.", sizes.empty() ? "" : " with ",
        fmt::join(sizes, ", "), checked - verification.disagreements(), counted(checked, "value"))};
    for (const ObservedValue& observed : verification.values) {
        if (!observed.agrees)
            lines.push_back(fmt::format("{} is {}, but was inferred as {}.",
                                        inQuotes(model.values[observed.value].name),
                                        label(observed.real), label(observed.inferred)));
    }
    if (verification.loadFailure)
        lines.push_back("With its default options, " + *verification.loadFailure);
    if (verification.firstOverflow)
        lines.push_back(fmt::format("The first overflow is in {}.",
                                    describeNode(model, verification.firstOverflow)));
    if (!verification.nearOverflow.empty())
        lines.push_back(fmt::format("{} within a factor of 4 of float16's limit, first {}.",
                                    counted(verification.nearOverflow.size(), "value") +
                                        (verification.nearOverflow.size() == 1 ? " is" : " are"),
                                    inQuotes(model.values[verification.nearOverflow[0]].name)));
    if (verification.firstNaN)
        lines.push_back(fmt::format("The first NaN comes from {}.",
                                    describeNode(model, verification.firstNaN)));
    if (verification.outputWithNaN)
        lines.push_back(fmt::format("On the given inputs, the output {} holds a NaN.",
                                    inQuotes(*verification.outputWithNaN)));
    if (verification.judgement)
        lines.append_range(sentencesOn(*verification.judgement));
    if (verification.origin)
        lines.append_range(sentencesOn(*verification.origin, model, verification));
    lines.append_range(verification.notes);
    return lines;
}

} // namespace fixpoint
