#pragma once

#include "core/ir/attribute.h"

namespace fixpoint {

/// "[0, 2, 1]", "0.5", "reflect"; for a tensor, its type. Long lists are cut to `mostEntries`.
std::string valueText(const Attribute& attribute, std::size_t mostEntries = SIZE_MAX);

/// The same for reading only: an element type has its name, and lists are short.
std::string shortValueText(const Attribute& attribute);

/// Whether `parseAttribute` reads what `valueText` writes for this type.
bool isTyped(AttributeType type);

/// Reads a value as a user types it. Lists need no brackets, and strings no quotes. Semicolons
/// part the entries of a list of types.
Result<Attribute> parseAttribute(std::string name, AttributeType type, std::string_view text);

/// The entries of a list such as "[1, 2]" or "1 2". Brackets at any depth are ignored.
Result<std::vector<std::int64_t>> parseIntegers(std::string_view text);
Result<std::vector<double>> parseReals(std::string_view text);

/// Whether both have the same type and value. Tensors and bodies compare by identity.
bool sameValue(const Attribute& a, const Attribute& b);

} // namespace fixpoint
