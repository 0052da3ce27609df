#include "widgets/findings/preview_trial.h"

namespace fixpoint {

void PreviewTrial::follow()
{
    clear();
    const std::optional<Revision>& preview = document().preview();
    if (!preview || preview->isWholeModel || !document().isUpToDate() ||
        scene().analysis->hasErrors())
        return;
    deriveByRunning(
        "Running the preview",
        [opened = document().history().opened(), before = document().history().current(),
         stale = document().options().staleBeforeEdits,
         choices = document().choicesAtSizes()](const Scene& scene, const Context& context) {
            Result<VerifyOptions> options = choices.checkingFor(before);
            if (!options)
                return Judgement{Ground::NotRun, options.error().message};
            options->against = readyToSave(opened, before, stale);
            return judge(readyToSave(opened, scene.model(), stale), *options, context);
        });
}

} // namespace fixpoint
