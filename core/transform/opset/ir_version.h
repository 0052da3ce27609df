#pragma once

#include "core/edit/draft.h"

// The IR version is that of the file format, as the opset is that of the operators.

namespace fixpoint {

inline constexpr std::int64_t oldestIrVersion = 3;
inline constexpr std::int64_t newestIrVersion = 14;

/// The version that an opset came out with.
std::int64_t irVersionOf(std::string_view domain, std::int64_t opset);

struct IrNeed {
    std::int64_t version = oldestIrVersion;
    /// "its functions".
    std::string reason;
};

/// The oldest version that has all that the model uses.
IrNeed irNeedOf(const ModelIndex& index);

/// Up to version 3 initializers are listed as inputs, and later that makes them mere defaults. So
/// they are taken off that list or put on it.
void setIrVersion(Draft& draft, std::int64_t version);

} // namespace fixpoint
