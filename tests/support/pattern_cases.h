#pragma once

#include "core/ir/model.h"

// An example of each of Simplify's patterns, and some that only look like one.

namespace fixpoint::test {

struct PatternCase {
    const char* pattern;
    const char* inputs;
    const char* nodes;
    /// The operators that are left.
    const char* left;
    int opset = 17;
};

std::vector<PatternCase> patternCases();
/// The graph in ONNX text, with some constants for the nodes to read.
std::string graphOfCase(const PatternCase& each);
Model modelOfCase(const PatternCase& each);

} // namespace fixpoint::test
