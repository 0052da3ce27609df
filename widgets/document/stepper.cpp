#include "widgets/document/stepper.h"

#include "widgets/document/document.h"

// What the subjects of the timeline share. The files beside this one step through each.

namespace fixpoint {
namespace {

template <class Id>
void toggle(std::set<Id>& set, Id id)
{
    if (id && !set.insert(id).second)
        set.erase(id);
}

/// Long enough to read what a step says.
std::chrono::milliseconds timeToRead(Stepper::Pace pace)
{
    using namespace std::chrono_literals;
    static constexpr std::array times{2500ms, 700ms, 450ms, 1000ms};
    return times.at(static_cast<std::size_t>(pace));
}

} // namespace

Stepper::Stepper(Document& document) : document_(document)
{
    connect(&player_, &QTimer::timeout, this, [this] {
        advance(Direction::Forwards);
        if (isFinished())
            setPlaying(false);
    });
    connect(&document, &Document::sceneChanged, this, [this] {
        if (revealsInNextScene_)
            revealRecentRewrite();
    });
}

bool Stepper::isFinished() const
{
    return position() == rounds().back().end && (!moment_ || *moment_ + 1 == story_.size());
}

void Stepper::setPace(Pace pace)
{
    pace_ = pace;
    setPlaying(isPlaying());
    seek(position());
}

std::span<const IterationSummary> Stepper::rounds() const
{
    return showsRewrites() ? rewriteRounds_ : trace().iterations();
}

void Stepper::seek(Step position)
{
    if (!showsRewrites())
        return goTo(position);
    position = std::min(position, rounds().back().end);
    showRewrites(position, rewriteStep(position, Direction::Backwards, pace()));
}

std::string Stepper::describePosition() const
{
    return showsRewrites() ? describeRewrites() : describeInference();
}

void Stepper::advance(Direction direction)
{
    if (subject_ == Subject::Run)
        stepOverInRun(direction);
    else if (showsRewrites())
        advanceRewrites(direction, pace());
    else
        advanceInference(direction);
}

void Stepper::stepInto()
{
    if (!showsRewrites())
        return stepIntoInference();
    // After a step over many, it is those that the user wants to see one by one.
    if (recentRewrites().size() > 1 && subject_ != Subject::Edit)
        done_ = doneBefore_;
    advanceRewrites(Direction::Forwards, Pace::Node);
}

void Stepper::stepOut()
{
    if (!showsRewrites())
        stepOutOfModule();
    else if (subject_ == Subject::Transform)
        advanceRewrites(Direction::Forwards, Pace::Story);
}

void Stepper::runToBreakpoint(Direction direction)
{
    if (showsRewrites())
        continueRewrites(direction);
    else
        continueInference(direction);
}

void Stepper::setPlaying(bool isPlaying)
{
    if (isPlaying)
        player_.start(timeToRead(pace()));
    else
        player_.stop();
    if (isPlaying && isFinished())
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

void Stepper::showInference()
{
    setRewrites(Subject::Inference, {});
    document_.setShowsSourceOfPreview(false);
    emit changed();
}

void Stepper::follow(const Scene* last)
{
    if (last && last->analysis == document_.scene()->analysis)
        return;
    story_.clear();
    moment_.reset();
    step_ = since_ = trace().end();

    const std::optional<Revision>& preview = document_.preview();
    const bool isSamePreview = preview && previewed_ && previewed_->sharesWith(preview->model);
    previewed_ = preview.transform([](const Revision& revision) { return revision.model; });
    if (!isSamePreview || isReplaying())
        setRewrites(Subject::Transform, preview ? preview->rewrites : std::vector<Rewrite>{});
}

} // namespace fixpoint
