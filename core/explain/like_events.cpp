#include "core/explain/like_events.h"

#include "core/explain/steps.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The one that is asked, or that moves a constant.
const Preference* preferenceOf(const Analysis& analysis, const Event& event)
{
    const bool mayHaveOne = event.what == Event::What::Asked || event.what == Event::What::Moved;
    return mayHaveOne && event.detail != Event::noDetail ? &analysis.preferences()[event.detail]
                                                         : nullptr;
}

struct EventSort {
    Event::What what = Event::What::Typed;
    /// Empty for inputs and constants that nobody has asked for.
    std::string_view opType;
    /// Empty also where the operator takes any number alike.
    std::string_view input;
    std::optional<Fate> fate;

    auto operator<=>(const EventSort&) const = default;
};

EventSort sortOf(const Analysis& analysis, const Event& event)
{
    if (const Preference* asked = preferenceOf(analysis, event)) {
        const Operator* op = analysis.at(asked->site).op;
        const Formal* formal = op ? formalAt(op->signature->inputs, asked->input) : nullptr;
        const bool isNamed = formal && formal->option != Formal::Option::Variadic;
        return {event.what, analysis.nodeAt(asked->site).opType,
                isNamed ? formal->name : std::string_view(), asked->fate};
    }

    const bool isComputed = event.site && !(event.slot && analysis.constantBehind(event.slot));
    return {event.what, isComputed ? analysis.nodeAt(event.site).opType : std::string_view()};
}

std::vector<LikeEvents> likeEventsIn(const Analysis& analysis, Step from, Step to, bool wantsAsked)
{
    std::vector<LikeEvents> groups;
    for (const IterationSummary& iteration : analysis.trace().iterations() | std::views::reverse) {
        std::map<EventSort, std::size_t> places;
        for (Step step = std::max(iteration.begin, from); step < std::min(iteration.end, to);
             ++step) {
            const Event& event = analysis.trace().events()[step];
            if (event.what == Event::What::PhaseBegins ||
                (event.what == Event::What::Asked) != wantsAsked)
                continue;
            const auto [place, isNew] = places.try_emplace(sortOf(analysis, event), groups.size());
            if (isNew)
                groups.emplace_back();
            groups[place->second].push_back(step);
        }
    }
    return groups;
}

/// "61 for Concat, 15 for Gather".
std::string commonestOf(const std::map<std::string_view, std::size_t>& countsByOperator)
{
    constexpr std::size_t mostNamed = 3;
    std::vector<std::pair<std::string_view, std::size_t>> sorted(std::from_range, countsByOperator);
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
    std::vector<std::string> parts;
    for (const auto& [opType, count] : sorted | std::views::take(mostNamed))
        parts.push_back(fmt::format("{} for {}", count, printable(opType)));
    return fmt::format("{}{}", fmt::join(parts, ", "), sorted.size() > mostNamed ? ", …" : "");
}

} // namespace

std::vector<LikeEvents> likeChangesIn(const Analysis& analysis, Step from, Step to)
{
    return likeEventsIn(analysis, from, to, false);
}

std::vector<LikeEvents> likePreferencesIn(const Analysis& analysis, Step from, Step to)
{
    return likeEventsIn(analysis, from, to, true);
}

std::string describe(const Analysis& analysis, const LikeEvents& events)
{
    const Event& first = analysis.trace().events()[events.front()];
    const std::size_t count = events.size();
    if (count == 1)
        return lessonOf(analysis, first);
    const EventSort sort = sortOf(analysis, first);
    const std::string opType = printable(sort.opType);
    const std::string input = sort.input.empty() ? "an input" : "its input " + inQuotes(sort.input);
    if (first.what == Event::What::Asked)
        return fmt::format("{} would like {} on the CPU, {} times. {}", opType, input, count,
                           sentenceFor(*sort.fate));
    if (first.what == Event::What::LoopRound)
        return fmt::format("{} tries its body {} times", opType, count);
    if (first.what == Event::What::Typed)
        return opType.empty() ? fmt::format("{} inputs and constants bring their types", count)
                              : fmt::format("{} results of {} get their types", count, opType);
    if (sort.fate)
        return fmt::format("{} constants move to the CPU, where {} wants {}", count, opType, input);
    return opType.empty()
               ? fmt::format("{} values follow their sources to the CPU", count)
               : fmt::format("{} results of {} follow their inputs to the CPU", count, opType);
}

std::string summaryOfIteration(const Analysis& analysis, std::size_t iteration)
{
    const IterationSummary& summary = analysis.trace().iterations()[iteration - 1];
    std::string settled = "settles the types of " + counted(summary.changes, "value");
    if (iteration > 1) {
        std::map<std::string_view, std::size_t> byAsker;
        std::size_t constants = 0;
        for (const Event& event :
             analysis.trace().events().subspan(summary.begin, summary.end - summary.begin)) {
            const Preference* asked = preferenceOf(analysis, event);
            if (asked && event.what == Event::What::Moved) {
                ++byAsker[analysis.nodeAt(asked->site).opType];
                ++constants;
            }
        }
        settled = constants == 0
                      ? "moves no constant"
                      : fmt::format("moves {} to the CPU ({})", counted(constants, "constant"),
                                    commonestOf(byAsker));
        if (summary.changes > constants)
            settled += fmt::format(", and with them {}",
                                   counted(summary.changes - constants, "computed value"));
    }
    const std::string open = summary.preferences == 0
                                 ? "Nothing is left open"
                                 : fmt::format("Still open: {} for an input on the CPU",
                                               counted(summary.preferences, "new preference"));
    return fmt::format("Iteration {} of {} {}. {}.", iteration, analysis.iterations(), settled,
                       open);
}

} // namespace fixpoint
