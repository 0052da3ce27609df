#include "core/ir/attribute_text.h"

#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <ranges>

namespace fixpoint {
namespace {

template <class Number>
std::vector<Number> readNumbers(std::string_view text, std::string_view expected)
{
    constexpr std::string_view separators = " \t\r\n,[]()";
    std::vector<Number> numbers;
    for (std::size_t start = 0;
         (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
        const std::string_view word =
            text.substr(start, text.find_first_of(separators, start) - start);
        start += word.size();
        const std::string_view digits = word == "true" ? "1" : word == "false" ? "0" : word;
        const auto [end, error] = std::from_chars(digits.begin() + (digits[0] == '+' ? 1 : 0),
                                                  digits.end(), numbers.emplace_back());
        if (error == std::errc::result_out_of_range)
            refuse("{} is out of range", inQuotes(word));
        if (error != std::errc() || end != digits.end())
            refuse("{} is not {}", inQuotes(word), expected);
    }
    return numbers;
}

template <class Number>
Number only(const std::vector<Number>& numbers)
{
    if (numbers.size() != 1)
        refuse("One number is needed, not {}", numbers.size());
    return numbers[0];
}

std::vector<std::string> readStrings(std::string_view text)
{
    const auto json = nlohmann::json::parse(text, nullptr, false);
    if (json.is_array() && std::ranges::all_of(json, &nlohmann::json::is_string))
        return json.get<std::vector<std::string>>();
    if (text.contains('"'))
        refuse(R"(Write a list of strings as ["a", "b"] or as a, b)");
    std::vector<std::string> strings;
    for (const auto part : std::views::split(trimmed(text), ','))
        strings.emplace_back(trimmed(std::string_view(part)));
    return strings;
}

std::vector<Type> readTypes(std::string_view text)
{
    std::vector<Type> types;
    for (const auto part : std::views::split(trimmed(text), ';'))
        types.push_back(orRefuse(parseType(std::string_view(part))));
    return types;
}

/// By their bits, so that NaN equals itself and -0 is not 0.
bool sameFloat(float a, float b)
{
    return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

AttributeValue readValue(AttributeType type, std::string_view text)
{
    switch (type) {
    case AttributeType::Int:
        return only(readNumbers<std::int64_t>(text, "a whole number"));
    case AttributeType::Ints:
        return readNumbers<std::int64_t>(text, "a whole number");
    case AttributeType::Float:
        return only(readNumbers<float>(text, "a number"));
    case AttributeType::Floats:
        return readNumbers<float>(text, "a number");
    case AttributeType::String:
        return std::string(text);
    case AttributeType::Strings:
        return readStrings(text);
    case AttributeType::TypeProto:
        return Shared(orRefuse(parseType(text)));
    case AttributeType::TypeProtos:
        return readTypes(text);
    default:
        refuse("An attribute of type {} cannot be typed in", toString(type));
    }
}

} // namespace

std::string valueText(const Attribute& attribute, std::size_t mostEntries)
{
    if (!attribute.reference.empty())
        return printable("@" + attribute.reference);
    return std::visit(
        Overloaded{
            [&](std::monostate) { return std::string(toString(attribute.type)); },
            [](GraphId) { return std::string("graph"); },
            [](const std::string& text) { return printable(text); },
            [](const Shared<Tensor>& tensor) { return toString(tensor->type()); },
            [](const Shared<Type>& type) { return toString(*type); },
            [](const std::vector<GraphId>& graphs) { return counted(graphs.size(), "graph"); },
            [](const std::vector<Shared<Tensor>>& list) { return counted(list.size(), "tensor"); },
            [](const std::vector<Type>& types) {
                return fmt::format("{}", fmt::join(types, "; "));
            },
            [&]<class T>(const std::vector<T>& list) {
                std::string text =
                    fmt::format("{}", std::span(list).first(std::min(list.size(), mostEntries)));
                return list.size() > mostEntries ? text.insert(text.size() - 1, ", …") : text;
            },
            [](auto number) { return fmt::format("{}", number); },
        },
        attribute.value);
}

std::string shortValueText(const Attribute& attribute)
{
    constexpr std::size_t mostEntries = 8;
    const auto* number = attribute.get<std::int64_t>();
    if (number && (attribute.name == "to" || attribute.name.ends_with("dtype")) &&
        dtypeFromNumber(*number) != DType::Unknown)
        return std::string(toString(dtypeFromNumber(*number)));
    return valueText(attribute, mostEntries);
}

bool isTyped(AttributeType type)
{
    using enum AttributeType;
    return std::ranges::contains(
        std::array{Int, Ints, Float, Floats, String, Strings, TypeProto, TypeProtos}, type);
}

Result<Attribute> parseAttribute(std::string name, AttributeType type, std::string_view text)
{
    return attempt([&] { return Attribute::of(std::move(name), readValue(type, text)); });
}

Result<std::vector<std::int64_t>> parseIntegers(std::string_view text)
{
    return attempt([&] { return readNumbers<std::int64_t>(text, "a whole number"); });
}

Result<std::vector<double>> parseReals(std::string_view text)
{
    return attempt([&] { return readNumbers<double>(text, "a number"); });
}

bool sameValue(const Attribute& a, const Attribute& b)
{
    if (a.type != b.type || a.reference != b.reference || a.value.index() != b.value.index())
        return false;
    return std::visit(
        Overloaded{
            [&](std::monostate) { return a.stored == b.stored; },
            [&](float own) { return sameFloat(own, *b.get<float>()); },
            [&](const std::vector<float>& own) {
                return std::ranges::equal(own, *b.get<std::vector<float>>(), sameFloat);
            },
            [&](const Shared<Tensor>& own) { return &*own == b.tensor(); },
            [&](const std::vector<Shared<Tensor>>& own) {
                return std::ranges::equal(own, b.tensors(), &Shared<Tensor>::sharesWith);
            },
            [&](const Shared<Type>& own) { return *own == **b.get<Shared<Type>>(); },
            [&]<class T>(const T& own) { return own == *b.get<T>(); },
        },
        a.value);
}

} // namespace fixpoint
