#pragma once

#include "core/infer/analysis.h"

#include <QString>

namespace fixpoint::test {

/// Parses ONNX text. Without a header, it imports `opset` and version 1 of com.microsoft, and
/// version 3 of ai.onnx.ml. A syntax error ends the test program.
Model modelFrom(std::string_view text, int opset = 17);

/// The graph's outputs and what else inference found, as one line:
///
///     y: float32[N, C//4]; n: int64[] = 7; requires C % 4 == 0
///     error: Reshape with output 'y': ...
///
/// With an error there are only the errors. Warnings follow the outputs.
QString describeInference(const Analysis& analysis);

/// For a suite of rules: declares the columns that `addRule` fills and `checkRule` reads.
void addRuleColumns();
/// `inputs` are the graph's, and may be followed by initializers: "(float[N,4] x) <int64[1] k =
/// {2}>". Every output of the last node in `nodes` is an output of the graph.
void addRule(const char* title, int opset, const char* inputs, const char* nodes,
             const char* expected);
void checkRule();

} // namespace fixpoint::test
