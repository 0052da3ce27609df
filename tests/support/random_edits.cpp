#include "tests/support/random_edits.h"

#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/edit/size_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/catalogue.h"
#include "core/transform/delete_after.h"
#include "core/transform/extract.h"
#include "core/transform/opset/opset.h"
#include "core/transform/sizes/bind.h"
#include "core/transform/sizes/make_dynamic.h"

namespace fixpoint::test {

Edit RandomEdits::next(const ModelIndex& index)
{
    std::vector<NodeId> nodes;
    std::vector<ValueId> values;
    for (const GraphId graph : index.graphs()) {
        nodes.append_range(index.graph(graph).order);
        values.append_range(index.graph(graph).values);
    }
    std::erase_if(values, [&](ValueId value) { return !index.contains(value); });
    if (nodes.empty() || values.empty())
        return AddNode{"Relu"};
    const NodeId node = pick(nodes);
    const ValueId value = pick(values);
    const std::string op =
        pick(std::vector<std::string>{"Relu", "Add", "Shape", "Transpose", "Concat", "Identity"});
    const std::string name =
        pick(std::vector<std::string>{"a", "b", "two words", "\xFF<b>", "start"});
    const std::vector<std::int64_t> numbers{number(), number()};
    return pick(
        std::vector<Edit>{SetAttribute{node, Attribute::of("axis", number())},
                          SetAttribute{node, Attribute::of("perm", numbers)},
                          RemoveAttribute{node, "perm"},
                          AddBody{node, "bodies", true},
                          RemoveBody{index.model().nodes[node].graph},
                          SetOperator{node, op},
                          Connect{node, random_() % 2, value},
                          ConnectConstant{node, 1, tensorOfIntegers(DType::Int64, {2}, numbers)},
                          RemoveNodeInput{node, 0},
                          SetOutputCount{node, random_() % 3},
                          Redirect{value, pick(values)},
                          SetConstant{value, tensorOfReals(DType::Float32, {}, std::array{0.1})},
                          ConvertConstant{value, DType::Float64},
                          SeparateOutput{node},
                          ImportOpset{.version = 13},
                          RenameNode{node, name},
                          RenameValue{value, name},
                          AddNode{.opType = op, .inputs = {value}},
                          InsertNode{value, op},
                          DeleteNodes{{node}, number() > 0},
                          SetType{value, Type::tensor(DType::Float32, Shape{Dim::named("n"), 4})},
                          AddInput{name, Type::tensor(DType::Int64, Shape{})},
                          AddOutput{value},
                          RemovePort{Side::Output, value},
                          ConvertPort{Side::Input, value, DType::Float16},
                          SetMetadata{name, op},
                          RenameSize{"batch", "n"},
                          Bind{.dims = {{"batch", 2}}},
                          Extract{.outputs = {value}},
                          DeleteAfter{.value = value},
                          SetOpset{.version = 18},
                          MakeDynamic{.inputs = {value}, .axis = -1, .name = "last"},
                          findEdit("convert_to_float16").value(),
                          RefreshDeclarations{},
                          SortNodes{}});
}

} // namespace fixpoint::test
