#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

namespace fixpoint::steps {
namespace {

/// Before opset 14, a recurrent layer has the batch only after the sequence or the directions.
void moveBatchInwards(OpsetStep& node)
{
    const auto swapped = [&](ValueId value) {
        return node.add("Transpose", {value}, {{"perm", OpsetStep::Integers{1, 0, 2}}});
    };
    // The data, and the initial states.
    for (const std::size_t input : {0U, 5U, 6U}) {
        if (node.input(input))
            node.setInput(input, swapped(node.input(input)));
    }
    node.remove("layout");
    std::vector<ValueId> results = node.addCopy(node.inputs());
    results[0] = node.add("Transpose", {results[0]}, {{"perm", OpsetStep::Integers{2, 0, 1, 3}}});
    for (std::size_t state = 1; state < results.size(); ++state)
        results[state] = swapped(results[state]);
    node.replaceBy(std::move(results));
}

} // namespace

void recurrent(OpsetStep& node)
{
    // The first GRU has a misspelt default.
    if (node.opset() < 3 && node.text("direction") == "foward")
        node.set("direction", "forward");
    if (node.reaches(7))
        node.remove("output_sequence");
    if (node.leaves(14) && node.integer("layout"))
        moveBatchInwards(node);
}

void attention(OpsetStep& node)
{
    constexpr std::size_t mask = 3;
    constexpr std::size_t pastKeys = 4;
    if (!node.leaves(24) || !node.input(mask))
        return;
    const Dim past = node.input(pastKeys) ? node.size(node.input(pastKeys), -2) : 0;
    const Dim keys = past + node.size(node.input(1), -2);
    if (!keys.isKnown() || node.size(node.input(mask), -1) != keys)
        refuse("its mask must cover all keys before opset 24");
}

void dft(OpsetStep& node)
{
    // The default moves from the first axis of the signal to the last.
    if (node.reaches(20))
        node.set("axis", node.integer("axis"));
    if (node.leaves(20) && !node.input(2))
        node.set("axis", node.rank(0) - 2);
}

void hammingWindow(OpsetStep& node)
{
    // Before opset 29 the coefficients are fixed, and are not its defaults.
    constexpr float formerAlpha = 25.0F / 46;
    constexpr float formerBeta = 21.0F / 46;
    if (node.reaches(29)) {
        node.set("alpha", formerAlpha);
        node.set("beta", formerBeta);
    }
    if (!node.leaves(29))
        return;
    const double alpha = node.real("alpha");
    const double beta = node.real("beta");
    node.remove("alpha");
    node.remove("beta");
    if (alpha == formerAlpha && beta == formerBeta)
        return;
    // A Hann window is 0.5 - 0.5 cos, and this one alpha - beta cos.
    const DType result = dtypeFromNumber(node.integer("output_datatype"));
    const DType wide = result == DType::Float64 ? result : DType::Float32;
    const ValueId hann = node.add("HannWindow", {node.input(0)},
                                  {{"periodic", node.integer("periodic")},
                                   {"output_datatype", static_cast<std::int64_t>(wide)}});
    const ValueId scaled = node.add("Mul", {hann, node.scalar(2 * beta, wide)});
    node.replaceBy({node.cast(node.add("Add", {scaled, node.scalar(alpha - beta, wide)}), result)});
}

} // namespace fixpoint::steps
