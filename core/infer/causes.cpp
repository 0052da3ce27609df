#include "core/infer/causes.h"

#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

/// What errors of one cause have in common.
struct Likeness {
    enum class In { Words, Opset, Floats };

    In in = In::Words;
    std::string detail;

    auto operator<=>(const Likeness&) const = default;
};

bool isWrittenForAnotherOpset(const Node& node, const Operator* op)
{
    const auto fits = [&](const Signature& signature) {
        return !signature.deprecated && hasFormOf(signature, node.inputs.size(), node.attributes);
    };
    return canonicalDomain(node.domain).empty() && !(op && fits(*op->signature)) &&
           std::ranges::any_of(versionsOf("", node.opType), fits, signatureOf);
}

Likeness likenessOf(const TypedGraph& types, const Problem& problem)
{
    const SiteId site = types.site(problem.scope, problem.node);
    const Node& node = types.nodeAt(site);
    if (problem.kind == ProblemKind::Signature && isWrittenForAnotherOpset(node, types.at(site).op))
        return {Likeness::In::Opset};
    if (problem.kind == ProblemKind::ElementType) {
        std::set<DType> floats;
        for (const Type* input : inputTypesAt(types, site)) {
            if (input && isFloat(input->dtype))
                floats.insert(input->dtype);
        }
        if (floats.size() > 1)
            return {Likeness::In::Floats, fmt::format("{}", fmt::join(floats, " and "))};
    }
    std::string clause = problem.message;
    if (const std::string lead = describeNode(types.model(), problem.node);
        clause.starts_with(lead))
        clause.erase(0, lead.size());
    return {Likeness::In::Words,
            problem.kind == ProblemKind::Signature ? clause : node.opType + clause};
}

std::string othersOf(const TypedGraph& types, const Cause& cause, const Likeness& likeness)
{
    constexpr std::size_t mostNamed = 3;
    std::vector<std::string> names;
    for (const std::size_t position :
         cause.positions | std::views::drop(1) | std::views::take(mostNamed))
        names.push_back(inQuotes(types.model().nameOf(types.problems()[position].node)));
    const std::size_t others = cause.positions.size() - 1;
    std::string lead = "The same holds";
    if (likeness.in == Likeness::In::Opset)
        lead = "The form of another opset is also used";
    else if (likeness.in == Likeness::In::Floats)
        lead = fmt::format("The types {} also meet", likeness.detail);
    return fmt::format(". {} at {}: {}{}", lead, counted(others, "other node"),
                       fmt::join(names, ", "), others > mostNamed ? " and more" : "");
}

} // namespace

std::vector<Cause> causesOf(const TypedGraph& types)
{
    std::vector<Cause> causes;
    std::map<Likeness, std::size_t> known;
    for (std::size_t position = 0; const Problem& problem : types.problems()) {
        std::size_t cause = causes.size();
        if (problem.severity == Severity::Error && problem.node)
            cause = known.try_emplace(likenessOf(types, problem), cause).first->second;
        if (cause == causes.size())
            causes.push_back({problem});
        causes[cause].positions.push_back(position++);
    }
    for (const auto& [likeness, cause] : known) {
        if (causes[cause].positions.size() > 1)
            causes[cause].problem.message += othersOf(types, causes[cause], likeness);
    }
    return causes;
}

std::size_t errorCount(const TypedGraph& types)
{
    if (const std::size_t count = types.count(Severity::Error); count < 2)
        return count;
    return static_cast<std::size_t>(std::ranges::count_if(causesOf(types), [](const Cause& cause) {
        return cause.problem.severity == Severity::Error;
    }));
}

} // namespace fixpoint
