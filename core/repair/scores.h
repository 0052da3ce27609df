#pragma once

// What evidence adds to a candidate's cost, on the scale of candidates/costs.h. The lowest sum
// wins.

namespace fixpoint::scores {

// From the types after the change.
inline constexpr double forAdoptedOrphan = -2;
inline constexpr double perCondition = 0.3;
inline constexpr double forCollapsedAxis = 1;
inline constexpr double forTangledReshape = 1;
inline constexpr double forHoldingAtOneSize = 2;
inline constexpr double perPinnedSize = 2;
inline constexpr double forChangedOutput = 3;
inline constexpr double perStaleDeclaration = 0.25;
inline constexpr double mostForStaleDeclarations = 2;

// Handicaps, which only decide what is examined first.
inline constexpr double perStepFromFailure = 0.01;
inline constexpr double forUnknownOutlook = 0.5;
inline constexpr double forBeingUnscreened = 1;
inline constexpr double forSeveralPlaces = 1;
inline constexpr double forFailingLater = 1.5;

// Gaps between two scores.
/// Within this, the types fit either way.
inline constexpr double tie = 0.5;
/// Within this of the best, a change makes its node a suspect.
inline constexpr double suspectLead = 1;
/// Within this of the best, a change is its rival.
inline constexpr double sureLead = 1.05;
/// A candidate that starts this far behind the best does not catch up.
inline constexpr double hopelessLead = 2.5;

} // namespace fixpoint::scores
