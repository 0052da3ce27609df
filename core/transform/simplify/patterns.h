#pragma once

#include "core/ops/reshape_target.h"
#include "core/rewrite/equation.h"

// The patterns of `simplify`. Those that remember what they saw serve one Rewriter only.

namespace fixpoint {

inline constexpr std::string_view removesUnused = "remove unused";

// folding.cpp
Pattern foldKnownContents();
Pattern foldReshapeTargets();

// evaluation.cpp
enum class Growth { Avoided, Allowed };
/// Has ONNX Runtime compute what depends on constants alone. The pattern puts the results in.
/// Without a draft it has none.
Pattern foldByRunning(Draft* draft, Growth growth = Growth::Avoided);

// duplicates.cpp
/// In bytes. Larger ones count as weights.
inline constexpr std::uint64_t largestSmallConstant = 1024;
Pattern mergeEqualConstants();
Pattern mergeEqualNodes();
// equal_weights.cpp
Pattern mergeEqualWeights();

// weights.cpp
std::vector<Equation> weightEquations();
Pattern foldFactors();
// moves.cpp
std::vector<Equation> moveEquations();
/// Those that take any number of nodes, or any operator with a trait.
std::vector<Pattern> movePatterns(bool prefersReshapes);
/// For an equation whose last node, "y", gives way to `source`.
Objection guardBypass(const Terms& terms, ValueId source);
// layouts.cpp
Pattern pushTransposes();
// sequences.cpp
Pattern dissolveSequences();
// sizes.cpp
std::vector<Pattern> sizePatterns();
// fusions.cpp
std::vector<Equation> fusionEquations();
/// For an equation that ends in "y", and whose operator rounds at other places than its nodes.
Objection guardRounding(const Terms& terms);
// attention.cpp
std::vector<Equation> attentionEquations();

/// One of the groups above, whose texts are read once.
template <std::vector<Equation> (*Group)()>
std::span<const CompiledEquation> compiled()
{
    static const std::vector<CompiledEquation> equations(std::from_range, Group());
    return equations;
}

/// A pattern that is tried only on sound nodes of these standard operators, or with none, of any.
Pattern patternAt(std::vector<std::string_view> opTypes, Pattern pattern);

} // namespace fixpoint
