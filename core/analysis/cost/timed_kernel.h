#pragma once

#include "core/ir/ids.h"

#include <optional>
#include <string>

namespace fixpoint {

/// What a kernel has to do with the model.
enum class KernelOrigin {
    Own,      ///< it runs one node as it is
    Fused,    ///< it stands for several nodes, or for another operator
    Expanded, ///< it is a part of a function, or of an operator's definition
    Compiled, ///< a provider has made it from a part of the graph, without saying which
    Added,    ///< it changes a layout or an element type, or the like
    Rest,     ///< it is no kernel, but the time of a run that none has taken
};

/// "fused".
std::string_view toString(KernelOrigin origin);

/// A node of the graph that ONNX Runtime ran.
struct TimedKernel {
    std::string name;
    std::string opType;
    std::string provider;
    /// The median of the runs. The kernels of its bodies have their own.
    double microseconds = 0;
    /// The model's node that it comes from, if any.
    NodeId node;
    KernelOrigin origin = KernelOrigin::Added;
};

/// ONNX Runtime calls a node without a name by its operator and its number, as in "Mul_7".
std::optional<std::size_t> numberInName(const TimedKernel& kernel);

} // namespace fixpoint
