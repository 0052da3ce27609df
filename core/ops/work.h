#pragma once

#include "core/dim/count.h"
#include "core/ops/node_view.h"

namespace fixpoint {

struct Work {
    /// Multiplications of a convolution, a matrix product or their like, each with its addition.
    Count macs;
    /// All other arithmetic, roughly.
    Count operations;
};

/// Unknown without a shape.
Count elementsOf(const Type& type);
/// Unknown for an axis that the type lacks. A negative one counts from the end.
Count lengthOf(const Type& type, std::int64_t axis);

// The rules that several families use. Their template arguments are positions of inputs.

Work workOfConvolution(const Type& result, const Type& weights);
Work workOfProduct(const Type& left, const Type& result);

template <std::size_t Weights>
Work convolves(const NodeView& node, const Type& output)
{
    return workOfConvolution(output, node.input(Weights));
}

Work convolvesBackwards(const NodeView& node, const Type& output);
Work multiplies(const NodeView& node, const Type& output);
/// The left factor may be transposed, as `transA` says.
Work multipliesTransposed(const NodeView& node, const Type& output);
Work sumsProducts(const NodeView& node, const Type& output);
Work recurs(const NodeView& node, const Type& output);
Work pools(const NodeView& node, const Type& output);
/// Over two axes, as for an image.
Work interpolates(const NodeView& node, const Type& output);

/// The queries are input 0 and the keys input 1, with earlier ones in `Past`.
Work workOfAttention(const NodeView& node, const Type& output, std::size_t past);
template <std::size_t Past>
Work attends(const NodeView& node, const Type& output)
{
    return workOfAttention(node, output, Past);
}
/// Input 1 projects input 0 to queries, keys and values first.
Work projectsAndAttends(const NodeView& node, const Type& output);

} // namespace fixpoint
