#include "widgets/canvas/overlays/overlays.h"

#include <array>

namespace fixpoint {

Overlay markSpotlight, markDifferences, markProblems, markChanges, markPreferences, markReadBacks,
    markBreakpoints;

std::span<const OverlayType> overlayTypes()
{
    static constexpr auto types = std::to_array<OverlayType>({
        {"spotlight", markSpotlight},
        {"differences", markDifferences},
        {"problems", markProblems},
        {"changes", markChanges},
        {"preferences", markPreferences},
        {"read-backs", markReadBacks, "Mark &Read-backs"},
        {"breakpoints", markBreakpoints},
    });
    return types;
}

} // namespace fixpoint
