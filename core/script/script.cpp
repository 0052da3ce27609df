#include "core/script/script.h"

#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/script/script_values.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/catalogue.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

using Json = ScriptJson;

/// Only a node's own inputs may hold a gap.
bool hasGap(const Json& json, std::string_view op)
{
    return json.is_array() && op != "add_node" && std::ranges::any_of(json, &Json::is_null);
}

void readParameter(const ModelIndex& index, const Json& json, const Parameter& parameter)
{
    const std::string_view key = parameter.key;
    if (!json.contains(key) || json[key].is_null()) {
        if (parameter.isRequired)
            refuse("it needs \"{}\"", key);
        return;
    }
    try {
        if (hasGap(json[key], json["op"].get_ref<const std::string&>()))
            refuse("the list holds null");
        std::visit([&](auto* field) { fromScript(index, json[key], *field); }, parameter.field);
    } catch (const Refusal& refusal) {
        refuse("in \"{}\", {}", key, refusal.message);
    }
}

void checkKeys(const Json& json, std::span<const std::string_view> keys)
{
    for (const auto& [key, value] : json.items()) {
        if (!std::ranges::contains(keys, key))
            refuse("it has the unknown key {}; it takes {}", inQuotes(key), fmt::join(keys, ", "));
    }
}

/// Keeps the model's own weights out of the script.
std::optional<Json> tensorAsChange(const ModelIndex& before, const Edit& edit)
{
    if (const auto* set = edit.as<SetConstant>())
        return toScriptAsChangeOf(before, set->tensor, set->value);
    const auto* connect = edit.as<ConnectConstant>();
    if (!connect || !connect->node)
        return std::nullopt;
    return toScriptAsChangeOf(before, connect->tensor,
                              before.model().nodes[connect->node].input(connect->input));
}

} // namespace

Result<std::string> scriptLine(const ModelIndex& before, Edit edit)
{
    return attempt([&] {
        Json json{{"op", edit.info().name}};
        Edit blank = findEdit(edit.info().name).value_or(edit);
        for (const auto& [parameter, fallback] :
             std::views::zip(edit.parameters(), blank.parameters())) {
            Json value = toScript(before, parameter);
            if (parameter.isRequired || value != toScript(before, fallback))
                json[parameter.key] = std::move(value);
        }
        if (std::optional<Json> change = tensorAsChange(before, edit))
            json["tensor"] = std::move(*change);
        return json.dump(-1, ' ', false, Json::error_handler_t::replace);
    });
}

Result<Edit> parseScriptLine(const ModelIndex& before, std::string_view line)
{
    return attempt([&] {
        const Json json = parseJson(line);
        if (!json.contains("op") || !json["op"].is_string())
            refuse("it needs \"op\", the name of an edit");
        const auto& op = json["op"].get_ref<const std::string&>();
        std::optional<Edit> edit = findEdit(op);
        if (!edit) {
            const auto distance = [&](const Edit& known) {
                return editDistance(known.info().name, elided(op, 64));
            };
            refuse("{} is no op; the nearest is \"{}\"", inQuotes(op),
                   std::ranges::min_element(allEdits(), {}, distance)->info().name);
        }
        const Parameters parameters = edit->parameters();
        std::vector<std::string_view> keys{"op"};
        keys.append_range(parameters | std::views::transform(&Parameter::key));
        checkKeys(json, keys);
        for (const Parameter& parameter : parameters)
            readParameter(before, json, parameter);
        return std::move(*edit);
    });
}

std::string joinScript(std::span<const std::string> lines)
{
    return fmt::format("{{\"version\": {}, \"edits\": [\n  {}\n]}}\n", scriptVersion,
                       fmt::join(lines, ",\n  "));
}

Result<std::vector<std::string>> splitScript(std::string_view text)
{
    return attempt([&] {
        const Json script = parseJson(text);
        if (!script.contains("version") || !script.contains("edits") || !script["edits"].is_array())
            refuse(R"(it must have the form {{"version": 1, "edits": [...]}})");
        if (script["version"] != scriptVersion)
            refuse("it has version {}, but this Fixpoint reads version {}",
                   elided(script["version"].dump(), 20), scriptVersion);
        std::vector<std::string> lines;
        for (const Json& edit : script["edits"])
            lines.push_back(edit.dump());
        return lines;
    });
}

} // namespace fixpoint
