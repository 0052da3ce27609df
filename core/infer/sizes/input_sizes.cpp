#include "core/infer/sizes/input_sizes.h"

#include "core/dim/parser.h"
#include "core/infer/sizes/labels.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bitset>
#include <ranges>
#include <utility>

namespace fixpoint {
namespace {

using Relation = Condition::Relation;

/// The axes along which a Concat appends something computed to an input.
std::bitset<maxRank> extendedAxes(const ModelIndex& index, const Declaration& input)
{
    const auto rank = static_cast<std::int64_t>(std::min(input.type.rank().value_or(0), maxRank));
    std::bitset<maxRank> axes;
    for (const Use& use : index.uses(input.value)) {
        const std::span<const ValueId> inputs = index.ports().inputs(use.node);
        if (use.input != 0 || inputs.size() != 2 ||
            index.isStoredConstant(inputs[1] ? inputs[1] : input.value))
            continue;
        const Node& node = index.model().nodes[use.node];
        const Attribute* along = node.is("Concat") ? node.attribute("axis") : nullptr;
        const auto* axis = along ? along->get<std::int64_t>() : nullptr;
        if (axis && *axis >= -rank && *axis < rank)
            axes.set(static_cast<std::size_t>(*axis < 0 ? *axis + rank : *axis));
    }
    return axes;
}

bool mentions(Dim dim, const Symbol& symbol)
{
    return std::ranges::contains(symbolsOf(dim), symbol.name, &Symbol::name);
}

/// The symbol that stands alone on one side of an equation, and the other side.
std::optional<std::pair<const Symbol*, Dim>> solved(const Condition& equation)
{
    for (const auto& [side, other] :
         {std::pair(equation.left, equation.right), std::pair(equation.right, equation.left)}) {
        if (side.symbol() && !mentions(other, *side.symbol()))
            return std::pair(side.symbol(), other * side.symbol()->divisor);
    }
    return std::nullopt;
}

Result<> checkAgainst(const InputSizes& sizes, const Bindings& bindings)
{
    for (const auto& [name, number] : bindings) {
        const NamedSize* size = sizes.find(name);
        const bool bindsPlaceholders =
            isPlaceholder(name) &&
            std::ranges::contains(sizes.all(), name, &NamedSize::placeholder);
        if (!size && !bindsPlaceholders) {
            std::vector<std::string> names;
            for (const NamedSize& known : sizes.all())
                names.push_back(inQuotes(known.name));
            return failure("No input has a size called {}; the model has {}", inQuotes(name),
                           names.empty() ? "no named sizes"
                                         : fmt::format("{}", fmt::join(names, ", ")));
        }
        if (number < 0 || number > maxNamedSize)
            return failure("{} cannot be {}: a size is from 0 to {}", inQuotes(name), number,
                           maxNamedSize);
        if (size && size->dim != number)
            return failure("{} cannot be {}: the other sizes make it {}", inQuotes(name), number,
                           printable(toString(size->dim)));
    }
    return {};
}

} // namespace

bool isPlaceholder(std::string_view name)
{
    static constexpr auto placeholders =
        std::to_array<std::string_view>({"?", "-1", "*", "None", "none", "null"});
    return std::ranges::contains(placeholders, name);
}

Type withAxesNamed(const ModelIndex& index, const Declaration& input)
{
    Type type = input.type;
    // The items of a sequence may differ in size, and a stored weight has its own.
    if (!type.shape || index.definition(input.value).isInitializer())
        return type;
    for (auto [axis, dim] : *type.shape | std::views::enumerate) {
        if (!dim.isKnown() || (dim.symbol() && isPlaceholder(dim.symbol()->name)))
            dim = Dim::named(fmt::format("{}:{}", index.model().values[input.value].name, axis));
    }
    return type;
}

InputSizes::InputSizes(const ModelIndex& index, const InferenceOptions& options)
{
    collectNames(index, options.allowsEmptyInputs);
    readLabels(options.wrongLabels.value_or(WrongLabels{}));
    bind(options.bindings);
    for (const Condition& fact : options.facts)
        applyFact(fact);
}

void InputSizes::readLabels(const WrongLabels& wrong)
{
    for (std::size_t position = 0; position < sizes_.size(); ++position) {
        NamedSize& size = sizes_[position];
        if (size.placeholder || isIdentifier(size.name))
            continue;
        if (wrong.contains(size.name)) {
            define(position, Dim::named(size.name));
            continue;
        }
        const auto formula = parseFormula(size.name, [&](std::string_view name) {
            const NamedSize* other = find(name);
            return other && other != &size ? std::optional(other->dim) : std::nullopt;
        });
        if (formula && formula->formula()) {
            size.isFormula = true;
            define(position, *formula);
        }
    }
}

void InputSizes::bind(const Bindings& bindings)
{
    for (const NamedSize& size : sizes_) {
        auto bound = bindings.find(size.name);
        if (bound == bindings.end() && size.placeholder)
            bound = bindings.find(*size.placeholder);
        if (bound != bindings.end() && !size.isFormula)
            replace(size.name, bound->second);
    }
    for (NamedSize& size : sizes_) {
        if (const auto bound = bindings.find(size.name); size.isFormula && bound != bindings.end())
            bindFormula(size, bound->second);
    }
}

void InputSizes::collectNames(const ModelIndex& index, bool allMayBeEmpty)
{
    // A cache is empty at first. It shows by its name, or by being extended along that axis.
    std::vector<bool> isCache;
    std::vector<bool> isNamedAsPast;
    for (const Declaration& input : *index.model().main().inputs) {
        const Type named = withAxesNamed(index, input);
        const Type* tensor = &named;
        while (tensor->isContainer())
            tensor = &tensor->heldType();
        const std::bitset<maxRank> extended = extendedAxes(index, input);
        for (std::size_t axis = 0; axis < tensor->rank().value_or(0); ++axis) {
            const Symbol* symbol = (*tensor->shape)[axis].symbol();
            if (!symbol || isPlaceholder(symbol->name))
                continue;
            const auto [entry, isNew] = positions_.try_emplace(symbol->name, sizes_.size());
            if (isNew) {
                sizes_.push_back({.name = symbol->name});
                isCache.push_back(allMayBeEmpty);
                isNamedAsPast.push_back(roleOfSize(symbol->name) == SizeRole::Past);
            }
            if (tensor != &named)
                continue;
            if (const Dim declared = (*input.type.shape)[axis]; declared.symbol() != symbol)
                sizes_[entry->second].placeholder = declared.isKnown() ? toString(declared) : "";
            if (isNamedAsPast[entry->second] || (axis < maxRank && extended[axis]))
                isCache[entry->second] = true;
        }
    }
    for (std::size_t position = 0; position < sizes_.size(); ++position)
        define(position,
               Dim(Symbol{.name = sizes_[position].name, .mayBeEmpty = isCache[position]}));
}

/// With one name left in it, the formula's number settles that name too.
void InputSizes::bindFormula(NamedSize& size, std::int64_t number)
{
    if (const auto pinned = pinnedSize(normalized(equal(size.dim, number))))
        replace(pinned->first->name, pinned->second);
    else if (!refutes(equal(size.dim, number)))
        size.dim = number;
}

void InputSizes::applyFact(const Condition& stated)
{
    const Condition fact = normalized(
        substitute(stated, [&](const Symbol& symbol) { return meaningOf(symbol.name); }));
    if (!canAssume(fact))
        return;
    if (fact.relation == Relation::Equal) {
        const auto [symbol, value] = *solved(fact);
        replace(symbol->name, value);
        return;
    }
    Symbol symbol = *(fact.left.symbol() ? fact.left : fact.right).symbol();
    if (fact.relation == Relation::Divisible) {
        const std::int64_t step = *fact.right.number();
        symbol.divisor *= step;
        symbol.range = {(symbol.range.low + step - 1) / step, symbol.range.high / step};
    } else if (fact.right.isNumber()) {
        symbol.range.low = std::max(symbol.range.low, *fact.right.number());
    } else {
        symbol.range.high = std::min(symbol.range.high, *fact.left.number());
    }
    if (symbol.range.low <= symbol.range.high)
        replace(symbol.name, Dim(symbol) * symbol.divisor);
}

void InputSizes::replace(const std::string& name, Dim replacement)
{
    const auto replaced = [&](const Symbol& symbol) {
        return symbol.name == name ? std::optional(replacement) : std::nullopt;
    };
    for (const std::size_t position : std::exchange(mentions_[name], {}))
        define(position, substitute(sizes_[position].dim, replaced));
}

void InputSizes::define(std::size_t position, Dim dim)
{
    sizes_[position].dim = dim;
    for (const Symbol* symbol : symbolsOf(dim))
        mentions_[symbol->name].insert(position);
}

const NamedSize* InputSizes::find(std::string_view name) const
{
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &sizes_[found->second];
}

std::optional<Dim> InputSizes::meaningOf(std::string_view text) const
{
    const auto lookUp = [&](std::string_view name) {
        const NamedSize* size = find(name);
        return size ? std::optional(size->dim) : std::nullopt;
    };
    if (isPlaceholder(text))
        return std::nullopt;
    return lookUp(text).or_else([&] { return parseFormula(text, lookUp); });
}

Type InputSizes::resolve(const Type& declared) const
{
    return mapDims(declared, [&](Dim dim) {
        if (!dim.symbol())
            return dim;
        const std::string& name = dim.symbol()->name;
        if (isPlaceholder(name))
            return Dim::unknown();
        const std::optional<Dim> meaning = meaningOf(name);
        return meaning ? *meaning : Dim(Symbol{.name = name, .mayBeEmpty = true});
    });
}

Result<> checkBindings(const ModelIndex& index, const Bindings& bindings)
{
    // To doubt a label takes an inference, so that waits until a binding is refused.
    if (checkAgainst(InputSizes(index, {.bindings = bindings}), bindings))
        return {};
    return checkAgainst(checkedSizes(index, bindings), bindings);
}

bool canAssume(const Condition& requirement)
{
    const auto [relation, left, right] = requirement;
    switch (relation) {
    case Relation::Equal:
        return solved(requirement).has_value();
    case Relation::AtLeast:
        return (left.symbol() && right.isNumber()) || (left.isNumber() && right.symbol());
    case Relation::Divisible:
        return left.symbol() && right.number() > 1 &&
               right.number() <= maxNamedSize / left.symbol()->divisor;
    default:
        return false;
    }
}

std::optional<std::pair<const Symbol*, std::int64_t>> pinnedSize(const Condition& condition)
{
    if (condition.relation != Relation::Equal)
        return std::nullopt;
    const auto solution = solved(condition);
    if (!solution || !solution->second.isNumber())
        return std::nullopt;
    return std::pair(solution->first, *solution->second.number());
}

} // namespace fixpoint
