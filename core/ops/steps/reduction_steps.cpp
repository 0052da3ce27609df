#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"

namespace fixpoint::steps {
namespace {

/// The input turned round along the axis has its last extreme first.
void searchFromTheEnd(OpsetStep& node)
{
    const ValueId x = node.input(0);
    const std::int64_t axis = node.integer("axis");
    const ValueId reversed = node.add(
        "Slice", {x, node.list({-1}), node.list({INT64_MIN}), node.list({axis}), node.list({-1})});
    const ValueId size = node.add("Gather", {node.measure(x, axis), node.scalar(0, DType::Int64)});
    const ValueId last = node.add("Sub", {size, node.scalar(1, DType::Int64)});
    node.remove("select_last_index");
    node.replaceBy({node.add("Sub", {last, node.addCopy({reversed})[0]})});
}

} // namespace

void reduce(OpsetStep& node)
{
    negativeAxes(node);
    const Signature& signature = node.signature();
    if (!node.leaves(signature.name == "ReduceSum" ? 13 : 18))
        return;
    const bool hasAxes = node.input(1) && node.inputType(1).elementCount() != 0;
    const bool reducesNothing = !hasAxes && node.integer("noop_with_empty_axes");
    node.remove("noop_with_empty_axes");
    if (!hasAxes)
        node.setInput(1, {});
    if (reducesNothing) {
        // A sum of squares still squares, so each element is reduced by itself.
        const ValueId front = node.list({0});
        node.set("keepdims", 0);
        node.replaceBy(node.addCopy({node.add("Unsqueeze", {node.input(0), front}), front}));
    }
}

void reduceToExtreme(OpsetStep& node)
{
    const DType dtype = node.inputType(0).dtype;
    if (node.leaves(20) && dtype == DType::Bool)
        computeIn(node, DType::UInt8);
    else if (node.leaves(12) && bitWidth(dtype) == 8)
        computeIn(node, DType::Int32);
    else
        reduce(node);
}

void indexOfExtreme(OpsetStep& node)
{
    if (node.leaves(12) && node.integer("select_last_index"))
        searchFromTheEnd(node);
    negativeAxes(node);
}

void topK(OpsetStep& node)
{
    if (!node.leaves(11))
        return;
    node.remove("sorted");
    if (takesIntegers(node)) {
        computeInFloats(node);
    } else if (!node.integer("largest")) {
        node.remove("largest");
        std::vector<ValueId> results =
            node.addCopy({node.add("Neg", {node.input(0)}), node.input(1)});
        results[0] = node.add("Neg", {results[0]});
        node.replaceBy(std::move(results));
    } else if (node.integer("axis") != -1) {
        negativeAxes(node);
    }
}

} // namespace fixpoint::steps
