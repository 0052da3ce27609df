#include "core/ops/families/container/container.h"
#include "core/ops/rule_context.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Of a longer sequence, only what its items have in common is kept.
constexpr std::int64_t maxTrackedItems = 256;

/// `common` serves where there are no items.
Type sequenceFrom(std::vector<Type> items, const Type& common)
{
    if (items.empty())
        return Type::sequence(Type::tensor(common.dtype), 0);
    Type sequence = Type::sequenceOf(std::move(items));
    if (std::ssize(sequence.items) > maxTrackedItems)
        sequence.items = {};
    return sequence;
}

/// What is true of every item.
Type commonItem(const Type& sequence)
{
    return sequence.heldType().isTensor() ? sequence.heldType() : Type::tensor(DType::Unknown);
}

/// Nothing where the length is not a small number.
std::optional<std::vector<Type>> itemsOf(const Type& sequence)
{
    if (!sequence.items.empty())
        return sequence.items;
    const auto length = sequence.length.number();
    if (!length || *length < 0 || *length > maxTrackedItems)
        return std::nullopt;
    return std::vector(static_cast<std::size_t>(*length), commonItem(sequence));
}

/// Checks a position in input 0, and counts it from the front where it is a number.
std::optional<std::ptrdiff_t> checkedPosition(RuleContext& node, Dim position, bool mayBeTheEnd)
{
    const Dim length = node.input(0).length;
    const Dim needed = max(-max(position, -INT64_MAX), mayBeTheEnd ? position : position + 1);
    if (!node.require(atLeast(length, needed), "the length of the sequence",
                      fmt::format("what position {} needs", position)) ||
        !needed.isKnown())
        return std::nullopt;
    return (position.range().high < 0 ? position + length : position).number();
}

void construct(RuleContext& node)
{
    std::vector<Type> items;
    for (std::size_t index = 0; index < node.inputCount(); ++index)
        items.push_back(node.input(index).isTensor() ? node.input(index)
                                                     : Type::tensor(DType::Unknown));
    node.setOutput(0, sequenceFrom(std::move(items), {}));
}

void empty(RuleContext& node)
{
    node.setOutput(0, sequenceFrom({}, Type::tensor(node.dtypeAttribute("dtype", DType::Float32))));
}

void at(RuleContext& node)
{
    const Type& sequence = node.input(0);
    node.setOutput(0, commonItem(sequence));
    const auto position = checkedPosition(node, node.single(1).value, false);
    if (position && *position < std::ssize(sequence.items))
        node.setOutput(0, sequence.items[static_cast<std::size_t>(*position)]);
}

void insert(RuleContext& node)
{
    const Type& sequence = node.input(0);
    const Type common = commonItem(sequence);
    Type item = node.input(1).isTensor() ? node.input(1) : Type::tensor(common.dtype);
    if (!couldBeSameType(common, item))
        node.report({Fault::Subject::ElementType,
                     fmt::format("the sequence holds {}, but the new item is {}", common.dtype,
                                 item.dtype)});
    const auto position = node.hasInput(2) ? checkedPosition(node, node.single(2).value, true)
                                           : sequence.length.number();
    auto items = itemsOf(sequence);
    if (items && (position || items->empty())) {
        items->insert(items->begin() + position.value_or(0), std::move(item));
        node.setOutput(0, sequenceFrom(std::move(*items), common));
    } else {
        node.setOutput(0, Type::sequence(join(common, item), sequence.length + 1));
    }
}

void erase(RuleContext& node)
{
    const Type& sequence = node.input(0);
    const auto position =
        checkedPosition(node, node.hasInput(1) ? node.single(1).value : Dim(-1), false);
    if (auto items = itemsOf(sequence); items && position) {
        items->erase(items->begin() + *position);
        node.setOutput(0, sequenceFrom(std::move(*items), commonItem(sequence)));
    } else {
        node.setOutput(0, Type::sequence(commonItem(sequence), sequence.length - 1));
    }
}

void length(RuleContext& node)
{
    node.setOutput(0, Type::scalar(DType::Int64, Element::ofInteger(node.input(0).length)));
}

/// Cuts input 0 along one axis.
class Splitter {
public:
    Splitter(RuleContext& node, Shape shape)
        : node_(node),
          shape_(std::move(shape)),
          axis_(node.axis(node.intAttribute("axis"), shape_.size()))
    {
    }

    Type intoSlices() const
    {
        Type slice = part(1);
        if (!node_.flag("keepdims"))
            slice.shape->erase(slice.shape->begin() + static_cast<std::ptrdiff_t>(axis_));
        return Type::sequence(std::move(slice), size());
    }

    /// The last chunk is shorter where `chunk` does not divide the axis.
    Type intoChunks(Dim chunk) const
    {
        if (!node_.require(atLeast(chunk, 1), "the size of a chunk"))
            return intoUnknownParts();
        const Dim count = ceilDiv(size(), chunk);
        if (chunk == 1 || proves(divisible(size(), chunk)))
            return Type::sequence(part(chunk), count);
        if (count.number().value_or(0) < 1 || count.number() > maxTrackedItems)
            return intoUnknownParts(count);
        std::vector items(static_cast<std::size_t>(*count.number()), part(chunk));
        items.back() = part(size() - chunk * (count - 1));
        return Type::sequenceOf(std::move(items));
    }

    Type intoParts(std::span<const Dim> sizes) const
    {
        std::vector<Type> items;
        for (const Dim partSize : sizes) {
            const bool isValid = node_.require(atLeast(partSize, 0), "an entry of split");
            items.push_back(part(isValid ? partSize : Dim::unknown()));
        }
        node_.require(equal(std::ranges::fold_left(sizes, Dim(0), std::plus()), size()),
                      "the sum of split", node_.axisName(0, axis_));
        return sequenceFrom(std::move(items), node_.input(0));
    }

    Type intoEqualParts(Dim partSize, Dim count) const
    {
        node_.require(equal(partSize * count, size()), "the sum of split",
                      node_.axisName(0, axis_));
        return Type::sequence(part(partSize), count);
    }

    Type intoUnknownParts(Dim count = Dim::unknown()) const
    {
        return Type::sequence(part(Dim::unknown()), count);
    }

private:
    Dim size() const { return shape_[axis_]; }

    Type part(Dim partSize) const
    {
        Shape shape = shape_;
        shape[axis_] = partSize;
        return Type::tensor(node_.input(0).dtype, std::move(shape));
    }

    RuleContext& node_;
    Shape shape_;
    std::size_t axis_;
};

void splitToSequence(RuleContext& node)
{
    const std::optional<Shape>& split = node.shape(1, 0, 1);
    const Dim count = split && !split->empty() ? split->front() : Dim::unknown();
    node.setOutput(0, Type::sequence(Type::tensor(node.input(0).dtype), count));
    if (!node.shape(0, 1))
        return;
    const Splitter splitter(node, *node.shape(0));
    if (!node.hasInput(1))
        node.setOutput(0, splitter.intoSlices());
    else if (split && split->empty())
        node.setOutput(0, splitter.intoChunks(node.single(1).value));
    else if (const auto sizes = node.integers(1))
        node.setOutput(0, splitter.intoParts(*sizes));
    else if (const auto& even = node.input(1).progression; even && even->step == 0)
        node.setOutput(0, splitter.intoEqualParts(even->first, count));
    else
        node.setOutput(0, splitter.intoUnknownParts(count));
}

/// Items that are joined along their first axis lie one after the other.
void concatenateContents(RuleContext& node, std::span<const Type> items)
{
    Contents contents;
    for (const Type& item : items) {
        if (!item.contents)
            return;
        contents.append_range(*item.contents);
    }
    node.setContents(0, std::move(contents));
}

void concatFromSequence(RuleContext& node)
{
    const Type& sequence = node.input(0);
    node.setOutput(0, Type::tensor(commonItem(sequence).dtype));
    const bool stacks = node.intAttribute("new_axis", {0, 1}) == 1;
    if (!node.require(atLeast(sequence.length, 1), "the length of the sequence"))
        return;
    const bool isTracked = !sequence.items.empty();
    const std::vector<Type> items = isTracked ? sequence.items : std::vector{commonItem(sequence)};
    const auto ranked = std::ranges::find_if(items, [](const Type& t) { return bool(t.shape); });
    if (ranked == items.end())
        return;

    const std::size_t rank = ranked->shape->size();
    const std::size_t axis = node.axis(node.intAttribute("axis"), stacks ? rank + 1 : rank);
    Shape result(rank);
    Dim total = 0;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const Shape shape = items[index].shape.value_or(Shape(rank));
        if (shape.size() != rank)
            node.fail("the items {} and {} must have one rank", *ranked, items[index]);
        for (std::size_t each = 0; each < rank; ++each) {
            if (stacks || each != axis)
                result[each] = node.unify(shape[each], result[each],
                                          fmt::format("axis {} of item {}", each, index),
                                          "that of the items before it");
        }
        total = total + (stacks ? Dim(1) : shape[axis]);
    }
    if (stacks)
        result.emplace(result.begin() + static_cast<std::ptrdiff_t>(axis));
    result[axis] = isTracked ? total : total * sequence.length;
    node.setShape(0, std::move(result));
    if (isTracked && axis == 0)
        concatenateContents(node, items);
}

} // namespace

Family sequenceFamily()
{
    return {"Sequences",
            Purpose::Data,
            "",
            {
                {"ConcatFromSequence", concatFromSequence},
                {"SequenceAt", at},
                {.name = "SequenceConstruct",
                 .infer = construct,
                 .note = "Up to 256 items keep their own types; of more, only what they have in "
                         "common is kept."},
                {"SequenceEmpty", empty},
                {"SequenceErase", erase},
                {"SequenceInsert", insert},
                {"SequenceLength", length},
                {"SplitToSequence", splitToSequence},
            }};
}

} // namespace fixpoint
