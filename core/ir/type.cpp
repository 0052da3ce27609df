#include "core/ir/type.h"

#include "core/support/hash.h"

#include <algorithm>
#include <bit>

namespace fixpoint {
namespace {

std::optional<std::uint64_t> bitsOf(std::optional<double> real)
{
    return real.transform([](double number) { return std::bit_cast<std::uint64_t>(number); });
}

template <class Item, class Join>
std::optional<std::vector<Item>> joinEach(const std::vector<Item>& a, const std::vector<Item>& b,
                                          Join joinItems)
{
    if (a.size() != b.size())
        return std::nullopt;
    std::vector<Item> joined;
    std::ranges::transform(a, b, std::back_inserter(joined), joinItems);
    return joined;
}

template <class Item>
Item ifSame(const Item& a, const Item& b)
{
    return a == b ? a : Item{};
}

} // namespace

bool Element::operator==(const Element& other) const
{
    return value == other.value && denominator == other.denominator && rounded == other.rounded &&
           mayOvershoot == other.mayOvershoot && isSize == other.isSize &&
           bitsOf(real) == bitsOf(other.real);
}

Type Type::tensor(DType dtype, std::optional<Shape> shape)
{
    return {.category = Category::Tensor, .dtype = dtype, .shape = std::move(shape)};
}

Type Type::vector(DType dtype, std::span<const Dim> integers)
{
    Type type = tensor(dtype, Shape{std::ssize(integers)});
    type.contents.emplace();
    std::ranges::transform(integers, std::back_inserter(*type.contents), Element::ofInteger);
    return type;
}

Type Type::scalar(DType dtype, Element element)
{
    Type type = tensor(dtype, Shape{});
    type.contents = Contents{element};
    return type;
}

Type Type::sequence(Type item, Dim length)
{
    return {.category = Category::Sequence,
            .held = std::make_shared<const Type>(std::move(item)),
            .length = length};
}

Type Type::sequenceOf(std::vector<Type> items)
{
    Type type = sequence(std::ranges::fold_left(items, items.at(0), join), std::ssize(items));
    type.items = std::move(items);
    return type;
}

Type Type::map(DType key, Type value)
{
    return {.category = Category::Map,
            .dtype = key,
            .held = std::make_shared<const Type>(std::move(value))};
}

Type Type::optional(Type held, Dim length)
{
    return {.category = Category::Optional,
            .held = std::make_shared<const Type>(std::move(held)),
            .length = length};
}

Dim Type::elementCount() const
{
    return shape ? product(*shape) : Dim::unknown();
}

bool Type::isComplete() const
{
    if (isContainer())
        return heldType().isComplete();
    return dtype != DType::Unknown && shape && std::ranges::all_of(*shape, &Dim::isKnown);
}

const Type& Type::heldType() const
{
    static const Type unknown;
    return held ? *held : unknown;
}

Type Type::withoutContents() const
{
    Type type = *this;
    type.contents.reset();
    type.progression.reset();
    return type;
}

bool Type::operator==(const Type& other) const
{
    return category == other.category && dtype == other.dtype && shape == other.shape &&
           contents == other.contents && progression == other.progression &&
           length == other.length && items == other.items &&
           (held == other.held || heldType() == other.heldType());
}

std::size_t Type::hash() const
{
    std::size_t hash = mixHash(static_cast<std::size_t>(category) << 8U, std::size_t(dtype));
    if (shape) {
        for (const Dim dim : *shape)
            hash = mixHash(hash, dim.hash());
    }
    if (contents) {
        for (const Element& element : *contents)
            hash = mixHash(hash, bitsOf(element.real).value_or(element.value.hash()));
    }
    if (progression)
        hash = mixHash(hash, progression->first.hash());
    return held ? mixHash(hash, held->hash() + length.hash()) : hash;
}

Type join(const Type& a, const Type& b)
{
    // A plain value may stand for an optional that holds it.
    const bool aIsOptional = a.category == Type::Category::Optional;
    if (aIsOptional != (b.category == Type::Category::Optional))
        return aIsOptional ? Type::optional(join(a.heldType(), b)) : join(b, a);
    if (a.category != b.category)
        return {};
    Type type{.category = a.category, .dtype = ifSame(a.dtype, b.dtype)};
    if (a.shape && b.shape)
        type.shape = joinEach(*a.shape, *b.shape, ifSame<Dim>);
    if (a.contents && b.contents && a.shape == b.shape && a.dtype == b.dtype)
        type.contents = joinEach(*a.contents, *b.contents, ifSame<Element>);
    if (!a.isContainer())
        return type;
    // An empty container says nothing about the shapes of what the other one holds.
    if ((a.length == 0) != (b.length == 0))
        type.held = a.length == 0 ? b.held : a.held;
    else
        type.held = std::make_shared<const Type>(join(a.heldType(), b.heldType()));
    type.length = ifSame(a.length, b.length);
    type.items = joinEach(a.items, b.items, join).value_or(std::vector<Type>{});
    return type;
}

Type mapDims(const Type& type, const std::function<Dim(Dim)>& change)
{
    Type result = type;
    if (result.shape)
        std::ranges::transform(*result.shape, result.shape->begin(), change);
    if (result.contents && result.shape != type.shape)
        result.contents.reset();
    if (result.contents) {
        for (Element& element : *result.contents) {
            if (element.value.formula())
                element.value = change(element.value);
            if (element.denominator.formula())
                element.denominator = change(element.denominator);
            if (!element.isKnown() || !element.denominator.isKnown())
                element = {};
        }
    }
    if (result.progression) {
        for (Dim* term : {&result.progression->first, &result.progression->step})
            *term = term->formula() ? change(*term) : *term;
    }
    if (result.held)
        result.held = std::make_shared<const Type>(mapDims(*result.held, change));
    if (result.length.isKnown())
        result.length = change(result.length);
    for (Type& item : result.items)
        item = mapDims(item, change);
    return result;
}

std::optional<std::vector<std::int64_t>> numbersOf(std::span<const Dim> dims)
{
    std::vector<std::int64_t> numbers;
    for (const Dim dim : dims) {
        if (!dim.isNumber())
            return std::nullopt;
        numbers.push_back(*dim.number());
    }
    return numbers;
}

} // namespace fixpoint
