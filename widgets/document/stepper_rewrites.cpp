#include "core/explain/chapters.h"
#include "core/explain/labels.h"
#include "core/support/text.h"
#include "widgets/document/document.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

// How a Stepper goes through a transform, the replay of an edit, or a run.

namespace fixpoint {
namespace {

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

/// The nearest of some rising positions, or else the start.
Step nearestAmong(std::span<const Step> ends, Step from, Direction direction)
{
    if (direction == Direction::Forwards)
        return *std::ranges::upper_bound(ends, from);
    const auto next = std::ranges::lower_bound(ends, from);
    return next == ends.begin() ? 0 : next[-1];
}

std::unordered_set<NodeId> removedAmong(std::span<const Rewrite> rewrites, const Model& result)
{
    std::unordered_set<NodeId> nodes(std::from_range,
                                     rewrites | std::views::transform(&Rewrite::node));
    nodes.erase(NodeId{});
    for (std::size_t graph = 0; graph < result.graphs.size(); ++graph) {
        for (const NodeId node : *result.graphs[GraphId{graph}].nodes)
            nodes.erase(node);
    }
    return nodes;
}

} // namespace

void Stepper::setRewrites(Subject subject, std::vector<Rewrite> rewrites)
{
    player_.stop();
    step_ = since_ = trace().end();
    moment_.reset();
    subject_ = rewrites.empty() ? Subject::Inference : subject;
    const bool isTransform = subject_ == Subject::Transform;
    rewrites_ = isTransform ? inChapters(std::move(rewrites)) : std::move(rewrites);
    rewriteRounds_ = roundsOf(rewrites_);
    chapterEnds_ = isTransform ? chapterEnds(rewrites_) : std::vector<Step>();
    removed_ = isTransform ? removedAmong(rewrites_, document_.preview()->model)
                           : std::unordered_set<NodeId>();
    done_ = doneBefore_ = static_cast<Step>(rewrites_.size());
    revealsInNextScene_ = false;
}

void Stepper::showTransform()
{
    if (subject_ == Subject::Transform || !document_.preview())
        return;
    setRewrites(Subject::Transform, document_.preview()->rewrites);
    emit changed();
}

void Stepper::replay(Subject subject, std::vector<Rewrite> steps)
{
    const bool goesOn = subject == subject_;
    const auto [done, doneBefore] = std::pair(done_, doneBefore_);
    setRewrites(subject, std::move(steps));
    if (!isReplaying())
        emit changed();
    else if (goesOn && done <= rewrites_.size())
        showRewrites(done, doneBefore);
    else
        advanceRewrites(Direction::Forwards, Pace::Node);
}

void Stepper::endReplay()
{
    showInference();
    showTransform();
}

Step Stepper::rewriteStep(Step from, Direction direction, Pace pace) const
{
    if (pace == Pace::Node)
        return direction == Direction::Forwards ? from + 1 : std::max(from, Step{1}) - 1;
    if (pace == Pace::Story)
        return nearestAmong(chapterEnds_, from, direction);
    const std::vector ends(std::from_range,
                           rewriteRounds_ | std::views::transform(&IterationSummary::end));
    return nearestAmong(ends, from, direction);
}

void Stepper::showRewrites(Step done, Step doneBefore)
{
    done_ = done;
    doneBefore_ = doneBefore;
    document_.setShowsSourceOfPreview(!removed_.empty() && done_ < rewrites_.size());
    emit changed();
}

void Stepper::goToRewrite(Step done)
{
    showRewrites(done, done - 1);
    revealRecentRewrite();
}

void Stepper::advanceRewrites(Direction direction, Pace pace)
{
    const bool startsOver = direction == Direction::Forwards && done_ == rewrites_.size();
    const Step done = rewriteStep(startsOver ? 0 : done_, direction, pace);
    showRewrites(done, rewriteStep(done, Direction::Backwards, pace));
    revealRecentRewrite();
}

void Stepper::stepOverInRun(Direction direction)
{
    const Scene& scene = *document_.scene();
    const auto boxOf = [&](Step step) { return boxAround(scene, rewrites_[step].node); };
    const auto staysInBox = [&](Step step) {
        return step > 0 && step < rewrites_.size() && !rewrites_[step - 1].isBreak && boxOf(step) &&
               boxOf(step) == boxOf(step - 1);
    };
    const auto borderFrom = [&](Step step, Direction way) {
        do
            step = rewriteStep(step, way, Pace::Node);
        while (staysInBox(step));
        return step;
    };
    const bool startsOver = direction == Direction::Forwards && done_ == rewrites_.size();
    const Step done = borderFrom(startsOver ? 0 : done_, direction);
    showRewrites(done, borderFrom(done, Direction::Backwards));
    if (done == 0)
        return;
    const BoxId box = boxOf(done - 1);
    if (box && (*scene.diagram)[box].module)
        document_.navigator().revealModule((*scene.diagram)[box].module);
    else
        document_.navigator().reveal(box ? (*scene.diagram)[box].node : rewrites_[done - 1].node);
}

void Stepper::continueRewrites(Direction direction)
{
    const auto stopsAt = [&](Step done) {
        return done == 0 || done == rewrites_.size() || rewrites_[done - 1].isBreak ||
               breakpoints_.nodes.contains(rewrites_[done - 1].node);
    };
    if (direction == Direction::Forwards && done_ == rewrites_.size())
        done_ = 0;
    // All but the last step are silent.
    while (!stopsAt(rewriteStep(done_, direction, Pace::Node)))
        done_ = rewriteStep(done_, direction, Pace::Node);
    advanceRewrites(direction, Pace::Node);
}

NodeId Stepper::nodeOf(const Rewrite& rewrite) const
{
    const ModelIndex& index = document_.scene()->index();
    if (document_.showsSourceOfPreview())
        return nodeInSource(index, document_.preview()->model, rewrite.node);
    return index.contains(rewrite.node) ? rewrite.node : NodeId{};
}

void Stepper::revealRecentRewrite()
{
    revealsInNextScene_ = !document_.isUpToDate();
    if (revealsInNextScene_)
        return;
    for (const Rewrite& rewrite : recentRewrites()) {
        if (const NodeId node = nodeOf(rewrite))
            return document_.navigator().reveal(node);
    }
}

std::string Stepper::describeRewrites() const
{
    if (done_ == 0)
        return isReplaying() ? "Before the first step" : "Before the first rewrite";
    const std::span<const Rewrite> recent = recentRewrites();
    if (recent.empty())
        return fmt::format("The result of {}. Step to follow them, pattern by pattern",
                           counted(rewrites_.size(), "rewrite"));
    if (isReplaying())
        return withShortPaths(recent.back().sentence);
    if (chapterEnds(recent).size() == 1)
        return withShortPaths(describeChapter(recent));
    const auto round = std::ranges::lower_bound(rewriteRounds_, done_, {}, &IterationSummary::end);
    return fmt::format("Round {} of {}: {} of {}", round - rewriteRounds_.begin() + 1,
                       rewriteRounds_.size(), done_, counted(rewrites_.size(), "rewrite"));
}

} // namespace fixpoint
