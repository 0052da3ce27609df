#include "core/ops/traits.h"

#include <algorithm>

namespace fixpoint {

Traits withDefaults(Traits own, const Traits& family)
{
    const auto inherit = [&](auto trait) {
        if (own.*trait == Traits{}.*trait)
            own.*trait = family.*trait;
    };
    inherit(&Traits::purity);
    inherit(&Traits::data);
    inherit(&Traits::axis);
    inherit(&Traits::steps);
    inherit(&Traits::floats);
    if (own.data == DataRole::Moved)
        own.floats = FloatRole::Passes;
    if (!own.kinds)
        own.kinds = family.kinds;
    return own;
}

bool allElementsAre(const Type& type, std::int64_t number)
{
    return type.contents && std::ranges::all_of(*type.contents, [&](const Element& element) {
               return element.isNumber() &&
                      (element.real ? *element.real == static_cast<double>(number)
                                    : element.value == number);
           });
}

bool hasOneInput(const NodeView& node, const Type& /*output*/)
{
    return node.inputs.size() == 1;
}

bool keepsWholeType(const NodeView& node, const Type& output)
{
    const Type& input = node.input(0);
    return input.isComplete() && input.dtype == output.dtype && input.shape == output.shape;
}

} // namespace fixpoint
