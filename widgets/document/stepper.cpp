#include "widgets/document/stepper.h"

#include "core/explain/steps.h"
#include "core/infer/types/callee.h"
#include "core/support/text.h"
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

std::vector<IterationSummary> roundsOf(std::span<const Rewrite> rewrites)
{
    std::vector<IterationSummary> rounds;
    for (Step step = 0; step < rewrites.size(); ++step) {
        if (step == 0 || rewrites[step].round != rewrites[step - 1].round)
            rounds.push_back({step, step});
        ++rounds.back().end;
        ++rounds.back().changes;
    }
    return rounds;
}

} // namespace

Stepper::Stepper(Document& document) : document_(document)
{
    connect(&player_, &QTimer::timeout, this, [this] {
        advance(Direction::Forwards);
        if (position() == rounds().back().end)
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
    seek(position());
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
    step_ = step;
    since_ = isAtEnd() ? step_ : since;
    emit changed();
}

void Stepper::goTo(Step step)
{
    show(step, stride_);
}

void Stepper::advance(Direction direction)
{
    if (showsRewrites())
        advanceRewrites(direction, stride_);
    else if (stride_ == Stride::Node)
        stepOver(direction);
    else
        show(direction == Direction::Forwards ? trace().next(isAtEnd() ? 0 : step_, stride_)
                                              : trace().previous(step_, stride_),
             stride_);
}

void Stepper::advanceRewrites(Direction direction, Stride stride)
{
    const bool startsOver = direction == Direction::Forwards && done_ == rewrites_.size();
    showRewrites(rewriteStep(startsOver ? 0 : done_, direction, stride), stride);
    const NodeId node = done_ > 0 ? doneRewrites().back().node : NodeId{};
    if (stride == Stride::Node && node && document_.scene()->index().contains(node))
        document_.navigator().reveal(node);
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

void Stepper::stepInto()
{
    if (showsRewrites())
        return advanceRewrites(Direction::Forwards, Stride::Node);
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

void Stepper::stepOut()
{
    const Scene& scene = *document_.scene();
    const BoxId id = boxAt(step_);
    if (showsRewrites() || !id)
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

void Stepper::replay(std::vector<Rewrite> steps)
{
    isReplaying_ = !steps.empty();
    setRewrites(std::move(steps));
    if (isReplaying_)
        advanceRewrites(Direction::Forwards, Stride::Node);
    else
        emit changed();
}

std::span<const IterationSummary> Stepper::rounds() const
{
    return showsRewrites() ? rewriteRounds_ : trace().iterations();
}

void Stepper::seek(Step position)
{
    if (showsRewrites())
        showRewrites(position, stride_);
    else
        goTo(position);
}

std::string Stepper::describePosition() const
{
    const Analysis& analysis = *document_.scene()->analysis;
    if (!showsRewrites() && (!isByNode_ || step_ == 0 || isAtEnd()))
        return describeStep(analysis, step_);
    if (!showsRewrites())
        return passedOver_.empty() ? lessonOf(analysis, trace().events()[step_ - 1])
                                   : lessonOf(analysis, recentEvents(), passedOver_);
    if (done_ == 0)
        return isReplaying_ ? "Before the first step" : "Before the first rewrite";
    if (done_ - doneBefore_ == 1)
        return doneRewrites().back().sentence;
    const auto round = std::ranges::lower_bound(rewriteRounds_, done_, {}, &IterationSummary::end);
    return fmt::format("Round {} of {}: {} of {}", round - rewriteRounds_.begin() + 1,
                       rewriteRounds_.size(), done_, counted(rewrites_.size(), "rewrite"));
}

Step Stepper::rewriteStep(Step from, Direction direction, Stride stride) const
{
    if (direction == Direction::Forwards)
        return stride == Stride::Node
                   ? from + 1
                   : std::ranges::upper_bound(rewriteRounds_, from, {}, &IterationSummary::end)
                         ->end;
    if (from == 0)
        return 0;
    return stride == Stride::Node
               ? from - 1
               : std::ranges::lower_bound(rewriteRounds_, from, {}, &IterationSummary::end)->begin;
}

void Stepper::showRewrites(Step done, Stride stride)
{
    done_ = std::min(done, rewriteRounds_.back().end);
    doneBefore_ = rewriteStep(done_, Direction::Backwards, stride);
    emit changed();
}

void Stepper::goToIteration(std::size_t iteration)
{
    const auto all = trace().iterations();
    show(iteration == 0 ? 0 : all[std::min(iteration, all.size()) - 1].end, Stride::Iteration);
}

void Stepper::runToBreakpoint(Direction direction)
{
    if (showsRewrites()) {
        const auto stopsAt = [&](Step done) {
            return done == 0 || done == rewrites_.size() || rewrites_[done - 1].isBreak ||
                   breakpoints_.nodes.contains(rewrites_[done - 1].node);
        };
        if (direction == Direction::Forwards && done_ == rewrites_.size())
            done_ = 0;
        // All but the last step are silent.
        while (!stopsAt(rewriteStep(done_, direction, Stride::Node)))
            done_ = rewriteStep(done_, direction, Stride::Node);
        return advanceRewrites(direction, Stride::Node);
    }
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
        player_.start(stride_ == Stride::Node ? 700ms : stride_ == Stride::Phase ? 450ms : 1000ms);
    else
        player_.stop();
    if (isPlaying && position() == rounds().back().end)
        seek(0);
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
    isReplaying_ = false;
    setRewrites(document_.preview() ? document_.preview()->rewrites : std::vector<Rewrite>{});
}

void Stepper::setRewrites(std::vector<Rewrite> rewrites)
{
    player_.stop();
    step_ = since_ = trace().end();
    rewrites_ = std::move(rewrites);
    rewriteRounds_ = roundsOf(rewrites_);
    done_ = doneBefore_ = static_cast<Step>(rewrites_.size());
}

} // namespace fixpoint
