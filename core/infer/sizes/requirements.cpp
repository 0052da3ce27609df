#include "core/infer/sizes/requirements.h"

#include "core/support/sorted.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <ranges>

namespace fixpoint {
namespace {

using Relation = Condition::Relation;

/// Strides multiply to a period; none above this is looked for.
constexpr std::int64_t longestPeriod = 256;
/// Far above any lower bound, so that only the period shows there.
constexpr std::int64_t farOut = 1 << 16;
/// The search for a size that fits passes over a condition on more sizes than this.
constexpr std::size_t mostSizesInCondition = 32;

std::vector<Asked> distinctConditions(const TypedGraph& types,
                                      std::vector<OpenCondition> Outcome::* list)
{
    std::vector<Asked> all;
    std::unordered_multimap<std::size_t, std::size_t> byHash;
    const auto isInputSize = [&](const Symbol* symbol) { return types.sizes().find(symbol->name); };
    for (const SiteId site : types.order()) {
        const SiteTypes& at = types.at(site);
        if (!at.result || at.health != Health::Sound ||
            types.scope(types.scopeOf(site)).reach >= Reach::Sometimes)
            continue;
        for (const auto& [condition, reason] : at.result->outcome.*list) {
            const std::size_t hash = mixHash(condition.left.hash(), condition.right.hash());
            auto [known, last] = byHash.equal_range(hash);
            while (known != last && all[known->second].condition != condition)
                ++known;
            if (known != last) {
                all[known->second].sites.push_back(site);
            } else if (std::ranges::all_of(symbolsOf(condition), isInputSize)) {
                byHash.emplace(hash, all.size());
                all.push_back({condition, {site}});
            }
        }
    }
    return all;
}

bool allowsSize(const Condition& condition, std::string_view name, std::int64_t size)
{
    return !refutes(substitute(condition,
                               [&](const Symbol& symbol) {
                                   return symbol.name == name
                                              ? std::optional(Dim(size / symbol.divisor))
                                              : std::nullopt;
                               }),
                    Sizes::NonEmpty);
}

/// Merges the conditions that speak of one size alone, by trying numbers.
class SizeMerger {
public:
    SizeMerger(const Symbol& symbol, std::span<const Asked> all) : symbol_(symbol), all_(all) {}

    /// What is neither a bound nor periodic stays as it is.
    std::vector<Requirement> merge()
    {
        std::vector<Requirement> merged;
        for (const Asked& asked : all_) {
            if (!classify(asked))
                merged.push_back(requirement(asked.condition, asked.sites));
        }
        if (const auto period = periodic_.empty() ? std::nullopt : describePeriod()) {
            merged.push_back(*period);
        } else {
            period_ = 1;
            for (const Asked* asked : periodic_)
                merged.push_back(requirement(asked->condition, asked->sites));
        }
        const Dim size(symbol_);
        if (least_ && least_ == greatest_) {
            leastSites_.append_range(greatestSites_);
            merged.push_back(requirement(equal(size, *least_), leastSites_));
            return merged;
        }
        if (least_ && !followsFromPeriod(*least_))
            merged.push_back(requirement(atLeast(size, *least_), leastSites_));
        if (greatest_)
            merged.push_back(requirement(atLeast(*greatest_, size), greatestSites_));
        return merged;
    }

private:
    static Requirement requirement(const Condition& condition, std::vector<SiteId> sites)
    {
        return {sentenceFor(condition), condition, std::move(sites)};
    }

    bool holds(const Asked& asked, std::int64_t size) const
    {
        return allowsSize(asked.condition, symbol_.name, size);
    }

    /// Whether the period already rules out every size below `least`.
    bool followsFromPeriod(std::int64_t least) const
    {
        if (least > period_)
            return false;
        for (std::int64_t size = 1; size < least; ++size) {
            const auto allows = [&](const Asked* asked) { return holds(*asked, size); };
            if (std::ranges::all_of(periodic_, allows))
                return false;
        }
        return true;
    }

    bool classify(const Asked& asked)
    {
        if (const auto pinned = pinnedSize(asked.condition)) {
            tighten(least_, leastSites_, pinned->second, asked, std::greater());
            tighten(greatest_, greatestSites_, pinned->second, asked, std::less());
            return true;
        }
        const auto farSizes = std::views::iota(maxNamedSize / 2, maxNamedSize / 2 + longestPeriod);
        const auto holdsAt = [&](std::int64_t size) { return holds(asked, size); };
        const bool holdsFarOut = std::ranges::any_of(farSizes, holdsAt);
        if (holdsFarOut && !std::ranges::all_of(farSizes, holdsAt)) {
            periodic_.push_back(&asked);
            return true;
        }
        const std::int64_t edge = *std::ranges::partition_point(
            std::views::iota(std::int64_t{1}, maxNamedSize),
            [&](std::int64_t size) { return holdsAt(size) != holdsFarOut; });
        // A bisection only finds a bound if the condition is one.
        const bool isBound = std::ranges::all_of(
            std::views::iota(std::max<std::int64_t>(edge - 64, 1), edge + 64),
            [&](std::int64_t size) { return holdsAt(size) == ((size >= edge) == holdsFarOut); });
        if (!isBound || (edge == 1 && !holdsFarOut))
            return false;
        if (holdsFarOut)
            tighten(least_, leastSites_, edge, asked, std::greater());
        else
            tighten(greatest_, greatestSites_, edge - 1, asked, std::less());
        return true;
    }

    template <class IsTighter>
    static void tighten(std::optional<std::int64_t>& bound, std::vector<SiteId>& sites,
                        std::int64_t number, const Asked& asked, IsTighter isTighter)
    {
        if (!bound || isTighter(number, *bound)) {
            bound = number;
            sites.clear();
        }
        if (bound == number)
            sites.append_range(asked.sites);
    }

    std::optional<Requirement> describePeriod()
    {
        std::vector<bool> accepted;
        for (std::int64_t size = farOut; size < farOut + 2 * longestPeriod; ++size)
            accepted.push_back(std::ranges::all_of(
                periodic_, [&](const Asked* asked) { return holds(*asked, size); }));
        while (!std::equal(accepted.begin() + period_, accepted.end(), accepted.begin())) {
            if (++period_ > longestPeriod)
                return std::nullopt;
        }
        std::vector<std::int64_t> shortfalls;
        for (std::int64_t offset = 0; offset < period_; ++offset) {
            if (accepted[static_cast<std::size_t>(offset)])
                shortfalls.push_back((period_ - (farOut + offset) % period_) % period_);
        }
        std::ranges::sort(shortfalls);
        std::vector<SiteId> sites;
        for (const Asked* asked : periodic_)
            sites.append_range(asked->sites);
        if (period_ == 1 || shortfalls.empty())
            return std::nullopt;
        const Dim size(symbol_);
        if (shortfalls.size() == 1)
            return requirement(divisible(size + shortfalls[0], period_), sites);
        if (shortfalls.back() + 1 == std::ssize(shortfalls))
            return Requirement{fmt::format("{} is a multiple of {}, or up to {} below one", size,
                                           period_, shortfalls.back()),
                               divisible(size, period_), sites};
        return Requirement{fmt::format("{} is below a multiple of {} by one of {}", size, period_,
                                       fmt::join(shortfalls, ", ")),
                           std::nullopt, sites};
    }

    const Symbol& symbol_;
    std::span<const Asked> all_;
    std::vector<const Asked*> periodic_;
    std::int64_t period_ = 1;
    std::optional<std::int64_t> least_;
    std::optional<std::int64_t> greatest_;
    std::vector<SiteId> leastSites_;
    std::vector<SiteId> greatestSites_;
};

std::vector<Requirement> merged(const InputSizes& sizes, std::vector<Asked> conditions)
{
    std::unordered_map<const Symbol*, std::vector<Asked>> ofOneSize;
    std::vector<Asked> others;
    for (Asked& asked : conditions) {
        const std::vector<const Symbol*> symbols = symbolsOf(asked.condition);
        const bool isOfOneSize =
            symbols.size() == 1 && sizes.find(symbols[0]->name)->dim.symbol() == symbols[0];
        (isOfOneSize ? ofOneSize[symbols[0]] : others).push_back(std::move(asked));
    }
    std::vector<Requirement> requirements;
    for (const NamedSize& size : sizes.all()) {
        if (const auto own = ofOneSize.extract(size.dim.symbol()))
            requirements.append_range(SizeMerger(*own.key(), own.mapped()).merge());
    }
    for (Asked& asked : others)
        requirements.push_back({sentenceFor(asked.condition), asked.condition, asked.sites});
    return requirements;
}

/// The numbers that a condition names, or comes down to.
std::vector<std::int64_t> boundsIn(const Condition& condition)
{
    std::vector<Dim> sides{condition.left, condition.right};
    const std::vector<const Symbol*> symbols = symbolsOf(condition);
    if (symbols.size() == 1 && (condition.left - condition.right).weight() > 2) {
        const std::array asked{Asked{condition}};
        for (const Requirement& merged : SizeMerger(*symbols[0], asked).merge()) {
            if (merged.condition)
                sides.insert(sides.end(), {merged.condition->left, merged.condition->right});
        }
    }
    std::vector<std::int64_t> numbers;
    for (const Dim side : sides) {
        if (const auto number = side.number())
            numbers.push_back(*number);
    }
    return numbers;
}

std::optional<Requirement> assumptionsOf(const TypedGraph& types)
{
    Requirement assumed;
    std::set<std::string> names;
    for (const SiteId site : types.order()) {
        const NodeResult* result = types.at(site).result;
        if (!result || result->outcome.assumedNonEmpty.empty())
            continue;
        assumed.sites.push_back(site);
        for (const Symbol* symbol : result->outcome.assumedNonEmpty)
            names.insert(symbol->name);
    }
    if (names.empty())
        return std::nullopt;
    assumed.text = fmt::format("the formulas take {} to be at least 1", fmt::join(names, ", "));
    return assumed;
}

} // namespace

std::string sentenceFor(const Condition& condition)
{
    auto [relation, left, right] = condition;
    if (relation == Relation::AtLeast && left.isNumber())
        return fmt::format("{} is at most {}", right, left);
    if (left.isNumber() && (relation == Relation::Equal || relation == Relation::Broadcastable))
        std::swap(left, right);
    switch (relation) {
    case Relation::Equal:
        return fmt::format("{} {} {}", left, right.isNumber() ? "is" : "equals", right);
    case Relation::AtLeast:
        return fmt::format("{} is at least {}", left, right);
    case Relation::Divisible:
        return fmt::format("{} is a multiple of {}", left, right);
    case Relation::Broadcastable:
        if (!right.isNumber())
            return fmt::format("{} equals {}, or one of them is 1", left, right);
        [[fallthrough]];
    case Relation::Stretchable:
        return fmt::format("{} is {} or 1", left, right);
    }
    std::unreachable();
}

std::vector<Asked> openConditions(const TypedGraph& types)
{
    return distinctConditions(types, &Outcome::requirements);
}

std::vector<Requirement> requirementsOf(const TypedGraph& types)
{
    std::vector<Requirement> requirements = merged(types.sizes(), openConditions(types));
    for (Requirement& limit :
         merged(types.sizes(), distinctConditions(types, &Outcome::floatLimits)))
        requirements.push_back({"the formulas go through float32, and hold where " + limit.text,
                                std::nullopt, std::move(limit.sites)});
    if (auto assumed = assumptionsOf(types))
        requirements.push_back(std::move(*assumed));
    for (Requirement& requirement : requirements) {
        requirement.text = printable(requirement.text);
        sortUnique(requirement.sites);
    }
    return requirements;
}

AcceptedSizes::AcceptedSizes(const TypedGraph& types)
{
    for (const Asked& asked : openConditions(types)) {
        const std::vector<const Symbol*> symbols = symbolsOf(asked.condition);
        if (symbols.size() > mostSizesInCondition)
            continue;
        for (const Symbol* symbol : symbols)
            conditions_[symbol->name].push_back(asked.condition);
    }
}

/// With the numbers of the other sizes filled in.
std::vector<Condition> AcceptedSizes::conditionsOn(std::string_view name,
                                                   const Bindings& others) const
{
    const auto own = conditions_.find(name);
    if (own == conditions_.end())
        return {};
    const auto numberOf = [&](const Symbol& symbol) {
        const auto other = symbol.name == name ? others.end() : others.find(symbol.name);
        return other == others.end() ? std::nullopt
                                     : std::optional(Dim(other->second / symbol.divisor));
    };
    std::vector<Condition> conditions;
    for (const Condition& condition : own->second)
        conditions.push_back(normalized(substitute(condition, numberOf)));
    return conditions;
}

std::optional<std::int64_t> AcceptedSizes::leastForBoth(Bindings sizes, const std::string& first,
                                                        const std::string& second) const
{
    constexpr std::int64_t largestSide = 2048;
    const auto fits = [&](const std::string& name) {
        return std::ranges::all_of(conditionsOn(name, sizes), [&](const Condition& condition) {
            return allowsSize(condition, name, sizes.at(name));
        });
    };
    for (std::int64_t side = 1; side <= largestSide; ++side) {
        sizes[first] = sizes[second] = side;
        if (fits(first) && fits(second))
            return side;
    }
    return std::nullopt;
}

NearestSizes AcceptedSizes::nearest(const Bindings& sizes, std::string_view name) const
{
    const std::int64_t size = sizes.find(name)->second;
    const std::vector<Condition> conditions = conditionsOn(name, sizes);
    const auto fits = [&](std::int64_t tried) {
        return std::ranges::all_of(conditions, [&](const Condition& condition) {
            return allowsSize(condition, name, tried);
        });
    };
    constexpr std::int64_t longestRun = 32;
    NearestSizes nearest{fits(size)};
    if (nearest.fits)
        return nearest;
    // The search starts at the size, and again at each bound that it breaks.
    std::set<std::int64_t> starts{size};
    for (const Condition& condition : conditions) {
        if (!allowsSize(condition, name, size))
            starts.insert_range(boundsIn(condition));
    }
    for (const std::int64_t start : starts) {
        for (const std::int64_t direction : {-1, 1}) {
            for (std::int64_t step = start == size ? 1 : 0; step <= 2 * longestPeriod; ++step) {
                const std::int64_t tried =
                    std::clamp<std::int64_t>(start, 0, maxNamedSize) + direction * step;
                if (tried < 1 || tried > maxNamedSize || tried == size || !fits(tried))
                    continue;
                if (tried < size)
                    nearest.below = std::max(nearest.below.value_or(tried), tried);
                else
                    nearest.above = std::min(nearest.above.value_or(tried), tried);
                break;
            }
        }
    }
    // Of the sizes that fit in a row, the roundest is the one that the model was made for.
    const auto roundestFrom = [&](std::int64_t start, std::int64_t direction) {
        std::int64_t best = start;
        for (std::int64_t tried = start; tried > 0 && tried <= maxNamedSize && fits(tried);
             tried += direction) {
            if (std::abs(tried - start) > longestRun)
                return start;
            if (std::countr_zero(static_cast<std::uint64_t>(tried)) >
                std::countr_zero(static_cast<std::uint64_t>(best)))
                best = tried;
        }
        return best;
    };
    nearest.below =
        nearest.below.transform([&](std::int64_t start) { return roundestFrom(start, -1); });
    nearest.above =
        nearest.above.transform([&](std::int64_t start) { return roundestFrom(start, 1); });
    return nearest;
}

} // namespace fixpoint
