#pragma once

// What each sort of candidate costs: how unlikely it is that it takes back the real mistake. A slip
// of one number costs 1, and a change that discards data about 4. Only the order and the gaps
// matter. They were set on planted faults, as docs/performance.md describes. A name that starts
// with `for` or `per` is added to another cost.

namespace fixpoint::costs {

inline constexpr double slip = 1;

// Numbers, in an attribute or a constant.
inline constexpr double forOffByOne = 0.2;
inline constexpr double forFactorOfTwo = 0.5;
/// The number with which the failing condition holds.
inline constexpr double forSolution = 0.5;
/// Taken off where a solution is also found in another way.
inline constexpr double forSecondReason = -0.05;

// Attributes.
inline constexpr double forUnsetAttribute = 0.4;
inline constexpr double forFlippedSwitch = 0.1;
inline constexpr double perAxisMoved = 0.1;
inline constexpr double forHidingRounding = 2;
inline constexpr double forOtherAxes = 0.3;
inline constexpr double forOtherGroups = 0.3;
inline constexpr double perPermEntry = 0.3;
inline constexpr double forIdlePerm = 0.5;
inline constexpr double forListEntry = 0.1;
inline constexpr double forHabitualAttribute = 0.7;
inline constexpr double forEvenWindow = 0.3;
inline constexpr double forUnevenWindow = 1;
inline constexpr double forStrideOfKernel = 0.4;
inline constexpr double perWindowStep = 0.4;
inline constexpr double forDilating = 0.7;

// Constants.
inline constexpr double unsharedConstant = 1.2;
inline constexpr double forOtherRank = 0.4;
inline constexpr double forChannelAxes = 0.5;
inline constexpr double forSeveralEntries = 0.6;
inline constexpr double forHabitualConstant = 0.9;
inline constexpr double forWhateverFits = 1.3;
inline constexpr double forOpenEnd = 1.4;

// Element types. A type is foreign where the failing node does not meet it.
inline constexpr double allWeightsWidened = 1.4;
inline constexpr double convertedConstant = 1.5;
inline constexpr double insertedCast = 2;
inline constexpr double insertedCastToInt64 = 3.1;
inline constexpr double insertedForeignCast = 3.2;
inline constexpr double forForeignInt64 = 0.1;
inline constexpr double forForeignType = 0.2;
inline constexpr double forForeignInt32 = 1.1;

// Inserted nodes.
inline constexpr double habitualArrangement = 1.7;
inline constexpr double insertedTranspose = 1.7;
inline constexpr double perAxisTransposed = 0.15;
inline constexpr double oneUnitAxis = 2;
inline constexpr double habitualNode = 2.2;
inline constexpr double nodeWithOrphan = 2.2;
inline constexpr double twoUnitAxes = 2.4;
inline constexpr double mergedLastAxes = 2.6;
inline constexpr double mergedInnerAxes = 3;
inline constexpr double shapeOfOtherInput = 3.1;
inline constexpr double lostProducer = 3.5;
inline constexpr double cropping = 4;
inline constexpr double forPadding = 0.1;
inline constexpr double perFurtherReader = 0.2;

// Wiring.
inline constexpr double swappedNeighbours = 1.4;
inline constexpr double swappedOperands = 1.7;
inline constexpr double deletedArrangement = 1.9;
inline constexpr double adoptedOrphan = 2;
inline constexpr double lostLastInput = 2.2;
inline constexpr double lostInnerInput = 2.3;
inline constexpr double nearbyValue = 2.4;
inline constexpr double otherOperator = 2.6;
inline constexpr double valueForConstant = 2.8;
inline constexpr double deletedNode = 3;
inline constexpr double farthestValue = 3.2;
inline constexpr double perNearerValue = 0.02;
inline constexpr double perNearerCut = 0.005;
/// A value always fits itself, which says little.
inline constexpr double forRepeatedOperand = 1;

// Names.
inline constexpr double unlikeName = 1.5;
inline constexpr double perLetter = 0.25;
inline constexpr double forUnreadValue = -0.5;
inline constexpr double forSecondWriter = 0.1;
inline constexpr double forKeepingReaders = 0.5;
inline constexpr double perKeptReader = 0.05;

// The form of a node or a model.
inline constexpr double sizeOfWeights = 0.2;
inline constexpr double opsetInPlaceOfNone = 0.5;
inline constexpr double otherOpset = 1.3;
inline constexpr double perOtherOpset = 0.1;
inline constexpr double convertedOpset = 1.5;
inline constexpr double laterDomainVersion = 2;
inline constexpr double forOtherDomain = 0.3;
inline constexpr double likelyAttribute = 1.5;
inline constexpr double attributeWithDefault = 2;
inline constexpr double vacantAttribute = 2.5;
inline constexpr double removedAttribute = 3;

// Ports.
inline constexpr double restoredInputSize = 1.5;
inline constexpr double otherDeclaration = 2;
inline constexpr double otherInputSize = 3;
inline constexpr double boundSize = 4;

} // namespace fixpoint::costs
