#include "core/io/arrays/tensor_file.h"
#include "core/script/script_values.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/number_range.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"

#include <algorithm>

// How a script spells attributes and tensors.

namespace fixpoint {
namespace {

using Json = ScriptJson;

constexpr std::uint64_t mostListedElements = 256;

/// By AttributeType. A body is not spelled out, but added and then edited.
constexpr auto attributeTypeNames = std::to_array<std::string_view>(
    {"", "float", "int", "string", "tensor", "graph", "floats", "ints", "strings", "tensors",
     "graphs", "sparse_tensor", "sparse_tensors", "type", "types"});

double readReal(const ModelIndex& index, const Json& json, DType dtype)
{
    const auto real = read<double>(index, json);
    checkRealFits(real, dtype);
    return real;
}

template <class Real>
std::vector<Real> readReals(const ModelIndex& index, const Json& json, DType dtype)
{
    if (!json.is_array())
        refuseValue(json, "a list");
    std::vector<Real> reals;
    for (const Json& entry : json)
        reals.push_back(static_cast<Real>(readReal(index, entry, dtype)));
    return reals;
}

/// A uint64 keeps its bits.
std::int64_t readInteger(const ModelIndex& index, const Json& json, DType dtype)
{
    if (dtype == DType::UInt64 && json.is_number_unsigned())
        return static_cast<std::int64_t>(json.get<std::uint64_t>());
    const auto integer = read<std::int64_t>(index, json);
    // Scripts of version 1 spell the upper half of uint64 as negative numbers.
    if (dtype != DType::UInt64)
        checkIntegerFits(integer, dtype);
    return integer;
}

std::vector<std::int64_t> readIntegers(const ModelIndex& index, const Json& json, DType dtype)
{
    if (!json.is_array())
        refuseValue(json, "a list");
    std::vector<std::int64_t> integers;
    for (const Json& entry : json)
        integers.push_back(readInteger(index, entry, dtype));
    return integers;
}

/// The type that a value's own look suggests.
AttributeType evidentType(const Json& value)
{
    using enum AttributeType;
    if (value.is_object())
        return Tensor;
    if (!value.is_array())
        return value.is_string() ? String : value.is_number_float() ? Float : Int;
    if (std::ranges::any_of(value, &Json::is_object))
        return Tensors;
    if (std::ranges::any_of(value, &Json::is_string))
        return Strings;
    return std::ranges::any_of(value, &Json::is_number_float) ? Floats : Ints;
}

/// From "perm=[0, 2, 1]". A value that is not JSON is a string.
Json attributeTyped(std::string_view text)
{
    const std::size_t split = text.find('=');
    if (split == std::string_view::npos)
        refuseValue(text, "NAME=VALUE");
    const std::string_view value = trimmed(text.substr(split + 1));
    return {{"name", trimmed(text.substr(0, split))},
            {"value", Json::accept(value) ? parseJson(value) : Json(value)}};
}

AttributeType attributeTypeNamed(std::string_view name)
{
    const auto* found = std::ranges::find(attributeTypeNames, name);
    if (name.empty() || found == attributeTypeNames.end())
        refuse("{} is no attribute type; use int, float, string, tensor, sparse_tensor, type or "
               "their plurals",
               inQuotes(name));
    return static_cast<AttributeType>(found - attributeTypeNames.begin());
}

AttributeValue readAttributeValue(const ModelIndex& index, AttributeType type, const Json& value)
{
    switch (type) {
    case AttributeType::Int:
        return read<std::int64_t>(index, value);
    case AttributeType::Ints:
        return read<std::vector<std::int64_t>>(index, value);
    case AttributeType::Float:
        return static_cast<float>(readReal(index, value, DType::Float32));
    case AttributeType::Floats:
        return readReals<float>(index, value, DType::Float32);
    case AttributeType::String:
        return read<std::string>(index, value);
    case AttributeType::Strings:
        return read<std::vector<std::string>>(index, value);
    case AttributeType::Tensor:
    case AttributeType::SparseTensor:
        return Shared(read<Tensor>(index, value));
    case AttributeType::Tensors:
    case AttributeType::SparseTensors:
        return std::vector<Shared<Tensor>>(std::from_range,
                                           read<std::vector<Tensor>>(index, value));
    case AttributeType::TypeProto:
        return Shared(read<Type>(index, value));
    case AttributeType::TypeProtos:
        return read<std::vector<Type>>(index, value);
    default:
        refuse("a body is added with \"add_body\", and then edited node by node");
    }
}

Json valueToScript(const ModelIndex& index, const AttributeValue& value)
{
    const auto refuseBody = []() -> Json {
        refuse("A body is edited node by node, not set as a whole");
    };
    return std::visit(Overloaded{
                          [](std::monostate) { return Json(); },
                          [&](GraphId) { return refuseBody(); },
                          [&](const std::vector<GraphId>&) { return refuseBody(); },
                          [&]<class T>(const Shared<T>& held) { return toScript(index, *held); },
                          [&](const std::vector<Shared<Tensor>>& tensors) {
                              Json json = Json::array();
                              for (const Shared<Tensor>& tensor : tensors)
                                  json.push_back(toScript(index, *tensor));
                              return json;
                          },
                          [&](const auto& plain) { return toScript(index, plain); },
                      },
                      value);
}

Tensor readElements(const ModelIndex& index, const Json& json, DType dtype,
                    std::vector<std::int64_t> dims)
{
    if (json.contains("base64"))
        return tensorOfRaw(dtype, std::move(dims), fromBase64(json));
    const Json& values = member(json, "values");
    if (elementCount({.dims = dims}) != values.size())
        refuse("the {} do not fit {}",
               json.contains("indices") ? "indices" : "dims " + Json(dims).dump(),
               counted(values.size(), "value"));
    if (dtype == DType::String)
        return tensorOfStrings(std::move(dims), read<std::vector<std::string>>(index, values));
    if (isInteger(dtype) || dtype == DType::Bool)
        return tensorOfIntegers(dtype, std::move(dims), readIntegers(index, values, dtype));
    if (!isFloat(dtype))
        refuse("a tensor of {} needs \"base64\"", dtype);
    return tensorOfReals(dtype, std::move(dims), readReals<double>(index, values, dtype));
}

/// Nothing for one whose elements are not whole bytes.
std::optional<Tensor> changeableWeight(const ModelIndex& index, ValueId value)
{
    std::optional<Tensor> weight = value ? storedTensor(index, value) : std::nullopt;
    if (!weight || weight->sparse || bitWidth(weight->dtype) < 8 || faultOf(*weight))
        return std::nullopt;
    return weight;
}

Tensor readChangedWeight(const ModelIndex& index, const Json& json)
{
    const std::optional<Tensor> weight =
        changeableWeight(index, read<ValueId>(index, json["from"]));
    const auto dims = read<std::vector<std::int64_t>>(index, member(json, "dims"));
    if (!weight || dims.size() > maxRank || elementCount({.dims = dims}) != elementCount(*weight))
        refuse("{} is no stored constant that fills dims {}", json["from"].dump(),
               Json(dims).dump());
    std::string data = orRefuse(rawData(*weight));
    if (json.contains("indices") || json.contains("values")) {
        const auto positions = read<std::vector<std::size_t>>(index, member(json, "indices"));
        const std::string elements =
            orRefuse(rawData(readElements(index, json, weight->dtype, {std::ssize(positions)})));
        const auto width = static_cast<std::size_t>(bitWidth(weight->dtype) / 8);
        for (std::size_t next = 0; const std::size_t position : positions) {
            if (position >= data.size() / width)
                refuse("the constant has no element {}", position);
            data.replace(position * width, width, elements, next++ * width, width);
        }
    }
    return tensorOfRaw(weight->dtype, dims, std::move(data));
}

} // namespace

std::optional<Json> toScriptAsChangeOf(const ModelIndex& index, const Tensor& tensor,
                                       ValueId weight)
{
    // Anything shorter is a parameter, such as a shape or the scales of a Resize, and meant whole.
    constexpr std::uint64_t longestParameter = 16;
    const std::optional<Tensor> old = changeableWeight(index, weight);
    const std::uint64_t count = elementCount(tensor).value_or(0);
    if (!old || tensor.sparse || faultOf(tensor) || old->dtype != tensor.dtype ||
        elementCount(*old) != count || count < 2 ||
        (count <= longestParameter && !isFloat(tensor.dtype)))
        return std::nullopt;
    const std::string before = orRefuse(rawData(*old));
    const std::string after = orRefuse(rawData(tensor));
    const std::size_t width = after.size() / count;
    const std::uint64_t mostChanged = std::min((count - 1) / longestParameter, mostListedElements);
    std::vector<std::size_t> positions;
    std::string elements;
    for (std::size_t position = 0; position < count; ++position) {
        if (after.compare(position * width, width, before, position * width, width) == 0)
            continue;
        if (positions.size() == mostChanged)
            return std::nullopt;
        positions.push_back(position);
        elements.append(after, position * width, width);
    }
    Json json{{"from", toScript(index, weight)}, {"dims", tensor.dims}};
    if (positions.empty())
        return old->dims == tensor.dims ? std::nullopt : std::optional(json);
    json["indices"] = positions;
    Json changed = toScript(index, tensorOfRaw(tensor.dtype, {std::ssize(positions)}, elements));
    changed.erase("dtype");
    changed.erase("dims");
    json.update(changed);
    return json;
}

Json toScript(const ModelIndex& index, const Attribute& attribute)
{
    Json json{{"name", toScript(index, attribute.name)},
              {"type", attributeTypeNames.at(static_cast<std::size_t>(attribute.type))}};
    if (attribute.reference.empty())
        json["value"] = valueToScript(index, attribute.value);
    else
        json["reference"] = toScript(index, attribute.reference);
    return json;
}

void fromScript(const ModelIndex& index, const Json& json, Attribute& attribute)
{
    if (json.is_string())
        return fromScript(index, attributeTyped(json.get<std::string>()), attribute);
    const bool isReference = json.contains("reference");
    const AttributeType type =
        json.contains("type") || isReference
            ? attributeTypeNamed(read<std::string>(index, member(json, "type")))
            : evidentType(member(json, "value"));
    attribute = Attribute::of(read<std::string>(index, member(json, "name")),
                              isReference ? AttributeValue()
                                          : readAttributeValue(index, type, member(json, "value")));
    // Tensors tell by themselves whether they are sparse.
    if (attribute.tensors().empty())
        attribute.type = type;
    attribute.reference = isReference ? read<std::string>(index, json["reference"]) : "";
    if (isReference && attribute.reference.empty())
        refuse("a reference needs the name of an attribute");
}

Json toScript(const ModelIndex& index, const Tensor& tensor)
{
    Json json{{"dtype", toString(tensor.dtype)},
              {"dims", tensor.sparse ? tensor.sparse->dims : tensor.dims}};
    if (!tensor.name.empty())
        json["name"] = toScript(index, tensor.name);
    if (tensor.sparse)
        json["indices"] = orRefuse(positionsOf(tensor));
    const bool isSmall = elementCount(tensor) <= mostListedElements;
    if (tensor.dtype == DType::String)
        json["values"] = toScript(index, orRefuse(stringsOf(tensor)));
    else if (isSmall && isFloat(tensor.dtype))
        json["values"] = toScript(index, orRefuse(realsOf(tensor)));
    else if (isSmall && tensor.dtype == DType::UInt64)
        json["values"] = std::vector<std::uint64_t>(std::from_range, orRefuse(integersOf(tensor)));
    else if (isSmall && (isInteger(tensor.dtype) || tensor.dtype == DType::Bool))
        json["values"] = orRefuse(integersOf(tensor));
    else
        json.update(toBase64(orRefuse(rawData(tensor))));
    return json;
}

void fromScript(const ModelIndex& index, const Json& json, Tensor& tensor)
{
    if (json.is_string()) {
        const auto& text = json.get_ref<const std::string&>();
        tensor =
            orRefuse(lowerCase(text).ends_with(".npy") ? loadTensor(text) : parseTensor(text, {}));
        return;
    }
    if (json.contains("from")) {
        tensor = readChangedWeight(index, json);
        return;
    }
    const auto dtype = read<DType>(index, member(json, "dtype"));
    if (dtype == DType::Unknown)
        refuse("a tensor needs an element type");
    const bool isSparse = json.contains("indices");
    const auto dims = json.contains("dims") || isSparse
                          ? read<std::vector<std::int64_t>>(index, member(json, "dims"))
                          : std::vector{static_cast<std::int64_t>(member(json, "values").size())};
    if (dims.size() > maxRank)
        refuse("a tensor has at most {} dimensions", maxRank);
    if (isSparse) {
        const auto positions = read<std::vector<std::int64_t>>(index, json["indices"]);
        tensor = orRefuse(sparseTensor(readElements(index, json, dtype, {std::ssize(positions)}),
                                       dims, positions));
    } else {
        tensor = readElements(index, json, dtype, dims);
    }
    if (json.contains("name"))
        tensor.name = read<std::string>(index, json["name"]);
    if (const auto fault = faultOf(tensor))
        refuse("the tensor is not valid. {}", *fault);
}

} // namespace fixpoint
