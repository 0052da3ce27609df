#include "core/repair/search.h"

#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/evidence/screening.h"
#include "core/repair/scores.h"
#include "core/repair/spreading.h"
#include "core/support/text.h"

#include <spdlog/spdlog.h>

#include <ranges>

// Thousands of candidates are screened, which follows each for a few nodes. Those that pass are
// ordered by what speaks for them, and the first are examined by inference.

namespace fixpoint {
namespace {

/// In visits of a node.
struct Budget {
    std::size_t screening = 120'000;
    std::size_t examining = 250'000;
    std::size_t leastExamined = 5;
    std::size_t mostKept = 30;
};

constexpr Budget excerptBudget{
    .screening = 3000, .examining = 0, .leastExamined = 12, .mostKept = 6};

struct Screened {
    Candidate candidate;
    std::optional<TwinLayers::Support> support;
    double prospect = 0;
};

bool breaksRule(const Problem& problem)
{
    using enum ProblemKind;
    return problem.node &&
           std::ranges::contains(std::array{Size, ElementType, PinnedSize, DeclaredType},
                                 problem.kind);
}

class Search {
public:
    Search(const TypedGraph& types, const Problem& problem, const Cone& cone,
           const Excerpt* excerpt, const Model* reference, const std::stop_token& stop)
        : types_(types),
          problem_(problem),
          cone_(cone),
          stop_(stop),
          isNearby_(excerpt != nullptr),
          budget_(excerpt ? excerptBudget : Budget{}),
          looks_(types),
          reference_(reference ? std::optional(Inferencer().types(*reference, {}, stop))
                               : std::nullopt),
          referenceLooks_(reference_ ? std::make_optional<Looks>(*reference_) : std::nullopt),
          twins_(types, looks_, reference_ ? &*reference_ : nullptr,
                 referenceLooks_ ? &*referenceLooks_ : nullptr),
          examiner_(types, problem, excerpt, stop),
          clues_{types, problem, habits_, examiner_.orphans()}
    {
        if (reference_ && referenceLooks_)
            habits_.add(*reference_, *referenceLooks_);
        habits_.add(types, looks_);
    }

    std::vector<Examined> run(Candidates given)
    {
        given.append_range(structureCandidates(clues_));
        for (Candidate& candidate : given)
            keep(std::move(candidate), std::nullopt, 0);
        if (breaksRule(problem_) && !cone_.sites.empty())
            screenCone();
        else if (problem_.kind == ProblemKind::Signature && problem_.node &&
                 types_.at(clues_.failing()).op)
            takeUnscreened();
        std::ranges::stable_sort(screened_, {}, &Screened::prospect);
        examineScreened();
        if (!isNearby_)
            spreadPartialFixes();
        std::ranges::stable_sort(examined_, [](const Examined& a, const Examined& b) {
            return std::is_lt(compareMerit(a, b));
        });
        spdlog::debug("{} candidates passed the screening, and {} resolve the problem",
                      screened_.size(), examined_.size());
        for (const Examined& each : examined_)
            spdlog::debug("  {:.2f} (cost {:.2f}, twins {}, errors {}): {}", each.score,
                          each.candidate.cost, each.twins.gain, each.errors(),
                          titleOf(types_, each.candidate));
        return stop_.stop_requested() ? std::vector<Examined>() : std::move(examined_);
    }

private:
    using Generator = Candidates (*)(const Clues&, SiteId);

    void keep(Candidate candidate, std::optional<TwinLayers::Support> support, double handicap)
    {
        const auto adopts = [&](const Edit& edit) {
            const auto* connect = edit.as<Connect>();
            const auto* insert = edit.as<InsertNode>();
            return (connect && connect->value && types_.index().uses(connect->value).empty()) ||
                   (insert && !insert->operands.empty());
        };
        const double prospect =
            candidate.cost + handicap - (support ? weightOf(*support) : 0) +
            (std::ranges::any_of(candidate.edits, adopts) ? scores::forAdoptedOrphan : 0);
        screened_.push_back({std::move(candidate), support, prospect});
    }

    /// A node with too few inputs, or with an attribute that is missing or out of range.
    void takeUnscreened()
    {
        for (const Generator generate : {otherWiring, otherAttributes}) {
            for (Candidate& candidate : generate(clues_, clues_.failing())) {
                candidate.nature = std::max(candidate.nature, Nature::Free);
                candidate.cost += scores::forBeingUnscreened;
                keep(std::move(candidate), std::nullopt, 0);
            }
        }
    }

    /// The failing node and the odd ones come first. Generators of many candidates reach only as
    /// far as the budget does, and nothing more is looked for once the twins have spoken.
    void screenCone()
    {
        constexpr int alwaysScreened = 2;
        Screening screening(types_, problem_);
        std::vector<std::pair<SiteId, int>> sites = cone_.sites;
        std::ranges::stable_partition(sites, [&](const auto& site) {
            return site.second <= alwaysScreened || twins_.isOdd(types_.nodeIdAt(site.first));
        });
        const std::vector<std::vector<Generator>> rounds =
            problem_.kind == ProblemKind::DeclaredType
                ? std::vector<std::vector<Generator>>{{otherElementTypes}}
                : std::vector<std::vector<Generator>>{{otherAttributes, otherConstants,
                                                       otherElementTypes, otherWiring,
                                                       habitualNodes},
                                                      {rearrangingNodes, nearbyValues}};
        for (const std::vector<Generator>& generators : rounds) {
            const std::size_t limit = screening.visits() + budget_.screening / rounds.size();
            for (const auto& [site, distance] : sites) {
                const bool isLikely =
                    distance <= alwaysScreened || twins_.isOdd(types_.nodeIdAt(site));
                if (stop_.stop_requested() || (distance > 1 && screening.visits() > limit) ||
                    (hasClearFix_ && !isLikely))
                    break;
                for (const Generator generate : generators) {
                    for (Candidate& candidate : generate(clues_, site)) {
                        candidate.cost += scores::perStepFromFailure * distance;
                        screen(screening, std::move(candidate));
                    }
                }
            }
        }
    }

    void screen(Screening& screening, Candidate candidate)
    {
        using enum Screening::Outlook;
        const ScopeId scope = types_.scopeOf(candidate.site);
        const std::optional<Proposal> proposal = Proposal::of(types_, scope, candidate.edits);
        const Screening::Outlook outlook =
            proposal ? screening.outlookFor(*proposal, scope) : Unknown;
        if (outlook == Hopeless)
            return screenRepeated(screening, std::move(candidate));
        // Several readers of one value suggest the same change to it.
        if (!titles_.insert(titleOf(types_, candidate)).second)
            return;
        const auto support =
            proposal ? std::optional(twins_.supportFor(*proposal, scope)) : std::nullopt;
        hasClearFix_ = hasClearFix_ || (outlook == Clear && support && support->isClear);
        double handicap = 0;
        if (outlook == Blocked)
            handicap = scores::forFailingLater;
        else if (outlook == Unknown && proposal)
            handicap = scores::forUnknownOutlook;
        keep(std::move(candidate), support, handicap);
    }

    /// Two nodes that have the same wrong attribute may feed one that fails until both are right.
    void screenRepeated(Screening& screening, Candidate candidate)
    {
        constexpr int farthest = 6;
        const SiteId site = candidate.site;
        if (!candidate.edits[0].as<SetAttribute>() || candidate.edits.size() > 1)
            return;
        const Candidate single = candidate;
        bool isFirst = true;
        for (const auto& [other, distance] : cone_.sites) {
            if (distance > farthest)
                break;
            if (types_.scopeOf(other) != types_.scopeOf(site) ||
                !areAlike(types_, looks_, site, other))
                continue;
            if (std::exchange(isFirst, false) != (other == site))
                return;
            if (other != site)
                candidate.edits.append_range(
                    editsFor(types_, single, types_.nodeIdAt(other)).value_or(std::vector<Edit>()));
        }
        if (candidate.edits.size() == 1)
            return;
        const std::optional<Proposal> proposal =
            Proposal::of(types_, types_.scopeOf(site), candidate.edits);
        if (!proposal ||
            screening.outlookFor(*proposal, types_.scopeOf(site)) == Screening::Outlook::Hopeless)
            return;
        candidate.title = fmt::format("{}, and likewise in {}", titleOf(types_, single),
                                      counted(candidate.edits.size() - 1, "other place"));
        keep(std::move(candidate), TwinLayers::Support{}, scores::forSeveralPlaces);
    }

    void examineScreened()
    {
        // Up to here the work is too little to save on.
        const std::size_t freeWork = budget_.examining / 10;
        double bestProspect = HUGE_VAL;
        for (std::size_t tried = 0; Screened& each : screened_) {
            const bool isSpent =
                tried++ >= budget_.leastExamined &&
                (examiner_.work() > budget_.examining || examined_.size() >= budget_.mostKept);
            const bool isBehind =
                each.prospect > bestProspect + scores::hopelessLead && examiner_.work() > freeWork;
            const bool isLastResort =
                each.candidate.nature >= Nature::Port && !cone_.sites.empty() &&
                each.candidate.site == cone_.sites.front().first && bestProspect == HUGE_VAL;
            if (stop_.stop_requested() || isBehind || (isSpent && !isLastResort))
                continue;
            if (auto examined = examiner_.examine(each.candidate, twins_, each.support)) {
                if (examined->errors() == 0 && !examined->discardsData() &&
                    !examined->holdsAtOneSize && !examined->changesOutputs)
                    bestProspect = std::min(bestProspect, each.prospect);
                examined_.push_back(std::move(*examined));
            }
        }
    }

    void spreadPartialFixes()
    {
        constexpr std::size_t mostSpread = 8;
        std::vector<const Examined*> partial;
        for (const Examined& each : examined_) {
            if (each.errors() == 0 && each.isBacked())
                return;
            if (each.errors() > 0 && !each.discardsData() && !each.twins.isClear)
                partial.push_back(&each);
        }
        std::ranges::stable_sort(partial, {}, [](const Examined* each) {
            return each->candidate.cost + (each->holdsAtOneSize ? scores::forHoldingAtOneSize : 0);
        });
        const std::size_t limit = examiner_.work() + 2 * budget_.examining;
        std::vector<Examined> repeated;
        for (const Examined* each : partial | std::views::take(mostSpread)) {
            if (examiner_.work() > limit)
                break;
            if (auto everywhere = spread(types_, looks_, twins_, examiner_, *each))
                repeated.push_back(std::move(*everywhere));
        }
        examined_.append_range(repeated | std::views::as_rvalue);
    }

    const TypedGraph& types_;
    const Problem& problem_;
    const Cone& cone_;
    const std::stop_token& stop_;
    bool isNearby_;
    Budget budget_;
    Looks looks_;
    std::optional<TypedGraph> reference_;
    std::optional<Looks> referenceLooks_;
    TwinLayers twins_;
    Habits habits_;
    Examiner examiner_;
    Clues clues_;
    std::vector<Screened> screened_;
    std::unordered_set<std::string> titles_;
    bool hasClearFix_ = false;
    std::vector<Examined> examined_;
};

} // namespace

std::vector<Examined> searchFixes(const TypedGraph& types, const Problem& problem, const Cone& cone,
                                  const Excerpt* excerpt, const Model* reference, Candidates given,
                                  const std::stop_token& stop)
{
    return Search(types, problem, cone, excerpt, reference, stop).run(std::move(given));
}

} // namespace fixpoint
