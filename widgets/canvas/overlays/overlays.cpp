#include "widgets/canvas/overlays/overlays.h"

#include <array>

namespace fixpoint {

Overlay markDrift, markNumbers, markStory, markCost, markMatches, markSpotlight, markDifferences,
    markProblems, markChanges, markRewrites, markReplay, markQuantisation, markPreferences,
    markReadBacks, markBreakpoints, markBits;

std::span<const OverlayType> overlayTypes()
{
    static constexpr auto types = std::to_array<OverlayType>({
        {"numbers", markNumbers},
        {"drift", markDrift},
        {"cost", markCost},
        {"matches", markMatches},
        {"spotlight", markSpotlight},
        {"differences", markDifferences},
        {"problems", markProblems},
        {"changes", markChanges},
        {"story", markStory},
        {"rewrites", markRewrites},
        {"replay", markReplay},
        {"quantisation", markQuantisation},
        {"bits", markBits},
        {"preferences", markPreferences},
        {"read-backs", markReadBacks, "Mark Where the GPU &Waits"},
        {"breakpoints", markBreakpoints},
    });
    return types;
}

} // namespace fixpoint
