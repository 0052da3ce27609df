#pragma once

#include "core/rewrite/rewriter.h"

// The patterns of `simplify`. Those that remember what they saw serve one Rewriter only.

namespace fixpoint {

// folding.cpp
Pattern foldKnownContents();
Pattern foldReshapeTargets();

// evaluation.cpp
/// Has ONNX Runtime compute what depends on constants alone, where that does not inflate the file.
/// The pattern puts the results in.
Pattern foldByRunning(Draft& draft);

// duplicates.cpp
Pattern mergeEqualConstants();
Pattern mergeEqualNodes();

} // namespace fixpoint
