#include "widgets/findings/debugger.h"

#include "widgets/document/stepper.h"
#include "widgets/findings/verifier.h"

namespace fixpoint {

Debugger::Debugger(Document& document) : Derived(document)
{
    showOnCanvas();
    connect(&document.finding<Verifier>(), &Finding::changed, this, &Debugger::adoptVerifiedRun);
}

std::shared_ptr<const LiveRun> Debugger::run() const
{
    return last_ && last_->index.model().sharesWith(scene().model()) ? last_ : nullptr;
}

const LiveValue* Debugger::reached(ValueId value) const
{
    const LiveValue* numbers = run() ? last_->find(value) : nullptr;
    const Stepper& stepper = document().stepper();
    const bool isAhead =
        numbers && stepper.subject() == Stepper::Subject::Run && numbers->step > stepper.position();
    return isAhead ? nullptr : numbers;
}

std::optional<Error> Debugger::obstacle() const
{
    return !run() && result() && !*result() ? std::optional(result()->error()) : std::nullopt;
}

void Debugger::adoptVerifiedRun()
{
    const auto verified = document().finding<Verifier>().result();
    if (!verified || (verified->live && verified->live == adopted_.lock()))
        return;
    adopted_ = last_ = verified->live;
    changes_.clear();
    clear();
    renewSteps();
    emit changed();
}

bool Debugger::canChange(ValueId value) const
{
    const LiveValue* numbers = run() ? last_->find(value) : nullptr;
    return numbers && numbers->isTensor && scene().model().values[value].graph == Model::mainGraph;
}

void Debugger::change(ValueId value, const std::optional<Change>& change)
{
    if (!canChange(value))
        return;
    changes_.erase(value);
    if (change)
        changes_[value] = *change;
    renew();
}

void Debugger::follow()
{
    std::erase_if(watched_, [&](ValueId value) {
        return !document().preview() && !isPresent(scene().index(), value);
    });
    const bool isCurrent = run() && last_->changes == changes_;
    if (!last_ || isCurrent || document().preview() || scene().analysis->hasErrors())
        return clear();
    renew();
}

void Debugger::renew()
{
    deriveByRunning("Running what follows", [last = last_, changes = changes_,
                                             settings = document().runChoices().options.settings](
                                                const Scene& scene, const Context& context) {
        return renewed(*last, *scene.analysis, changes, settings, context);
    });
}

void Debugger::arrived(const Result<LiveRun>& outcome)
{
    if (outcome)
        last_ = std::shared_ptr<const LiveRun>(latest(), &*outcome);
    else if (changes_ != last_->changes)
        document().report(std::unexpected(outcome.error()));
    changes_ = last_->changes;
    renewSteps();
}

void Debugger::toggleWatch(ValueId value)
{
    if (std::erase(watched_, value) == 0 && value)
        watched_.push_back(value);
    emit changed();
}

void Debugger::setBreakpoints(std::vector<RunBreakpoint> breakpoints)
{
    breakpoints_ = std::move(breakpoints);
    renewSteps();
    emit changed();
}

void Debugger::stepThrough()
{
    if (run())
        document().stepper().replay(Stepper::Subject::Run, stepsOf(*last_, breakpoints_));
}

void Debugger::renewSteps()
{
    if (document().stepper().subject() != Stepper::Subject::Run)
        return;
    if (run())
        stepThrough();
    else
        document().stepper().endReplay();
}

} // namespace fixpoint
