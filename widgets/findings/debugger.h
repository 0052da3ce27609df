#pragma once

#include "core/analysis/numbers/run_steps.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// Verify's last run, which it renews after each edit and each change of a value. It also has the
/// values that the user watches, and the run's breakpoints.
class Debugger final : public Derived<Result<LiveRun>> {
public:
    explicit Debugger(Document& document);

    /// Null unless its numbers are those of the model on show.
    std::shared_ptr<const LiveRun> run() const;
    /// Null also where the timeline runs through the run, and has not reached the value.
    const LiveValue* reached(ValueId value) const;
    /// Why the last run could not follow the model on show, where that is so.
    std::optional<Error> obstacle() const;

    /// Whether the run has numbers for it, and it lies in the main graph.
    bool canChange(ValueId value) const;
    /// Runs what follows the value. Nothing gives it its own numbers back.
    void change(ValueId value, const std::optional<Change>& change);

    const std::vector<ValueId>& watched() const { return watched_; }
    void toggleWatch(ValueId value);

    const std::vector<RunBreakpoint>& breakpoints() const { return breakpoints_; }
    void setBreakpoints(std::vector<RunBreakpoint> breakpoints);

    /// Puts the run on the timeline.
    void stepThrough();

private:
    void follow() override;
    void arrived(const Result<LiveRun>& outcome) override;
    void adoptVerifiedRun();
    void renew();
    void renewSteps();

    /// The last that succeeded, of whichever snapshot.
    std::shared_ptr<const LiveRun> last_;
    /// The one from Verify that it started with.
    std::weak_ptr<const LiveRun> adopted_;
    /// As the user wants them, which the run may not have caught up with.
    Changes changes_;
    std::vector<ValueId> watched_;
    std::vector<RunBreakpoint> breakpoints_;
};

} // namespace fixpoint
