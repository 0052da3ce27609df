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

// The standard's definition overflows, since it does not take the greatest element off first.
void defineReduceLogSumExp(OpsetStep& node)
{
    const DType own = node.elementType(0);
    const DType dtype = isFloat(own) && own != DType::Float64 ? DType::Float32 : DType::Float64;
    const ValueId axes = node.has("axes") ? node.list(node.integers("axes")) : node.input(1);
    const auto reduced = [&](const char* opType, ValueId value, std::int64_t keepsAxes) {
        return node.add(opType, axes ? std::vector{value, axes} : std::vector{value},
                        {{"keepdims", keepsAxes},
                         {"noop_with_empty_axes", node.integer("noop_with_empty_axes")}});
    };
    const ValueId x = node.cast(node.input(0), dtype);
    // An infinite shift would give NaN.
    const ValueId shift =
        node.add("Clip", {reduced("ReduceMax", x, 1), node.scalar(lowestOf(dtype), dtype),
                          node.scalar(-lowestOf(dtype), dtype)});
    const std::int64_t keepsAxes = node.integer("keepdims");
    const ValueId sum =
        reduced("ReduceSum", node.add("Exp", {node.add("Sub", {x, shift})}), keepsAxes);
    const ValueId offset = keepsAxes ? shift : reduced("ReduceMax", shift, 0);
    node.replaceBy({node.cast(node.add("Add", {node.add("Log", {sum}), offset}), own)});
}

} // namespace fixpoint::steps
