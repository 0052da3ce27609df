#include "core/repair/repair.h"

#include "core/edit/interface_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/analysis.h"
#include "core/script/history.h"
#include "core/support/text.h"

#include <algorithm>

// A search of the whole model ranks fixes best, but mends one problem for many inferences. So it
// serves while problems are few; many are searched nearby, and mended together.

namespace fixpoint {
namespace {

constexpr std::size_t fewProblems = 10;
/// Enough for the same fault in each layer of a large model, each hidden by the one before.
constexpr std::size_t wholeRoundsForFew = 40;
/// Many errors often have one cause.
constexpr std::size_t wholeRoundsForMany = 3;

/// A warning about sizes may be what the author meant; those about the file's form are not.
bool isRepairedUnasked(const Problem& problem)
{
    return problem.severity == Severity::Error || problem.kind == ProblemKind::Unsorted ||
           problem.kind == ProblemKind::StaleShape || problem.kind == ProblemKind::UndeclaredOutput;
}

bool reachesEverywhere(const Fix& fix)
{
    return std::ranges::any_of(fix.edits, [](const Edit& edit) {
        return edit.info().isWholeModel || edit.as<SortNodes>() || edit.as<ImportOpset>() ||
               edit.as<RefreshDeclarations>();
    });
}

struct Remedy {
    ProblemKey problem;
    AppliedFix fix;
};

/// In place of the best fix, the one at `choice` is taken when `step` fixes have been applied.
struct Detour {
    std::size_t step = SIZE_MAX;
    std::size_t choice = 0;
};

AppliedFix choose(std::span<const Fix> fixes, std::size_t choice)
{
    AppliedFix chosen{fixes[choice]};
    for (const Fix& other : fixes) {
        if (&other != &fixes[choice])
            chosen.otherChoices.push_back(other.title);
    }
    return chosen;
}

/// Fixes of which none changes what another has relied on, so that they can share one draft.
class Batch {
public:
    explicit Batch(const ModelIndex& index) : index_(index) {}

    std::span<const Remedy> remedies() const { return remedies_; }

    /// Whether a fix in the batch may resolve or alter the problem.
    bool reaches(const Problem& problem) const
    {
        return problem.node &&
               (edited_.contains(problem.node) || meets(index_.reads(problem.node), retyped_));
    }

    void addIfIndependent(const Problem& problem, AppliedFix fix)
    {
        std::vector<ValueId> changed = fix.retyped;
        if (fix.value)
            changed.push_back(fix.value);
        if (edited_.contains(fix.node) || meets(changed, retyped_) || meets(changed, read_))
            return;
        retyped_.insert_range(changed);
        read_.insert_range(index_.reads(problem.node));
        edited_.insert(problem.node);
        if (fix.node)
            edited_.insert(fix.node);
        remedies_.push_back({keyOf(problem), std::move(fix)});
    }

private:
    static bool meets(std::span<const ValueId> values, const std::unordered_set<ValueId>& others)
    {
        return std::ranges::any_of(values, [&](ValueId value) { return others.contains(value); });
    }

    const ModelIndex& index_;
    std::vector<Remedy> remedies_;
    std::unordered_set<NodeId> edited_;
    std::unordered_set<ValueId> retyped_;
    std::unordered_set<ValueId> read_;
};

class Repairer {
public:
    Repairer(const Model& model, const InferenceOptions& options, const RepairOptions& request,
             Detour detour)
        : options_(options),
          request_(request),
          detour_(detour),
          types_(inferencer_.types(model, options))
    {
        if (!options_.staleBeforeEdits)
            options_.staleBeforeEdits = types_.staleDeclarations();
    }

    Repair run() &&
    {
        const Model opened = types_.model();
        const std::size_t mostRounds = request_.mostRounds;
        std::size_t round = 0;
        while (round < mostRounds && !request_.context.stop.stop_requested() &&
               (mendSome(round) || (forgetFailures() && mendSome(round))))
            ++round;
        Repair result{readyToSave(opened, types_.model()), std::move(fixes_)};
        result.hasLeftGuesses = hasLeftGuesses_;
        if (!result.fixes.empty() && !types_.hasErrors() && !request_.context.runner.empty())
            result.judgement = judgeRepaired(result.model, request_.reference, options_.bindings,
                                             request_.context);
        if (round == mostRounds && !openProblems().empty())
            result.limitReached =
                fmt::format("The repair stopped at its limit of {}, each of which uncovered "
                            "another problem. Repair the result to go on.",
                            counted(mostRounds, "round"));
        return result;
    }

private:
    /// Errors first.
    std::vector<Problem> openProblems() const
    {
        std::vector<Problem> problems;
        std::ranges::copy_if(types_.problems(), std::back_inserter(problems), isRepairedUnasked);
        std::ranges::stable_sort(problems, {}, &Problem::severity);
        return problems;
    }

    bool mendSome(std::size_t round)
    {
        const std::vector<Problem> problems = openProblems();
        const bool areFew = types_.count(Severity::Error) <= fewProblems;
        if (round < (areFew ? wholeRoundsForFew : wholeRoundsForMany))
            return mendOne(problems) || mendMany(problems);
        return mendMany(problems) || mendOne(problems);
    }

    /// A problem that had no fix may have one after others are mended.
    bool forgetFailures()
    {
        if (std::exchange(fixesWhenForgotten_, fixes_.size()) == fixes_.size())
            return false;
        failedWhole_.clear();
        failedNearby_.clear();
        return true;
    }

    bool isAllowed(const Fix& fix)
    {
        const bool allows = fix.isSure || !request_.onlySure;
        hasLeftGuesses_ = hasLeftGuesses_ || !allows;
        return allows;
    }

    bool mendOne(std::span<const Problem> problems)
    {
        for (const Problem& problem : problems) {
            std::set<ProblemKey>& failed = failedWhole_[problem.kind];
            if (failed.contains(keyOf(problem)) ||
                std::ssize(failed) >= Diagnoser::mostWholeSearches)
                continue;
            const std::vector<Fix> fixes =
                diagnose(types_, problem, {request_.reference}, request_.context).fixes;
            const std::size_t choice = fixes_.size() == detour_.step ? detour_.choice : 0;
            if (choice < fixes.size() && isAllowed(fixes[choice]) &&
                tryToApply(std::array{Remedy{keyOf(problem), choose(fixes, choice)}}))
                return true;
            failed.insert(keyOf(problem));
            failedNearby_.insert(keyOf(problem));
        }
        return false;
    }

    bool mendMany(std::span<const Problem> problems)
    {
        Diagnoser diagnoser(types_, {}, request_.context);
        Batch batch(types_.index());
        for (const Problem& problem : problems) {
            if (problem.severity != Severity::Error || request_.context.stop.stop_requested())
                break;
            if (failedNearby_.contains(keyOf(problem)) || batch.reaches(problem))
                continue;
            const std::vector<Fix> fixes = diagnoser.nearby(problem).fixes;
            // What reaches beyond the excerpt needs a search of the whole model.
            if (fixes.empty() || reachesEverywhere(fixes[0]) || !isAllowed(fixes[0]))
                failedNearby_.insert(keyOf(problem));
            else
                batch.addIfIndependent(problem, choose(fixes, 0));
        }
        return !batch.remedies().empty() && applyAnyOf(batch.remedies());
    }

    /// Applies the first part of a batch that inference of the whole model confirms.
    bool applyAnyOf(std::span<const Remedy> remedies)
    {
        constexpr std::size_t mostRefused = 10;
        for (std::size_t first = 0; first < std::min(remedies.size(), mostRefused); ++first) {
            for (std::size_t count = remedies.size() - first; count > 0; count /= 2) {
                if (tryToApply(remedies.subspan(first, count)))
                    return true;
            }
            failedNearby_.insert(remedies[first].problem);
        }
        return false;
    }

    bool tryToApply(std::span<const Remedy> remedies)
    {
        std::vector<Edit> edits;
        for (const Remedy& remedy : remedies)
            edits.append_range(remedy.fix.edits);
        const Result<Edited> edited = applyTogether(types_.index(), edits);
        if (!edited)
            return false;
        TypedGraph after = inferencer_.types(edited->model, options_);
        const KnownProblems known(types_);
        std::set<ProblemKey> mended;
        for (const Remedy& remedy : remedies)
            mended.insert(remedy.problem);
        if (std::ranges::any_of(after.problems(), [&](const Problem& problem) {
                return mended.contains(keyOf(problem)) || known.isCausedByEdit(problem);
            }))
            return false;
        for (const Remedy& remedy : remedies)
            fixes_.push_back(remedy.fix);
        types_ = std::move(after);
        return true;
    }

    InferenceOptions options_;
    const RepairOptions& request_;
    Detour detour_;
    Inferencer inferencer_;
    TypedGraph types_;
    std::vector<AppliedFix> fixes_;
    std::map<ProblemKind, std::set<ProblemKey>> failedWhole_;
    std::set<ProblemKey> failedNearby_;
    std::size_t fixesWhenForgotten_ = 0;
    bool hasLeftGuesses_ = false;
};

/// Takes another choice for one of the first fixes.
std::optional<Repair> secondAttempt(const Model& model, const InferenceOptions& inference,
                                    const RepairOptions& options, const Repair& first)
{
    constexpr std::size_t mostSteps = 3;
    constexpr std::size_t mostChoices = 3;
    for (std::size_t choice = 1; choice <= mostChoices; ++choice) {
        for (std::size_t step = 0; step < std::min(first.fixes.size(), mostSteps); ++step) {
            if (choice > first.fixes[step].otherChoices.size())
                continue;
            Repair other = Repairer(model, inference, options, {step, choice}).run();
            if (other.judgement && !other.hasVerdict(Verdict::Differs))
                return other;
        }
    }
    return std::nullopt;
}

Repair repairAndRun(const Model& model, const InferenceOptions& inference,
                    const RepairOptions& options)
{
    Repair result = Repairer(model, inference, options, {}).run();
    if (result.hasVerdict(Verdict::Differs) && !options.onlySure)
        result = secondAttempt(model, inference, options, result).value_or(result);
    for (AppliedFix& fix : result.fixes) {
        if (result.hasVerdict(Verdict::Same)) {
            fix.confirmByReference();
        } else if (result.hasVerdict(Verdict::Differs) && std::exchange(fix.isSure, false)) {
            fix.doubts.emplace_back("the run of the result speaks against it");
        }
    }
    return result;
}

} // namespace

Repair repair(const Model& model, const InferenceOptions& inference, const RepairOptions& options)
{
    // A reference can make a row of guesses sure, once the last of them is made.
    if (options.onlySure && options.reference.hasReference()) {
        RepairOptions guessing = options;
        guessing.onlySure = false;
        Repair result = repairAndRun(model, inference, guessing);
        if (std::ranges::all_of(result.fixes, &Fix::isSure))
            return result;
    }
    return repairAndRun(model, inference, options);
}

} // namespace fixpoint
