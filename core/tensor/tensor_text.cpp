#include "core/tensor/tensor_text.h"

#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/number_range.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

namespace fixpoint {
namespace {

/// A double would round a large integer, so small tensors are read exactly.
constexpr std::uint64_t mostExactElements = 4096;

std::string realText(double real, DType dtype)
{
    return isFloat(dtype) && dtype != DType::Float64 ? fmt::format("{}", static_cast<float>(real))
                                                     : fmt::format("{}", real);
}

std::vector<std::string> elementTexts(const Tensor& tensor)
{
    std::vector<std::string> texts;
    if (tensor.dtype == DType::String) {
        for (const std::string& text : orRefuse(stringsOf(tensor)))
            texts.push_back(fmt::format("{:?}", text));
    } else if (isFloat(tensor.dtype)) {
        for (const double real : orRefuse(realsOf(tensor)))
            texts.push_back(realText(real, tensor.dtype));
    } else {
        for (const std::int64_t integer : orRefuse(integersOf(tensor)))
            texts.push_back(tensor.dtype == DType::UInt64
                                ? std::to_string(static_cast<std::uint64_t>(integer))
                                : toString(Element::ofInteger(integer), tensor.dtype));
    }
    return texts;
}

/// The upper half of its range is beyond `parseIntegers`.
Tensor readUInt64List(std::string_view text)
{
    std::vector<std::int64_t> bits;
    for (const std::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n,[]()"), absl::SkipEmpty())) {
        std::uint64_t number = 0;
        if (!absl::SimpleAtoi(word, &number))
            refuse("{} is not a whole number from 0 to {}", inQuotes(word), UINT64_MAX);
        bits.push_back(static_cast<std::int64_t>(number));
    }
    return tensorOfIntegers(DType::UInt64, {std::ssize(bits)}, bits);
}

Tensor readList(std::string_view text, DType dtype)
{
    if (dtype == DType::String) {
        const std::string list =
            text.starts_with('"') ? fmt::format("[{}]", text) : std::string(text);
        const Attribute strings = orRefuse(parseAttribute({}, AttributeType::Strings, list));
        return tensorOfStrings({std::ssize(*strings.get<std::vector<std::string>>())},
                               *strings.get<std::vector<std::string>>());
    }
    if (dtype == DType::Unknown)
        dtype = parseIntegers(text) ? DType::Int64 : DType::Float32;
    if (isFloat(dtype)) {
        const std::vector<double> reals = orRefuse(parseReals(text));
        for (const double real : reals)
            checkRealFits(real, dtype);
        return tensorOfReals(dtype, {std::ssize(reals)}, reals);
    }
    if (dtype == DType::UInt64)
        return readUInt64List(text);
    if (!isInteger(dtype) && dtype != DType::Bool)
        refuse("A tensor of {} cannot be typed in", dtype);
    const std::vector<std::int64_t> integers = orRefuse(parseIntegers(text));
    for (const std::int64_t integer : integers)
        checkIntegerFits(integer, dtype);
    return tensorOfIntegers(dtype, {std::ssize(integers)}, integers);
}

Tensor filled(const Tensor& element, std::vector<std::int64_t> dims)
{
    constexpr std::uint64_t mostFilled = 1U << 28U;
    const std::uint64_t count = elementCount({.dims = dims}).value_or(UINT64_MAX);
    if (count > mostFilled)
        refuse("A typed tensor has at most {} elements", mostFilled);
    if (element.dtype == DType::String)
        return tensorOfStrings(std::move(dims),
                               std::vector(count, orRefuse(stringsOf(element)).at(0)));
    if (isFloat(element.dtype))
        return tensorOfReals(element.dtype, std::move(dims),
                             std::vector(count, orRefuse(realsOf(element)).at(0)));
    return tensorOfIntegers(element.dtype, std::move(dims),
                            std::vector(count, orRefuse(integersOf(element)).at(0)));
}

std::vector<std::int64_t> shapeOfNested(std::string_view text, std::uint64_t count)
{
    std::vector<std::int64_t> dims;
    // For each open bracket, how many entries it has had.
    std::vector<std::int64_t> open;
    bool isInNumber = false;
    for (const char letter : text) {
        const bool isPartOfNumber = !std::string_view("[], \t\r\n").contains(letter);
        if ((letter == '[' || (isPartOfNumber && !isInNumber)) && !open.empty())
            ++open.back();
        isInNumber = isPartOfNumber;
        if (letter == '[')
            open.push_back(0);
        if (letter != ']')
            continue;
        if (open.empty() || open.size() > maxRank)
            refuse("The brackets do not match, or are more than {} deep", maxRank);
        dims.resize(std::max(dims.size(), open.size()), -1);
        if (const std::int64_t known = std::exchange(dims[open.size() - 1], open.back());
            known >= 0 && known != open.back())
            refuse("One row has {}, and another {}",
                   counted(static_cast<std::size_t>(known), "element"), open.back());
        open.pop_back();
    }
    if (!open.empty() || elementCount({.dims = dims}) != count)
        refuse("The brackets do not match, or some numbers lie deeper than others");
    return dims;
}

} // namespace

Result<std::string> tensorText(const Tensor& tensor)
{
    return attempt([&] {
        const std::string list = fmt::format("{}", fmt::join(elementTexts(tensor), ", "));
        return tensor.dims.empty() ? list : "[" + list + "]";
    });
}

Result<Tensor> parseTensor(std::string_view text, const Tensor& like)
{
    return attempt([&] {
        const std::size_t equals = text.substr(0, text.find('"')).find('=');
        const bool isTyped = equals != std::string_view::npos;
        const Type type =
            isTyped ? orRefuse(parseType(text.substr(0, equals))) : Type::tensor(like.dtype);
        const std::string_view list = trimmed(isTyped ? text.substr(equals + 1) : text);
        Tensor tensor = readList(list, type.dtype);
        const auto count = elementCount(tensor);
        if (type.shape) {
            const auto dims = numbersOf(*type.shape);
            if (dims && count == 1)
                return filled(tensor, *dims);
            if (!dims || elementCount({.dims = *dims}) != count)
                refuse("{} does not hold {}", type, counted(*count, "element"));
            tensor.dims = *dims;
        } else if (list.starts_with('[') && trimmed(list.substr(1)).starts_with('[') &&
                   tensor.dtype != DType::String) {
            tensor.dims = shapeOfNested(list, count.value_or(0));
        } else if (elementCount(like) == count && !(like.dims.empty() && list.starts_with('['))) {
            tensor.dims = like.dims;
        }
        return tensor;
    });
}

std::string elementText(const Tensor& tensor, std::uint64_t position)
{
    return attempt([&] {
               if (!isFloat(tensor.dtype) && elementCount(tensor) <= mostExactElements)
                   return elementTexts(tensor).at(position);
               return realText(orRefuse(realsOf(tensor, position, 1)).at(0), tensor.dtype);
           })
        .value_or("?");
}

Result<Tensor> withElement(const Tensor& tensor, std::uint64_t position, std::string_view text)
{
    return attempt([&] {
        const std::vector<std::string> typed = elementTexts(readList(trimmed(text), tensor.dtype));
        if (typed.size() != 1)
            refuse("One element is needed, not {}", typed.size());
        std::vector<std::string> texts = elementTexts(tensor);
        texts.at(position) = typed.front();
        return orRefuse(
            parseTensor(fmt::format("{} = [{}]", tensor.type(), fmt::join(texts, ", ")), tensor));
    });
}

} // namespace fixpoint
