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
bool isList(AttributeType type);
/// One or several, dense or sparse.
bool holdsTensors(AttributeType type);
bool holdsGraphs(AttributeType type);

/// Empty for a reference.
using AttributeValue =
    std::variant<std::monostate, float, std::int64_t, std::string, Shared<Tensor>, GraphId,
                 std::vector<float>, std::vector<std::int64_t>, std::vector<std::string>,
                 Shared<Type>, std::vector<Shared<Tensor>>, std::vector<GraphId>,
                 std::vector<Type>>;

struct Attribute {
    std::string name;
    AttributeType type = AttributeType::Undefined;
    AttributeValue value;
    /// Inside a function: the caller's attribute that gives the value.
    std::string reference;
    /// The message as it was read, less its tensors and graphs. Empty for a new attribute.
    std::string stored;

    /// A new attribute, whose type follows from its value.
    static Attribute of(std::string name, AttributeValue value);

    template <class T>
    const T* get() const
    {
        return std::get_if<T>(&value);
    }

    /// Its one tensor, or null.
    const Tensor* tensor() const;
    /// Its one graph, or no id.
    GraphId graph() const;
    /// However many it holds.
    std::span<const Shared<Tensor>> tensors() const { return oneOrMany<Shared<Tensor>>(); }
    std::span<const GraphId> graphs() const { return oneOrMany<GraphId>(); }

private:
    template <class T>
    std::span<const T> oneOrMany() const
    {
        if (const auto* list = get<std::vector<T>>())
            return *list;
        return {get<T>(), get<T>() ? 1U : 0U};
    }
};

const Attribute* findAttribute(std::span<const Attribute> attributes, std::string_view name);
bool hasBodies(std::span<const Attribute> attributes);
bool hasReferences(std::span<const Attribute> attributes);

} // namespace fixpoint
