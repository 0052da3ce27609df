#include "core/edit/type_attributes.h"

#include "core/edit/draft.h"
#include "core/edit/node_edits.h"
#include "core/infer/types/callee.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {

void setResultType(Draft& draft, NodeId id, DType dtype)
{
    const Node& node = draft.before().model().nodes[id];
    if (node.is("ConstantOfShape")) {
        const Attribute* fill = node.attribute("value");
        const Tensor old = fill && fill->tensor()
                               ? *fill->tensor()
                               : tensorOfReals(DType::Float32, {1}, std::array{0.0});
        SetAttribute{id, Attribute::of("value", Shared(orRefuse(castTensor(old, dtype))))}.apply(
            draft);
    }
    const Operator* op = operatorOf(draft.model(), node);
    for (const char* name : {"to", "dtype", "output_datatype", "output_dtype"}) {
        if (op && op->signature->attribute(name))
            SetAttribute{id, Attribute::of(name, static_cast<std::int64_t>(dtype))}.apply(draft);
    }
}

} // namespace fixpoint
