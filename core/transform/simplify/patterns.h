#pragma once

#include "core/rewrite/rewriter.h"

// The patterns of `simplify`. Those that remember what they saw serve one Rewriter only.

namespace fixpoint {

// folding.cpp
Pattern foldKnownContents();
Pattern foldReshapeTargets();
/// For a Reshape between these shapes, where numbers can say it at every size.
std::optional<std::vector<std::int64_t>> constantTarget(const Shape& input, const Shape& output);

// evaluation.cpp
/// Has ONNX Runtime compute what depends on constants alone, where that does not inflate the file.
/// The pattern puts the results in. Without a draft it has none.
Pattern foldByRunning(Draft* draft);

// duplicates.cpp
Pattern mergeEqualConstants();
Pattern mergeEqualNodes();

// weights.cpp
std::vector<Pattern> weightPatterns();
// moves.cpp
std::vector<Pattern> movePatterns();
// sizes.cpp
std::vector<Pattern> sizePatterns();
// fusions.cpp
std::vector<Pattern> fusionPatterns();

/// A pattern that is tried only on sound nodes of these standard operators, or with none, of any.
Pattern patternAt(std::vector<std::string_view> opTypes, Pattern pattern);

} // namespace fixpoint
