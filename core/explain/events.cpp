#include "core/explain/events.h"

#include "core/infer/types/callee.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {

std::string nameAt(const TypedGraph& types, SlotId slot)
{
    return printable(types.model().values[types.valueAt(slot)].name);
}

std::string changeText(const Analysis& analysis, const Event& event)
{
    switch (event.what) {
    case Event::What::Typed:
        return label(analysis.type(event.slot)) +
               (event.after == Kind::None ? "" : fmt::format(", {}", toString(event.after)));
    case Event::What::Moved:
        return fmt::format("{} -> {}", toString(event.before), toString(event.after));
    case Event::What::LoopRound: {
        std::vector<std::string> carried;
        for (const Type& type : analysis.at(event.site).result->outcome.rounds.at(event.detail))
            carried.push_back(label(type));
        return fmt::format("round {} carries {}", event.detail + 1, fmt::join(carried, ", "));
    }
    case Event::What::Asked:
        return describe(analysis, analysis.preferences()[event.detail]);
    case Event::What::PhaseBegins:
        break;
    }
    return std::string(toString(event.phase));
}

std::string describe(const Analysis& analysis, const Preference& preference)
{
    return fmt::format("{} asks for '{}' as {}: {}, as {}",
                       describeNode(analysis.model(), analysis.nodeIdAt(preference.site)),
                       nameAt(analysis, preference.slot), toString(preference.kind),
                       toString(preference.fate), explanationOf(preference.fate));
}

std::string describe(const Analysis& analysis, const ReadBack& readBack)
{
    return fmt::format("'{}' is read back for {}: {}", nameAt(analysis, readBack.slot),
                       describeNode(analysis.model(), analysis.nodeIdAt(readBack.site)),
                       explanationOf(readBack.reason));
}

std::string describeStep(const Analysis& analysis, Step step)
{
    const Trace& trace = analysis.trace();
    if (step == 0)
        return "Before the first iteration: nothing is known";
    if (step >= trace.end())
        return fmt::format("Converged in iteration {}: nothing changes any more. Step to see how "
                           "each type was found",
                           analysis.iterations());
    const Event& last = trace.events()[step - 1];
    const Step begin = trace.iterations()[last.iteration - 1].begin;
    std::size_t changes = 0;
    std::size_t asked = 0;
    for (const Event& event : trace.events().subspan(begin, step - begin)) {
        changes += event.what == Event::What::Typed || event.what == Event::What::Moved ? 1 : 0;
        asked += event.what == Event::What::Asked ? 1 : 0;
    }
    return fmt::format("Iteration {} of {}, {}: {} changed so far{}", last.iteration,
                       analysis.iterations(),
                       last.phase == Phase::Converge ? "not converged" : toString(last.phase),
                       changes, asked > 0 ? ", " + counted(asked, "new preference") : "");
}

Step stepOf(const Analysis& analysis, const Problem& problem)
{
    const SlotId output =
        problem.node ? analysis.output(analysis.site(problem.scope, problem.node), 0) : SlotId{};
    const std::vector<Step> history =
        output ? analysis.trace().historyOf(output) : std::vector<Step>{};
    return history.empty() ? 1 : history.front() + 1;
}

Step continueFrom(const Analysis& analysis, Step step, Direction direction,
                  const Breakpoints& breakpoints)
{
    std::set<Step> errorSteps;
    for (const Problem& problem : analysis.problems()) {
        if (breakpoints.onError && problem.severity == Severity::Error)
            errorSteps.insert(stepOf(analysis, problem));
    }
    const auto isHit = [&](Step after) {
        const Event& event = analysis.trace().events()[after - 1];
        const bool isAsked = event.what == Event::What::Asked;
        return errorSteps.contains(after) ||
               (event.site && breakpoints.nodes.contains(analysis.nodeIdAt(event.site))) ||
               (event.slot && !isAsked &&
                breakpoints.values.contains(analysis.valueAt(event.slot))) ||
               (isAsked && breakpoints.onIgnoredPreference &&
                analysis.preferences()[event.detail].fate > Fate::Granted);
    };
    const Step end = analysis.trace().end();
    while (direction == Direction::Forwards ? step < end : step > 0) {
        step = direction == Direction::Forwards ? step + 1 : step - 1;
        if (step > 0 && isHit(step))
            break;
    }
    return step;
}

} // namespace fixpoint
