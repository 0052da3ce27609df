#pragma once

#include "core/analysis/numbers/verify.h"

namespace fixpoint {

/// A node of the graph that ONNX Runtime ran.
struct TimedKernel {
    std::string name;
    std::string opType;
    std::string provider;
    /// In one run.
    double microseconds = 0;
    /// The model's node that it comes from; no id for one that the runtime has added.
    NodeId node;
    /// Whether it stands for several nodes, or for another operator.
    bool isFused = false;
};

/// The slowest first.
using Profile = std::vector<TimedKernel>;

/// Runs it with default options, several times after a warm-up.
Result<Profile> profileOf(const Model& model, const VerifyOptions& options, const Context& context);
/// Reads a file that ONNX Runtime has written. Of several runs, the first counts as warm-up.
Result<Profile> loadProfile(const Model& model, const std::filesystem::path& path);

} // namespace fixpoint
