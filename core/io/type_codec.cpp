#include "core/io/type_codec.h"

#include "core/support/refuse.h"
#include "core/wire/onnx_fields.h"

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

using Category = Type::Category;

constexpr int maxNesting = 32;

constexpr auto fieldOfCategory = std::to_array<std::pair<Category, WireTag>>({
    {Category::Tensor, TypeField::Tensor},
    {Category::SparseTensor, TypeField::SparseTensor},
    {Category::Sequence, TypeField::Sequence},
    {Category::Map, TypeField::Map},
    {Category::Optional, TypeField::Optional},
});

/// The number and the name exclude each other, so the last one counts.
Dim readDim(WireReader message)
{
    Dim dim;
    while (message.next()) {
        if (message.tag() == DimField::Number)
            dim = message.integer() >= 0 ? Dim(message.integer()) : Dim();
        else if (message.tag() == DimField::Name)
            dim = message.text().empty() ? Dim() : Dim::named(std::string(message.text()));
    }
    return dim;
}

void appendDims(WireReader message, Shape& shape)
{
    while (message.next()) {
        if (message.tag() == ShapeField::Dim)
            shape.push_back(readDim(message.message()));
        if (shape.size() > maxRank)
            refuse("it declares a shape of more than {} dimensions, which is the limit", maxRank);
    }
}

void readTensorType(WireReader message, Type& type)
{
    while (message.next()) {
        if (message.tag() == TensorTypeField::DataType)
            type.dtype = dtypeFromNumber(message.integer());
        else if (message.tag() == TensorTypeField::Shape)
            appendDims(message.message(), type.shape ? *type.shape : type.shape.emplace());
    }
}

WireTag heldField(const Type& container)
{
    if (container.category == Category::Map)
        return MapTypeField::Held;
    return HolderTypeField::Held;
}

Type readNested(WireReader message, int depth);

void readContainerType(WireReader message, Type& type, int depth)
{
    std::optional<WireReader> held;
    while (message.next()) {
        if (message.tag() == heldField(type))
            message.mergeInto(held);
        else if (message.tag() == MapTypeField::KeyType && type.category == Category::Map)
            type.dtype = dtypeFromNumber(message.integer());
    }
    if (held)
        type.held = std::make_shared<const Type>(readNested(std::move(*held), depth + 1));
}

Type readNested(WireReader message, int depth)
{
    if (depth > maxNesting)
        refuse("it nests types more than {} deep, which is the limit", maxNesting);
    Type type;
    std::optional<WireReader> details;
    while (message.next()) {
        const auto* entry = std::ranges::find(fieldOfCategory, message.tag(),
                                              &std::pair<Category, WireTag>::second);
        if (entry == fieldOfCategory.end())
            continue;
        // The categories exclude each other.
        if (std::exchange(type.category, entry->first) != entry->first)
            details.reset();
        message.mergeInto(details);
    }
    if (type.isContainer())
        readContainerType(std::move(*details), type, depth);
    else if (details)
        readTensorType(std::move(*details), type);
    return type;
}

void writeShape(WireWriter& writer, const Shape& shape)
{
    for (const Dim dim : shape) {
        writer.message(ShapeField::Dim, [&] {
            if (dim.isNumber())
                writer.integer(DimField::Number, *dim.number());
            else if (dim.isKnown())
                writer.text(DimField::Name, toString(dim));
        });
    }
}

} // namespace

Type readType(WireReader message)
{
    return readNested(std::move(message), 0);
}

void writeType(WireWriter& writer, const Type& type)
{
    const auto* entry =
        std::ranges::find(fieldOfCategory, type.category, &std::pair<Category, WireTag>::first);
    if (entry == fieldOfCategory.end())
        return;
    writer.message(entry->second, [&] {
        const auto dtype = static_cast<std::int64_t>(type.dtype);
        if (type.dtype != DType::Unknown && type.category == Category::Map)
            writer.integer(MapTypeField::KeyType, dtype);
        else if (type.dtype != DType::Unknown && !type.isContainer())
            writer.integer(TensorTypeField::DataType, dtype);
        if (type.held)
            writer.message(heldField(type), [&] { writeType(writer, *type.held); });
        else if (type.shape)
            writer.message(TensorTypeField::Shape, [&] { writeShape(writer, *type.shape); });
    });
}

} // namespace fixpoint
