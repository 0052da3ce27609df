#include "core/transform/simplify/patterns.h"

// A sequence whose items are known one by one gives way to them.

namespace fixpoint {
namespace {

using Items = std::vector<ValueId>;

std::optional<Items> itemsOf(const LiveGraph& graph, ValueId sequence)
{
    if (graph.producerIf(sequence, "SequenceEmpty"))
        return Items();
    const NodeId construct = graph.producerIf(sequence, "SequenceConstruct");
    return construct ? std::optional(graph.node(construct).inputs) : std::nullopt;
}

/// Counted from the front. Nothing where it is not constant, or above `last`.
std::optional<std::int64_t> placeAmong(const LiveGraph& graph, ValueId position, const Items& items,
                                       std::int64_t last)
{
    const auto given = position ? graph.integers(position) : std::vector{last};
    if (!given || given->size() != 1)
        return std::nullopt;
    const std::int64_t place = given->front() + (given->front() < 0 ? std::ssize(items) : 0);
    return place >= 0 && place <= last ? std::optional(place) : std::nullopt;
}

/// A Squeeze, an Unsqueeze or a Split, whose list is an attribute before opset 13.
Node withList(Draft& draft, Node node, const char* name, std::span<const std::int64_t> list)
{
    constexpr int opsetOfListInputs = 13;
    if (defaultOpset(draft.model(), node.graph) < opsetOfListInputs)
        node.attributes.push_back(Attribute::of(name, std::vector(std::from_range, list)));
    else
        node.inputs.push_back(draft.addConstant(node.graph, name, integerVector(list)));
    return node;
}

ValueId addWithAxis(Draft& draft, GraphId graph, const char* opType, ValueId value,
                    std::int64_t axis)
{
    Node node = withList(draft, {.inputs = {value}, .graph = graph}, "axes", std::array{axis});
    return draft.addOperation(graph, opType, std::move(node.inputs), std::move(node.attributes));
}

bool concatenateItems(Rewriter& rewriter, NodeId id, Items items)
{
    if (items.empty())
        return false;
    const auto axis = rewriter.attribute<std::int64_t>(id, "axis");
    const GraphId graph = rewriter.node(id).graph;
    if (rewriter.attribute<std::int64_t>(id, "new_axis") != 0) {
        for (ValueId& item : items)
            item = rewriter.add(
                [&](Draft& draft) { return addWithAxis(draft, graph, "Unsqueeze", item, axis); });
    }
    rewriter.replace(id, "Concat", std::move(items), {Attribute::of("axis", axis)});
    return true;
}

/// Only where no reader needs the sequence itself.
bool splitIntoItems(Rewriter& rewriter, NodeId id)
{
    constexpr std::size_t mostItems = 256;
    const Node node = rewriter.node(id);
    const auto takesItems = [&](const Use& use) {
        const Node& reader = rewriter.node(use.node);
        return reader.is("ConcatFromSequence") ||
               (reader.is("SequenceAt") && rewriter.integers(reader.input(1)));
    };
    const Type& sequence = rewriter.type(node.output(0));
    const auto count = static_cast<std::size_t>(sequence.length.number().value_or(0));
    const std::optional<std::size_t> rank = rewriter.type(node.input(0)).rank();
    if (count == 0 || count > mostItems || !rank || rewriter.isOutput(node.output(0)) ||
        !std::ranges::all_of(rewriter.uses(node.output(0)), takesItems))
        return false;
    const auto axis = rewriter.attribute<std::int64_t>(id, "axis");
    const std::size_t fromFront = static_cast<std::size_t>(axis) + (axis < 0 ? *rank : 0);
    std::vector<std::int64_t> sizes(count, 1);
    for (std::size_t place = 0; node.input(1) && place < count; ++place) {
        const Type& item =
            place < sequence.items.size() ? sequence.items[place] : sequence.heldType();
        if (item.rank() != rank || !item.shape->at(fromFront).isNumber())
            return false;
        sizes[place] = *item.shape->at(fromFront).number();
    }
    const bool dropsAxis = !node.input(1) && rewriter.attribute<std::int64_t>(id, "keepdims") == 0;
    rewriter.replace(id, [&](Draft& draft) {
        Items items;
        for (std::size_t place = 0; place < count; ++place)
            items.push_back(draft.addValue(node.graph, draft.nameOf(node.output(0)) + "_item"));
        const Node split{.name = node.name,
                         .opType = "Split",
                         .inputs = {node.input(0)},
                         .outputs = items,
                         .attributes = {Attribute::of("axis", axis)},
                         .graph = node.graph};
        draft.addNode(withList(draft, split, "split", sizes));
        for (ValueId& item : items)
            item = dropsAxis ? addWithAxis(draft, node.graph, "Squeeze", item, axis) : item;
        draft.addOperation(node.graph, "SequenceConstruct", items, {}, node.output(0));
    });
    return true;
}

bool dissolveSequence(Rewriter& rewriter, NodeId id)
{
    const Node node = rewriter.node(id);
    if (node.is("SplitToSequence"))
        return splitIntoItems(rewriter, id);
    std::optional<Items> items = itemsOf(rewriter, node.input(0));
    if (!items)
        return false;
    if (node.is("ConcatFromSequence"))
        return concatenateItems(rewriter, id, *items);
    const bool inserts = node.is("SequenceInsert");
    const auto place = placeAmong(rewriter, node.input(inserts ? 2 : 1), *items,
                                  std::ssize(*items) - (inserts ? 0 : 1));
    if (!place || (node.is("SequenceErase") && items->size() == 1))
        return false;
    if (node.is("SequenceAt")) {
        rewriter.replace(id, "Identity", {items->at(static_cast<std::size_t>(*place))});
        return true;
    }
    if (inserts)
        items->insert(items->begin() + *place, node.input(1));
    else
        items->erase(items->begin() + *place);
    rewriter.replace(id, "SequenceConstruct", std::move(*items));
    return true;
}

} // namespace

Pattern dissolveSequences()
{
    return patternAt(
        {"SplitToSequence", "ConcatFromSequence", "SequenceAt", "SequenceInsert", "SequenceErase"},
        {"dissolve sequence", "works on the items of a sequence, which are known",
         dissolveSequence});
}

} // namespace fixpoint
