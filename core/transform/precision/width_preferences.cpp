#include "core/transform/precision/width_preferences.h"

#include "core/infer/types/callee.h"

#include <algorithm>

namespace fixpoint {

void WidthPreferences::prefer(WidthPreference preference)
{
    if (preference.width <= widthOf(preference.node))
        return;
    if (const auto source = widest_.find(preference.from); source != widest_.end())
        preference.round = stated_[source->second].round + 1;
    widest_[preference.node] = stated_.size();
    stated_.push_back(std::move(preference));
}

std::size_t WidthPreferences::widthOf(NodeId node) const
{
    const auto found = widest_.find(node);
    return found == widest_.end() ? 0 : stated_[found->second].width;
}

void WidthPreferences::record(Draft& draft, std::string_view pattern) const
{
    std::vector<WidthPreference> byRound = stated_;
    std::ranges::stable_sort(byRound, {}, &WidthPreference::round);
    std::optional<std::size_t> lastRound;
    for (const WidthPreference& each : byRound) {
        if (std::exchange(lastRound, each.round) != each.round)
            draft.startRound();
        draft.record(
            {std::string(pattern), each.node,
             fmt::format("{} {}: it {}{}", describeNode(draft.model(), each.node), each.outcome,
                         each.reason,
                         each.from ? ", beside " + describeNode(draft.model(), each.from) : ""),
             each.from});
    }
}

std::vector<std::string_view> namesOf(const Model& model, NodeId id)
{
    const std::string_view own = model.nameOf(id);
    std::vector<std::string_view> names{model.nodes[id].opType, own};
    for (std::size_t end = 0; end < own.size(); ++end) {
        if (own[end] == '/' || own[end] == '.')
            names.push_back(own.substr(0, end));
        if (own[end] == '/')
            names.push_back(own.substr(0, end + 1));
    }
    return names;
}

} // namespace fixpoint
