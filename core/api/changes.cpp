#include "core/api/arguments.h"
#include "core/api/model_state.h"
#include "core/report/reports.h"
#include "core/rewrite/text_pattern.h"
#include "core/script/checks.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/transform/catalogue.h"

#include <ranges>

// Edits and transforms.

namespace fixpoint::api {
namespace {

PlainArgumentOr<> argumentFor(const Parameter& parameter)
{
    using Plain = PlainArgumentOr<>;
    const Overloaded convert{
        [](std::size_t* number) -> Plain { return static_cast<std::int64_t>(*number); },
        [](Bindings*) -> Plain { return std::map<std::string, std::int64_t>(); },
        []<class T>(T* field) -> Plain {
            if constexpr (std::constructible_from<Plain, T> &&
                          !std::same_as<T, std::filesystem::path>)
                return *field;
            else if constexpr (requires { field->push_back(field->front()); })
                return std::vector<std::string>();
            else
                return std::string();
        }};
    return std::visit(convert, parameter.field);
}

Outcome outcomeOf(const Revision& revision)
{
    const CheckSummary check = checkOf(revision);
    Outcome outcome{static_cast<Outcome::Verdict>(check.verdict), check.reason};
    outcome.doubts.append_range(revision.warnings | std::views::transform(&Warning::text));
    if (revision.refusal)
        outcome.doubts.push_back("The result is refused. " + *revision.refusal);
    else if (check.judgement && check.verdict == Verdict::Undecided)
        outcome.doubts.push_back(check.sentence);
    return outcome;
}

Outcome outcomeOf(const Repair& repair)
{
    Outcome outcome{.reason = "The result was not run."};
    if (repair.judgement)
        outcome = {static_cast<Outcome::Verdict>(repair.judgement->verdict()),
                   repair.judgement->reason};
    for (const AppliedFix& fix : repair.fixes) {
        if (!fix.isSure)
            outcome.doubts.push_back(warningAboutGuess(fix));
    }
    if (outcome.verdict == Outcome::Verdict::Differs)
        outcome.doubts.push_back(outcome.reason);
    return outcome;
}

} // namespace

EditPlan planFor(const Snapshot& snapshot, const CheckRequest& check)
{
    EditPlan plan{check.isOn ? optionsFor(snapshot, check.run) : RunPlan(), snapshot.context,
                  check.isOn};
    plan.context.runtime = std::make_shared<const RunSettings>(settingsOf(check.run.runtime));
    return plan;
}

Revision revisionFor(const ModelState& state, std::span<const EditRequest> edits,
                     const EditPlan& plan)
{
    Revision revision{.model = state.model};
    ModelIndex index = state.index();
    for (const auto& [position, edit] : std::views::enumerate(edits)) {
        index = ModelIndex(revision.model, revision.nearby.value_or(index));
        Result<Revision> next = attempt([&] {
            return orRefuse(replayLine(index, scriptLineOf(edit, state.model, index), plan.context,
                                       plan.checking()));
        });
        if (!next && edits.size() > 1)
            refuse("Edit {} of {} fails: {}", position + 1, edits.size(), next.error().message);
        revision.extend(orRefuse(std::move(next)));
    }
    return revision;
}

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
        for (const auto& nodes : orRefuse(matchesOf(state_->index(), pattern)))
            names.emplace_back(std::from_range, nodes | std::views::transform(nameOf));
        return names;
    });
}

Expected<Model> Model::edited(const std::string& script, const CheckRequest& check) const
{
    return tryTo([&] {
        const EditPlan plan = planFor(*state_, check);
        Result<Revision> revision =
            replayScript(state_->model, script, plan.context, plan.checking());
        if (!revision)
            refuse("The script cannot be applied: {}", revision.error().message);
        return Model(std::make_shared<ModelState>(
            revised(*state_, std::move(*revision), plan.notes, check.keepsRefused)));
    });
}

Expected<Model> Model::applied(const std::vector<EditRequest>& edits,
                               const CheckRequest& check) const
{
    return tryTo([&] {
        const EditPlan plan = planFor(*state_, check);
        return Model(std::make_shared<ModelState>(
            revised(*state_, revisionFor(*state_, edits, plan), plan.notes, check.keepsRefused)));
    });
}

Expected<Model> Model::transformed(const std::string& name,
                                   const std::map<std::string, Argument>& arguments,
                                   const CheckRequest& check) const
{
    return applied({{name, arguments}}, check);
}

Outcome Model::outcome() const
{
    if (const auto* revision = std::get_if<Revision>(&state_->change))
        return outcomeOf(*revision);
    if (const auto* result = std::get_if<Repair>(&state_->change))
        return outcomeOf(*result);
    return {.reason = "There is no edit."};
}

} // namespace fixpoint::api
