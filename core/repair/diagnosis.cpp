#include "core/repair/diagnosis.h"

#include "core/explain/why.h"
#include "core/infer/analysis.h"
#include "core/infer/types/rerun.h"
#include "core/repair/excerpt.h"
#include "core/repair/screening.h"
#include "core/support/text.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// Bounds the search: the nodes that all confirming inferences may visit together.
constexpr std::size_t visitBudget = 300'000;
constexpr std::size_t leastConfirmations = 12;
constexpr std::size_t mostFixes = 6;
constexpr std::size_t mostSuspects = 5;
constexpr std::size_t manyProblems = 100;
constexpr double plausibleCost = 1.8;

/// How good the model is after a fix; less is better in each member, and the first counts most.
struct Merit {
    /// Minus the position of the first error that the fix uncovers, so that getting further wins.
    std::int64_t uncovered = INT64_MIN;
    std::size_t errors = 0;
    /// Named sizes that only one number suits.
    std::ptrdiff_t pinned = 0;
    std::size_t changedOutputs = 0;
    double cost = 0;

    auto operator<=>(const Merit&) const = default;
};

struct Confirmed {
    Candidate candidate;
    Merit merit;
    Model model;
};

/// Also counts a size that must be one number or 1.
std::ptrdiff_t pinnedSizesIn(const TypedGraph& types)
{
    std::set<const Symbol*> pinned;
    for (const SiteId site : types.order()) {
        const NodeResult* result = types.at(site).result;
        if (!result)
            continue;
        for (const auto& [condition, reason] : result->outcome.requirements) {
            const auto [relation, left, right] = condition;
            if (relation != Condition::Relation::AtLeast &&
                relation != Condition::Relation::Divisible && (left.isNumber() || right.isNumber()))
                pinned.insert(left.isNumber() ? right.symbol() : left.symbol());
        }
    }
    pinned.erase(nullptr);
    return std::ssize(pinned);
}

std::size_t conditionsIn(const TypedGraph& types)
{
    std::set<std::size_t> distinct;
    for (const SiteId site : types.order()) {
        if (const NodeResult* result = types.at(site).result) {
            for (const OpenCondition& open : result->outcome.requirements)
                distinct.insert(mixHash(open.condition.left.hash(), open.condition.right.hash()));
        }
    }
    return distinct.size();
}

class Search {
public:
    /// With an excerpt, `types` and `problem` are the excerpt's own.
    Search(const TypedGraph& types, const Problem& problem, const std::stop_token& stop,
           const Excerpt* excerpt = nullptr)
        : types_(types), problem_(problem), stop_(stop), excerpt_(excerpt), known_(types)
    {
    }

    Diagnosis run()
    {
        std::vector<Candidate> candidates = collect();
        std::ranges::stable_sort(candidates, {}, &Candidate::cost);
        const std::size_t allowed = leastConfirmations + visitBudget / (types_.siteCount() + 1);
        std::vector<Confirmed> confirmed;
        for (std::size_t tried = 0; Candidate& candidate : candidates) {
            if (stop_.stop_requested())
                return {};
            if (tried++ >= allowed && candidate.fix.mendsCause)
                continue;
            if (auto each = confirm(std::move(candidate)))
                confirmed.push_back(std::move(*each));
        }
        rank(confirmed);
        spdlog::debug("{} candidates passed the screening, and {} resolve the problem",
                      candidates.size(), confirmed.size());
        return {suspectsOf(confirmed), fixesOf(confirmed)};
    }

private:
    std::vector<Candidate> collect()
    {
        std::vector<Candidate> all = structureCandidates(types_, problem_);
        const bool isRuleBroken =
            problem_.kind == ProblemKind::Size || problem_.kind == ProblemKind::ElementType;
        if (!problem_.node || !(isRuleBroken || problem_.kind == ProblemKind::PinnedSize ||
                                problem_.kind == ProblemKind::DeclaredType))
            return all;
        cone_ = coneOf(types_, types_.site(problem_.scope, problem_.node));
        Screening screening(types_, problem_);
        for (Candidate& candidate : causeCandidates(types_, problem_, cone_)) {
            if (stop_.stop_requested() || !screening.mightResolve(candidate))
                continue;
            if (const auto* set = std::get_if<SetAttribute>(&candidate.fix.edits.front()))
                candidate.cost -= 0.5 * supportOfTwins(types_, set->node, set->attribute);
            all.push_back(std::move(candidate));
        }
        if (isRuleBroken)
            all.append_range(patchCandidates(types_, problem_));
        return all;
    }

    std::optional<Model> applied(std::span<const Edit> edits) const
    {
        Result<Edited> edited = apply(types_.index(), edits.front(), {.stop = stop_});
        for (const Edit& edit : edits.subspan(1))
            edited = edited.and_then([&](const Edited& so) {
                return apply(ModelIndex(so.model), edit, {.stop = stop_});
            });
        return edited ? std::optional(edited->model) : std::nullopt;
    }

    std::optional<Confirmed> confirm(Candidate candidate)
    {
        const std::optional<Model> model = applied(candidate.fix.edits);
        if (!model)
            return std::nullopt;
        InferenceOptions options = types_.options();
        options.staleBeforeEdits = types_.staleDeclarations();
        options.wrongLabels = wrongLabels();
        const TypedGraph after = inferencer_.types(*model, options, stop_);
        Merit merit{.errors = after.count(Severity::Error), .cost = candidate.cost};
        if (!resolves(after) || (excerpt_ && excerpt_->disturbsOutside(types_, after)))
            return std::nullopt;
        merit.uncovered = firstUncovered(after);
        if (excerpt_)
            candidate.fix.retyped = retypedValues(types_, after);
        merit.pinned = pinnedSizesIn(after);
        if (candidate.fix.title.empty())
            candidate.fix.title = describe(types_.model(), candidate.fix.edits.front());
        candidate.fix.effect = effectOn(after, merit);
        // Many stale declarations inside say that the model once had other types there.
        merit.cost += std::min(static_cast<double>(after.staleDeclarations().size()) / 4, 2.0);
        return Confirmed{std::move(candidate), merit, *model};
    }

    /// A change must not pass because a label can be blamed for what it breaks.
    WrongLabels wrongLabels() const { return types_.options().wrongLabels.value_or(WrongLabels{}); }

    bool resolves(const TypedGraph& after) const
    {
        return std::ranges::none_of(after.problems(), [&](const Problem& problem) {
            const bool failsOtherwise = problem.node == problem_.node &&
                                        problem.severity == Severity::Error &&
                                        problem_.kind != ProblemKind::Signature &&
                                        problem.kind != ProblemKind::DeclaredType;
            return keyOf(problem) == keyOf(problem_) || failsOtherwise ||
                   known_.isCausedByEdit(problem);
        });
    }

    /// As `Merit::uncovered` has it.
    std::int64_t firstUncovered(const TypedGraph& after) const
    {
        for (const Problem& problem : after.problems()) {
            if (problem.severity == Severity::Error && !known_.contains(problem))
                return after.order().begin() -
                       std::ranges::find(after.order(), after.site(problem.scope, problem.node));
        }
        return INT64_MIN;
    }

    std::string effectOn(const TypedGraph& after, Merit& merit) const
    {
        std::vector<std::string> clauses;
        const auto& before = *types_.model().main().outputs;
        for (const auto& [was, is] : std::views::zip(before, *after.model().main().outputs)) {
            const Type type = after.type(is.value).withoutContents();
            const bool isRedeclared = was.type.shape && was.type.dtype != is.type.dtype;
            const bool isChanged = after.staleDeclarations().contains(is.value) || isRedeclared;
            merit.changedOutputs += isChanged ? 1 : 0;
            if (clauses.size() < 2 && merit.errors == 0 &&
                (isChanged || !types_.type(was.value).isComplete() || was.type != is.type))
                clauses.push_back(fmt::format("{} {} {}",
                                              inQuotes(after.model().values[is.value].name),
                                              isChanged ? "changes to" : "is", type));
        }
        if (merit.errors > 0)
            clauses.push_back(counted(merit.errors, "other error") + " left");
        return fmt::format("{}", fmt::join(clauses, "; "));
    }

    /// A change that suits only the bound sizes is a coincidence, so the best are tried without.
    void rank(std::vector<Confirmed>& confirmed)
    {
        if (confirmed.empty())
            return;
        const InferenceOptions options{.staleBeforeEdits = std::set<ValueId>{},
                                       .operators = types_.options().operators,
                                       .wrongLabels = wrongLabels(),
                                       .surroundings = excerpt_ ? excerpt_->unbound : nullptr};
        const auto unbound = [&](const Model& model) {
            return inferencer_.types(model, options, stop_);
        };
        std::ranges::stable_sort(confirmed, {}, &Confirmed::merit);
        const TypedGraph before = unbound(types_.model());
        const std::size_t allowed =
            before.hasErrors() || pinnedSizesIn(before) > 0 ? SIZE_MAX : conditionsIn(before);
        std::vector<Confirmed> general;
        for (Confirmed& each : confirmed | std::views::take(2 * mostFixes)) {
            const TypedGraph after = unbound(each.model);
            const std::size_t conditions = conditionsIn(after);
            each.merit.cost += 2 * static_cast<double>(after.count(Severity::Error)) +
                               static_cast<double>(pinnedSizesIn(after)) +
                               0.05 * static_cast<double>(conditions);
            if (conditions <= allowed || !each.candidate.fix.mendsCause)
                general.push_back(std::move(each));
        }
        confirmed = std::move(general);
        std::ranges::stable_sort(confirmed, {}, &Confirmed::merit);
    }

    /// A change that only moves the error on, or pins a size, is no offer beside one that does not.
    static bool keepsUp(const Merit& merit, const Merit& best)
    {
        return merit.uncovered == best.uncovered && merit.pinned <= best.pinned;
    }

    static std::vector<Fix> fixesOf(const std::vector<Confirmed>& confirmed)
    {
        std::vector<Fix> fixes;
        for (const Confirmed& each : confirmed | std::views::take(mostFixes)) {
            if (keepsUp(each.merit, confirmed.front().merit))
                fixes.push_back(each.candidate.fix);
        }
        return fixes;
    }

    std::vector<Suspect> suspectsOf(const std::vector<Confirmed>& confirmed) const
    {
        std::vector<Suspect> suspects;
        const auto add = [&](NodeId node, ValueId value, SlotId slot) {
            const Model& model = types_.model();
            Suspect suspect{node    ? model.nameOf(node)
                            : value ? model.values[value].name
                                    : "",
                            node, value};
            for (; cone_.towardsFailure.contains(slot); slot = cone_.towardsFailure.at(slot))
                suspect.path.push_back(slot);
            if (!suspect.name.empty() && suspects.size() < mostSuspects &&
                !std::ranges::contains(suspects, suspect.name, &Suspect::name))
                suspects.push_back(std::move(suspect));
        };
        const auto addCauses = [&](double greatestCost) {
            for (const auto& [candidate, merit, model] : confirmed) {
                if (candidate.fix.mendsCause && candidate.cost <= greatestCost &&
                    keepsUp(merit, confirmed.front().merit))
                    add(candidate.fix.node, candidate.fix.value,
                        candidate.site ? types_.output(candidate.site, 0) : candidate.slot);
            }
        };
        addCauses(plausibleCost);
        const std::vector<Link> origins = originsOfConflict();
        // No fix can resize a weight, yet one that does not fit says more than a far-fetched
        // change.
        for (const Link& link : origins) {
            if (link.depth == 0 && types_.index().isStoredConstant(types_.valueAt(link.slot)))
                add({}, types_.valueAt(link.slot), link.slot);
        }
        addCauses(HUGE_VAL);
        for (const Link& link : origins) {
            const ValueId value = types_.valueAt(link.slot);
            const bool isNode = link.site && !types_.index().isStoredConstant(value);
            add(isNode ? types_.nodeIdAt(link.site) : NodeId{}, isNode ? ValueId{} : value,
                link.slot);
        }
        add(problem_.node, problem_.value, {});
        return suspects;
    }

    /// Where the sizes or element types that conflict were made.
    std::vector<Link> originsOfConflict() const
    {
        std::vector<Link> links;
        for (const SlotId slot : cone_.slots) {
            if (cone_.distance.at(slot) > 1)
                break;
            const Type& type = types_.type(slot);
            if (problem_.kind == ProblemKind::ElementType)
                links.append_range(whyElementType(types_, slot).links);
            for (std::size_t axis = 0; problem_.condition && axis < type.rank(); ++axis) {
                const Dim dim = (*type.shape)[axis];
                if (dim == problem_.condition->left || dim == problem_.condition->right)
                    links.append_range(whySize(types_, slot, axis).links);
            }
        }
        std::ranges::stable_sort(links, {}, &Link::depth);
        return links;
    }

    const TypedGraph& types_;
    const Problem& problem_;
    const std::stop_token& stop_;
    const Excerpt* excerpt_;
    KnownProblems known_;
    Cone cone_;
    Inferencer inferencer_;
};

} // namespace

std::string consequencesOf(const Fix& fix)
{
    return fmt::format("{}; {} the numbers{}{}",
                       fix.mendsCause ? "Mends the cause" : "Patches the symptom",
                       fix.canChangeNumbers ? "can change" : "does not change",
                       fix.effect.empty() ? "" : "; ", fix.effect);
}

Diagnosis diagnose(const TypedGraph& types, const Problem& problem, const std::stop_token& stop)
{
    return Search(types, problem, stop).run();
}

Diagnoser::Diagnoser(const TypedGraph& types) : types_(types) {}

Diagnosis Diagnoser::of(const Problem& problem)
{
    // Each inference words every problem anew, which is most of its time where they are many.
    const int allowed = types_.problems().size() > manyProblems ? 1 : mostWholeSearches;
    return ++wholeSearches_[problem.kind] <= allowed ? diagnose(types_, problem) : nearby(problem);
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

    Diagnosis diagnosis = Search(types, *same, {}, &*excerpt).run();
    diagnosis.isNearby = true;
    for (Fix& fix : diagnosis.fixes) {
        excerpt->translate(fix);
        fix.effect = "checked on the nodes around it";
    }
    for (Suspect& suspect : diagnosis.suspects) {
        suspect.node = excerpt->original(suspect.node);
        suspect.value = excerpt->original(suspect.value);
        for (SlotId& slot : suspect.path)
            slot = types_.slot(problem.scope, excerpt->original(types.valueAt(slot)));
    }
    return diagnosis;
}

ProblemKey keyOf(const Problem& problem)
{
    return {problem.kind, problem.node, problem.node ? ValueId{} : problem.value};
}

KnownProblems::KnownProblems(const TypedGraph& types)
{
    for (const Problem& problem : types.problems())
        keys_.insert(keyOf(problem));
    for (const SiteId site : types.order()) {
        if (types.at(site).health != Health::Sound)
            unsound_.insert(types.nodeIdAt(site));
    }
}

bool KnownProblems::isCausedByEdit(const Problem& problem) const
{
    return problem.severity == Severity::Error && !contains(problem) &&
           !unsound_.contains(problem.node);
}

} // namespace fixpoint
