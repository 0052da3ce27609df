#pragma once

#include "core/edit/edit.h"
#include "core/explain/events.h"
#include "widgets/document/scene.h"

#include <QTimer>

namespace fixpoint {

class Document;

/// The moment of inference that a document shows, and its breakpoints. During the preview of a
/// transform, the timeline runs through its rewrites instead, and inference stays converged. So it
/// does through the replay of an edit.
class Stepper : public QObject {
    Q_OBJECT

public:
    explicit Stepper(Document& document);

    Step step() const { return step_; }
    /// The events from here to `step` count as what has just happened.
    Step since() const { return since_; }
    bool isAtEnd() const { return step_ == trace().end(); }
    std::span<const Event> recentEvents() const
    {
        return trace().events().subspan(since_, step_ - since_);
    }

    bool showsRewrites() const { return !rewrites_.empty(); }
    /// Those up to the timeline's position.
    std::span<const Rewrite> doneRewrites() const { return std::span(rewrites_).first(done_); }
    /// Those of the last step.
    std::span<const Rewrite> recentRewrites() const { return doneRewrites().subspan(doneBefore_); }

    // The timeline, whichever of the two it runs through.
    std::span<const IterationSummary> rounds() const;
    Step position() const { return showsRewrites() ? done_ : step_; }
    void seek(Step position);
    std::string describePosition() const;

    Stride stride() const { return stride_; }
    void setStride(Stride stride);

    void goTo(Step step);
    /// From the converged state, a step forwards starts over.
    /// By node, it passes over a closed module or a body as a whole.
    void advance(Direction direction);
    /// To the next node, wherever that lies.
    void stepInto();
    /// To the end of the module or body that the last step lay in.
    void stepOut();
    void goToIteration(std::size_t iteration);
    void runToBreakpoint(Direction direction);

    /// No steps end a replay.
    void replay(std::vector<Rewrite> steps);
    bool isReplaying() const { return isReplaying_; }

    bool isPlaying() const { return player_.isActive(); }
    void setPlaying(bool isPlaying);

    const Breakpoints& breakpoints() const { return breakpoints_; }
    void setBreakpoints(Breakpoints breakpoints);
    void toggleBreakpoint(NodeId node, ValueId value);

    /// For the document, as each new scene arrives.
    void follow(const Scene* last);

signals:
    void changed();

private:
    const Trace& trace() const;
    void show(Step step, Stride stride);
    void show(Step step, Step since);
    void revealLastEvent();
    BoxId boxAt(Step step) const;
    bool continuesInBox(Step step, Step next) const;
    void stepOver(Direction direction);
    void advanceRewrites(Direction direction, Stride stride);
    void setRewrites(std::vector<Rewrite> rewrites);
    Step rewriteStep(Step from, Direction direction, Stride stride) const;
    void showRewrites(Step done, Stride stride);

    Document& document_;
    Step step_ = 0;
    Step since_ = 0;
    std::vector<Rewrite> rewrites_;
    std::vector<IterationSummary> rewriteRounds_;
    Step done_ = 0;
    Step doneBefore_ = 0;
    bool isReplaying_ = false;
    /// What the last step has passed over; empty where that was one node.
    std::string passedOver_;
    bool isByNode_ = false;
    Stride stride_ = Stride::Node;
    Breakpoints breakpoints_;
    QTimer player_;
};

} // namespace fixpoint
