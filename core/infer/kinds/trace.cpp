#include "core/infer/kinds/trace.h"

#include <array>
#include <utility>

namespace fixpoint {

std::string_view toString(Phase phase)
{
    static constexpr std::array names{"build preferences", "sync",      "validate", "infer",
                                      "collect",           "converged?"};
    return names.at(std::to_underlying(phase));
}

Trace::Trace(std::size_t slotCount) : typedAt_(slotCount, never), movedAt_(slotCount, never)
{
    events_.reserve(2 * slotCount + 32);
}

void Trace::record(const Event& event)
{
    if (event.iteration > iterations_.size())
        iterations_.push_back({.begin = end()});
    IterationSummary& iteration = iterations_.back();
    if (event.what == Event::What::Typed || event.what == Event::What::Moved) {
        (event.what == Event::What::Typed ? typedAt_ : movedAt_)[event.slot.index] = end();
        ++iteration.changes;
    } else if (event.what == Event::What::Asked) {
        ++iteration.preferences;
    }
    events_.push_back(event);
    iteration.end = end();
}

const Event* Trace::lastChange(SlotId slot, Step step) const
{
    for (const Step position : {movedAt_[slot.index], typedAt_[slot.index]}) {
        if (position < step)
            return &events_[position];
    }
    return nullptr;
}

std::optional<Kind> Trace::kindAt(SlotId slot, Step step) const
{
    const Event* change = lastChange(slot, step);
    return change ? std::optional(change->after) : std::nullopt;
}

std::vector<Step> Trace::historyOf(SlotId slot) const
{
    std::vector<Step> history{typedAt_[slot.index], movedAt_[slot.index]};
    std::erase(history, never);
    return history;
}

bool Trace::endsStride(Step step, Stride stride) const
{
    if (step == 0 || step >= end())
        return true;
    const Event& last = events_[step - 1];
    const Event& coming = events_[step];
    if (last.iteration != coming.iteration || stride == Stride::Iteration)
        return last.iteration != coming.iteration;
    if (stride == Stride::Phase)
        return last.phase != coming.phase;
    return last.what != Event::What::PhaseBegins &&
           (last.site != coming.site || last.phase != coming.phase ||
            last.what == Event::What::LoopRound);
}

Step Trace::next(Step step, Stride stride) const
{
    do
        step = std::min(step + 1, end());
    while (!endsStride(step, stride));
    return step;
}

Step Trace::previous(Step step, Stride stride) const
{
    do
        step = step == 0 ? 0 : std::min(step - 1, end());
    while (!endsStride(step, stride));
    return step;
}

} // namespace fixpoint
