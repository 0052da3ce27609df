#pragma once

#include "core/ir/attribute.h"

namespace fixpoint {

/// The fallback also serves for an attribute of another type.
template <class T>
T attributeOr(std::span<const Attribute> attributes, std::string_view name, const T& fallback)
{
    const Attribute* attribute = findAttribute(attributes, name);
    return attribute && attribute->get<T>() ? *attribute->get<T>() : fallback;
}

} // namespace fixpoint
