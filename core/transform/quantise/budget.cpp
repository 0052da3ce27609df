#include "core/transform/quantise/budget.h"

#include "core/compare/harm.h"
#include "core/compare/judgement.h"
#include "core/compare/measure.h"
#include "core/io/save.h"
#include "core/run/session.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/numbers.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr double megabyte = 1e6;
/// Without a budget, the wider layers may add this share to the file.
constexpr double usualGrowth = 0.15;

double sizeOf(const Model& model)
{
    return static_cast<double>(savedSizeOf(model));
}

} // namespace

std::vector<std::optional<int>> pinnedBitsOf(std::span<const std::string> pins,
                                             std::span<const Layer> layers, const Model& model)
{
    std::vector<std::optional<int>> pinned(layers.size());
    for (const std::string_view pin : pins) {
        const std::size_t split = pin.rfind('=');
        int bits = 0;
        if (split == std::string_view::npos || !absl::SimpleAtoi(pin.substr(split + 1), &bits) ||
            (bits != 4 && bits != 8 && bits != 32))
            refuse("A pin is NAME=BITS, with 4, 8 or 32 bits, not {}", inQuotes(pin));
        const std::string_view name = trimmed(pin.substr(0, split));
        const auto isNamed = [&](const Reader& reader) {
            return std::ranges::contains(namesOf(model, reader.node), name);
        };
        bool isFound = false;
        for (auto [layer, its] : std::views::zip(layers, pinned)) {
            if (std::ranges::any_of(layer.readers, isNamed)) {
                its = bits;
                isFound = true;
            }
        }
        if (!isFound)
            refuse("No layer with weights has the operator, name or module {}", inQuotes(name));
    }
    return pinned;
}

bool isAbove(double megabytes, const Model& model)
{
    return sizeOf(model) > megabytes * megabyte;
}

BudgetSolver::BudgetSolver(const Quantise& request, const Recipe& recipe, const FittedModel& fitted,
                           const Calibration& calibration, std::span<const double> multiplications,
                           std::span<const double> harms, Draft& draft)
    : request_(request), recipe_(recipe), fitted_(fitted), calibration_(calibration), draft_(draft)
{
    const auto pinned = pinnedBitsOf(request.pins, fitted.layers, fitted.index.model());
    for (const auto& [layer, rungs, work, harm, bits] :
         std::views::zip(fitted.layers, fitted.rungs, multiplications, harms, pinned)) {
        // A pin below the form's narrowest takes that.
        const auto first = std::ranges::find_if(
            rungs, [&](const Rung& rung) { return bitsOf(rung.scheme) >= bits.value_or(0); });
        narrowest_.push_back(static_cast<std::size_t>(first - rungs.begin()));
        std::vector<RungFigures>& ladder = ladders_.emplace_back();
        for (const Rung& rung : std::ranges::subrange(first, rungs.end())) {
            // One token takes as long as its weights take to read, which the size limits already.
            const double time = recipe.isDecoder ? 0 : work * timeOf(rung.scheme, layer);
            if (!bits || bitsOf(rung.scheme) == bitsOf(first->scheme))
                ladder.push_back({rung.bytes, time,
                                  rungs[0].error > 0 ? harm * rung.error / rungs[0].error : 0});
        }
        atNarrowest_.time += std::ranges::min(ladder, {}, &RungFigures::time).time;
        atNarrowest_.harm += ladder[0].harm;
    }
    atNarrowest_.bytes = sizeOf(modelAfter({}));
    if (request.megabytes > 0 && atNarrowest_.bytes > request.megabytes * megabyte &&
        recipe.form != QuantisedForm::Static) {
        isCompact_ = true;
        atNarrowest_.bytes = sizeOf(modelAfter({}));
        draft.note("To save room, biases and the scales of normalisations are stored in float16, "
                   "and inner values have short names.");
    }
}

Widths BudgetSolver::widthsAfter(std::span<const Widening> widenings) const
{
    Widths widths = narrowest_;
    for (const Widening& widening : widenings)
        widths[widening.layer] = narrowest_[widening.layer] + widening.width;
    return widths;
}

Model BudgetSolver::modelAfter(std::span<const Widening> widenings) const
{
    return fitted_.at(widthsAfter(widenings), isCompact_, draft_.context());
}

BudgetSolver::Errors BudgetSolver::errorsOf(const Model& model,
                                            std::span<const std::size_t> samples) const
{
    Session session(model, settingsIn(draft_.context(), Optimisation::All), draft_.context());
    Errors errors;
    for (const std::size_t sample : samples) {
        const NamedTensors actual =
            orRefuse(session.run(calibration_.sets().inputs[sample])).outputs;
        errors.harm +=
            harmOf(actual, calibration_.outputsOf(sample)) / static_cast<double>(samples.size());
        for (const auto& [name, expected] : calibration_.outputsOf(sample)) {
            const Tensor& found = actual.at(name);
            errors.greatest = std::max(errors.greatest, found.dims == expected.dims
                                                            ? deviationOf(found, expected).error
                                                            : INFINITY);
        }
    }
    return errors;
}

std::vector<Widening> BudgetSolver::withinSize(double bytes)
{
    // With a tolerance, the time is what meeting it takes.
    Room room{bytes - atNarrowest_.bytes,
              request_.tolerance > 0 ? HUGE_VAL : request_.slowdown * atNarrowest_.time};
    while (true) {
        std::vector<Widening> widenings = wideningsOf(ladders_, room, true);
        // Their nodes take a few bytes too, which the rungs do not know.
        const double excess = widenings.empty() ? 0 : sizeOf(modelAfter(widenings)) - bytes;
        if (excess <= 0)
            return widenings;
        room.bytes = -excess;
        for (const Widening& widening : widenings)
            room.bytes += widening.change.bytes;
    }
}

std::vector<Widening> BudgetSolver::withinTolerance(std::vector<Widening> widenings,
                                                    const Context& context)
{
    // A result at the very edge would hold for these samples only.
    constexpr double usable = 0.85;
    const SampleSets& sets = calibration_.sets();
    const double mostRuns = 2 * std::log2(static_cast<double>(widenings.size() + 2));
    double runs = 0;
    const auto fewestFrom = [&](std::size_t least, std::span<const std::size_t> samples,
                                double tolerance) {
        const auto misses = [&](std::size_t count) {
            context.progress(std::min(runs++ / mostRuns, 1.0));
            return errorsOf(modelAfter(std::span(widenings).first(count)), samples).greatest >
                   tolerance;
        };
        if (least == widenings.size() || !misses(least))
            return least;
        return *std::ranges::partition_point(std::views::iota(least + 1, widenings.size()), misses);
    };
    const std::size_t chosen = fewestFrom(0, sets.choosing, usable * request_.tolerance);
    const std::size_t needed = fewestFrom(chosen, sets.reporting, usable * request_.tolerance);
    if (needed > chosen)
        draft_.note("The samples that were set aside needed more bits, so they have had a part in "
                    "the choice.");
    widenings.resize(needed);
    return widenings;
}

void BudgetSolver::tell(std::span<const Widening> taken, std::span<const Widening> all)
{
    WidthPreferences preferences;
    const auto prefer = [&](std::size_t layer, std::size_t width, const std::string& reason,
                            std::size_t round) {
        const std::string outcome(outcomeOf(fitted_.rungs[layer][width].scheme));
        const NodeId lead = fitted_.layers[layer].lead().node;
        // The narrowest is stated too, so that Why has an answer for every layer.
        preferences.prefer({lead, width + 1, outcome, reason, {}, round});
        for (const Reader& reader : fitted_.layers[layer].readers)
            preferences.prefer({reader.node, width + 1, outcome, "shares its weights", lead});
    };
    for (std::size_t layer = 0; layer < ladders_.size(); ++layer) {
        const bool isPinned = ladders_[layer].size() < fitted_.rungs[layer].size();
        prefer(layer, narrowest_[layer],
               isPinned ? "was pinned"
                        : fmt::format("starts narrow, and alone puts the outputs off by {}",
                                      asPercent(std::sqrt(ladders_[layer][0].harm))),
               0);
    }
    RungFigures now = atNarrowest_;
    for (const Widening& widening : taken) {
        const double before =
            std::exchange(now.harm, std::max(now.harm + widening.change.harm, 0.0));
        now.bytes += widening.change.bytes;
        prefer(widening.layer, narrowest_[widening.layer] + widening.width,
               fmt::format("takes the error from {} to {} for {:.0f} kB more",
                           asPercent(std::sqrt(before)), asPercent(std::sqrt(now.harm)),
                           std::max(widening.change.bytes, 0.0) / 1000),
               widening.round);
    }
    preferences.record(draft_, widensLayer);

    std::vector<Tradeoff> tradeoffs{{now.bytes, std::sqrt(now.harm), true},
                                    {atNarrowest_.bytes, std::sqrt(atNarrowest_.harm)}};
    now = atNarrowest_;
    for (const Widening& widening : all) {
        now = {.bytes = now.bytes + widening.change.bytes,
               .harm = std::max(now.harm + widening.change.harm, 0.0)};
        tradeoffs.push_back({now.bytes, std::sqrt(now.harm)});
    }
    std::ranges::stable_sort(tradeoffs, {}, &Tradeoff::bytes);
    for (const Tradeoff& tradeoff : tradeoffs)
        draft_.offer(tradeoff);
}

void BudgetSolver::solve(const Context& context)
{
    const std::vector<Widening> all =
        wideningsOf(ladders_, {atNarrowest_.bytes, atNarrowest_.time}, false);
    const double budget = request_.megabytes * megabyte;
    std::vector<Widening> taken = all;
    if (budget > 0 || request_.tolerance == 0)
        taken = withinSize(budget > 0 ? budget : (1 + usualGrowth) * atNarrowest_.bytes);
    if (request_.tolerance > 0)
        taken = withinTolerance(std::move(taken), context);
    if (budget == 0 && request_.tolerance == 0)
        draft_.note(
            fmt::format("With no budget given, wider layers may add {} to the smallest file.",
                        asPercent(usualGrowth)));
    widths_ = widthsAfter(taken);
    draft_.model() = modelAfter(taken);
    draft_.settle();
    tell(taken, all);

    const SampleSets& sets = calibration_.sets();
    const double size = sizeOf(draft_.model());
    const Errors errors = errorsOf(draft_.model(), sets.reporting);
    const std::string overall =
        recipe_.isDecoder
            ? fmt::format("a token's KL divergence is {:.4f}", errors.harm / 2)
            : fmt::format("the outputs are {} off", asPercent(std::sqrt(errors.harm)));
    const bool wereSetAside = sets.reporting != sets.fitting;
    draft_.note(fmt::format("The file takes {:.2f} MB. On {}, {}.", size / megabyte,
                            !sets.areReal() ? "random inputs"
                            : wereSetAside ? counted(sets.reporting.size(), "sample") + " set aside"
                                           : "the one sample",
                            overall));
    if (budget > 0 && size > budget)
        draft_.fallShort(fmt::format("In this form the file takes at least {:.2f} MB, not {}.",
                                     size / megabyte, request_.megabytes));
    else if (request_.tolerance > 0 && errors.greatest > request_.tolerance)
        draft_.fallShort(fmt::format("The error is {} at best, above the tolerance of {}.",
                                     asPercent(errors.greatest), asPercent(request_.tolerance)));
}

} // namespace fixpoint
