#include "core/transform/onnx_definition.h"

#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/ops/registry.h"
#include "core/support/c_locale.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <onnx/defs/schema.h>

namespace fixpoint {
namespace {

template <class Change>
Result<Model> throughOnnx(const Model& model, const Change& change)
{
    return attempt([&] {
        onnx::ModelProto proto;
        if (!proto.ParseFromString(orRefuse(modelBytes(model))))
            refuse("onnx cannot read the model");
        try {
            const CLocale plainNumbers;
            change(proto);
        } catch (const std::exception& error) {
            refuse("{}", printable(error.what()));
        }
        return orRefuse(decodeModel(Bytes(proto.SerializeAsString()), std::nullopt));
    });
}

std::vector<onnx::TypeProto> inputTypesOf(const onnx::GraphProto& graph,
                                          const onnx::NodeProto& node)
{
    std::map<std::string, onnx::TypeProto> byName;
    for (const onnx::ValueInfoProto& input : graph.input())
        byName[input.name()] = input.type();
    for (const onnx::TensorProto& tensor : graph.initializer())
        byName[tensor.name()].mutable_tensor_type()->set_elem_type(tensor.data_type());
    for (const onnx::NodeProto& constant : graph.node()) {
        if (constant.input().empty() && constant.attribute_size() == 1 &&
            constant.attribute(0).has_t() && constant.output_size() == 1)
            byName[constant.output(0)].mutable_tensor_type()->set_elem_type(
                constant.attribute(0).t().data_type());
    }
    std::vector<onnx::TypeProto> types;
    for (const std::string& input : node.input())
        types.push_back(byName[input]);
    return types;
}

} // namespace

Result<Model> asCallOfItsDefinition(const Model& model)
{
    const int opset = opsetVersion(model.header->opsets, "").value_or(1);
    return throughOnnx(model, [&](onnx::ModelProto& proto) {
        onnx::NodeProto& node = *proto.mutable_graph()->mutable_node()->rbegin();
        const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type(), opset);
        // The library would give its own last version, which ignores the newer attributes.
        if (const Operator* op = builtInOperators().find("", node.op_type(), opset);
            op && op->signature->since > (schema ? schema->since_version() : 1))
            refuse("Fixpoint does not have the definition that {} has in opset {}",
                   inQuotes(node.op_type()), opset);
        onnx::FunctionProto& function = *proto.add_functions();
        if (schema && schema->HasContextDependentFunction())
            schema->BuildContextDependentFunction(
                onnx::FunctionBodyBuildContextImpl(node, inputTypesOf(proto.graph(), node)),
                function, opset);
        else if (const onnx::FunctionProto* fixed = schema ? schema->GetFunction(opset) : nullptr)
            function = *fixed;
        if (function.node().empty())
            refuse("In opset {}, the standard does not define {} by other operators", opset,
                   inQuotes(node.op_type()));
        for (const auto& [name, attribute] : schema->attributes()) {
            if (attribute.default_value.has_name())
                *function.add_attribute_proto() = attribute.default_value;
        }
        function.set_domain("definition");
        node.set_domain("definition");
    });
}

} // namespace fixpoint
