#include "widgets/document/stepper.h"

#include "widgets/document/document.h"
#include "widgets/document/navigator.h"

namespace fixpoint {
namespace {

template <class Id>
void toggle(std::set<Id>& set, Id id)
{
    if (id && !set.insert(id).second)
        set.erase(id);
}

} // namespace

Stepper::Stepper(Document& document) : document_(document)
{
    connect(&player_, &QTimer::timeout, this, [this] {
        advance(Direction::Forwards);
        if (isAtEnd())
            setPlaying(false);
    });
}

const Trace& Stepper::trace() const
{
    return document_.scene()->analysis->trace();
}

void Stepper::setStride(Stride stride)
{
    stride_ = stride;
    setPlaying(isPlaying());
    goTo(step_);
}

void Stepper::show(Step step, Stride stride)
{
    step_ = std::min(step, trace().end());
    since_ = isAtEnd() ? step_ : trace().previous(step_, stride);
    emit changed();
}

void Stepper::goTo(Step step)
{
    show(step, stride_);
}

void Stepper::advance(Direction direction, std::optional<Stride> stride)
{
    const Stride length = stride.value_or(stride_);
    show(direction == Direction::Forwards ? trace().next(isAtEnd() ? 0 : step_, length)
                                          : trace().previous(step_, length),
         length);
    if (length == Stride::Node)
        revealLastEvent();
}

void Stepper::goToIteration(std::size_t iteration)
{
    const auto all = trace().iterations();
    show(iteration == 0 ? 0 : all[std::min(iteration, all.size()) - 1].end, Stride::Iteration);
}

void Stepper::runToBreakpoint(Direction direction)
{
    const Step from = direction == Direction::Forwards && isAtEnd() ? 0 : step_;
    show(continueFrom(*document_.scene()->analysis, from, direction, breakpoints_), Stride::Node);
    revealLastEvent();
}

void Stepper::revealLastEvent()
{
    if (step_ > 0 && trace().events()[step_ - 1].site)
        document_.navigator().reveal(trace().events()[step_ - 1].site,
                                     trace().events()[step_ - 1].slot);
}

void Stepper::setPlaying(bool isPlaying)
{
    using namespace std::chrono_literals;
    if (isPlaying)
        player_.start(stride_ == Stride::Node ? 150ms : stride_ == Stride::Phase ? 450ms : 1000ms);
    else
        player_.stop();
    if (isPlaying && isAtEnd())
        goTo(0);
    emit changed();
}

void Stepper::setBreakpoints(Breakpoints breakpoints)
{
    breakpoints_ = std::move(breakpoints);
    emit changed();
}

void Stepper::toggleBreakpoint(NodeId node, ValueId value)
{
    toggle(breakpoints_.nodes, node);
    toggle(breakpoints_.values, value);
    emit changed();
}

void Stepper::follow(const Scene* last)
{
    if (last && last->analysis == document_.scene()->analysis)
        return;
    player_.stop();
    step_ = since_ = trace().end();
}

} // namespace fixpoint
