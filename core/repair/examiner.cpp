#include "core/repair/examiner.h"

#include "core/edit/interface_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/rerun.h"
#include "core/ir/model_changes.h"
#include "core/repair/excerpt.h"
#include "core/repair/scores.h"

#include <ranges>

namespace fixpoint {
namespace {

/// A change that only moves the error on counts where there is reason to think of a second
/// mistake. One that discards data is the last resort.
enum class Progress { Mends, CrediblyMovesOn, MendsByDiscarding, MovesOn };

Progress standingOf(const Examined& examined)
{
    if (!examined.uncovered)
        return examined.discardsData() ? Progress::MendsByDiscarding : Progress::Mends;
    const bool isCredible = examined.isBacked() || examined.candidate.nature == Nature::Slip;
    return isCredible && !examined.discardsData() ? Progress::CrediblyMovesOn : Progress::MovesOn;
}

auto progressOf(const Examined& examined)
{
    const bool isBackedStart = examined.uncovered && examined.isBacked();
    return std::tuple(standingOf(examined), !isBackedStart,
                      SIZE_MAX - examined.uncovered.value_or(0),
                      examined.uncovered ? 0 : examined.errors());
}

bool losesOpenFirstAxis(const Type& was, const Type& is)
{
    if (was.rank().value_or(0) == 0 || is.rank().value_or(0) == 0)
        return false;
    const Dim first = was.shape->front();
    return first.symbol() && is.shape->front() != first && std::ranges::contains(*is.shape, first);
}

/// Whether broadcasting makes the result of it, and repeats it on the way.
bool isRepeatedInto(const Type* input, const Type& result)
{
    if (!input || !input->shape || !result.shape || input->elementCount() == result.elementCount())
        return false;
    return std::ranges::all_of(
        std::views::zip(*input->shape | std::views::reverse, *result.shape | std::views::reverse),
        [](const auto& dims) {
            return std::get<0>(dims) == 1 || std::get<0>(dims) == std::get<1>(dims);
        });
}

} // namespace

std::partial_ordering compareMerit(const Examined& a, const Examined& b)
{
    return std::pair(progressOf(a), a.score) <=> std::pair(progressOf(b), b.score);
}

bool areOnPar(const Examined& a, const Examined& b)
{
    return progressOf(a) == progressOf(b);
}

double weightOf(const TwinLayers::Support& support)
{
    // Nodes of a small model resemble each other by chance.
    constexpr int chance = 7;
    constexpr double gainOfOneSlip = 12;
    // A layer may be unlike the others on purpose, so a loss counts for less.
    constexpr double mostAgainst = -0.8;
    constexpr double mostInFavour = 2.5;
    if (std::abs(support.gain) <= chance)
        return 0;
    return std::clamp(support.gain / gainOfOneSlip, mostAgainst, mostInFavour) +
           (support.isClear ? costs::slip : 0);
}

Examiner::Examiner(const TypedGraph& types, const Problem& problem, const Excerpt* excerpt,
                   std::stop_token stop)
    : types_(types),
      problem_(problem),
      excerpt_(excerpt),
      stop_(std::move(stop)),
      known_(types),
      orphans_(orphansOf(types.index())),
      options_(types.options())
{
    options_.staleBeforeEdits = types.staleDeclarations();
    // A change must not pass because a label can be blamed for what it breaks.
    options_.wrongLabels = types.options().wrongLabels.value_or(WrongLabels{});
    unboundOptions_ = {.staleBeforeEdits = std::set<ValueId>{},
                       .operators = options_.operators,
                       .wrongLabels = options_.wrongLabels,
                       .surroundings = excerpt ? excerpt->unbound : nullptr};
}

bool Examiner::resolves(const TypedGraph& after) const
{
    const bool isAboutForm =
        problem_.kind == ProblemKind::Signature || problem_.kind == ProblemKind::Redefinition;
    return std::ranges::none_of(after.problems(), [&](const Problem& problem) {
        const bool failsOtherwise = problem.node == problem_.node &&
                                    problem.severity == Severity::Error && !isAboutForm &&
                                    problem.kind != ProblemKind::DeclaredType;
        return keyOf(problem) == keyOf(problem_) || failsOtherwise ||
               known_.isCausedByEdit(problem);
    });
}

std::vector<const Type*> Examiner::failingInputs(const TypedGraph& types) const
{
    const bool isThere =
        problem_.node && types.index().contains(problem_.node) &&
        problem_.scope.index < types.scopes().size() &&
        types.scope(problem_.scope).graph == types.model().nodes[problem_.node].graph;
    return isThere ? inputTypesAt(types, types.site(problem_.scope, problem_.node))
                   : std::vector<const Type*>();
}

/// No rule can fail on what is unknown, but that mends nothing.
bool Examiner::hidesTypes(const TypedGraph& after) const
{
    const auto areComplete = [](const std::vector<const Type*>& inputs) {
        return std::ranges::all_of(inputs,
                                   [](const Type* input) { return !input || input->isComplete(); });
    };
    return problem_.kind == ProblemKind::Size && areComplete(failingInputs(types_)) &&
           !areComplete(failingInputs(after));
}

bool Examiner::collapsesAxis(const TypedGraph& after) const
{
    const std::vector<const Type*> inputs = failingInputs(after);
    for (const auto [was, is] : std::views::zip(failingInputs(types_), inputs)) {
        if (was && is && was->shape && was->rank() == is->rank() &&
            std::ranges::count(*is->shape, Dim(1)) > std::ranges::count(*was->shape, Dim(1)))
            return true;
    }
    const SlotId result = inputs.size() == 2 && problem_.kind == ProblemKind::Size
                              ? after.output(after.site(problem_.scope, problem_.node), 0)
                              : SlotId{};
    // An axis of 1 that has moved pairs each row of one input with each of the other.
    return result && std::ranges::all_of(inputs, [&](const Type* input) {
               return isRepeatedInto(input, after.type(result));
           });
}

std::optional<Examined> Examiner::examine(Candidate candidate, const TwinLayers& twins,
                                          std::optional<TwinLayers::Support> support)
{
    const Result<Edited> edited = applyTogether(types_.index(), candidate.edits);
    if (!edited)
        return std::nullopt;
    if (!base_)
        base_ = inferencer_.types(types_.index(), options_, stop_);
    work_ += types_.siteCount();
    Examined examined{.candidate = std::move(candidate),
                      .types = inferencer_.typesAfter(
                          *base_,
                          ModelIndex(edited->model, edited->nearby.value_or(types_.index())),
                          options_, stop_)};
    const TypedGraph& after = examined.types;
    if (stop_.stop_requested() || !resolves(after) || hidesTypes(after) ||
        (excerpt_ && excerpt_->disturbsOutside(types_, after)))
        return std::nullopt;
    const auto hidden = std::ranges::find_if(after.problems(), [&](const Problem& problem) {
        return problem.severity == Severity::Error && !known_.contains(problem);
    });
    if (hidden != after.problems().end() && hidden->node) {
        const auto site = std::ranges::find(after.order(), after.site(hidden->scope, hidden->node));
        // Inserted nodes must not count as progress.
        examined.uncovered =
            static_cast<std::size_t>(std::count_if(after.order().begin(), site, [&](SiteId each) {
                return types_.index().contains(after.nodeIdAt(each));
            }));
    }
    if (support) {
        examined.twins = *support;
    } else if (examined.candidate.nature != Nature::Form) {
        std::vector<NodeId> changed = editedNodes(types_.model(), after.model());
        std::erase_if(changed, [&](NodeId node) { return !after.index().contains(node); });
        examined.twins = twins.supportFor(Looks(after), std::move(changed));
    }
    examined.collapsesAxis = collapsesAxis(after);
    examined.score = examined.candidate.cost - weightOf(examined.twins) +
                     (examined.collapsesAxis ? scores::forCollapsedAxis : 0);
    weighOrphans(examined);
    weighSizes(examined);
    weighDeclarations(examined);
    return examined;
}

void Examiner::weighOrphans(Examined& examined) const
{
    const ModelIndex& index = examined.types.index();
    const auto isNear = [&](NodeId node) {
        constexpr std::int64_t near = 200;
        return node && index.contains(problem_.node) &&
               std::abs(std::int64_t{index.position(node)} - index.position(problem_.node)) <= near;
    };
    const std::vector<ValueId> after = orphansOf(index);
    const std::unordered_set<ValueId> were(orphans_.begin(), orphans_.end());
    const std::unordered_set<ValueId> are(after.begin(), after.end());
    for (const ValueId value : orphans_) {
        if (!are.contains(value) && index.contains(value) && !index.uses(value).empty())
            examined.adopted.push_back(value);
    }
    for (const ValueId value : after) {
        if (!were.contains(value))
            examined.abandoned.push_back(value);
        else if (isNear(index.definition(value).producer))
            examined.leavesOrphans = true;
    }
    // An edit drops the weights that lose their last reader.
    for (const Edit& edit : examined.candidate.edits) {
        const auto* connect = edit.as<Connect>();
        const ValueId old =
            connect ? types_.model().nodes[connect->node].input(connect->input) : ValueId{};
        if (old && !index.contains(old) && types_.index().contains(old) &&
            !types_.type(types_.slot(types_.scopeOf(examined.candidate.site), old)).contents &&
            types_.index().isStoredConstant(old))
            examined.abandoned.push_back(old);
    }
    if (!examined.adopted.empty())
        examined.score += scores::forAdoptedOrphan;
}

/// A change that suits only the tried sizes is a coincidence.
void Examiner::weighSizes(Examined& examined)
{
    const bool isBound = !options_.bindings.empty() || !options_.facts.empty() || excerpt_;
    if (!confinement_) {
        if (isBound)
            unboundBase_ = inferencer_.types(types_.index(), unboundOptions_, stop_);
        confinement_.emplace(unboundBase_ ? *unboundBase_ : types_);
    }
    if (unboundBase_)
        examined.unbound =
            inferencer_.typesAfter(*unboundBase_, examined.types.index(), unboundOptions_, stop_);
    const Confinement after(examined.general());
    const bool wasOpen = confinement_->errors == 0 && confinement_->pins.empty();
    examined.holdsAtOneSize = !std::ranges::includes(confinement_->pins, after.pins) ||
                              after.errors > examined.errors() ||
                              (wasOpen && after.conditions > confinement_->conditions);
    constexpr std::size_t mostCountedPins = 3;
    const auto pins = static_cast<double>(std::min(after.pins.size(), mostCountedPins));
    examined.score += (examined.holdsAtOneSize ? scores::forHoldingAtOneSize : 0) +
                      scores::perPinnedSize * pins +
                      scores::perCondition * static_cast<double>(after.conditions);
    if (after.tangles > confinement_->tangles)
        examined.score += scores::forTangledReshape;
    if (after.tangles < confinement_->tangles)
        examined.score -= scores::forTangledReshape;
}

void Examiner::weighDeclarations(Examined& examined) const
{
    const TypedGraph& after = examined.types;
    const Edit& edit = examined.candidate.edits.front();
    for (const auto& [was, is] :
         std::views::zip(*types_.model().main().outputs, *after.model().main().outputs)) {
        const bool isRedeclared = was.type.shape && was.type.dtype != is.type.dtype;
        const bool goesStale = after.staleDeclarations().contains(is.value) &&
                               !types_.staleDeclarations().contains(was.value);
        examined.changesOutputs = examined.changesOutputs || isRedeclared || goesStale;
        examined.movesBatch =
            examined.movesBatch || losesOpenFirstAxis(types_.type(was.value), after.type(is.value));
    }
    const std::size_t stale = after.staleDeclarations().size();
    examined.restoresDeclarations =
        stale < types_.staleDeclarations().size() && !edit.as<RefreshDeclarations>();
    // Many stale declarations inside say that the model once had other types there.
    examined.score += std::min(static_cast<double>(stale) * scores::perStaleDeclaration,
                               scores::mostForStaleDeclarations);
    if (examined.changesOutputs || examined.movesBatch)
        examined.score += scores::forChangedOutput;
}

} // namespace fixpoint
