#pragma once

#include "core/rewrite/equation.h"

// The patterns of `simplify`. Those that remember what they saw serve one Rewriter only.

namespace fixpoint {

// folding.cpp
Pattern foldKnownContents();
Pattern foldReshapeTargets();
Pattern removeNeutralOperations();
/// For a Reshape between these shapes, where numbers can say it at every size.
std::optional<std::vector<std::int64_t>> constantTarget(const Shape& input, const Shape& output);

// evaluation.cpp
/// Has ONNX Runtime compute what depends on constants alone, where that does not inflate the file.
/// The pattern puts the results in. Without a draft it has none.
Pattern foldByRunning(Draft* draft);

// duplicates.cpp
/// In bytes. Larger ones count as weights.
inline constexpr std::uint64_t largestSmallConstant = 1024;
Pattern mergeEqualConstants();
Pattern mergeEqualNodes();
// equal_weights.cpp
Pattern mergeEqualWeights();

// weights.cpp
std::vector<Pattern> weightPatterns();
// moves.cpp
std::vector<Pattern> movePatterns();
// sizes.cpp
std::vector<Pattern> sizePatterns();
// fusions.cpp
std::vector<Equation> fusionEquations();
/// For an equation that ends in "y", and whose operator rounds at other places than its nodes.
Objection guardRounding(const Terms& terms);
// attention.cpp
std::vector<Equation> attentionEquations();

/// A pattern that is tried only on sound nodes of these standard operators, or with none, of any.
Pattern patternAt(std::vector<std::string_view> opTypes, Pattern pattern);

} // namespace fixpoint
