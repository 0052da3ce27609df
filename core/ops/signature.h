#pragma once

#include "core/ir/attribute.h"

namespace fixpoint {

/// An input or output of an operator.
struct Formal {
    enum class Option { Required, Optional, Variadic };

    std::string name;
    Option option = Option::Required;
    /// Formals with the same variable have the same type. Empty where nothing ties this one.
    std::string typeVariable;
    /// Types without shapes. Empty where any type will do.
    std::vector<Type> allowed;
    /// The least number of values of a variadic formal.
    std::size_t least = 1;
    std::string doc;
};

struct AttributeSpec {
    std::string name;
    AttributeType type = AttributeType::Undefined;
    bool required = false;
    std::optional<Attribute> fallback;
    std::string doc;
};

/// One version of an operator: what it takes and gives.
struct Signature {
    std::string domain;
    std::string name;
    int since = 1;
    bool deprecated = false;
    std::vector<Formal> inputs;
    std::vector<Formal> outputs;
    std::vector<AttributeSpec> attributes;
    /// Whether `attributes` is the whole list, so that any other is an error.
    bool listsAllAttributes = true;
    std::string doc;

    const AttributeSpec* attribute(std::string_view attributeName) const;
    /// The one that is given, or else its default; null where there is neither.
    const Attribute* attributeOrDefault(std::span<const Attribute> given,
                                        std::string_view attributeName) const;
};

/// The formal for a position; the last one where that is variadic. Null past the end.
const Formal* formalAt(std::span<const Formal> formals, std::size_t position);
std::size_t leastCount(std::span<const Formal> formals);
/// Nothing where the last formal is variadic.
std::optional<std::size_t> greatestCount(std::span<const Formal> formals);

/// Whether the signature takes that many inputs and these attributes, and needs no other.
bool hasFormOf(const Signature& signature, std::size_t inputs,
               std::span<const Attribute> attributes);

/// Whether two types can be the same, their shapes aside.
bool couldBeSameType(const Type& a, const Type& b);

} // namespace fixpoint
