#pragma once

#include "core/edit/edit.h"

#include <nlohmann/json.hpp>

// The JSON forms of what edits are made of. Reading throws a Refusal.

namespace fixpoint {

using ScriptJson = nlohmann::ordered_json;

/// A node or value is its name or, where several have that, {"name": ..., "occurrence": 1}.
/// A graph is {"node": ..., "attribute": "body"}, with a "position" in a list of bodies, or
/// {"function": name}; the main graph is null.
ScriptJson toScript(const ModelIndex& index, NodeId node);
ScriptJson toScript(const ModelIndex& index, ValueId value);
ScriptJson toScript(const ModelIndex& index, GraphId graph);
ScriptJson toScript(const ModelIndex& index, const Attribute& attribute);
ScriptJson toScript(const ModelIndex& index, const Tensor& tensor);
ScriptJson toScript(const ModelIndex& index, const Model& fragment);
ScriptJson toScript(const ModelIndex& index, const Type& type);
ScriptJson toScript(const ModelIndex& index, DType dtype);
ScriptJson toScript(const ModelIndex& index, Side side);
ScriptJson toScript(const ModelIndex& index, const Bindings& bindings);
/// Text that is not UTF-8 is {"base64": ...}.
ScriptJson toScript(const ModelIndex& index, const std::string& text);
ScriptJson toScript(const ModelIndex& index, std::int64_t number);
ScriptJson toScript(const ModelIndex& index, std::size_t number);
ScriptJson toScript(const ModelIndex& index, bool flag);
/// JSON has no infinity and no NaN, so those are strings.
ScriptJson toScript(const ModelIndex& index, double number);
ScriptJson toScript(const ModelIndex& index, const std::filesystem::path& path);
/// Of its argument.
ScriptJson toScript(const ModelIndex& index, const Parameter& parameter);

/// For a tensor that is a stored weight in another shape, or with a few other elements: a form that
/// names the weight, and so fits the next export too.
std::optional<ScriptJson> toScriptAsChangeOf(const ModelIndex& index, const Tensor& tensor,
                                             ValueId weight);

void fromScript(const ModelIndex& index, const ScriptJson& json, NodeId& node);
void fromScript(const ModelIndex& index, const ScriptJson& json, ValueId& value);
void fromScript(const ModelIndex& index, const ScriptJson& json, GraphId& graph);
void fromScript(const ModelIndex& index, const ScriptJson& json, Attribute& attribute);
void fromScript(const ModelIndex& index, const ScriptJson& json, Tensor& tensor);
void fromScript(const ModelIndex& index, const ScriptJson& json, Model& fragment);
void fromScript(const ModelIndex& index, const ScriptJson& json, Type& type);
void fromScript(const ModelIndex& index, const ScriptJson& json, DType& dtype);
void fromScript(const ModelIndex& index, const ScriptJson& json, Side& side);
void fromScript(const ModelIndex& index, const ScriptJson& json, Bindings& bindings);
void fromScript(const ModelIndex& index, const ScriptJson& json, std::string& text);
void fromScript(const ModelIndex& index, const ScriptJson& json, std::int64_t& number);
void fromScript(const ModelIndex& index, const ScriptJson& json, std::size_t& number);
void fromScript(const ModelIndex& index, const ScriptJson& json, bool& flag);
void fromScript(const ModelIndex& index, const ScriptJson& json, double& number);
void fromScript(const ModelIndex& index, const ScriptJson& json, std::filesystem::path& path);
/// Several numbers may also be one text, such as "0.5, 0.4".
void fromScript(const ModelIndex& index, const ScriptJson& json, std::vector<double>& numbers);
void fromScript(const ModelIndex& index, const ScriptJson& json,
                std::vector<std::int64_t>& numbers);

template <class T>
ScriptJson toScript(const ModelIndex& index, const std::optional<T>& value)
{
    return value ? toScript(index, *value) : ScriptJson();
}

template <class T>
void fromScript(const ModelIndex& index, const ScriptJson& json, std::optional<T>& value)
{
    if (!json.is_null())
        fromScript(index, json, value.emplace());
}

template <class T>
ScriptJson toScript(const ModelIndex& index, const std::vector<T>& list)
{
    ScriptJson json = ScriptJson::array();
    for (const T& entry : list)
        json.push_back(toScript(index, entry));
    return json;
}

template <class T>
void fromScript(const ModelIndex& index, const ScriptJson& json, std::vector<T>& list)
{
    if (!json.is_array())
        throw Refusal{"a list is needed"};
    list.clear();
    for (const ScriptJson& entry : json)
        fromScript(index, entry, list.emplace_back());
}

template <class T>
T read(const ModelIndex& index, const ScriptJson& json)
{
    T value{};
    fromScript(index, json, value);
    return value;
}

ScriptJson parseJson(std::string_view text);
[[noreturn]] void refuseValue(const ScriptJson& json, std::string_view needed);
/// Refuses where there is none.
const ScriptJson& member(const ScriptJson& json, const char* key);
ScriptJson toBase64(std::string_view bytes);
std::string fromBase64(const ScriptJson& json);

} // namespace fixpoint
