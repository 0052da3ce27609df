#include "core/ops/lowerings/term.h"

namespace fixpoint::lowerings {
namespace {

/// Another reduction of another value, along the node's own axes.
Term reducedAlike(OpsetStep& node, std::string opType, Term value)
{
    return value.into(std::move(opType), {node.list(reducedAxesOf(node))},
                      {{"keepdims", node.integer("keepdims")}});
}

double reducedCount(OpsetStep& node)
{
    double count = 1;
    for (const std::int64_t axis : reducedAxesOf(node))
        count *= static_cast<double>(input(node, 0).size(axis));
    return count;
}

void reduceByOpposite(OpsetStep& node)
{
    const char* opposite = node.signature().name == "ReduceMin" ? "ReduceMax" : "ReduceMin";
    const Term x = input(node, 0);
    if (isUnsigned(x.dtype()))
        refuse("its other form needs negative numbers");
    // The least integer has no negative, but -1 - x exists for each.
    node.replaceBy({isFloat(x.dtype()) ? -reducedAlike(node, opposite, -x)
                                       : -1 - reducedAlike(node, opposite, -1 - x)});
}

void meanBySum(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceSum", floatInput(node, 0) / reducedCount(node))});
}

void sumByMean(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceMean", floatInput(node, 0)) * reducedCount(node)});
}

void sumOfSizes(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceSum", input(node, 0).into("Abs"))});
}

void sumOfSquares(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceSum", input(node, 0) * input(node, 0))});
}

void rootOfSquares(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceSumSquare", floatInput(node, 0)).into("Sqrt")});
}

void logOfSum(OpsetStep& node)
{
    node.replaceBy({reducedAlike(node, "ReduceSum", floatInput(node, 0)).into("Log")});
}

/// Joins the halves of an axis until one element is left.
void reduceByHalves(OpsetStep& node)
{
    const std::map<std::string_view, std::string> joins{
        {"ReduceProd", "Mul"}, {"ReduceSum", "Add"}, {"ReduceMax", "Max"}, {"ReduceMin", "Min"}};
    const std::string& join = joins.at(node.signature().name);
    Term rest = input(node, 0);
    for (const std::int64_t axis : reducedAxesOf(node)) {
        while (rest.size(axis) > 1) {
            const std::int64_t size = rest.size(axis);
            const std::int64_t half = size / 2;
            const Term joined =
                rest.sliced(axis, 0, half).into(join, {rest.sliced(axis, half, 2 * half)});
            rest =
                size % 2 == 0 ? joined : concat({joined, rest.sliced(axis, size - 1, size)}, axis);
        }
    }
    node.replaceBy({rest.reshaped(resultShape(node))});
}

void globalPoolAsReduction(OpsetStep& node)
{
    const char* opType = node.signature().name == "GlobalMaxPool" ? "ReduceMax" : "ReduceMean";
    node.replaceBy({input(node, 0).reduced(opType, integersFrom(2, node.rank(0)))});
}

void globalPoolAsPool(OpsetStep& node)
{
    const Term x = input(node, 0);
    Integers window;
    for (const std::int64_t axis : integersFrom(2, x.rank()))
        window.push_back(x.size(axis));
    const char* opType = node.signature().name == "GlobalMaxPool" ? "MaxPool" : "AveragePool";
    node.replaceBy({x.into(opType, {}, {{"kernel_shape", window}})});
}

void meanAsGlobalPool(OpsetStep& node)
{
    if (reducedAxesOf(node) != integersFrom(2, node.rank(0)))
        refuse("it is not over all axes after the channels");
    node.replaceBy({floatInput(node, 0).into("GlobalAveragePool").reshaped(resultShape(node))});
}

void argMinAsArgMax(OpsetStep& node)
{
    const Term x = input(node, 0);
    if (isUnsigned(x.dtype()))
        refuse("its other form needs negative numbers");
    const Term turned = isFloat(x.dtype()) ? -x : -1 - x;
    node.replaceBy({turned.into("ArgMax", {},
                                {{"axis", node.integer("axis")},
                                 {"keepdims", node.integer("keepdims")},
                                 {"select_last_index", node.integer("select_last_index")}})});
}

void topOne(OpsetStep& node)
{
    if (!node.input(1) || node.constantIntegers(1) != Integers{1})
        refuse("it takes more than one");
    const Term x = input(node, 0);
    const std::int64_t axis = node.integer("axis");
    const bool takesLargest = !node.has("largest") || node.integer("largest") != 0;
    node.replaceBy({x.reduced(takesLargest ? "ReduceMax" : "ReduceMin", {axis}),
                    x.into(takesLargest ? "ArgMax" : "ArgMin", {}, {{"axis", axis}})});
}

/// Moves the elements along an axis, and fills in zeros. A negative distance is to the front.
Term shiftedAlong(OpsetStep& node, Term x, std::int64_t axis, std::int64_t distance)
{
    const std::int64_t size = x.size(axis);
    Integers pads(2 * x.shape().size());
    pads[static_cast<std::size_t>(distance > 0 ? axis : axis + x.rank())] = std::abs(distance);
    const std::int64_t start = std::max<std::int64_t>(-distance, 0);
    return x.into("Pad", {node.list(pads)}).sliced(axis, start, start + size);
}

/// Each step doubles the number of elements that a sum holds.
void cumSumByShifts(OpsetStep& node)
{
    Term sums = input(node, 0);
    const std::int64_t axis = sums.axisOf(node.constantIntegers(1).at(0));
    const std::int64_t direction = node.integer("reverse") != 0 ? -1 : 1;
    if (node.integer("exclusive") != 0)
        sums = shiftedAlong(node, sums, axis, direction);
    for (std::int64_t reach = 1; reach < sums.size(axis); reach *= 2)
        sums = sums + shiftedAlong(node, sums, axis, direction * reach);
    node.replaceBy({sums});
}

} // namespace

std::vector<Lowering> ofReductions()
{
    return {
        {"ReduceMax ReduceMin", "as its opposite", reduceByOpposite},
        {"ReduceMean", "as a sum", meanBySum},
        {"ReduceMean", "as a pool", meanAsGlobalPool},
        {"ReduceSum", "as a mean", sumByMean},
        {"ReduceL1", "as a sum", sumOfSizes},
        {"ReduceSumSquare", "as a sum", sumOfSquares},
        {"ReduceL2", "as a sum", rootOfSquares},
        {"ReduceLogSum", "as a sum", logOfSum},
        {"ReduceProd ReduceSum ReduceMax ReduceMin", "half by half", reduceByHalves},
        {"GlobalAveragePool GlobalMaxPool", "as a reduction", globalPoolAsReduction},
        {"GlobalAveragePool GlobalMaxPool", "as a pool", globalPoolAsPool},
        {"ArgMin", "as an ArgMax", argMinAsArgMax},
        {"TopK", "as a reduction", topOne},
        {"CumSum", "as shifted sums", cumSumByShifts},
    };
}

} // namespace fixpoint::lowerings
