#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/support/refuse.h"
#include "core/tensor/constants.h"
#include "core/transform/inline_functions.h"
#include "core/transform/no_ops.h"
#include "core/transform/precision/type_attributes.h"

namespace fixpoint {
namespace {

Type withSingleElements(Type type)
{
    if (type.dtype == DType::Float16)
        type.dtype = DType::Float32;
    if (type.held)
        type.held = std::make_shared<Type>(withSingleElements(*type.held));
    return type;
}

void widenGraph(Draft& draft, GraphId graph)
{
    const TypedGraph& types = draft.types();
    const Graph& before = types.model().graphs[graph];
    for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfo}) {
        for (Declaration& declaration : (draft.graph(graph).*list).edit()) {
            if (Type wider = withSingleElements(declaration.type); wider != declaration.type)
                declaration.setType(std::move(wider));
        }
    }
    for (const ValueId value : types.index().graph(graph).values) {
        draft.checkStop();
        const std::optional<Tensor> tensor = storedTensor(types.index(), value);
        if (tensor && tensor->dtype == DType::Float16)
            change(draft, SetConstant{value, orRefuse(castTensor(*tensor, DType::Float32))});
    }
    for (const NodeId id : *before.nodes) {
        const Node& node = types.model().nodes[id];
        const Type result = commonType(types, node.output(0));
        if (node.is("BitCast"))
            draft.warn(id, "it reads or writes bits, which differ in float32");
        else if (withSingleElements(result) != result)
            setResultType(draft, id, DType::Float32);
    }
}

} // namespace

struct ConvertToFloat32 : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "convert_to_float32",
        .title = "Convert to Float32",
        .purpose = "Turns all that is float16 into float32, the inputs and outputs too. Weights "
                   "keep their rounding. Functions are inlined first."};

    static std::string describe(const Model& /*before*/) { return "Convert to float32"; }

    static void apply(Draft& draft)
    {
        if (draft.types().hasErrors())
            refuse("Mend the model's errors first: a conversion needs every element type");
        if (!draft.model().functions->empty())
            InlineFunctions::apply(draft);
        for (const GraphId graph : draft.before().graphs())
            widenGraph(draft, graph);
        draft.settle();
        rewrite(draft, std::array{removeIdleCasts()});
    }
};

FIXPOINT_TRANSFORM(ConvertToFloat32)

} // namespace fixpoint
