#include "core/ops/lowerings/lowering.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

#include <deque>
#include <numeric>

// Nodes that work in any order of the axes take the order from before a Transpose, where that
// leaves fewer Transposes. That turns round a model whose exporter put two around each Conv.

namespace fixpoint {
namespace {

using Perm = std::vector<std::int64_t>;

Perm inverseOf(const Perm& perm)
{
    Perm inverse(perm.size());
    for (const auto [place, axis] : std::views::enumerate(perm))
        inverse.at(static_cast<std::size_t>(axis)) = place;
    return inverse;
}

/// As Transpose does it, after axes of size 1 are put in front. The elements are whole bytes.
Tensor permutedTensor(const Tensor& tensor, const Perm& perm)
{
    std::vector<std::int64_t> dims = tensor.dims;
    dims.insert(dims.begin(), perm.size() - dims.size(), 1);
    const auto width = static_cast<std::size_t>(bitWidth(tensor.dtype) / 8);
    std::vector<std::size_t> offsets{0};
    std::vector<std::int64_t> newDims;
    for (const std::int64_t axis : perm) {
        const std::size_t stride = std::accumulate(dims.begin() + axis + 1, dims.end(), width,
                                                   std::multiplies<std::size_t>());
        newDims.push_back(dims[static_cast<std::size_t>(axis)]);
        for (const std::size_t offset : std::exchange(offsets, {})) {
            for (std::size_t place = 0; std::cmp_less(place, newDims.back()); ++place)
                offsets.push_back(offset + place * stride);
        }
    }
    const std::string bytes = orRefuse(rawData(tensor));
    std::string moved;
    for (const std::size_t offset : offsets)
        moved.append(bytes, offset, width);
    return tensorOfRaw(tensor.dtype, std::move(newDims), std::move(moved));
}

/// The connected nodes after a Transpose that could work on what it has turned.
class TurnedRegion {
public:
    TurnedRegion(Rewriter& rewriter, NodeId transpose)
        : rewriter_(rewriter),
          graph_(rewriter.node(transpose).graph),
          perm_(rewriter.attribute<Perm>(transpose, "perm")),
          back_(inverseOf(perm_))
    {
        // Each Transpose looks at its whole region, so their size is bounded.
        constexpr std::size_t mostNodes = 256;
        std::deque open{rewriter.node(transpose).output(0)};
        for (; !open.empty() && nodes_.size() < mostNodes; open.pop_front()) {
            admit(rewriter.producer(open.front()), open);
            for (const Use& use : rewriter.uses(open.front()))
                admit(use.node, open);
        }
    }

    /// How many fewer Transposes there would be.
    int gain() const
    {
        int gain = 0;
        std::set<ValueId> entering;
        for (const NodeId id : nodes_) {
            entering.insert_range(dataOf(id));
            for (const ValueId output : rewriter_.node(id).outputs)
                gain += gainAfter(output);
        }
        for (const ValueId value : entering) {
            const NodeId producer = rewriter_.producer(value);
            if (nodes_.contains(producer) || isSingle(value) || rewriter_.constant(value))
                continue;
            if (!isTransposeBy(producer, perm_))
                --gain;
            else if (nodes_.contains(rewriter_.producer(rewriter_.node(producer).input(0))))
                return 0; // It stands between two of the nodes, and would stay.
            else if (!leaves(value))
                ++gain;
        }
        return gain;
    }

    /// Each node gets a Transpose behind it. Other patterns then cancel or remove those.
    void turn()
    {
        while (!nodes_.empty())
            turnNode(*nodes_.begin());
    }

private:
    bool isSingle(ValueId value) const { return rewriter_.type(value).elementCount() == 1; }

    bool isTransposeBy(NodeId id, const Perm& perm) const
    {
        return id && rewriter_.node(id).is("Transpose") &&
               rewriter_.attribute<Perm>(id, "perm") == perm;
    }

    bool hasAxis(NodeId id) const
    {
        constexpr int opsetOfOneAxis = 13;
        const Node& node = rewriter_.node(id);
        return node.is("Concat") || node.is("Split") ||
               ((node.is("Softmax") || node.is("LogSoftmax")) &&
                rewriter_.op(id)->opset >= opsetOfOneAxis);
    }

    /// Of a Pad its pads, and of a reduction that keeps its axes those. Empty where not constant.
    Perm listOf(NodeId id) const
    {
        const Node& node = rewriter_.node(id);
        const bool reduces = node.opType.starts_with("Reduce") &&
                             rewriter_.attribute<std::int64_t>(id, "keepdims") != 0;
        if (!reduces && (!node.is("Pad") || node.input(3)))
            return {};
        return node.input(1) ? rewriter_.integers(node.input(1)).value_or(Perm())
                             : rewriter_.attribute<Perm>(id, reduces ? "axes" : "pads");
    }

    /// The inputs whose axes are those of the result.
    std::vector<ValueId> dataOf(NodeId id) const
    {
        const Node& node = rewriter_.node(id);
        const bool areAll = isElementwise(node.opType) || node.is("Concat") || node.is("PRelu");
        std::vector<ValueId> data = areAll ? node.inputs : std::vector{node.input(0)};
        std::erase(data, ValueId{});
        return data;
    }

    bool canTurn(NodeId id) const
    {
        constexpr int opsetOfBroadcasts = 7;
        constexpr std::uint64_t largestConstant = 16U << 20U;
        const Node& node = rewriter_.node(id);
        if (node.graph != graph_ || !rewriter_.op(id) || !canonicalDomain(node.domain).empty() ||
            rewriter_.op(id)->opset < opsetOfBroadcasts || !rewriter_.isSound(id) ||
            hasReferences(node.attributes))
            return false;
        const auto hasAllAxes = [&](ValueId value) {
            return rewriter_.type(value).rank() == perm_.size();
        };
        const auto canFollow = [&](ValueId value) {
            const std::optional<Tensor> tensor = rewriter_.constant(value);
            if (!tensor)
                return hasAllAxes(value) || isSingle(value);
            return bitWidth(tensor->dtype) >= 8 && !tensor->sparse && !faultOf(*tensor) &&
                   rawSize(*tensor) <= largestConstant;
        };
        return (isElementwise(node.opType) || node.is("PRelu") || hasAxis(id) ||
                !listOf(id).empty()) &&
               std::ranges::all_of(node.outputs, hasAllAxes) &&
               std::ranges::all_of(dataOf(id), canFollow);
    }

    void admit(NodeId id, std::deque<ValueId>& open)
    {
        if (!id || nodes_.contains(id) || !canTurn(id))
            return;
        nodes_.insert(id);
        open.append_range(rewriter_.node(id).outputs);
        for (const ValueId value : dataOf(id)) {
            if (!isSingle(value) && !rewriter_.constant(value))
                open.push_back(value);
        }
    }

    bool leaves(ValueId value) const
    {
        return rewriter_.isOutput(value) ||
               std::ranges::any_of(rewriter_.uses(value),
                                   [&](const Use& use) { return !nodes_.contains(use.node); });
    }

    int gainAfter(ValueId output) const
    {
        int cancelled = 0;
        bool needsOldOrder = rewriter_.isOutput(output);
        for (const Use& use : rewriter_.uses(output)) {
            if (isTransposeBy(use.node, back_))
                ++cancelled;
            else if (!nodes_.contains(use.node) && !rewriter_.node(use.node).is("Transpose"))
                needsOldOrder = true;
        }
        return cancelled - (needsOldOrder ? 1 : 0);
    }

    ValueId turned(ValueId value, NodeId reader)
    {
        const NodeId producer = rewriter_.producer(value);
        if (nodes_.contains(producer))
            turnNode(producer);
        if (const auto known = turned_.find(value); known != turned_.end())
            return known->second;
        if (isSingle(value))
            return value;
        if (isTransposeBy(producer, perm_))
            return rewriter_.node(producer).input(0);
        if (const std::optional<Tensor> tensor = rewriter_.constant(value))
            return turned_[value] = rewriter_.addConstant(
                       reader, std::string(rewriter_.model().values[value].name),
                       permutedTensor(*tensor, back_));
        return turned_[value] = rewriter_.add([&](Draft& draft) {
            return draft.addOperation(graph_, "Transpose", {value}, {Attribute::of("perm", back_)});
        });
    }

    std::int64_t turnedAxis(std::int64_t axis) const
    {
        return perm_.at(static_cast<std::size_t>(axis < 0 ? axis + std::ssize(perm_) : axis));
    }

    void turnParameters(NodeId id, Node& copy)
    {
        const auto set = [&](const char* name, AttributeValue value) {
            std::erase_if(copy.attributes,
                          [&](const Attribute& each) { return each.name == name; });
            copy.attributes.push_back(Attribute::of(name, std::move(value)));
        };
        if (hasAxis(id))
            set("axis", turnedAxis(rewriter_.attribute<std::int64_t>(id, "axis")));
        const Perm old = listOf(id);
        Perm list = old;
        const std::int64_t rank = std::ssize(perm_);
        for (const auto [place, entry] : std::views::enumerate(old)) {
            if (copy.is("Pad"))
                list.at(static_cast<std::size_t>(turnedAxis(place % rank) + place / rank * rank)) =
                    entry;
            else
                list.at(static_cast<std::size_t>(place)) = turnedAxis(entry);
        }
        const char* name = copy.is("Pad") ? "pads" : "axes";
        if (!list.empty() && copy.input(1))
            copy.inputs[1] = rewriter_.addConstant(id, name, integerVector(list));
        else if (!list.empty())
            set(name, list);
    }

    void turnNode(NodeId id)
    {
        nodes_.erase(id);
        const Node old = rewriter_.node(id);
        Node copy = old;
        const std::vector<ValueId> data = dataOf(id);
        for (ValueId& input : copy.inputs) {
            if (std::ranges::contains(data, input))
                input = turned(input, id);
        }
        turnParameters(id, copy);
        rewriter_.replace(id, [&](Draft& draft) {
            for (ValueId& output : copy.outputs)
                output =
                    turned_
                        .emplace(output, draft.addValue(graph_, draft.nameOf(output) + "_turned"))
                        .first->second;
            draft.node(draft.addNode(copy)).name = old.name;
            for (const ValueId output : old.outputs)
                draft.addOperation(graph_, "Transpose", {turned_[output]},
                                   {Attribute::of("perm", perm_)}, output);
        });
    }

    Rewriter& rewriter_;
    GraphId graph_;
    Perm perm_;
    Perm back_;
    std::set<NodeId> nodes_;
    std::map<ValueId, ValueId> turned_;
};

bool pushTranspose(Rewriter& rewriter, NodeId id)
{
    const auto perm = rewriter.attribute<Perm>(id, "perm");
    if (std::ranges::is_sorted(perm) ||
        !std::ranges::is_permutation(perm, std::views::iota(INT64_C(0), std::ssize(perm))))
        return false;
    TurnedRegion region(rewriter, id);
    if (region.gain() <= 0)
        return false;
    region.turn();
    return true;
}

} // namespace

Pattern pushTransposes()
{
    return patternAt(
        {"Transpose"},
        {"push transpose", "moves through the nodes after it, and cancels another", pushTranspose});
}

} // namespace fixpoint
