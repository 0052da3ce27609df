#include "widgets/findings/health.h"

#include "core/infer/causes.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/doubts.h"
#include "widgets/findings/verifier.h"

namespace fixpoint {
namespace {

using Level = ModelHealth::Level;

ModelHealth healthOfTypes(const Document& document)
{
    const Analysis& analysis = *document.scene()->analysis;
    if (const std::size_t errors = errorCount(analysis); errors > 0)
        return {Level::Bad, shown(counted(errors, "error")), "next_problem"};
    if (document.preview() && document.preview()->refusal)
        return {Level::Bad, "Refused", "panel_preview"};
    const std::size_t own = analysis.count(Severity::Warning);
    if (const std::size_t all = own + document.finding<Doubts>().open().size(); all > 0)
        return {Level::Doubtful, shown(counted(all, "warning")),
                own > 0 ? "next_problem" : "panel_problems"};
    return {Level::Good, "No errors", "panel_problems"};
}

std::optional<ModelHealth> healthOnTarget(const TargetChecker& checker)
{
    if (checker.chosen().empty())
        return std::nullopt;
    const auto unsupported = checker.result();
    if (!unsupported)
        return ModelHealth{Level::Unknown, "Target not checked", "panel_target"};
    if (unsupported->empty())
        return ModelHealth{Level::Good, "fits the target"};
    return ModelHealth{Level::Bad, QString("%1 not on the target").arg(unsupported->size()),
                       "panel_target"};
}

ModelHealth healthOfRun(const Result<Verification>& run)
{
    const auto because = [](Level level, const char* text) {
        return ModelHealth{level, text, "panel_verify"};
    };
    if (!run)
        return run.error().kind == ErrorKind::NoRuntime ? because(Level::Doubtful, "Not run")
                                                        : because(Level::Bad, "Does not run");
    if (run->loadFailure)
        return because(Level::Bad, "Does not load");
    if (run->judgement && run->judgement->verdict() == Verdict::Differs)
        return because(Level::Bad, "Outputs differ");
    if (run->hasFailed())
        return because(Level::Bad, "Verify fails");
    if (run->firstNaN || run->firstOverflow)
        return because(Level::Doubtful, run->firstNaN ? "NaN in the run" : "Overflow in the run");
    if (!run->passed())
        return because(Level::Doubtful, "Runs, comparison undecided");
    return because(Level::Good, run->judgement ? "same outputs" : "runs");
}

std::optional<ModelHealth> healthOfRun(const Document& document)
{
    if (const auto verified = document.finding<Verifier>().result())
        return healthOfRun(verified->outcome);
    const std::optional<Error> obstacle = document.finding<Debugger>().obstacle();
    if (obstacle && obstacle->kind != ErrorKind::NoRuntime)
        return ModelHealth{Level::Bad, "Does not run", "panel_watch"};
    return std::nullopt;
}

} // namespace

ModelHealth healthOf(const Document& document)
{
    if (!document.scene() || (document.isPaused() && !document.isUpToDate()))
        return {Level::Unknown, document.isPaused() ? "Not inferred" : ""};
    ModelHealth worst = healthOfTypes(document);
    for (const auto& other :
         {healthOnTarget(document.finding<TargetChecker>()), healthOfRun(document)}) {
        if (other && other->level > worst.level)
            worst = *other;
        else if (other && worst.level == Level::Good)
            worst.text += ", " + other->text;
    }
    return worst;
}

} // namespace fixpoint
