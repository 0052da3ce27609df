#include "core/script/script.h"

#include "core/script/script_values.h"
#include "core/support/c_locale.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/catalogue.h"

#include <fmt/ranges.h>

#include <ranges>
#include <tuple>

namespace fixpoint {
namespace {

using Json = ScriptJson;

constexpr int deepestJson = 16;

template <class Owner, class T>
struct Field {
    const char* key;
    T Owner::* member;
    bool isRequired = true;
};

template <class Owner, class T>
constexpr Field<Owner, T> needs(const char* key, T Owner::* member)
{
    return {key, member};
}

template <class Owner, class T>
constexpr Field<Owner, T> takes(const char* key, T Owner::* member)
{
    return {key, member, false};
}

template <class E, class... Fields>
struct Form {
    using Type = E;
    std::string_view op;
    std::tuple<Fields...> fields;
};

template <class E, class... Fields>
constexpr Form<E, Fields...> form(std::string_view op, Fields... fields)
{
    return {op, {fields...}};
}

// The small edits; a transform has its own form. Released keys and ops never change.
constexpr std::tuple forms{
    form<SetAttribute>("set_attribute", needs("node", &SetAttribute::node),
                       needs("attribute", &SetAttribute::attribute)),
    form<RemoveAttribute>("remove_attribute", needs("node", &RemoveAttribute::node),
                          needs("name", &RemoveAttribute::name)),
    form<AddBody>("add_body", needs("node", &AddBody::node), needs("name", &AddBody::name),
                  takes("in_list", &AddBody::inList)),
    form<RemoveBody>("remove_body", needs("graph", &RemoveBody::graph)),
    form<AttributeToInput>("attribute_to_input", needs("node", &AttributeToInput::node),
                           needs("name", &AttributeToInput::name)),
    form<SetOperator>("set_operator", needs("node", &SetOperator::node),
                      needs("operator", &SetOperator::opType),
                      takes("domain", &SetOperator::domain)),
    form<Connect>("connect", needs("node", &Connect::node), needs("input", &Connect::input),
                  takes("value", &Connect::value)),
    form<ConnectConstant>("connect_constant", needs("node", &ConnectConstant::node),
                          needs("input", &ConnectConstant::input),
                          needs("tensor", &ConnectConstant::tensor)),
    form<RemoveNodeInput>("remove_node_input", needs("node", &RemoveNodeInput::node),
                          needs("input", &RemoveNodeInput::input)),
    form<SetOutputCount>("set_output_count", needs("node", &SetOutputCount::node),
                         needs("count", &SetOutputCount::count)),
    form<Redirect>("redirect", needs("value", &Redirect::value), needs("with", &Redirect::with)),
    form<SetConstant>("set_constant", needs("value", &SetConstant::value),
                      needs("tensor", &SetConstant::tensor)),
    form<TransposeConstant>("transpose_constant", needs("value", &TransposeConstant::value)),
    form<ConvertConstant>("convert_constant", needs("value", &ConvertConstant::value),
                          needs("dtype", &ConvertConstant::dtype)),
    form<SeparateOutput>("separate_output", needs("node", &SeparateOutput::node),
                         takes("output", &SeparateOutput::output),
                         takes("name", &SeparateOutput::name)),
    form<RenameNode>("rename_node", needs("node", &RenameNode::node),
                     needs("name", &RenameNode::name)),
    form<RenameValue>("rename_value", needs("value", &RenameValue::value),
                      needs("name", &RenameValue::name)),
    form<AddNode>("add_node", needs("operator", &AddNode::opType),
                  takes("domain", &AddNode::domain), takes("name", &AddNode::name),
                  takes("inputs", &AddNode::inputs), takes("outputs", &AddNode::outputs),
                  takes("attributes", &AddNode::attributes), takes("graph", &AddNode::graph)),
    form<InsertNode>("insert_node", needs("value", &InsertNode::value),
                     needs("operator", &InsertNode::opType), takes("domain", &InsertNode::domain),
                     takes("attributes", &InsertNode::attributes),
                     takes("constants", &InsertNode::constants),
                     takes("consumer", &InsertNode::consumer), takes("input", &InsertNode::input),
                     takes("graph", &InsertNode::graph), takes("operands", &InsertNode::operands)),
    form<DeleteNodes>("delete_nodes", needs("nodes", &DeleteNodes::nodes),
                      takes("reconnect", &DeleteNodes::reconnect)),
    form<SetType>("set_type", needs("value", &SetType::value), needs("type", &SetType::type)),
    form<AddInput>("add_input", needs("name", &AddInput::name), needs("type", &AddInput::type),
                   takes("graph", &AddInput::graph)),
    form<AddOutput>("add_output", needs("value", &AddOutput::value),
                    takes("name", &AddOutput::name)),
    form<RemovePort>("remove_port", needs("side", &RemovePort::side),
                     needs("value", &RemovePort::value)),
    form<MovePort>("move_port", needs("side", &MovePort::side), needs("value", &MovePort::value),
                   needs("position", &MovePort::position)),
    form<ConvertPort>("convert_port", needs("side", &ConvertPort::side),
                      needs("value", &ConvertPort::value), takes("dtype", &ConvertPort::dtype),
                      takes("perm", &ConvertPort::perm)),
    form<RenameSize>("rename_size", needs("size", &RenameSize::size),
                     needs("name", &RenameSize::name)),
    form<SetMetadata>("set_metadata", needs("key", &SetMetadata::key),
                      takes("value", &SetMetadata::value)),
    form<SetModelInfo>("set_model_info", takes("graph_name", &SetModelInfo::graphName),
                       takes("producer", &SetModelInfo::producer),
                       takes("producer_version", &SetModelInfo::producerVersion),
                       takes("description", &SetModelInfo::description)),
    form<ImportOpset>("import_opset", takes("domain", &ImportOpset::domain),
                      needs("version", &ImportOpset::version)),
    form<SortNodes>("sort_nodes"),
    form<RefreshDeclarations>("refresh_declarations"),
};
static_assert(std::tuple_size_v<decltype(forms)> + 1 == std::variant_size_v<Edit>);

template <class Tuple, class Visitor>
void forEach(const Tuple& tuple, const Visitor& visit)
{
    std::apply([&](const auto&... each) { (visit(each), ...); }, tuple);
}

/// Only a node's own inputs may hold a gap.
bool hasGap(const Json& json, std::string_view op)
{
    return json.is_array() && op != "add_node" && std::ranges::any_of(json, &Json::is_null);
}

template <class T>
void readField(const ModelIndex& index, const Json& json, std::string_view key, bool isRequired,
               T& into)
{
    if (!json.contains(key) || json[key].is_null()) {
        if (isRequired)
            refuse("it needs \"{}\"", key);
        return;
    }
    try {
        if (hasGap(json[key], json["op"].get_ref<const std::string&>()))
            refuse("the list holds null");
        fromScript(index, json[key], into);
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

Json transformToScript(const ModelIndex& index, Transform transform)
{
    const auto jsonOf = [&](const Parameter& parameter) {
        return std::visit([&](const auto* field) { return toScript(index, *field); },
                          parameter.field);
    };
    Json json{{"op", transform.info().name}};
    Transform blank = findTransform(transform.info().name).value_or(transform);
    for (const auto& [parameter, fallback] :
         std::views::zip(transform.parameters(), blank.parameters())) {
        Json value = jsonOf(parameter);
        if (parameter.need == Parameter::Need::Required || value != jsonOf(fallback))
            json[parameter.key] = std::move(value);
    }
    return json;
}

Transform transformFromScript(const ModelIndex& index, const Json& json, Transform transform)
{
    const std::vector<Parameter> parameters = transform.parameters();
    std::vector<std::string_view> keys{"op"};
    keys.append_range(parameters | std::views::transform(&Parameter::key));
    checkKeys(json, keys);
    for (const Parameter& parameter : parameters) {
        const bool isRequired = parameter.need == Parameter::Need::Required;
        std::visit([&](auto* field) { readField(index, json, parameter.key, isRequired, *field); },
                   parameter.field);
    }
    return transform;
}

/// Keeps the model's own weights out of the script.
std::optional<Json> tensorAsChange(const ModelIndex& before, const Edit& edit)
{
    if (const auto* set = std::get_if<SetConstant>(&edit))
        return toScriptAsChangeOf(before, set->tensor, set->value);
    const auto* connect = std::get_if<ConnectConstant>(&edit);
    if (!connect || !connect->node)
        return std::nullopt;
    return toScriptAsChangeOf(before, connect->tensor,
                              before.model().nodes[connect->node].input(connect->input));
}

Json parseJson(std::string_view text)
{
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

} // namespace

Result<std::string> scriptLine(const ModelIndex& before, const Edit& edit)
{
    return attempt([&] {
        Json json;
        if (const auto* transform = std::get_if<Transform>(&edit))
            json = transformToScript(before, *transform);
        forEach(forms, [&]<class F>(const F& entry) {
            const auto* particular = std::get_if<typename F::Type>(&edit);
            if (!particular)
                return;
            json["op"] = entry.op;
            forEach(entry.fields, [&](const auto& field) {
                static const typename F::Type blank{};
                Json value = toScript(before, particular->*field.member);
                if (field.isRequired || value != toScript(before, blank.*field.member))
                    json[field.key] = std::move(value);
            });
        });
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
        std::optional<Edit> edit;
        if (const std::optional<Transform> blank = findTransform(op))
            edit = transformFromScript(before, json, *blank);
        forEach(forms, [&]<class F>(const F& entry) {
            if (entry.op != op)
                return;
            typename F::Type particular;
            std::vector<std::string_view> keys{"op"};
            forEach(entry.fields, [&](const auto& field) { keys.emplace_back(field.key); });
            checkKeys(json, keys);
            forEach(entry.fields, [&](const auto& field) {
                readField(before, json, field.key, field.isRequired, particular.*field.member);
            });
            edit = std::move(particular);
        });
        if (!edit)
            refuse("{} is no op; the nearest is \"{}\"", inQuotes(op),
                   std::ranges::min(scriptOperations(), {}, [&](std::string_view known) {
                       return editDistance(known, elided(op, 64));
                   }));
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

std::vector<std::string_view> scriptOperations()
{
    std::vector<std::string_view> names;
    forEach(forms, [&](const auto& entry) { names.push_back(entry.op); });
    for (const Transform& transform : transforms())
        names.push_back(transform.info().name);
    return names;
}

} // namespace fixpoint
