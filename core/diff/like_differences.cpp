#include "core/diff/like_differences.h"

#include "core/support/text.h"

namespace fixpoint {
namespace {

std::string textForMany(const Difference& first, std::size_t count)
{
    using enum Difference::What;
    const std::string opType = printable(first.opType);
    const std::string place = opType.empty() ? "" : " of " + opType;
    switch (first.what) {
    case Added:
    case Removed:
        return fmt::format("{} {} nodes are {}", count, opType, toString(first.what));
    case Operator:
        return fmt::format("{} {} nodes had another operator, or other outputs", count, opType);
    case Quantised:
        return fmt::format("{} {} nodes gained Quantize nodes", count, opType);
    case Type:
        return fmt::format("{} values have another type", count);
    default:
        return fmt::format("{} {}s{} differ", count, toString(first.what), place);
    }
}

} // namespace

std::vector<LikeDifferences> likeDifferencesIn(std::span<const Difference> differences)
{
    using What = Difference::What;
    std::vector<LikeDifferences> groups;
    std::map<std::pair<What, std::string_view>, std::size_t> places;
    for (std::size_t position = 0; position < differences.size(); ++position) {
        const Difference& difference = differences[position];
        const std::string_view opType =
            difference.what == What::Type ? std::string_view() : difference.opType;
        std::size_t place = groups.size();
        if (difference.what != What::Model)
            place = places.try_emplace({difference.what, opType}, place).first->second;
        if (place == groups.size())
            groups.emplace_back();
        groups[place].positions.push_back(position);
    }
    for (LikeDifferences& group : groups) {
        const Difference& first = differences[group.positions.front()];
        group.text =
            group.positions.size() == 1 ? first.text : textForMany(first, group.positions.size());
    }
    return groups;
}

} // namespace fixpoint
