#include "core/repair/diagnosis.h"

#include "core/edit/interface_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/evidence/size_cause.h"
#include "core/repair/excerpt.h"
#include "core/repair/search.h"
#include "core/repair/verdict.h"
#include "core/script/history.h"
#include "core/support/refuse.h"
#include "core/transform/sizes/position_table.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostFixes = 6;
constexpr std::size_t mostWeighed = 12;
constexpr std::size_t manyProblems = 100;

Cone coneOfProblem(const TypedGraph& types, const Problem& problem)
{
    return problem.node ? coneOf(types, types.site(problem.scope, problem.node)) : Cone{};
}

/// Such a change makes any size fit, and the trained weights useless.
bool bendsModelToSize(const TypedGraph& types, const Examined& change)
{
    const Candidate& candidate = change.candidate;
    const bool changesWeight =
        candidate.value && candidate.nature != Nature::Port &&
        !types.type(types.slot(types.scopeOf(candidate.site), candidate.value)).contents;
    return candidate.nature == Nature::Window || changesWeight ||
           (!change.isBacked() &&
            (change.twins.isClearLoss() || change.movesBatch || change.collapsesAxis));
}

/// A change that only moves the error on is no offer beside one that does not.
void keepBest(std::vector<Examined>& changes, std::size_t count)
{
    if (!changes.empty() && !changes[0].uncovered)
        std::erase_if(changes, [](const Examined& change) { return change.uncovered.has_value(); });
    changes.erase(changes.begin() +
                      std::min(std::ssize(changes), static_cast<std::ptrdiff_t>(count)),
                  changes.end());
}

/// Runs the results in order, up to the first that gives the reference's outputs.
void holdAgainst(const VerifyOptions& reference, const TypedGraph& types,
                 std::span<const Examined> changes, std::vector<Fix>& fixes, const Context& context)
{
    for (std::size_t position = 0; position < changes.size() && !context.stop.stop_requested();
         ++position) {
        Fix& fix = fixes[position];
        if (changes[position].errors() > 0)
            continue;
        const Verdict verdict =
            judgeRepaired(readyToSave(types.model(), changes[position].types.model()), reference,
                          types.options().bindings, context)
                .verdict();
        if (verdict == Verdict::Differs) {
            fix.isSure = false;
            fix.doubts = {"it does not give the reference's outputs"};
        } else if (verdict == Verdict::Same) {
            for (Fix& other : fixes)
                other.isSure = false;
            fix.confirmByReference();
            const auto chosen = fixes.begin() + static_cast<std::ptrdiff_t>(position);
            std::rotate(fixes.begin(), chosen, chosen + 1);
            return;
        }
    }
}

bool cameWithEdit(const TypedGraph& types, const Problem& problem, const Model& before,
                  const std::stop_token& stop)
{
    if (problem.severity != Severity::Error)
        return false;
    const TypedGraph earlier =
        Inferencer().types(ModelIndex(before, types.index()), types.options(), stop);
    return KnownProblems(earlier).isCausedByEdit(problem);
}

/// A fix that only mends the form keeps what the user meant to do, so it stays ahead.
void offerUndo(const TypedGraph& types, const Witnesses::LastEdit& edit, std::vector<Fix>& fixes)
{
    const auto portTypes = [](const Model& model) {
        return *model.main().inputs | std::views::transform(&Declaration::type);
    };
    Fix undo{.title = "Undo: " + edit.title, .evidence = {"the error came with that edit"}};
    undo.isRisky = !std::ranges::equal(portTypes(edit.before), portTypes(types.model()));
    if (undo.isRisky)
        undo.doubts = {"it changes an input's type"};
    const bool staysAhead =
        !fixes.empty() && fixes[0].isSure && (!fixes[0].canChangeNumbers || fixes[0].reproduces);
    undo.isSure = !undo.isRisky && !staysAhead;
    if (!fixes.empty() && !staysAhead && std::exchange(fixes[0].isSure, false))
        fixes[0].doubts = {"the fix above it has better evidence"};
    fixes.insert(fixes.begin() + (staysAhead ? 1 : 0), std::move(undo));
}

/// It comes second, since it changes weights.
void offerInterpolation(const TypedGraph& types, std::vector<Fix>& fixes)
{
    const std::optional<InterpolatePositions> edit = interpolationFor(types);
    const Result<Edited> result = edit ? apply(types.index(), *edit) : failure("");
    if (!result ||
        Inferencer().types(readyToSave(types.model(), result->model), types.options()).hasErrors())
        return;
    fixes.insert(fixes.begin() + (fixes.empty() ? 0 : 1),
                 {.title = Edit(*edit).describe(types.model()),
                  .edits = {*edit},
                  .value = edit->table,
                  .evidence = {"the model then takes the new size"},
                  .doubts = {"it changes the numbers, and the model was not trained at that size"},
                  .isRisky = true});
}

} // namespace

Diagnosis diagnose(const TypedGraph& types, const Problem& problem, const Witnesses& witnesses,
                   const Context& context)
{
    const auto& [reference, lastEdit] = witnesses;
    const Cone cone = coneOfProblem(types, problem);
    const auto search = [&](Candidates given, const Cone& within) {
        return searchFixes(types, problem, within, nullptr,
                           reference.against ? &*reference.against : nullptr, std::move(given),
                           context.stop);
    };
    std::vector<Examined> changes = search({}, cone);
    Diagnosis diagnosis;
    Suspects suspects(types, problem, cone);
    const Model* earlier = lastEdit && cameWithEdit(types, problem, lastEdit->before, context.stop)
                               ? &lastEdit->before
                               : nullptr;
    if (earlier)
        suspects.addEditedSince(*earlier);

    const bool isExplained = !changes.empty() && changes[0].isBacked() &&
                             changes[0].errors() == 0 &&
                             changes[0].candidate.nature != Nature::Window;
    const bool mayBeSize = problem.kind == ProblemKind::Size && problem.node && !isExplained;
    if (const auto cause = mayBeSize ? sizeCauseOf(types, earlier, context.stop) : std::nullopt) {
        diagnosis.sizeCause = cause->sentence;
        // The model was sound until its size was edited, so no node of it is at fault.
        const bool isCertain = earlier && !cause->bakedConstants.empty();
        std::erase_if(changes, [&](const Examined& change) {
            return bendsModelToSize(types, change) || (isCertain && !change.isBacked()) ||
                   change.candidate.nature == Nature::Port;
        });
        if (!cause->edits.empty()) {
            const Candidate restore{cause->edits,
                                    costs::restoredInputSize,
                                    Nature::Port,
                                    cone.sites[0].first,
                                    cause->edits[0].as<SetType>()->value,
                                    {},
                                    "the model is made for that size"};
            std::vector<Examined> restored = search({restore}, {});
            changes.append_range(restored | std::views::as_rvalue);
            std::ranges::stable_sort(changes, [](const Examined& a, const Examined& b) {
                return std::is_lt(compareMerit(a, b));
            });
        }
        if (changes.empty() || changes[0].candidate.nature >= Nature::Port)
            suspects.addConstants(cause->bakedConstants);
    }
    diagnosis.suspects = std::move(suspects).finish(changes);

    keepBest(changes, mostWeighed);
    diagnosis.fixes = fixesFrom(types, changes);
    if (reference.hasReference())
        holdAgainst(reference, types, changes, diagnosis.fixes, context);
    if (mayBeSize)
        offerInterpolation(types, diagnosis.fixes);
    if (earlier)
        offerUndo(types, *lastEdit, diagnosis.fixes);
    diagnosis.fixes.resize(std::min(diagnosis.fixes.size(), mostFixes));
    return diagnosis;
}

Diagnoser::Diagnoser(const TypedGraph& types, Witnesses witnesses, Context context)
    : types_(types), witnesses_(std::move(witnesses)), context_(std::move(context))
{
}

Diagnosis Diagnoser::of(const Problem& problem)
{
    // Each inference words every problem anew, which is most of its time where they are many.
    const int allowed = types_.problems().size() > manyProblems ? 1 : mostWholeSearches;
    return ++wholeSearches_[problem.kind] <= allowed
               ? diagnose(types_, problem, witnesses_, context_)
               : nearby(problem);
}

Diagnosis Diagnoser::nearby(const Problem& problem)
{
    if (!excerpter_)
        excerpter_ = std::make_shared<const Excerpter>(types_);
    const std::optional<Excerpt> excerpt = excerpter_->around(problem);
    if (!excerpt)
        return {.isNearby = true};
    const TypedGraph types = Inferencer().types(excerpt->model, excerpt->options);
    const auto same = std::ranges::find_if(types.problems(), [&](const Problem& own) {
        return own.kind == problem.kind && excerpt->original(own.node) == problem.node &&
               excerpt->original(own.value) == problem.value;
    });
    if (same == types.problems().end())
        return {.isNearby = true};

    const Cone cone = coneOfProblem(types, *same);
    std::vector<Examined> changes =
        searchFixes(types, *same, cone, &*excerpt, nullptr, {}, context_.stop);
    // An excerpt cannot tell what suits the whole model's opset, nor name another graph.
    std::erase_if(changes, [](const Examined& change) {
        const Edit& edit = change.candidate.edits[0];
        return edit.as<ImportOpset>() || edit.as<AddNode>();
    });
    Diagnosis diagnosis{.suspects = Suspects(types, *same, cone).finish(changes), .isNearby = true};
    keepBest(changes, mostFixes);
    diagnosis.fixes = fixesFrom(types, changes);
    for (const auto& [fix, change] : std::views::zip(diagnosis.fixes, changes)) {
        fix.retyped = retypedValues(types, change.types);
        excerpt->translate(fix);
        fix.effect.clear();
        if (fix.canChangeNumbers) {
            fix.isSure = false;
            fix.doubts.emplace_back("only the nodes around it were searched");
        }
    }
    for (Suspect& suspect : diagnosis.suspects) {
        suspect.node = excerpt->original(suspect.node);
        suspect.value = excerpt->original(suspect.value);
        for (SlotId& slot : suspect.path)
            slot = types_.slot(problem.scope, excerpt->original(types.valueAt(slot)));
    }
    return diagnosis;
}

} // namespace fixpoint
