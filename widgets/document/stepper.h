#pragma once

#include "core/explain/events.h"
#include "widgets/document/scene.h"

#include <QTimer>

namespace fixpoint {

class Document;

/// The moment of inference that a document shows, and its breakpoints.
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

    Stride stride() const { return stride_; }
    void setStride(Stride stride);

    void goTo(Step step);
    /// From the converged state, a step forwards starts over.
    void advance(Direction direction, std::optional<Stride> stride = std::nullopt);
    void goToIteration(std::size_t iteration);
    void runToBreakpoint(Direction direction);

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
    void revealLastEvent();

    Document& document_;
    Step step_ = 0;
    Step since_ = 0;
    Stride stride_ = Stride::Iteration;
    Breakpoints breakpoints_;
    QTimer player_;
};

} // namespace fixpoint
