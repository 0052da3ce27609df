#include "core/explain/search.h"

#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {

std::vector<Match> search(const Analysis& analysis, std::string_view query)
{
    const std::string wanted = lowerCase(trimmed(query));
    if (wanted.empty())
        return {};
    const auto words = std::views::split(wanted, ' ') | std::ranges::to<std::vector<std::string>>();
    std::unordered_map<const Type*, std::string> typeTexts;
    std::vector<Match> exact;
    std::vector<Match> others;
    const auto consider = [&](const Match& match, std::span<const SlotId> slots) {
        std::string text = match.site ? fmt::format("\n{}\n{} ", analysis.nodeAt(match.site).name,
                                                    analysis.nodeAt(match.site).opType)
                                      : "";
        if (match.site)
            text += initialsOf(analysis.nodeAt(match.site).opType);
        for (const SlotId slot : slots) {
            const Type& type = analysis.type(slot);
            const auto [known, isNew] = typeTexts.try_emplace(&type);
            if (isNew)
                known->second = fmt::format("{} {}", type, shortName(type.dtype));
            text += fmt::format("\n{}\n{} {}", analysis.model().values[analysis.valueAt(slot)].name,
                                known->second, toString(analysis.kind(slot)));
        }
        text = lowerCase(text);
        if (std::ranges::all_of(words,
                                [&](const std::string& word) { return text.contains(word); }))
            (text.contains('\n' + wanted + '\n') ? exact : others).push_back(match);
    };
    for (std::size_t index = 0; index < analysis.slotCount(); ++index) {
        const SlotId slot{index};
        if (!analysis.producer(slot) && analysis.index().contains(analysis.valueAt(slot)))
            consider({{}, slot}, std::span(&slot, 1));
    }
    for (const SiteId site : analysis.order()) {
        std::vector<SlotId> outputs;
        for (std::size_t output = 0; output < analysis.nodeAt(site).outputs.size(); ++output)
            outputs.push_back(analysis.output(site, output));
        std::erase(outputs, SlotId{});
        consider({site, analysis.output(site, 0)}, outputs);
    }
    exact.append_range(others);
    return exact;
}

} // namespace fixpoint
