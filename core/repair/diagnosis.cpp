#include "core/repair/diagnosis.h"

#include "core/explain/why.h"
#include "core/infer/analysis.h"
#include "core/infer/types/rerun.h"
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
constexpr double plausibleCost = 1.8;
constexpr std::size_t mostRepairs = 200;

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

bool isSame(const Problem& a, const Problem& b)
{
    return a.node == b.node && a.kind == b.kind && (a.node || a.value == b.value);
}

/// Also counts a size that must be one number or 1.
std::ptrdiff_t pinnedSizesIn(const TypedGraph& types)
{
    std::set<const Symbol*> pinned;
    for (const SiteId site : types.order()) {
        const NodeResult* result = types.at(site).result;
        for (const auto& [condition, reason] :
             result ? std::span(result->outcome.requirements) : std::span<const OpenCondition>()) {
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
    Search(const TypedGraph& types, const Problem& problem, const std::stop_token& stop)
        : types_(types), problem_(problem), stop_(stop)
    {
        for (const SiteId site : types.order()) {
            if (types.at(site).health != Health::Sound)
                unsound_.insert(types.nodeIdAt(site));
        }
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
        const TypedGraph after = inferencer_.types(*model, options, stop_);
        Merit merit{.errors = after.count(Severity::Error), .cost = candidate.cost};
        for (const Problem& problem : after.problems()) {
            const auto isThis = [&](const Problem& old) { return isSame(old, problem); };
            if (isThis(problem_) ||
                (problem.node == problem_.node && problem.severity == Severity::Error &&
                 problem_.kind != ProblemKind::Signature &&
                 problem.kind != ProblemKind::DeclaredType))
                return std::nullopt;
            if (problem.severity != Severity::Error ||
                std::ranges::any_of(types_.problems(), isThis))
                continue;
            if (!unsound_.contains(problem.node))
                return std::nullopt;
            const auto position =
                std::ranges::find(after.order(), after.site(problem.scope, problem.node));
            merit.uncovered = std::max(merit.uncovered, after.order().begin() - position);
        }
        merit.pinned = pinnedSizesIn(after);
        if (candidate.fix.title.empty())
            candidate.fix.title = describe(types_.model(), candidate.fix.edits.front());
        candidate.fix.effect = effectOn(after, merit);
        // Many stale declarations inside say that the model once had other types there.
        merit.cost += std::min(static_cast<double>(after.staleDeclarations().size()) / 4, 2.0);
        return Confirmed{std::move(candidate), merit, *model};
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
        const auto unbound = [&](const Model& model) {
            return inferencer_.types(model, {.staleBeforeEdits = std::set<ValueId>{}}, stop_);
        };
        std::ranges::stable_sort(confirmed, {}, &Confirmed::merit);
        const TypedGraph before = unbound(types_.model());
        const std::size_t allowed =
            before.hasErrors() || pinnedSizesIn(before) > 0 ? SIZE_MAX : conditionsIn(before);
        std::vector<Confirmed> general;
        for (Confirmed& each : confirmed | std::views::take(2 * mostFixes)) {
            const TypedGraph after = unbound(each.model);
            each.merit.cost += 2 * static_cast<double>(after.count(Severity::Error)) +
                               static_cast<double>(pinnedSizesIn(after)) +
                               0.05 * static_cast<double>(conditionsIn(after));
            if (conditionsIn(after) <= allowed || !each.candidate.fix.mendsCause)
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
    std::unordered_set<NodeId> unsound_;
    Cone cone_;
    Inferencer inferencer_;
};

/// A warning about sizes may be what the author meant; those about the file's form are not.
bool isRepairedUnasked(const Problem& problem)
{
    return problem.severity == Severity::Error || problem.kind == ProblemKind::Unsorted ||
           problem.kind == ProblemKind::StaleShape || problem.kind == ProblemKind::UndeclaredOutput;
}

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

Repair repair(const Model& model, const InferenceOptions& options)
{
    Repair result{model};
    Inferencer inferencer;
    InferenceOptions current = options;
    for (bool found = true; found && result.fixes.size() < mostRepairs;) {
        const TypedGraph types = inferencer.types(result.model, current);
        if (!current.staleBeforeEdits)
            current.staleBeforeEdits = types.staleDeclarations();
        std::vector<Problem> problems(types.problems().begin(), types.problems().end());
        std::ranges::stable_sort(problems, {}, &Problem::severity);
        found = std::ranges::any_of(problems, [&](const Problem& problem) {
            const std::vector<Fix> fixes =
                isRepairedUnasked(problem) ? diagnose(types, problem).fixes : std::vector<Fix>{};
            const auto revision =
                fixes.empty() ? std::unexpected(Error{}) : revise(types.index(), fixes[0].edits);
            if (revision) {
                result.model = revision->model;
                result.fixes.push_back(fixes[0]);
            }
            return revision.has_value();
        });
    }
    result.model = readyToSave(model, result.model);
    return result;
}

} // namespace fixpoint
