#include "core/api/model_state.h"
#include "core/rewrite/text_pattern.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/transform/catalogue.h"

#include <nlohmann/json.hpp>

#include <ranges>

// Edits and transforms.

namespace fixpoint::api {
namespace {

/// Nothing for a graph, which only a script can name.
std::optional<Argument> argumentFor(const Parameter& parameter)
{
    using Maybe = std::optional<Argument>;
    return std::visit(
        Overloaded{[](bool* flag) -> Maybe { return *flag; },
                   [](std::int64_t* number) -> Maybe { return *number; },
                   [](std::string* text) -> Maybe { return *text; },
                   [](std::vector<ValueId>*) -> Maybe { return std::vector<std::string>(); },
                   [](std::vector<std::string>* texts) -> Maybe { return *texts; },
                   [](Bindings*) -> Maybe { return std::map<std::string, std::int64_t>(); },
                   [](GraphId*) -> Maybe { return std::nullopt; },
                   [](auto* /*named*/) -> Maybe { return std::string(); }},
        parameter.field);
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
    for (Transform transform : fixpoint::transforms()) {
        const TransformInfo& info = transform.info();
        TransformSpec& spec = specs.emplace_back(std::string(info.name), std::string(info.purpose),
                                                 std::string(info.example));
        for (const Parameter& parameter : transform.parameters()) {
            if (const std::optional<Argument> fallback = argumentFor(parameter))
                spec.parameters.push_back({std::string(parameter.key), std::string(parameter.label),
                                           *fallback, parameter.need == Parameter::Need::Required});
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
        nlohmann::json edit{{"op", name}};
        for (const auto& [key, argument] : arguments)
            edit[key] =
                std::visit([](const auto& value) { return nlohmann::json(value); }, argument);
        const std::string line =
            edit.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        const auto [options, notes] = planFor(*state_, check);
        Revision revision = orRefuse(replayLine(ModelIndex(state_->model), line, state_->context,
                                                check.isOn ? &options : nullptr));
        return Model(std::make_shared<State>(
            revised(*state_, std::move(revision), notes, check.keepsRefused)));
    });
}

} // namespace fixpoint::api
