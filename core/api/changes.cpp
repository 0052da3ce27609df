#include "core/api/model_state.h"
#include "core/rewrite/text_pattern.h"
#include "core/script/script_values.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/transform/catalogue.h"

#include <ranges>

// Edits and transforms.

namespace fixpoint::api {
namespace {

Argument argumentFor(const Parameter& parameter)
{
    const Overloaded convert{
        [](std::size_t* number) -> Argument { return static_cast<std::int64_t>(*number); },
        [](Bindings*) -> Argument { return std::map<std::string, std::int64_t>(); },
        []<class T>(T* field) -> Argument {
            if constexpr (std::constructible_from<Argument, T> &&
                          !std::same_as<T, std::filesystem::path>)
                return *field;
            else if constexpr (requires { field->push_back(field->front()); })
                return std::vector<std::string>();
            else
                return std::string();
        }};
    return std::visit(convert, parameter.field);
}

/// With the object that a text spells, such as {"glob": "*/Mul"}, in place of that text.
ScriptJson withObjectsRead(ScriptJson json)
{
    if (json.is_array()) {
        for (ScriptJson& entry : json)
            entry = withObjectsRead(std::move(entry));
    }
    const auto* text = json.get_ptr<const std::string*>();
    return text && text->starts_with("{\"") ? parseJson(*text) : json;
}

/// The keys of an edit whose arguments are plain text, whatever they look like.
std::set<std::string_view> textKeysOf(std::string_view name)
{
    std::set<std::string_view> keys;
    std::optional<Edit> edit = findEdit(name);
    for (const Parameter& parameter : edit ? edit->parameters() : Parameters{}) {
        if (parameter.typeName().starts_with("text"))
            keys.insert(parameter.key);
    }
    return keys;
}

RunPlan planFor(const Snapshot& snapshot, const CheckRequest& check)
{
    return check.isOn ? optionsFor(snapshot, check.run) : RunPlan();
}

} // namespace

Snapshot revised(Snapshot snapshot, Revision revision, std::vector<std::string> inputNotes,
                 bool keepsRefused)
{
    if (revision.refusal && !keepsRefused)
        refuse("The result is refused. {}", *revision.refusal);
    snapshot.model = readyToSave(snapshot.model, revision.model);
    snapshot.change = std::move(revision);
    snapshot.inputNotes = std::move(inputNotes);
    return snapshot;
}

std::vector<TransformSpec> transforms()
{
    std::vector<TransformSpec> specs;
    for (Edit edit : allEdits()) {
        const EditInfo& info = edit.info();
        TransformSpec& spec = specs.emplace_back(std::string(info.name), std::string(info.purpose),
                                                 std::string(info.example));
        spec.isChecked = info.isWholeModel;
        for (const Parameter& parameter : edit.parameters()) {
            if (parameter.key != checkKey)
                spec.parameters.push_back({std::string(parameter.key),
                                           std::string(parameter.description),
                                           argumentFor(parameter), parameter.isRequired,
                                           std::string(parameter.typeName())});
        }
    }
    return specs;
}

Expected<std::vector<std::vector<std::string>>> Model::matches(const std::string& pattern) const
{
    return tryTo([&] {
        const auto nameOf = [&](NodeId node) { return std::string(state_->model.nameOf(node)); };
        std::vector<std::vector<std::string>> names;
        for (const auto& nodes : orRefuse(matchesOf(state_->analysis().index(), pattern)))
            names.emplace_back(std::from_range, nodes | std::views::transform(nameOf));
        return names;
    });
}

Expected<Model> Model::edited(const std::string& script, const CheckRequest& check) const
{
    return tryTo([&] {
        const auto [options, notes] = planFor(*state_, check);
        Result<Revision> revision =
            replayScript(state_->model, script, state_->context, check.isOn ? &options : nullptr);
        if (!revision)
            refuse("The script cannot be applied: {}", revision.error().message);
        return Model(std::make_shared<State>(
            revised(*state_, std::move(*revision), notes, check.keepsRefused)));
    });
}

Expected<Model> Model::transformed(const std::string& name,
                                   const std::map<std::string, Argument>& arguments,
                                   const CheckRequest& check) const
{
    return tryTo([&] {
        const ModelIndex index(state_->model);
        const std::set<std::string_view> textKeys = textKeysOf(name);
        const Overloaded jsonOf{
            [](const std::map<std::string, std::int64_t>& sizes) { return ScriptJson(sizes); },
            [&](const auto& value) { return toScript(index, value); }};
        ScriptJson edit{{"op", name}};
        for (const auto& [key, argument] : arguments) {
            const ScriptJson json = std::visit(jsonOf, argument);
            edit[key] = textKeys.contains(key) ? json : withObjectsRead(json);
        }
        const std::string line = edit.dump(-1, ' ', false, ScriptJson::error_handler_t::replace);
        const auto [options, notes] = planFor(*state_, check);
        Revision revision =
            orRefuse(replayLine(index, line, state_->context, check.isOn ? &options : nullptr));
        return Model(std::make_shared<State>(
            revised(*state_, std::move(revision), notes, check.keepsRefused)));
    });
}

} // namespace fixpoint::api
