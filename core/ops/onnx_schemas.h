#pragma once

#include "core/ops/signature.h"

namespace fixpoint {

/// One version of one operator that the ONNX standard defines.
struct SchemaVersion {
    std::string_view domain;
    std::string_view name;
    int since = 1;
};

/// Sorted by domain, name and version.
std::span<const SchemaVersion> standardSchemas();
/// The versions of one operator, the oldest first. Empty where the standard has none.
std::span<const SchemaVersion> versionsOf(std::string_view domain, std::string_view name);
/// The newest opset of a domain that the standard defines, or 0.
int newestOpset(std::string_view domain);

/// Built on first use. `version` must be an element of `standardSchemas`.
const Signature& signatureOf(const SchemaVersion& version);

} // namespace fixpoint
