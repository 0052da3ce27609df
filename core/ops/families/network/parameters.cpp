#include "core/ops/families/network/parameters.h"

namespace fixpoint {

Shape requireShape(RuleContext& node, std::size_t input, const std::vector<Expected>& axes)
{
    Shape dims = node.dims(input, axes.size());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const auto& [size, meaning] = axes[axis];
        const std::string name = axes.size() == 1 ? "the length of " + node.inputName(input)
                                                  : node.axisName(input, axis);
        const Dim agreed = node.unify(dims[axis], size, name, meaning);
        dims[axis] = agreed.isKnown() ? agreed : size;
    }
    return dims;
}

void requireOneOrEach(RuleContext& node, std::size_t input, const Expected& each)
{
    if (const auto& shape = node.shape(input, 0, 1); shape && !shape->empty())
        node.require(stretchable(shape->front(), each.size),
                     "the length of " + node.inputName(input), each.meaning);
}

void requireSingle(RuleContext& node, std::size_t input)
{
    node.require(equal(node.input(input).elementCount(), 1),
                 "the number of elements of " + node.inputName(input));
}

} // namespace fixpoint
