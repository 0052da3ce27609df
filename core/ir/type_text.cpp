#include "core/ir/type_text.h"

#include "core/dim/printer.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace fixpoint {
namespace {

constexpr std::size_t longestLabelContents = 8;
constexpr std::size_t longestTypeText = 4096;

std::string describe(const Type& type, std::string_view (*nameOf)(DType))
{
    switch (type.category) {
    case Type::Category::Unknown:
        return "?";
    case Type::Category::Sequence:
        return fmt::format("sequence<{}>", describe(type.heldType(), nameOf));
    case Type::Category::Optional:
        return fmt::format("optional<{}>", describe(type.heldType(), nameOf));
    case Type::Category::Map:
        return fmt::format("map<{}, {}>", nameOf(type.dtype), describe(type.heldType(), nameOf));
    case Type::Category::SparseTensor:
        return fmt::format("sparse<{}>", describe(Type::tensor(type.dtype, type.shape), nameOf));
    case Type::Category::Tensor:
        break;
    }
    return fmt::format("{}{}", type.dtype == DType::Unknown ? "?" : nameOf(type.dtype),
                       type.shape ? toString(*type.shape) : "[...]");
}

DType readDType(std::string_view text)
{
    if (trimmed(text) == "?")
        return DType::Unknown;
    const auto dtype = parseDType(lowerCase(trimmed(text)));
    if (!dtype)
        refuse("{} is no element type; try float32, int64 or bool", inQuotes(trimmed(text)));
    return *dtype;
}

Dim readDim(std::string_view text)
{
    text = trimmed(text);
    if (text.empty())
        refuse("A dimension is empty; write a number, a name or ?");
    if (text == "?")
        return Dim::unknown();
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (end != text.data() + text.size())
        return Dim::named(std::string(text));
    if (error != std::errc() || number < 0)
        refuse("{} is no size; write a number from 0 up, a name or ?", inQuotes(text));
    return number;
}

Shape readShape(std::string_view text)
{
    Shape shape;
    if (trimmed(text).empty())
        return shape;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t position = 0; position < text.size(); ++position) {
        depth += (text[position] == '(' ? 1 : 0) - (text[position] == ')' ? 1 : 0);
        if (text[position] == ',' && depth == 0) {
            shape.push_back(readDim(text.substr(start, position - start)));
            start = position + 1;
        }
    }
    shape.push_back(readDim(text.substr(start)));
    if (shape.size() > maxRank)
        refuse("A shape has at most {} dimensions, not {}", maxRank, shape.size());
    return shape;
}

Type readType(std::string_view text)
{
    text = trimmed(text);
    if (text == "?")
        return {};
    const std::size_t open = text.find_first_of("<[");
    if (open == std::string_view::npos)
        return Type::tensor(readDType(text));
    const char close = text[open] == '<' ? '>' : ']';
    if (text.back() != close)
        refuse("The type {} must end with {}", inQuotes(text), close);
    const std::string_view head = trimmed(text.substr(0, open));
    const std::string_view inner = text.substr(open + 1, text.size() - open - 2);
    if (close == ']' && trimmed(inner) == "...")
        return Type::tensor(readDType(head));
    if (close == ']')
        return Type::tensor(readDType(head), readShape(inner));
    if (head == "sequence")
        return Type::sequence(readType(inner));
    if (head == "optional")
        return Type::optional(readType(inner));
    if (const std::size_t comma = inner.find(','); head == "map" && comma != std::string_view::npos)
        return Type::map(readDType(inner.substr(0, comma)), readType(inner.substr(comma + 1)));
    if (head != "sparse")
        refuse("{} is no type; write one such as float32[batch, 3]", inQuotes(text));
    const Type dense = readType(inner);
    return {.category = Type::Category::SparseTensor, .dtype = dense.dtype, .shape = dense.shape};
}

} // namespace

std::string toString(const Type& type)
{
    return describe(type, toString);
}

std::string toString(const Shape& shape)
{
    return printable(fmt::format("[{}]", fmt::join(shape, ", ")));
}

std::string toString(const Element& element, DType dtype)
{
    if (element.real && dtype == DType::Float64)
        return fmt::format("{}", *element.real);
    if (element.real)
        return fmt::format("{}", static_cast<float>(*element.real));
    if (dtype == DType::Bool && element.value.isNumber())
        return element.value == 0 ? "false" : "true";
    if (element.denominator == 1)
        return printable(toString(element.value));
    return printable(asOperand(element.value) + "/" + asOperand(element.denominator));
}

std::string contentsText(const Type& type)
{
    if (!type.contents)
        return {};
    std::vector<std::string> texts;
    for (const Element& element : *type.contents)
        texts.push_back(toString(element, type.dtype));
    return type.rank() == 0 ? texts.at(0) : fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string label(const Type& type)
{
    std::string text = describe(type, shortName);
    if (!type.contents || type.contents->empty() || type.contents->size() > longestLabelContents)
        return text;
    return fmt::format("{} = {}", type.rank() == 0 ? shortName(type.dtype) : text,
                       contentsText(type));
}

Result<Type> parseType(std::string_view text)
{
    if (text.size() > longestTypeText)
        return failure("A type has at most {} characters", longestTypeText);
    return attempt([&] { return readType(text); });
}

} // namespace fixpoint
