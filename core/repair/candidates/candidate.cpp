#include "core/repair/candidates/candidate.h"

#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/explain/sources.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

std::string titleOfInsertion(const Model& model, const InsertNode& edit, std::size_t readers)
{
    std::vector<std::string> parameters;
    for (const Attribute& attribute : edit.attributes)
        parameters.push_back(printable(attribute.name + " " + shortValueText(attribute)));
    for (const Tensor& constant : edit.constants) {
        if (const std::string contents = contentsText(typeWithContents(constant));
            !contents.empty())
            parameters.push_back(contents);
    }
    for (const ValueId operand : edit.operands)
        parameters.push_back(inQuotes(model.values[operand].name));
    std::string place = "after " + inQuotes(model.values[edit.value].name);
    if (edit.consumer)
        place =
            fmt::format("before input {} of {}", edit.input, describeNode(model, edit.consumer));
    if (readers > 1)
        place += " and " + counted(readers - 1, "other reader");
    return fmt::format("Insert {} {}{}{}", printable(edit.opType), place,
                       parameters.empty() ? "" : ", with ", fmt::join(parameters, ", "));
}

} // namespace

std::string titleOf(const TypedGraph& types, const Candidate& candidate)
{
    const Model& model = types.model();
    const Edit& first = candidate.edits.front();
    const auto change = [&](ValueId value, const Tensor& tensor) {
        return fmt::format("from {} to {}",
                           label(types.type(types.slot(types.scopeOf(candidate.site), value))),
                           label(typeWithContents(tensor)));
    };
    if (!candidate.title.empty())
        return candidate.title;
    if (const auto* set = first.as<SetConstant>())
        return fmt::format("{} {}", first.describe(model), change(set->value, set->tensor));
    if (const auto* connect = first.as<ConnectConstant>())
        return fmt::format(
            "Change input {} of {} {}", connect->input, describeNode(model, connect->node),
            change(model.nodes[connect->node].input(connect->input), connect->tensor));
    if (const auto* insert = first.as<InsertNode>())
        return titleOfInsertion(model, *insert, candidate.edits.size());
    const auto* one = first.as<Connect>();
    if (const auto* other = candidate.edits.back().as<Connect>(); one && other && one != other)
        return fmt::format("Swap inputs {} and {} of {}", one->input, other->input,
                           describeNode(model, one->node));
    return first.describe(model);
}

std::vector<std::size_t> variedInputs(const TypedGraph& types, SiteId site)
{
    std::vector<SlotId> slots;
    for (std::size_t input = 0; input < types.nodeAt(site).inputs.size(); ++input) {
        if (const SlotId slot = types.input(site, input))
            slots.push_back(slot);
    }
    slots = mostTelling(types, std::move(slots), mostVariedInputs);
    std::vector<std::size_t> inputs;
    for (std::size_t input = 0;
         input < types.nodeAt(site).inputs.size() && inputs.size() < mostVariedInputs; ++input) {
        if (std::ranges::contains(slots, types.input(site, input)))
            inputs.push_back(input);
    }
    return inputs;
}

bool isPinnedByWeights(const Clues& clues)
{
    if (clues.problem.kind != ProblemKind::PinnedSize || clues.problem.severity == Severity::Error)
        return false;
    const Operator* op = clues.types.at(clues.failing()).op;
    const SlotId weights = clues.types.input(clues.failing(), 1);
    return op && (op->purpose == Purpose::Layer || op->purpose == Purpose::Normalization) &&
           weights && clues.types.type(weights).elementCount().isNumber();
}

std::map<std::int64_t, double> alternativesTo(std::int64_t number, const Problem& problem)
{
    constexpr std::int64_t largestGuess = 1 << 30;
    if (number > largestGuess || number < -largestGuess)
        return {};
    std::map<std::int64_t, double> found{{number - 1, costs::forOffByOne},
                                         {number + 1, costs::forOffByOne},
                                         {number * 2, costs::forFactorOfTwo},
                                         {number / 2, costs::forFactorOfTwo}};
    if (const auto& condition = problem.condition) {
        const auto [relation, a, b] = *condition;
        const Dim old = number;
        for (const Dim solved : {old + a - b, old + b - a, old * a / b, old * b / a}) {
            const std::int64_t other = solved.number().value_or(-1);
            if (other >= 0 && other < largestGuess)
                found[other] = found.contains(other) ? found[other] + costs::forSecondReason
                                                     : costs::forSolution;
        }
    }
    found.erase(number);
    return found;
}

} // namespace fixpoint
