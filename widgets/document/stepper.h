#pragma once

#include "core/edit/edit.h"
#include "core/explain/events.h"
#include "core/explain/story.h"
#include "widgets/document/scene.h"

#include <QTimer>

namespace fixpoint {

class Document;

/// The moment that a document shows, and its breakpoints. The timeline runs through inference, or
/// else through a list of rewrites, while inference stays converged.
class Stepper : public QObject {
    Q_OBJECT

public:
    /// What the timeline runs through. An edit and a run are *replays*.
    enum class Subject { Inference, Edit, Transform, Run };
    /// How far a step goes. In a transform, Story is a pattern, Node a match, and the others a
    /// round. A replay always goes by node.
    enum class Pace { Story, Node, Phase, Iteration };

    explicit Stepper(Document& document);

    // The timeline, whatever it runs through

    Subject subject() const { return subject_; }
    Pace pace() const { return isReplaying() ? Pace::Node : pace_; }
    void setPace(Pace pace);
    std::span<const IterationSummary> rounds() const;
    Step position() const { return showsRewrites() ? done_ : step_; }
    void seek(Step position);
    std::string describePosition() const;
    /// From the end, a step forwards starts over. By node, it passes over a closed module or a body
    /// as a whole.
    void advance(Direction direction);
    /// To the next node, wherever that lies.
    void stepInto();
    /// To the end of the module or body that the last step lay in, or of its pattern.
    void stepOut();
    void runToBreakpoint(Direction direction);
    bool isPlaying() const { return player_.isActive(); }
    void setPlaying(bool isPlaying);

    const Breakpoints& breakpoints() const { return breakpoints_; }
    void setBreakpoints(Breakpoints breakpoints);
    void toggleBreakpoint(NodeId node, ValueId value);

    // Inference

    /// Ends a replay, or leaves the rewrites of a preview.
    void showInference();
    Step step() const { return step_; }
    /// The events from here to `step` count as what has just happened.
    Step since() const { return since_; }
    bool isAtEnd() const { return step_ == trace().end(); }
    std::span<const Event> recentEvents() const
    {
        return trace().events().subspan(since_, step_ - since_);
    }
    void goTo(Step step);
    void goToIteration(std::size_t iteration);

    /// Empty for a moment after each edit. Steps then go by node.
    const Story& story() const { return story_; }
    void setStory(Story story);
    /// The place in the story, where the last step went there.
    std::optional<std::size_t> moment() const { return moment_; }
    void goToMoment(std::size_t moment);

    // Rewrites

    bool showsRewrites() const { return subject_ != Subject::Inference; }
    std::span<const Rewrite> rewrites() const { return rewrites_; }
    /// Those up to the timeline's position.
    std::span<const Rewrite> doneRewrites() const { return rewrites().first(done_); }
    /// Those of the last step.
    std::span<const Rewrite> recentRewrites() const { return doneRewrites().subspan(doneBefore_); }
    /// Of a transform: the position after each pattern.
    std::span<const Step> chapters() const { return chapterEnds_; }
    /// The node of the scene at which a rewrite happens. No id where it has none.
    NodeId nodeOf(const Rewrite& rewrite) const;
    bool isRemoved(NodeId node) const { return removed_.contains(node); }
    /// To the position after a rewrite, and to its node.
    void goToRewrite(Step done);
    /// Does nothing without a preview that has rewrites.
    void showTransform();

    /// Goes to the first of the steps, unless it is replaying the same subject already.
    void replay(Subject subject, std::vector<Rewrite> steps);
    bool isReplaying() const { return subject_ == Subject::Edit || subject_ == Subject::Run; }
    /// Back to the preview's rewrites, or to inference.
    void endReplay();

    /// For the document, as each new scene arrives.
    void follow(const Scene* last);

signals:
    void changed();

private:
    bool isFinished() const;

    // stepper_inference.cpp
    const Trace& trace() const;
    Stride stride() const;
    void show(Step step, Stride stride);
    void show(Step step, Step since);
    void advanceInference(Direction direction);
    void advanceStory(Direction direction);
    void stepOver(Direction direction);
    void stepIntoInference();
    void stepOutOfModule();
    void continueInference(Direction direction);
    std::string describeInference() const;
    void revealLastEvent();
    BoxId boxAt(Step step) const;
    bool continuesInBox(Step step, Step next) const;

    // stepper_rewrites.cpp
    void setRewrites(Subject subject, std::vector<Rewrite> rewrites);
    Step rewriteStep(Step from, Direction direction, Pace pace) const;
    void showRewrites(Step done, Step doneBefore);
    void advanceRewrites(Direction direction, Pace pace);
    void stepOverInRun(Direction direction);
    void continueRewrites(Direction direction);
    std::string describeRewrites() const;
    void revealRecentRewrite();

    Document& document_;
    Subject subject_ = Subject::Inference;
    Pace pace_ = Pace::Story;
    Breakpoints breakpoints_;
    QTimer player_;

    Step step_ = 0;
    Step since_ = 0;
    bool isByNode_ = false;
    /// What the last step has passed over; empty where that was one node.
    std::string passedOver_;
    Story story_;
    std::optional<std::size_t> moment_;

    std::vector<Rewrite> rewrites_;
    std::vector<IterationSummary> rewriteRounds_;
    std::vector<Step> chapterEnds_;
    Step done_ = 0;
    Step doneBefore_ = 0;
    /// The result of the preview that the last scene came with.
    std::optional<Model> previewed_;
    /// The nodes of its rewrites that the transform has removed. Only its source can show them.
    std::unordered_set<NodeId> removed_;
    bool revealsInNextScene_ = false;
};

} // namespace fixpoint
