#pragma once

#include "core/ir/ids.h"
#include "core/ir/tensor.h"
#include "core/support/shared.h"

#include <variant>

namespace fixpoint {

/// Numbered as AttributeProto.AttributeType is.
enum class AttributeType : std::uint8_t {
    Undefined,
    Float,
    Int,
    String,
    Tensor,
    Graph,
    Floats,
    Ints,
    Strings,
    Tensors,
    Graphs,
    SparseTensor,
    SparseTensors,
    TypeProto,
    TypeProtos,
};

/// "int", "list of ints".
std::string_view toString(AttributeType type);

/// Empty for a reference, and for lists of tensors, graphs and types, which are only kept.
using AttributeValue =
    std::variant<std::monostate, float, std::int64_t, std::string, Shared<Tensor>, GraphId,
                 std::vector<float>, std::vector<std::int64_t>, std::vector<std::string>,
                 Shared<Type>>;

struct Attribute {
    std::string name;
    AttributeType type = AttributeType::Undefined;
    AttributeValue value;
    /// Inside a function: the caller's attribute that gives the value.
    std::string reference;
    /// The message as it was read, less its tensor or graph. Empty for a new attribute.
    std::string stored;

    /// A new attribute, whose type follows from its value.
    static Attribute of(std::string name, AttributeValue value);

    template <class T>
    const T* get() const
    {
        return std::get_if<T>(&value);
    }

    const Tensor* tensor() const;
    /// The graph that it holds, or no id.
    GraphId graph() const;
};

const Attribute* findAttribute(std::span<const Attribute> attributes, std::string_view name);

} // namespace fixpoint
