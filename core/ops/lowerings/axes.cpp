#include "core/ops/lowerings/term.h"

// The same operators with fewer axes. Neighbouring axes that a node treats alike are merged into
// one. The Reshapes around one node cancel those around the next.

namespace fixpoint::lowerings {
namespace {

Dim productBetween(const Shape& shape, std::int64_t first, std::int64_t end)
{
    return product(std::span(shape.begin() + first, shape.begin() + end));
}

/// As three axes: all before `first`, those up to `end`, and the rest.
Term aroundAxes(Term x, std::int64_t first, std::int64_t end)
{
    const Shape& shape = x.shape();
    return x.reshaped({productBetween(shape, 0, first), productBetween(shape, first, end),
                       productBetween(shape, end, x.rank())});
}

/// Applies a change to the middle one of three axes, and restores the others.
template <class Change>
Term changedAlong(Term x, std::int64_t axis, const Change& change)
{
    const Term changed = change(aroundAxes(x, axis, axis + 1));
    Shape shape = x.shape();
    shape[static_cast<std::size_t>(axis)] = changed.dim(1);
    return changed.reshaped(shape);
}

/// The operands' shapes, with one axis for each run of the result's axes along which the same
/// operands broadcast.
std::vector<Shape> mergedForBroadcasting(const Shape& result, std::span<const Shape> operands)
{
    std::vector<Shape> merged(operands.size());
    std::vector<bool> varyingBefore;
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] == 1)
            continue;
        std::vector<bool> varying;
        for (const Shape& operand : operands) {
            const std::size_t missing = result.size() - operand.size();
            const Dim own = axis < missing ? 1 : operand[axis - missing];
            if (!own.isKnown() || (own != 1 && own != result[axis]))
                refuse("it may broadcast along an open size");
            varying.push_back(own != 1);
        }
        for (std::size_t each = 0; each < operands.size(); ++each) {
            if (varying != varyingBefore)
                merged[each].emplace_back(1);
            if (varying[each])
                merged[each].back() = merged[each].back() * result[axis];
        }
        varyingBefore = std::move(varying);
    }
    return merged;
}

void elementwiseMerged(OpsetStep& node)
{
    std::vector<ValueId> inputs = node.inputs();
    std::vector<Shape> shapes;
    for (const ValueId each : inputs)
        shapes.push_back(each ? node.shape(each) : Shape());
    const std::vector<Shape> merged = mergedForBroadcasting(resultShape(node), shapes);
    for (const auto [each, own, fewer] : std::views::zip(inputs, shapes, merged)) {
        if (!own.empty())
            each = Term(node, each).reshaped(fewer);
    }
    node.replaceBy({Term(node, node.addCopy(inputs)[0]).reshaped(resultShape(node))});
}

/// Where operands broadcast along every other axis, no two can be merged as they are.
void elementwiseStretched(OpsetStep& node)
{
    const Term result(node, node.output(0));
    std::vector<ValueId> inputs = node.inputs();
    for (ValueId& each : inputs) {
        if (each && !node.shape(each).empty())
            each = Term(node, each)
                       .into("Expand", {node.list(result.sizes())})
                       .reshaped({product(result.shape())});
    }
    node.replaceBy({Term(node, node.addCopy(inputs)[0]).reshaped(result.shape())});
}

void withOneScale(OpsetStep& node)
{
    if (product(input(node, 1).shape()) != 1)
        refuse("it has several scales");
    const Term x = input(node, 0);
    node.setInput(0, x.reshaped({product(x.shape())}));
    node.replaceBy({Term(node, node.addCopy(node.inputs())[0]).reshaped(x.shape())});
}

struct AxisOrder {
    Shape sizes;
    Integers perm;
};

/// Without axes of size 1, and with those merged that stay neighbours.
AxisOrder mergedOrder(const AxisOrder& order)
{
    Integers kept = order.perm;
    std::erase_if(
        kept, [&](std::int64_t axis) { return order.sizes[static_cast<std::size_t>(axis)] == 1; });
    const auto areNeighbours = [&](std::int64_t a, std::int64_t b) {
        return a < b && productBetween(order.sizes, a + 1, b) == 1;
    };
    Integers starts;
    std::map<std::int64_t, Dim> sizeByStart;
    for (const auto run : kept | std::views::chunk_by(areNeighbours)) {
        starts.push_back(run.front());
        sizeByStart[run.front()] = productBetween(order.sizes, run.front(), run.back() + 1);
    }
    AxisOrder merged{Shape(std::from_range, sizeByStart | std::views::values)};
    for (const std::int64_t start : starts)
        merged.perm.push_back(std::distance(sizeByStart.begin(), sizeByStart.find(start)));
    return merged;
}

/// Each step brings one more axis to its place, which takes four: those that are done, those that
/// it passes, itself, and the rest.
void transposeInSteps(OpsetStep& node)
{
    constexpr std::size_t axesOfAStep = 4;
    Term x = input(node, 0);
    Integers perm = node.integers("perm");
    if (perm.empty())
        perm.assign_range(integersFrom(0, x.rank()) | std::views::reverse);
    AxisOrder left = mergedOrder({x.shape(), perm});
    while (left.perm.size() > axesOfAStep) {
        auto& [sizes, order] = left;
        const std::int64_t place = order[0] == 0 ? 1 : 0;
        const std::int64_t axis = order[static_cast<std::size_t>(place)];
        x = x.reshaped({productBetween(sizes, 0, place), productBetween(sizes, place, axis),
                        sizes[static_cast<std::size_t>(axis)],
                        productBetween(sizes, axis + 1, std::ssize(sizes))})
                .transposed({0, 2, 1, 3});
        std::rotate(sizes.begin() + place, sizes.begin() + axis, sizes.begin() + axis + 1);
        for (std::int64_t& each : order) {
            if (each >= place && each <= axis)
                each = each == axis ? place : each + 1;
        }
        left = mergedOrder(left);
    }
    node.replaceBy({x.reshaped(left.sizes).transposed(left.perm).reshaped(resultShape(node))});
}

/// For an operator whose first inputs are all cut at the attribute `axis`.
void aroundItsAxis(OpsetStep& node)
{
    constexpr int opsetOfOneAxis = 13;
    const std::string& name = node.signature().name;
    const std::int64_t axis = input(node, 0).axisOf(node.integer("axis"));
    const bool takesLaterAxes = name.ends_with("max") && node.opset() < opsetOfOneAxis;
    std::vector<ValueId> inputs = node.inputs();
    for (ValueId& each : inputs | std::views::take(name == "Concat" ? std::ssize(inputs) : 1))
        each = aroundAxes({node, each}, axis, takesLaterAxes ? node.rank(0) : axis + 1);
    node.set("axis", 1);
    std::vector<ValueId> results = node.addCopy(inputs);
    for (std::size_t index = 0; index < results.size(); ++index)
        results[index] = Term(node, results[index]).reshaped(resultShape(node, index));
    node.replaceBy(std::move(results));
}

void gatherMerged(OpsetStep& node)
{
    const Term x = input(node, 0);
    const Term indices = input(node, 1);
    const std::int64_t axis = x.axisOf(node.integer("axis"));
    const Term rows =
        aroundAxes(x, axis, axis + 1).gathered(1, indices.reshaped({product(indices.shape())}));
    node.replaceBy({rows.reshaped(resultShape(node))});
}

void cumSumMerged(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({changedAlong(x, x.axisOf(node.constantIntegers(1).at(0)), [&](Term three) {
        return Term(node, node.addCopy({three, node.scalar(1, DType::Int64)})[0]);
    })});
}

void sliceByAxis(OpsetStep& node)
{
    Term x = input(node, 0);
    for (const AxisCut& cut : cutsOf(node))
        x = changedAlong(x, cut.axis,
                         [&](Term three) { return three.sliced(1, cut.start, cut.end, cut.step); });
    node.replaceBy({x});
}

void padByAxis(OpsetStep& node)
{
    Term x = input(node, 0);
    for (const Margin& margin : marginsOf(node))
        x = changedAlong(x, margin.axis, [&](Term three) {
            return three.into(
                "Pad", {node.list({0, margin.before, 0, 0, margin.after, 0}), fillerOf(node)},
                {{"mode", node.text("mode")}});
        });
    node.replaceBy({x});
}

void tileByAxis(OpsetStep& node)
{
    Term x = input(node, 0);
    const Integers repeats = node.constantIntegers(1);
    for (const auto [axis, count] : std::views::enumerate(repeats)) {
        if (count != 1)
            x = changedAlong(x, axis, [&](Term three) {
                return three.into("Tile", {node.list({1, count, 1})});
            });
    }
    node.replaceBy({x});
}

void expandByAxis(OpsetStep& node)
{
    const Term result(node, node.output(0));
    Term x = input(node, 0).unsqueezed(integersFrom(0, result.rank() - node.rank(0)));
    for (const std::int64_t axis : integersFrom(0, result.rank())) {
        if (!x.dim(axis).isKnown() || x.dim(axis) != result.dim(axis))
            x = changedAlong(x, axis, [&](Term three) {
                return three.into("Expand", {node.list({1, result.size(axis), 1})});
            });
    }
    node.replaceBy({x});
}

/// For reductions that give the same when they are done in parts.
void reduceByRuns(OpsetStep& node)
{
    Term x = input(node, 0);
    const Integers axes = reducedAxesOf(node);
    if (node.signature().name == "ReduceMean")
        floatInput(node, 0);
    for (const auto run : axes | std::views::chunk_by([](auto a, auto b) { return a + 1 == b; })) {
        Shape shape = x.shape();
        std::fill(shape.begin() + run.front(), shape.begin() + run.back() + 1, 1);
        x = aroundAxes(x, run.front(), run.back() + 1)
                .reduced(node.signature().name, {1})
                .reshaped(shape);
    }
    node.replaceBy({x.reshaped(resultShape(node))});
}

/// All axes but the last two.
Shape batchOf(const Shape& shape)
{
    if (shape.size() < 2)
        refuse("a factor is a vector");
    return {shape.begin(), shape.end() - 2};
}

Term withBatch(Term factor, Shape batch)
{
    batch.append_range(std::array{factor.dim(-2), factor.dim(-1)});
    return factor.reshaped(batch);
}

void matMulMerged(OpsetStep& node)
{
    const Term a = input(node, 0);
    const Term b = input(node, 1);
    const std::vector<Shape> batches = mergedForBroadcasting(
        batchOf(resultShape(node)), std::array{batchOf(a.shape()), batchOf(b.shape())});
    node.replaceBy({withBatch(a, batches[0])
                        .into("MatMul", {withBatch(b, batches[1])})
                        .reshaped(resultShape(node))});
}

void matMulStretched(OpsetStep& node)
{
    const Term result(node, node.output(0));
    const Dim count = product(batchOf(result.shape()));
    Integers batch = result.sizes();
    std::fill(batch.end() - 2, batch.end(), 1);
    const auto stretched = [&](Term factor) {
        batchOf(factor.shape());
        return withBatch(factor.into("Expand", {node.list(batch)}), {count});
    };
    node.replaceBy({stretched(input(node, 0))
                        .into("MatMul", {stretched(input(node, 1))})
                        .reshaped(result.shape())});
}

} // namespace

std::vector<Lowering> ofAxes()
{
    constexpr std::string_view merged = "with merged axes";
    constexpr std::string_view stretched = "with stretched operands";
    constexpr std::string_view byAxis = "axis by axis";
    return {
        {elementwiseOperators, merged, elementwiseMerged},
        {elementwiseOperators, stretched, elementwiseStretched},
        {"PRelu", merged, elementwiseMerged},
        {"QuantizeLinear DequantizeLinear", merged, withOneScale},
        {"Transpose", merged, transposeInSteps},
        {"Concat Split Softmax LogSoftmax Hardmax ArgMax ArgMin TopK LpNormalization", merged,
         aroundItsAxis},
        {"Gather", merged, gatherMerged},
        {"CumSum", merged, cumSumMerged},
        {"Slice", byAxis, sliceByAxis},
        {"Pad", byAxis, padByAxis},
        {"Tile", byAxis, tileByAxis},
        {"Expand", byAxis, expandByAxis},
        {"ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2", merged,
         reduceByRuns},
        {"MatMul", merged, matMulMerged},
        {"MatMul", stretched, matMulStretched},
    };
}

} // namespace fixpoint::lowerings
