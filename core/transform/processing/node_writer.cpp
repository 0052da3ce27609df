#include "core/transform/processing/node_writer.h"

#include "core/edit/declare.h"
#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {

void NodeWriter::constant(const std::string& name, Tensor tensor)
{
    waiting_[name] = std::move(tensor);
}

void NodeWriter::integers(const std::string& name, const std::vector<std::int64_t>& numbers)
{
    constant(name, integerVector(numbers));
}

void NodeWriter::real(const std::string& name, double number, DType dtype)
{
    constant(name, tensorOfReals(dtype, {}, std::array{number}));
}

ValueId NodeWriter::write(std::string_view nodes)
{
    constexpr GraphId main = Model::mainGraph;
    const Model text = orRefuse(parseNodes(nodes, draft_.model()));
    GraphCopy copy(text, draft_);
    ValueId last;
    for (const NodeId id : *text.main().nodes) {
        for (const ValueId input : text.nodes[id].inputs) {
            if (!input)
                continue;
            const std::string& name = text.values[input].name;
            if (auto waiting = waiting_.extract(name))
                values_[name] = draft_.addConstant(main, name, std::move(waiting.mapped()));
            copy.map(input, values_.at(name));
        }
        copy.node(id, main);
        for (const ValueId output : text.nodes[id].outputs)
            values_[text.values[output].name] = copy.value(output, main);
        last = copy.value(text.nodes[id].output(0), main);
    }
    return last;
}

void raiseOpsetTo(Draft& draft, int version, std::string_view need)
{
    if (defaultOpset(draft.model(), Model::mainGraph) >= version)
        return;
    SetOpset{.version = version}.apply(draft);
    draft.settle();
    draft.note(fmt::format("The model is converted to opset {}, which has {}.", version, need));
}

ValueId inFloat32(Draft& draft, ValueId value, DType dtype)
{
    if (dtype == DType::Float32)
        return value;
    return draft.addOperation(Model::mainGraph, "Cast", {value},
                              {Attribute::of("to", static_cast<std::int64_t>(DType::Float32))});
}

Type floatsWithThreeAxes(Draft& draft, ValueId value)
{
    Type type = commonType(draft.types(), value);
    if (type.rank() != 3 || !isFloat(type.dtype) ||
        draft.model().values[value].graph != Model::mainGraph)
        refuse("{} must be floats with three axes in the main graph, but is {}",
               inQuotes(draft.nameOf(value)), type);
    return type;
}

} // namespace fixpoint
