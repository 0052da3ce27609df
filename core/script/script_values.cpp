#include "core/script/script_values.h"

#include "core/edit/fragment.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/onnx_text.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/c_locale.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/escaping.h>
#include <utf8_validity.h>

namespace fixpoint {

using Json = ScriptJson;

Json parseJson(std::string_view text)
{
    static constexpr int deepestJson = 16;
    if (text.contains('\0'))
        refuse("it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    try {
        const CLocale plainNumbers;
        // This pass keeps nothing: with a callback, each kept object walks its whole array.
        std::ignore = Json::parse(text, [](int depth, Json::parse_event_t event, Json&) {
            const bool opens = event == Json::parse_event_t::array_start ||
                               event == Json::parse_event_t::object_start;
            if (opens && depth >= deepestJson)
                refuse("it is nested more than {} deep", deepestJson);
            return false;
        });
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view report = error.what();
        refuse("it is not valid JSON: {}",
               printable(elided(report.substr(report.find("] ") + 2), 200)));
    }
}

void refuseValue(const Json& json, std::string_view needed)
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

Json toScript(const ModelIndex& /*index*/, double number)
{
    return std::isfinite(number) ? Json(number) : Json(fmt::format("{}", number));
}

void fromScript(const ModelIndex& /*index*/, const Json& json, double& number)
{
    const auto numbers = json.is_number()
                             ? std::vector{json.get<double>()}
                             : parseReals(json.is_string() ? json.get<std::string>() : "");
    if (!numbers || numbers->size() != 1)
        refuseValue(json, "a number");
    number = numbers->front();
}

void fromScript(const ModelIndex& index, const Json& json, std::vector<double>& numbers)
{
    if (json.is_string())
        numbers = orRefuse(parseReals(json.get<std::string>()));
    else
        fromScript<double>(index, json.is_number() ? Json::array({json}) : json, numbers);
}

void fromScript(const ModelIndex& index, const Json& json, std::vector<std::int64_t>& numbers)
{
    if (json.is_string())
        numbers = orRefuse(parseIntegers(json.get<std::string>()));
    else
        fromScript<std::int64_t>(index, json, numbers);
}

Json toScript(const ModelIndex& index, const std::filesystem::path& path)
{
    return toScript(index, path.string());
}

void fromScript(const ModelIndex& index, const Json& json, std::filesystem::path& path)
{
    path = read<std::string>(index, json);
}

Json toScript(const ModelIndex& index, const Parameter& parameter)
{
    return std::visit([&](const auto* field) { return toScript(index, *field); }, parameter.field);
}

} // namespace fixpoint
