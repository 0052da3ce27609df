#include "core/ops/rule_context.h"

#include <algorithm>

namespace fixpoint {
namespace {

const Type unknownType;

std::string_view demandOf(Condition::Relation relation)
{
    switch (relation) {
    case Condition::Relation::Equal:
        return "must equal";
    case Condition::Relation::AtLeast:
        return "must be at least";
    case Condition::Relation::Divisible:
        return "must be a multiple of";
    case Condition::Relation::Broadcastable:
        return "must broadcast with";
    case Condition::Relation::Stretchable:
        return "must be 1 or equal";
    }
    std::unreachable();
}

std::string sentence(const Condition& condition, std::string_view left, std::string_view right)
{
    if (right.empty())
        return fmt::format("{} is {}, but {} {}", left, condition.left,
                           demandOf(condition.relation), condition.right);
    return fmt::format("{} is {}, but {} {}, which is {}", left, condition.left,
                       demandOf(condition.relation), right, condition.right);
}

} // namespace

RuleContext::RuleContext(const Signature& signature, const NodeView& node, RuleHost& host,
                         Outcome& outcome)
    : signature_(signature), node_(node), host_(host), outcome_(outcome)
{
    outcome_.outputs.resize(node.outputs.size());
}

std::string RuleContext::inputName(std::size_t index) const
{
    const Formal* formal = formalAt(signature_.inputs, index);
    if (!formal || formal->option == Formal::Option::Variadic)
        return fmt::format("input {}", index);
    if (signature_.inputs.size() == 1)
        return "the input";
    return fmt::format("input {} ({})", index, formal->name);
}

std::string RuleContext::axisName(std::size_t index, std::size_t axis) const
{
    return fmt::format("axis {} of {}", axis, inputName(index));
}

Shape RuleContext::dims(std::size_t index, std::size_t rank)
{
    return shape(index, rank, rank).value_or(Shape(rank));
}

const std::optional<Shape>& RuleContext::shape(std::size_t index, std::size_t leastRank,
                                               std::size_t greatestRank)
{
    const std::optional<Shape>& found = input(index).shape;
    if (!found || (found->size() >= leastRank && found->size() <= greatestRank))
        return found;
    std::string expected = std::to_string(leastRank);
    if (greatestRank == maxRank)
        expected += " or more";
    else if (greatestRank != leastRank)
        expected +=
            fmt::format(" {} {}", greatestRank == leastRank + 1 ? "or" : "to", greatestRank);
    fail("{} has rank {}, as {}, but must have rank {}", inputName(index), found->size(),
         input(index), expected);
}

std::optional<std::vector<Dim>> RuleContext::integers(std::size_t index)
{
    shape(index, 0, 1);
    const Type& type = input(index);
    const auto count = type.elementCount().number();
    if (!count || std::cmp_greater(*count, maxIntegerContents))
        return std::nullopt;
    std::vector<Dim> values(static_cast<std::size_t>(*count));
    if (type.contents && !isFloat(type.dtype))
        std::ranges::transform(*type.contents, values.begin(), &Element::value);
    return values;
}

std::optional<std::vector<std::int64_t>> RuleContext::numbers(std::size_t index)
{
    return integers(index).and_then([](const std::vector<Dim>& dims) { return numbersOf(dims); });
}

std::optional<std::vector<double>> RuleContext::reals(std::size_t index) const
{
    const Type& type = input(index);
    if (type.elementCount() == 0)
        return std::vector<double>{};
    if (!type.contents || !std::ranges::all_of(*type.contents, &Element::isNumber))
        return std::nullopt;
    std::vector<double> values;
    for (const Element& element : *type.contents)
        values.push_back(element.real ? *element.real : double(*element.value.number()));
    return values;
}

Element RuleContext::single(std::size_t index)
{
    const Type& type = input(index);
    if (!require(equal(type.elementCount(), 1), "the number of elements of " + inputName(index)))
        throw RuleStopped{};
    return type.contents ? type.contents->at(0) : Element{};
}

const Attribute* RuleContext::attribute(std::string_view name) const
{
    return findAttribute(node_.attributes, name);
}

const Attribute* RuleContext::attributeOrDefault(std::string_view name) const
{
    return signature_.attributeOrDefault(node_.attributes, name);
}

template <class T>
const T& RuleContext::requiredAttribute(std::string_view name, AttributeType type)
{
    const Attribute* found = attributeOrDefault(name);
    if (!found || !found->get<T>())
        stop({Fault::Subject::Signature,
              fmt::format("it needs the attribute {}, of type {}", name, toString(type))});
    return *found->get<T>();
}

void RuleContext::checkLimits(std::string_view name, std::int64_t value, IntLimits limits)
{
    if (value < limits.min || value > limits.max)
        stop(
            {Fault::Subject::Signature, fmt::format("{} is {}, but must be at {} {}", name, value,
                                                    value < limits.min ? "least" : "most",
                                                    value < limits.min ? limits.min : limits.max)});
}

std::int64_t RuleContext::intAttribute(std::string_view name, IntLimits limits)
{
    const auto value = requiredAttribute<std::int64_t>(name, AttributeType::Int);
    checkLimits(name, value, limits);
    return value;
}

std::int64_t RuleContext::intAttributeOr(std::string_view name, std::int64_t fallback,
                                         IntLimits limits)
{
    return attributeOrDefault(name) ? intAttribute(name, limits) : fallback;
}

float RuleContext::floatAttribute(std::string_view name)
{
    return requiredAttribute<float>(name, AttributeType::Float);
}

const std::string& RuleContext::stringAttribute(std::string_view name)
{
    return requiredAttribute<std::string>(name, AttributeType::String);
}

DType RuleContext::dtypeAttribute(std::string_view name, DType fallback)
{
    const std::int64_t number = intAttributeOr(name, 0);
    if (number != 0 && dtypeFromNumber(number) == DType::Unknown)
        stop({Fault::Subject::Signature,
              fmt::format("{} is {}, which is the number of no element type", name, number)});
    return number == 0 ? fallback : dtypeFromNumber(number);
}

std::optional<std::vector<std::int64_t>> RuleContext::intsAttribute(std::string_view name,
                                                                    IntLimits limits)
{
    if (!attributeOrDefault(name))
        return std::nullopt;
    const auto& values = requiredAttribute<std::vector<std::int64_t>>(name, AttributeType::Ints);
    for (const std::int64_t value : values)
        checkLimits(fmt::format("an entry of {}", name), value, limits);
    return values;
}

std::size_t RuleContext::listLength(std::string_view name) const
{
    const Attribute* found = attributeOrDefault(name);
    if (!found)
        return 0;
    return std::visit(
        []<class T>(const T& value) -> std::size_t {
            if constexpr (std::ranges::range<T> && !std::is_same_v<T, std::string>)
                return value.size();
            return 0;
        },
        found->value);
}

std::size_t RuleContext::axis(std::int64_t axis, std::size_t rank, std::string_view what)
{
    const auto count = static_cast<std::int64_t>(rank);
    if (rank == 0)
        fail("{} is {}, but a scalar has no axes", what, axis);
    if (axis < -count || axis >= count)
        fail("{} is {}, but must be from {} to {} for rank {}", what, axis, -count, count - 1,
             rank);
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::vector<std::size_t> RuleContext::axes(std::span<const std::int64_t> axes, std::size_t rank)
{
    std::vector<std::size_t> positions;
    for (const std::int64_t entry : axes) {
        const std::size_t position = axis(entry, rank, "an axis");
        if (std::ranges::contains(positions, position))
            fail("the axes {} name axis {} twice", axes, position);
        positions.push_back(position);
    }
    return positions;
}

bool RuleContext::require(const Condition& condition, std::string_view left, std::string_view right)
{
    if (!condition.left.isKnown() || !condition.right.isKnown() || proves(condition))
        return true;
    const Condition simplest = normalized(condition);
    // What only empty inputs can meet is as good as refuted.
    if (refutes(condition, Sizes::NonEmpty) || refutes(simplest, Sizes::NonEmpty)) {
        report({Fault::Subject::Size, sentence(condition, left, right), condition});
        return false;
    }
    if (!proves(simplest, Sizes::NonEmpty))
        outcome_.requirements.push_back({simplest, sentence(condition, left, right)});
    return true;
}

Dim RuleContext::unify(Dim a, Dim b, std::string_view left, std::string_view right)
{
    if (!require(equal(a, b), left, right))
        return Dim::unknown();
    return !b.isKnown() || (a.isKnown() && a.weight() < b.weight()) ? a : b;
}

bool RuleContext::assume(const Condition& condition)
{
    if (proves(condition))
        return true;
    if (!proves(condition, Sizes::NonEmpty))
        return false;
    for (const Symbol* symbol : symbolsOf(condition)) {
        if (!symbol->mayBeEmpty && symbol->range.low == 0 &&
            !std::ranges::contains(outcome_.assumedNonEmpty, symbol))
            outcome_.assumedNonEmpty.push_back(symbol);
    }
    return true;
}

bool RuleContext::limitFormulas(const Condition& limit)
{
    if (assume(limit))
        return true;
    if (refutes(limit, Sizes::NonEmpty))
        return false;
    if (!std::ranges::contains(outcome_.floatLimits, limit, &OpenCondition::condition))
        outcome_.floatLimits.push_back({limit});
    return true;
}

void RuleContext::report(Fault fault)
{
    if (!outcome_.fault)
        outcome_.fault = std::move(fault);
}

void RuleContext::stop(Fault fault)
{
    report(std::move(fault));
    throw RuleStopped{};
}

const Type& RuleContext::output(std::size_t index) const
{
    return index < outputCount() ? outcome_.outputs[index] : unknownType;
}

void RuleContext::setOutput(std::size_t index, Type type)
{
    if (index >= outputCount())
        return;
    if (type.rank() > maxRank)
        fail("output {} would have rank {}, above the limit of {}", index, *type.rank(), maxRank);
    if (type.shape) {
        for (Dim& dim : *type.shape) {
            if (dim.range().high < 0) {
                report({Fault::Subject::Size,
                        fmt::format("output {} would have the negative size {}", index, dim),
                        atLeast(dim, 0)});
                dim = Dim::unknown();
            }
        }
    }
    std::optional<Contents> contents = std::exchange(type.contents, std::nullopt);
    outcome_.outputs[index] = std::move(type);
    if (contents)
        setContents(index, std::move(*contents));
}

void RuleContext::setOutput(std::size_t index, DType dtype, std::optional<Shape> shape)
{
    setOutput(index, Type::tensor(dtype, std::move(shape)));
}

void RuleContext::setShape(std::size_t index, std::optional<Shape> shape)
{
    setOutput(index, output(index).dtype, std::move(shape));
}

void RuleContext::setContents(std::size_t index, Contents contents)
{
    const Type& type = output(index);
    const std::size_t most = isFloat(type.dtype) ? maxRealContents : maxIntegerContents;
    const bool fits = type.shape && numbersOf(*type.shape) &&
                      type.elementCount() == std::ssize(contents) && contents.size() <= most;
    if (fits && (contents.empty() || std::ranges::any_of(contents, &Element::isKnown)))
        outcome_.outputs[index].contents = std::move(contents);
}

Dim RuleContext::introduce(const Symbol& symbol)
{
    const Dim dim(symbol);
    outcome_.introduced.push_back(dim.symbol());
    return dim;
}

Dim RuleContext::dataDependent(std::size_t output, std::size_t axis)
{
    return introduce({.name = host_.sizeName(output, axis), .mayBeEmpty = true});
}

Dim RuleContext::withoutFormula(std::size_t output, std::size_t axis)
{
    return introduce({.name = host_.sizeName(output, axis)});
}

Dim RuleContext::disputed(Dim real, Dim byOnnx)
{
    if (!real.isNumber() || !byOnnx.isNumber() || real == byOnnx)
        return real;
    outcome_.disputed = true;
    return host_.imitatesOnnx() ? byOnnx : real;
}

} // namespace fixpoint
