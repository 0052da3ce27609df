#include "core/io/type_codec.h"

#include "core/support/refuse.h"
#include "core/wire/onnx_fields.h"

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

using Category = Type::Category;

constexpr int maxNesting = 32;

constexpr auto fieldOfCategory = std::to_array<std::pair<Category, std::uint32_t>>({
    {Category::Tensor, TypeField::Tensor},
    {Category::SparseTensor, TypeField::SparseTensor},
    {Category::Sequence, TypeField::Sequence},
    {Category::Map, TypeField::Map},
    {Category::Optional, TypeField::Optional},
});

Dim readDim(WireReader message)
{
    Dim dim;
    while (message.next()) {
        if (message.field() == PairField::First && message.integer() >= 0)
            dim = message.integer();
        else if (message.field() == PairField::Second && !message.text().empty())
            dim = Dim::named(std::string(message.text()));
    }
    return dim;
}

Shape readShape(WireReader message)
{
    Shape shape;
    while (message.next()) {
        if (message.field() == PairField::First)
            shape.push_back(readDim(message.message()));
        if (shape.size() > maxRank)
            refuse("it declares a shape of more than {} dimensions, which is the limit", maxRank);
    }
    return shape;
}

bool startsWithDType(const Type& type)
{
    return type.category != Category::Sequence && type.category != Category::Optional;
}

Type readNested(WireReader message, int depth)
{
    if (depth > maxNesting)
        refuse("it nests types more than {} deep, which is the limit", maxNesting);
    Type type;
    while (message.next()) {
        const auto* entry = std::ranges::find(fieldOfCategory, message.field(),
                                              &std::pair<Category, std::uint32_t>::second);
        if (entry == fieldOfCategory.end())
            continue;
        type = {.category = entry->first};
        for (WireReader part = message.message(); part.next();) {
            if (part.field() == PairField::First && startsWithDType(type))
                type.dtype = dtypeFromNumber(part.integer());
            else if (part.field() <= PairField::Second && type.isContainer())
                type.held = std::make_shared<const Type>(readNested(part.message(), depth + 1));
            else if (part.field() == PairField::Second)
                type.shape = readShape(part.message());
        }
    }
    return type;
}

void writeShape(WireWriter& writer, const Shape& shape)
{
    for (const Dim dim : shape) {
        writer.message(PairField::First, [&] {
            if (dim.isNumber())
                writer.integer(PairField::First, *dim.number());
            else if (dim.isKnown())
                writer.text(PairField::Second, toString(dim));
        });
    }
}

} // namespace

Type readType(WireReader message)
{
    return readNested(message, 0);
}

void writeType(WireWriter& writer, const Type& type)
{
    const auto* entry = std::ranges::find(fieldOfCategory, type.category,
                                          &std::pair<Category, std::uint32_t>::first);
    if (entry == fieldOfCategory.end())
        return;
    writer.message(entry->second, [&] {
        if (startsWithDType(type) && type.dtype != DType::Unknown)
            writer.integer(PairField::First, static_cast<std::int64_t>(type.dtype));
        if (type.held)
            writer.message(startsWithDType(type) ? PairField::Second : PairField::First,
                           [&] { writeType(writer, *type.held); });
        else if (type.shape)
            writer.message(PairField::Second, [&] { writeShape(writer, *type.shape); });
    });
}

} // namespace fixpoint
