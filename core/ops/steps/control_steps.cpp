#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>

namespace fixpoint::steps {
namespace {

/// In opset 8, all inputs and outputs of a Scan have a batch axis first.
void dropBatchAxis(OpsetStep& node)
{
    if (node.input(0) || node.size(node.input(1), 0) != 1)
        refuse("from opset 9 on it takes neither a batch nor sequence lengths");
    const ValueId front = node.list({0});
    std::vector<ValueId> inputs;
    for (std::size_t index = 1; index < node.inputs().size(); ++index)
        inputs.push_back(node.add("Squeeze", {node.input(index), front}));
    if (node.has("directions"))
        node.set("scan_input_directions", node.integers("directions"));
    node.remove("directions");
    node.become("Scan", 9);
    std::vector<ValueId> results = node.addCopy(std::move(inputs));
    for (ValueId& result : results)
        result = node.add("Unsqueeze", {result, front});
    node.replaceBy(std::move(results));
}

/// The axes belong to the last of these values.
void countScanAxesFromFront(OpsetStep& node, const char* name, std::span<const ValueId> values)
{
    OpsetStep::Integers axes = node.integers(name);
    if (axes.empty() || axes.size() > values.size())
        return;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        if (axes[index] < 0)
            axes[index] += std::ssize(node.shape(values.last(axes.size())[index]));
    }
    node.set(name, axes);
}

} // namespace

void branch(OpsetStep& node)
{
    const auto hasOneShape = [&](ValueId output) { return node.type(output).isComplete(); };
    if (node.leaves(11) && !std::ranges::all_of(node.outputs(), hasOneShape))
        node.warn(
            "may get other shapes from its two branches, which is not allowed before opset 11");
}

void scan(OpsetStep& node)
{
    if (node.reaches(9))
        dropBatchAxis(node);
    if (node.leaves(11)) {
        countScanAxesFromFront(node, "scan_input_axes", node.inputs());
        countScanAxesFromFront(node, "scan_output_axes", node.outputs());
    }
    if (node.leaves(9))
        refuse("it runs over a batch in opset 8");
}

} // namespace fixpoint::steps
