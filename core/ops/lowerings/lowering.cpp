#include "core/ops/lowerings/lowering.h"

#include <absl/strings/str_split.h>

namespace fixpoint {
namespace {

using LoweringIndex = std::map<std::string_view, std::vector<Lowering>>;

LoweringIndex byOperator(std::span<const Lowering> table)
{
    LoweringIndex index;
    for (const Lowering& lowering : table) {
        for (const std::string_view name : absl::StrSplit(lowering.operators, ' '))
            index[name].push_back(lowering);
    }
    return index;
}

std::vector<Lowering> entryOf(const LoweringIndex& index, std::string_view name)
{
    const auto found = index.find(name);
    return found == index.end() ? std::vector<Lowering>() : found->second;
}

} // namespace

std::vector<Lowering> lowerings::all()
{
    std::vector<Lowering> table;
    for (const auto family : {ofArithmetic, ofActivations, ofReductions, ofNormalizations, ofMoves,
                              ofIndexing, ofMatrices, ofQuantization, ofRecurrence, ofAttention})
        table.append_range(family());
    return table;
}

std::vector<Lowering> loweringsOf(std::string_view fullName)
{
    static const LoweringIndex index = byOperator(lowerings::all());
    return entryOf(index, fullName);
}

std::vector<Lowering> axisLoweringsOf(std::string_view fullName)
{
    static const LoweringIndex index = byOperator(lowerings::ofAxes());
    return entryOf(index, fullName);
}

bool isElementwise(std::string_view fullName)
{
    static const std::set<std::string_view> names =
        absl::StrSplit(lowerings::elementwiseOperators, ' ');
    return names.contains(fullName);
}

} // namespace fixpoint
