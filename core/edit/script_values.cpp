#include "core/edit/script_values.h"

#include "core/edit/fragment.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/onnx_text.h"
#include "core/io/tensor_data.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/escaping.h>
#include <utf8_validity.h>

#include <cmath>

namespace fixpoint {
namespace {

using Json = ScriptJson;

constexpr std::uint64_t mostListedElements = 256;

[[noreturn]] void refuseValue(const Json& json, std::string_view needed)
{
    refuse("{} is needed, not {}", needed,
           json.is_structured() ? fmt::format("an {}", json.type_name()) : elided(json.dump(), 40));
}

const Json& member(const Json& json, const char* key)
{
    if (!json.is_object() || !json.contains(key))
        refuse("an object with \"{}\" is needed", key);
    return json[key];
}

template <class T>
T read(const ModelIndex& index, const Json& json)
{
    T value{};
    fromScript(index, json, value);
    return value;
}

Json toBase64(std::string_view bytes)
{
    return {{"base64", absl::Base64Escape(bytes)}};
}

std::string fromBase64(const Json& json)
{
    const Json& text = member(json, "base64");
    std::string bytes;
    if (!text.is_string() || !absl::Base64Unescape(text.get_ref<const std::string&>(), &bytes))
        refuse("\"base64\" is not base64 text");
    return bytes;
}

/// JSON has no infinity and no NaN, so those are strings.
Json realToScript(double real)
{
    return std::isfinite(real) ? Json(real) : Json(fmt::format("{}", real));
}

double readReal(const Json& json)
{
    if (json.is_number())
        return json.get<double>();
    const auto reals = parseReals(json.is_string() ? json.get<std::string>() : "");
    if (!reals || reals->size() != 1)
        refuseValue(json, "a number");
    return reals->front();
}

template <class Real>
std::vector<Real> readReals(const Json& json)
{
    if (!json.is_array())
        refuseValue(json, "a list");
    std::vector<Real> reals;
    for (const Json& entry : json)
        reals.push_back(static_cast<Real>(readReal(entry)));
    return reals;
}

template <class Real>
Json realsToScript(const std::vector<Real>& reals)
{
    Json json = Json::array();
    for (const Real real : reals)
        json.push_back(realToScript(real));
    return json;
}

std::vector<NodeId> nodesNamed(const ModelIndex& index, std::string_view name)
{
    std::vector<NodeId> nodes;
    for (const GraphId graph : index.graphs()) {
        for (const NodeId node : *index.model().graphs[graph].nodes) {
            if (index.model().nameOf(node) == name)
                nodes.push_back(node);
        }
    }
    return nodes;
}

std::vector<ValueId> valuesNamed(const ModelIndex& index, std::string_view name)
{
    std::vector<ValueId> values;
    for (const GraphId graph : index.graphs()) {
        for (const ValueId value : index.graph(graph).values) {
            if (index.model().values[value].name == name && index.contains(value))
                values.push_back(value);
        }
    }
    return values;
}

template <class Id>
Json referenceTo(const ModelIndex& index, Id id, const std::string& name,
                 const std::vector<Id>& namesakes)
{
    const auto occurrence = std::ranges::find(namesakes, id) - namesakes.begin();
    const Json text = toScript(index, name);
    return occurrence == 0 && text.is_string() ? text
                                               : Json{{"name", text}, {"occurrence", occurrence}};
}

template <class Id>
Id resolve(const ModelIndex& index, const Json& json, std::string_view noun,
           std::vector<Id> (*named)(const ModelIndex&, std::string_view))
{
    if (json.is_null())
        return {};
    const auto name = read<std::string>(index, json.is_object() ? member(json, "name") : json);
    const auto occurrence =
        json.is_object() ? read<std::size_t>(index, member(json, "occurrence")) : 0;
    const std::vector<Id> namesakes = named(index, name);
    if (occurrence >= namesakes.size())
        refuse("the model has no {}{} called {}", namesakes.empty() ? "" : "further ", noun,
               inQuotes(name));
    return namesakes[occurrence];
}

/// The type that a value's own look suggests.
std::string evidentType(const Json& value)
{
    if (value.is_object())
        return "tensor";
    if (!value.is_array())
        return value.is_string() ? "string" : value.is_number_float() ? "float" : "int";
    if (std::ranges::any_of(value, &Json::is_string))
        return "strings";
    return std::ranges::any_of(value, &Json::is_number_float) ? "floats" : "ints";
}

AttributeValue readAttributeValue(const ModelIndex& index, std::string_view type, const Json& value)
{
    if (type == "int")
        return read<std::int64_t>(index, value);
    if (type == "ints")
        return read<std::vector<std::int64_t>>(index, value);
    if (type == "float")
        return static_cast<float>(readReal(value));
    if (type == "floats")
        return readReals<float>(value);
    if (type == "string")
        return read<std::string>(index, value);
    if (type == "strings")
        return read<std::vector<std::string>>(index, value);
    if (type == "tensor")
        return Shared(read<Tensor>(index, value));
    if (type == "type")
        return Shared(read<Type>(index, value));
    refuse("{} is no attribute type; use int, float, string, their plurals, tensor or type",
           inQuotes(type));
}

} // namespace

Json toScript(const ModelIndex& index, NodeId node)
{
    if (!node)
        return {};
    const std::string& name = index.model().nameOf(node);
    return referenceTo(index, node, name, nodesNamed(index, name));
}

void fromScript(const ModelIndex& index, const Json& json, NodeId& node)
{
    node = resolve(index, json, "node", nodesNamed);
}

Json toScript(const ModelIndex& index, ValueId value)
{
    if (!value)
        return {};
    const std::string& name = index.model().values[value].name;
    return referenceTo(index, value, name, valuesNamed(index, name));
}

void fromScript(const ModelIndex& index, const Json& json, ValueId& value)
{
    value = resolve(index, json, "value", valuesNamed);
}

Json toScript(const ModelIndex& index, GraphId graph)
{
    if (const NodeId owner = index.graph(graph).owner) {
        const std::vector<Attribute>& attributes = index.model().nodes[owner].attributes;
        return {{"node", toScript(index, owner)},
                {"attribute",
                 toScript(index, std::ranges::find(attributes, graph, &Attribute::graph)->name)}};
    }
    const Function* function = index.model().functionAround(graph);
    if (!function)
        return {};
    return {{"function", toScript(index, function->name)},
            {"domain", toScript(index, function->domain)}};
}

void fromScript(const ModelIndex& index, const Json& json, GraphId& graph)
{
    graph = json.is_null() ? Model::mainGraph : GraphId{};
    if (json.contains("function")) {
        for (const Function& function : *index.model().functions) {
            if (function.name == read<std::string>(index, json["function"]) &&
                (!json.contains("domain") ||
                 function.domain == read<std::string>(index, json["domain"])))
                graph = function.body;
        }
    } else if (const NodeId owner = graph ? NodeId{} : read<NodeId>(index, member(json, "node"))) {
        const auto name = read<std::string>(index, member(json, "attribute"));
        if (const Attribute* body = index.model().nodes[owner].attribute(name))
            graph = body->graph();
    }
    if (!graph)
        refuse("the model has no such body or function");
}

Json toScript(const ModelIndex& index, const Attribute& attribute)
{
    using Typed = std::pair<const char*, Json>;
    const auto [type, value] = std::visit(
        Overloaded{
            [&](std::int64_t integer) { return Typed("int", integer); },
            [&](float real) { return Typed("float", realToScript(real)); },
            [&](const std::string& text) { return Typed("string", toScript(index, text)); },
            [&](const std::vector<std::int64_t>& list) { return Typed("ints", list); },
            [&](const std::vector<float>& list) { return Typed("floats", realsToScript(list)); },
            [&](const std::vector<std::string>& list) {
                return Typed("strings", toScript(index, list));
            },
            [&](const Shared<Tensor>& tensor) { return Typed("tensor", toScript(index, *tensor)); },
            [&](const Shared<Type>& held) { return Typed("type", toScript(index, *held)); },
            [&](const auto&) -> Typed {
                refuse("An attribute of type {} cannot be set", toString(attribute.type));
            },
        },
        attribute.value);
    return {{"name", toScript(index, attribute.name)}, {"type", type}, {"value", value}};
}

void fromScript(const ModelIndex& index, const Json& json, Attribute& attribute)
{
    const Json& value = member(json, "value");
    const auto type =
        json.contains("type") ? read<std::string>(index, json["type"]) : evidentType(value);
    attribute = Attribute::of(read<std::string>(index, member(json, "name")),
                              readAttributeValue(index, type, value));
}

Json toScript(const ModelIndex& index, const Tensor& tensor)
{
    if (tensor.sparse)
        refuse("A sparse tensor cannot be set");
    Json json{{"dtype", toString(tensor.dtype)}, {"dims", tensor.dims}};
    const bool isSmall = elementCount(tensor) <= mostListedElements;
    if (tensor.dtype == DType::String)
        json["values"] = toScript(index, orRefuse(stringsOf(tensor)));
    else if (isSmall && isFloat(tensor.dtype))
        json["values"] = realsToScript(orRefuse(realsOf(tensor)));
    else if (const auto integers = isSmall ? integersOf(tensor) : failure(""); integers)
        json["values"] = *integers;
    else
        json.update(toBase64(orRefuse(rawData(tensor))));
    return json;
}

void fromScript(const ModelIndex& index, const Json& json, Tensor& tensor)
{
    const auto dtype = read<DType>(index, member(json, "dtype"));
    if (dtype == DType::Unknown)
        refuse("a tensor needs an element type");
    tensor.dims = json.contains("dims")
                      ? read<std::vector<std::int64_t>>(index, json["dims"])
                      : std::vector{static_cast<std::int64_t>(member(json, "values").size())};
    if (json.contains("base64")) {
        tensor = tensorOfRaw(dtype, tensor.dims, fromBase64(json));
    } else if (const Json& values = member(json, "values"); elementCount(tensor) != values.size()) {
        refuse("the dims {} do not fit {}", Json(tensor.dims).dump(),
               counted(values.size(), "value"));
    } else if (dtype == DType::String) {
        tensor = tensorOfStrings(tensor.dims, read<std::vector<std::string>>(index, values));
    } else if (isInteger(dtype) || dtype == DType::Bool) {
        tensor =
            tensorOfIntegers(dtype, tensor.dims, read<std::vector<std::int64_t>>(index, values));
    } else if (isFloat(dtype)) {
        tensor = tensorOfReals(dtype, tensor.dims, readReals<double>(values));
    } else {
        refuse("a tensor of {} needs \"base64\"", dtype);
    }
    if (const auto fault = faultOf(tensor))
        refuse("the tensor is not valid. {}", *fault);
}

Json toScript(const ModelIndex& index, const Model& fragment)
{
    const Result<std::string> text = modelText(fragment);
    return text && toScript(index, *text).is_string() ? Json(*text)
                                                      : toBase64(orRefuse(modelBytes(fragment)));
}

void fromScript(const ModelIndex& index, const Json& json, Model& fragment)
{
    fragment = orRefuse(json.is_string() ? parseFragment(json.get<std::string>(), index.model())
                                         : decodeModel(Bytes(fromBase64(json)), std::nullopt));
}

Json toScript(const ModelIndex& /*index*/, const Type& type)
{
    return toString(type);
}

void fromScript(const ModelIndex& index, const Json& json, Type& type)
{
    type = orRefuse(parseType(read<std::string>(index, json)));
}

Json toScript(const ModelIndex& /*index*/, DType dtype)
{
    return dtype == DType::Unknown ? Json() : Json(toString(dtype));
}

void fromScript(const ModelIndex& index, const Json& json, DType& dtype)
{
    const auto parsed =
        json.is_null() ? DType::Unknown : parseDType(read<std::string>(index, json));
    if (!parsed)
        refuseValue(json, "an element type such as \"float32\"");
    dtype = *parsed;
}

Json toScript(const ModelIndex& /*index*/, Side side)
{
    return side == Side::Input ? "input" : "output";
}

void fromScript(const ModelIndex& /*index*/, const Json& json, Side& side)
{
    if (json != "input" && json != "output")
        refuseValue(json, R"("input" or "output")");
    side = json == "input" ? Side::Input : Side::Output;
}

Json toScript(const ModelIndex& /*index*/, const Bindings& bindings)
{
    return bindings;
}

void fromScript(const ModelIndex& index, const Json& json, Bindings& bindings)
{
    if (!json.is_object())
        refuseValue(json, "an object of names and sizes");
    for (const auto& [name, size] : json.items())
        fromScript(index, size, bindings[name]);
}

Json toScript(const ModelIndex& /*index*/, const std::string& text)
{
    return utf8_range::IsStructurallyValid(text) ? Json(text) : toBase64(text);
}

void fromScript(const ModelIndex& /*index*/, const Json& json, std::string& text)
{
    if (!json.is_string() && !json.contains("base64"))
        refuseValue(json, "a string");
    text = json.is_string() ? json.get<std::string>() : fromBase64(json);
}

Json toScript(const ModelIndex& /*index*/, std::int64_t number)
{
    return number;
}

void fromScript(const ModelIndex& /*index*/, const Json& json, std::int64_t& number)
{
    if (json.is_boolean())
        number = json.get<bool>() ? 1 : 0;
    else if (json.is_number_unsigned() ? json.get<std::uint64_t>() <= INT64_MAX
                                       : json.is_number_integer())
        number = json.get<std::int64_t>();
    else
        refuseValue(json, "a whole number");
}

Json toScript(const ModelIndex& /*index*/, std::size_t number)
{
    return number;
}

void fromScript(const ModelIndex& /*index*/, const Json& json, std::size_t& number)
{
    if (!json.is_number_integer() || json < 0)
        refuseValue(json, "a whole number from 0 up");
    number = json.get<std::size_t>();
}

Json toScript(const ModelIndex& /*index*/, bool flag)
{
    return flag;
}

void fromScript(const ModelIndex& /*index*/, const Json& json, bool& flag)
{
    if (!json.is_boolean())
        refuseValue(json, "true or false");
    flag = json.get<bool>();
}

} // namespace fixpoint
