#pragma once

#include "core/ir/type.h"
#include "core/support/error.h"

namespace fixpoint {

/// "float32[batch, 3]". An unknown rank is "[...]", and a container is "sequence<float32[3]>".
std::string toString(const Type& type);
/// "[batch, 3]".
std::string toString(const Shape& shape);
std::string toString(const Element& element, DType dtype);

/// "[batch, 12, 64]" or, for a scalar, "7". Empty where the contents are unknown.
std::string contentsText(const Type& type);

/// For edges: "f32[batch, 3]", or "i64[2] = [batch, 3]" where the contents are short.
std::string label(const Type& type);

/// Reads what `toString` writes. Each dimension is a number, "?" or a name, which is kept as text.
Result<Type> parseType(std::string_view text);

inline std::string format_as(const Type& type)
{
    return toString(type);
}

} // namespace fixpoint
