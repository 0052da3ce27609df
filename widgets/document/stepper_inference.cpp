#include "core/explain/labels.h"
#include "core/explain/like_events.h"
#include "core/explain/steps.h"
#include "core/support/text.h"
#include "widgets/document/document.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

// How a Stepper goes through inference.

namespace fixpoint {

const Trace& Stepper::trace() const
{
    return document_.scene()->analysis->trace();
}

Stride Stepper::stride() const
{
    if (pace_ == Pace::Phase)
        return Stride::Phase;
    return pace_ == Pace::Iteration ? Stride::Iteration : Stride::Node;
}

void Stepper::show(Step step, Stride stride)
{
    step = std::min(step, trace().end());
    passedOver_.clear();
    isByNode_ = stride == Stride::Node;
    show(step, trace().previous(step, stride));
}

void Stepper::show(Step step, Step since)
{
    moment_.reset();
    step_ = step;
    since_ = isAtEnd() ? step_ : since;
    emit changed();
}

void Stepper::goTo(Step step)
{
    if (showsRewrites())
        showInference();
    show(step, stride());
}

void Stepper::goToIteration(std::size_t iteration)
{
    const auto all = trace().iterations();
    show(iteration == 0 ? 0 : all[std::min(iteration, all.size()) - 1].end, Stride::Iteration);
}

void Stepper::setStory(Story story)
{
    story_ = std::move(story);
    moment_.reset();
    emit document_.storyChanged();
}

void Stepper::goToMoment(std::size_t place)
{
    if (showsRewrites())
        showInference();
    const Moment moment = story_.at(place);
    const bool isIteration = moment.sort == Moment::Sort::Iteration;
    moment_ = place;
    step_ = moment.step;
    since_ =
        isAtEnd() ? step_ : trace().previous(step_, isIteration ? Stride::Iteration : Stride::Node);
    isByNode_ = !isIteration;
    emit changed();
    if (moment.site || moment.slot)
        document_.navigator().reveal(moment.site, moment.slot);
}

void Stepper::advanceStory(Direction direction)
{
    if (direction == Direction::Forwards) {
        const auto later = std::ranges::upper_bound(story_, step_, {}, &Moment::step);
        const std::size_t next =
            moment_ ? *moment_ + 1 : static_cast<std::size_t>(later - story_.begin());
        return goToMoment(step_ == 0 && !moment_ ? 0 : next % story_.size());
    }
    const auto reached =
        std::ranges::lower_bound(story_, isAtEnd() ? step_ + 1 : step_, {}, &Moment::step);
    const std::size_t current =
        moment_.value_or(static_cast<std::size_t>(reached - story_.begin()));
    if (current == 0)
        goTo(0);
    else
        goToMoment(current - 1);
}

void Stepper::advanceInference(Direction direction)
{
    if (pace_ == Pace::Story && !story_.empty())
        advanceStory(direction);
    else if (stride() == Stride::Node)
        stepOver(direction);
    else if (direction == Direction::Forwards)
        show(trace().next(isAtEnd() ? 0 : step_, stride()), stride());
    else
        show(trace().previous(step_, stride()), stride());
}

/// That of the event which ends at the step.
BoxId Stepper::boxAt(Step step) const
{
    const Scene& scene = *document_.scene();
    const SiteId site =
        step > 0 && step < trace().end() ? trace().events()[step - 1].site : SiteId{};
    return site ? boxAround(scene, scene.analysis->scopeOf(site), scene.analysis->nodeIdAt(site))
                : BoxId{};
}

bool Stepper::continuesInBox(Step step, Step next) const
{
    return boxAt(step) && boxAt(step) == boxAt(next) &&
           trace().events()[step - 1].phase == trace().events()[next - 1].phase &&
           trace().events()[step - 1].iteration == trace().events()[next - 1].iteration;
}

void Stepper::stepOver(Direction direction)
{
    using enum Direction;
    const Scene& scene = *document_.scene();
    const auto lesson = [&](Step from, Direction way) {
        return nextLesson(*scene.analysis, from, way);
    };
    const auto endOfBox = [&](Step step, Direction way) {
        while (continuesInBox(step, lesson(step, way)))
            step = lesson(step, way);
        return step;
    };
    const Step step = direction == Forwards
                          ? endOfBox(lesson(isAtEnd() ? 0 : step_, Forwards), Forwards)
                          : lesson(endOfBox(step_, Backwards), Backwards);
    const BoxId id = boxAt(step);
    if (!id) {
        show(step, Stride::Node);
        return revealLastEvent();
    }
    const Box box = (*scene.diagram)[id];
    const Step first = endOfBox(step, Backwards);
    isByNode_ = true;
    passedOver_ =
        box.module && first != step ? printable((*scene.diagram->modules)[box.module].name) : "";
    show(step, trace().previous(first, Stride::Node));
    if (box.module)
        document_.navigator().revealModule(box.module);
    else
        document_.navigator().reveal(box.node);
}

void Stepper::stepIntoInference()
{
    // After a step over a module or a body, it is that one which the user wants to see from inside.
    const bool hasPassedOver =
        isByNode_ && !isAtEnd() &&
        nextLesson(*document_.scene()->analysis, since_, Direction::Forwards) < step_;
    show(nextLesson(*document_.scene()->analysis,
                    hasPassedOver ? since_
                    : isAtEnd()   ? 0
                                  : step_,
                    Direction::Forwards),
         Stride::Node);
    revealLastEvent();
}

void Stepper::stepOutOfModule()
{
    const Scene& scene = *document_.scene();
    const BoxId id = boxAt(step_);
    if (!id)
        return;
    const ModuleTree& tree = *scene.diagram->modules;
    const Box& box = (*scene.diagram)[id];
    const ModuleId around = box.module ? tree[box.module].parent : tree.moduleOf(box.node);
    const auto isInside = [&](Step step) {
        const BoxId other = boxAt(step);
        ModuleId module =
            other ? tree.moduleOf(scene.diagram->nodesIn((*scene.diagram)[other]).front())
                  : ModuleId{};
        while (module && module != around)
            module = tree[module].parent;
        return module && trace().events()[step - 1].phase == trace().events()[step_ - 1].phase;
    };
    Step last = step_;
    while (isInside(nextLesson(*scene.analysis, last, Direction::Forwards)))
        last = nextLesson(*scene.analysis, last, Direction::Forwards);
    if (around == ModuleTree::root) {
        show(nextLesson(*scene.analysis, last, Direction::Forwards), Stride::Node);
        return revealLastEvent();
    }
    isByNode_ = true;
    passedOver_ = printable(tree[around].name);
    show(last, since_);
    document_.navigator().setExpanded(around, false);
}

void Stepper::continueInference(Direction direction)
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

std::string Stepper::describeInference() const
{
    const Analysis& analysis = *document_.scene()->analysis;
    if (moment_)
        return story_[*moment_].sentence;
    if (step_ == 0 || isAtEnd())
        return describeStep(analysis, step_);
    const Event& last = trace().events()[step_ - 1];
    if (isByNode_)
        return withShortPaths(passedOver_.empty()
                                  ? lessonOf(analysis, last)
                                  : lessonOf(analysis, recentEvents(), passedOver_));
    return step_ == trace().iterations()[last.iteration - 1].end
               ? summaryOfIteration(analysis, last.iteration)
               : describeStep(analysis, step_);
}

} // namespace fixpoint
