#include "core/infer/sizes/labels.h"

#include "core/dim/parser.h"
#include "core/infer/sizes/requirements.h"
#include "core/infer/types/callee.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Layers repeat, so the first conditions on a label say all that there is to say.
constexpr std::size_t mostConditionsPerLabel = 32;

bool speaksOf(Dim dim, std::string_view name)
{
    return std::ranges::contains(symbolsOf(dim), name, &Symbol::name);
}

Condition withSize(const Condition& condition, std::string_view name, Dim size)
{
    return substitute(condition, [&](const Symbol& symbol) {
        return symbol.name == name ? std::optional(size) : std::nullopt;
    });
}

/// Large numbers that are all different, so that nothing holds by chance.
bool failsAtOrdinarySizes(const Condition& condition)
{
    const std::vector<const Symbol*> symbols = symbolsOf(condition);
    return refutes(substitute(condition, [&](const Symbol& symbol) {
        const auto position = std::ranges::find(symbols, &symbol) - symbols.begin();
        return std::optional(Dim(101 + 6 * position));
    }));
}

/// Unlike "past + sequence" and "total", which agree wherever the caller makes them.
bool agreeAtOneSizeAtMost(Dim a, Dim b)
{
    return refutes(equal(a, b), Sizes::NonEmpty) || pinnedSize(normalized(equal(a, b)));
}

/// The formulas that might stand for `size` to meet a condition.
std::vector<Dim> solutionsOf(const Condition& condition, Dim size)
{
    const Dim gap = condition.left - condition.right;
    std::vector<Dim> formulas{condition.left, condition.right, size - gap, size + gap};
    std::erase_if(formulas, [&](Dim formula) {
        return !formula.formula() || speaksOf(formula, size.symbol()->name);
    });
    return formulas;
}

/// `conditions` are those on the label as a size of its own.
std::optional<WrongLabel> judge(const TypedGraph& freed, const NamedSize& label,
                                std::span<const Asked* const> conditions)
{
    const auto meets = [&](Dim formula, const Asked* asked) {
        return proves(withSize(asked->condition, label.name, formula), Sizes::NonEmpty);
    };
    std::optional<WrongLabel> verdict;
    std::ptrdiff_t mostMet = 0;
    for (const Asked* asked : conditions) {
        if (!failsAtOrdinarySizes(withSize(asked->condition, label.name, label.dim)))
            continue;
        for (const Dim formula :
             solutionsOf(asked->condition, freed.sizes().find(label.name)->dim)) {
            if (!meets(formula, asked) || !agreeAtOneSizeAtMost(label.dim, formula))
                continue;
            const std::ptrdiff_t met = std::ranges::count_if(
                conditions, [&](const Asked* other) { return meets(formula, other); });
            if (met > mostMet) {
                mostMet = met;
                verdict = {formula, freed.nodeIdAt(asked->sites.front())};
            }
        }
    }
    return verdict;
}

WrongLabels wrongLabelsIn(const TypedGraph& freed, const InputSizes& believed)
{
    const std::vector<Asked> all = openConditions(freed);
    TextMap<std::vector<const Asked*>> conditionsOn;
    for (const Asked& asked : all) {
        for (const Symbol* symbol : symbolsOf(asked.condition)) {
            if (auto& own = conditionsOn[symbol->name]; own.size() < mostConditionsPerLabel)
                own.push_back(&asked);
        }
    }
    WrongLabels wrong;
    for (const NamedSize& size : believed.all()) {
        if (!size.isFormula)
            continue;
        if (const auto verdict = judge(freed, size, conditionsOn[size.name]))
            wrong.emplace(size.name, *verdict);
    }
    return wrong;
}

} // namespace

bool mayHaveLabels(const ModelIndex& index)
{
    const auto anyName = [](std::string_view name) {
        return std::optional(Dim::named(std::string(name)));
    };
    const auto mayBeLabel = [&](Dim dim) {
        const Symbol* symbol = dim.symbol();
        return symbol && !isIdentifier(symbol->name) && !isPlaceholder(symbol->name) &&
               parseFormula(symbol->name, anyName);
    };
    return std::ranges::any_of(*index.model().main().inputs, [&](const Declaration& input) {
        return input.type.shape && std::ranges::any_of(*input.type.shape, mayBeLabel);
    });
}

bool doubtsLabels(const TypedGraph& types)
{
    std::set<const Symbol*> parts;
    for (const NamedSize& size : types.sizes().all()) {
        if (size.isFormula)
            parts.insert_range(symbolsOf(size.dim));
    }
    const auto hasPart = [&](const Condition& condition) {
        return std::ranges::any_of(symbolsOf(condition),
                                   [&](const Symbol* symbol) { return parts.contains(symbol); });
    };
    // What cancels out of an equation may still have come from a label.
    const auto isDoubtful = [&](const Problem& problem) {
        return problem.condition &&
               (problem.kind == ProblemKind::PinnedSize || hasPart(*problem.condition));
    };
    return std::ranges::any_of(types.problems(), isDoubtful) ||
           std::ranges::any_of(openConditions(types), hasPart, &Asked::condition);
}

WrongLabels LabelCheck::run(const ModelIndex& index, InferenceOptions options,
                            const std::shared_ptr<OutcomeCache>& cache, const std::stop_token& stop)
{
    const auto inferInto = [&](std::optional<TypedGraph>& types) -> const TypedGraph& {
        types = TypedGraph(index, options, cache, stop, types ? &*types : nullptr);
        return *types;
    };
    options.bindings.clear();
    options.facts.clear();
    WrongLabels& freedLabels = options.wrongLabels.emplace();
    if (found_ && believed_->model().sharesWith(index.model()) && believed_->options() == options)
        return *found_;
    const TypedGraph& believed = inferInto(believed_);
    WrongLabels wrong;
    if (doubtsLabels(believed)) {
        for (const NamedSize& size : believed.sizes().all()) {
            if (size.isFormula)
                freedLabels[size.name] = {};
        }
        wrong = wrongLabelsIn(inferInto(freed_), believed.sizes());
    }
    found_ = stop.stop_requested() ? std::nullopt : std::optional(wrong);
    return wrong;
}

InputSizes checkedSizes(const ModelIndex& index, const Bindings& bindings)
{
    InferenceOptions options{.bindings = bindings};
    if (mayHaveLabels(index))
        options.wrongLabels = LabelCheck().run(index, {}, std::make_shared<OutcomeCache>(), {});
    return {index, options};
}

std::vector<Problem> labelWarnings(const TypedGraph& types)
{
    WrongLabels unreported = types.options().wrongLabels.value_or(WrongLabels{});
    std::vector<Problem> warnings;
    for (const Declaration& input : *types.model().main().inputs) {
        for (std::size_t axis = 0; !unreported.empty() && axis < input.type.rank(); ++axis) {
            const Dim label = (*input.type.shape)[axis];
            if (!label.symbol())
                continue;
            const auto entry = unreported.extract(label.symbol()->name);
            if (!entry || !entry.mapped().witness)
                continue;
            const auto [needed, witness] = entry.mapped();
            warnings.push_back(
                {.severity = Severity::Warning,
                 .kind = ProblemKind::WrongLabel,
                 .message = fmt::format(
                     "Axis {} of the input {} is labelled {}, but {} needs {} there, so the axis "
                     "counts as a size of its own",
                     axis, inQuotes(types.model().values[input.value].name), inQuotes(entry.key()),
                     describeNode(types.model(), witness), printable(toString(needed))),
                 .value = input.value,
                 .condition = equal(label, needed)});
        }
    }
    return warnings;
}

} // namespace fixpoint
