#pragma once

#include "core/ops/registry.h"

// For names that a user types, in a target or a pattern.

namespace fixpoint {

/// Every version of a built-in operator; none for an unknown one.
std::vector<const Signature*> signaturesOf(std::string_view domain, std::string_view name);

/// "Relu", or "com.microsoft.Gelu".
std::string fullNameOf(std::string_view domain, std::string_view name);

/// The built-in operator whose full name differs from this one by a slip of the hand.
std::optional<std::string> operatorMeantBy(std::string_view fullName);

/// Each throws a Refusal, a clause that lists the right names, where no version has this one.
void checkAttributeName(std::span<const Signature* const> versions, std::string_view name);
/// An input or output without a variable goes by its own name, as in ONNX Runtime.
void checkTypeVariable(std::span<const Signature* const> versions, std::string_view name);

} // namespace fixpoint
