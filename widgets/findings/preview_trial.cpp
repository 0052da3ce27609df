#include "widgets/findings/preview_trial.h"

namespace fixpoint {

void PreviewTrial::follow()
{
    clear();
    if (!document().preview() || !document().isUpToDate() || scene().analysis->hasErrors())
        return;
    derive("Running the preview",
           [opened = document().history().opened(), before = document().history().current(),
            options = document().options()](const Scene& scene, const std::stop_token& stop) {
               return tryAgainst(readyToSave(opened, scene.model(), options.staleBeforeEdits),
                                 {readyToSave(opened, before, options.staleBeforeEdits)},
                                 options.bindings, {findRunner(), stop});
           });
}

} // namespace fixpoint
