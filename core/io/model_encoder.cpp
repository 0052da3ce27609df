#include "core/io/model_encoder.h"

#include "core/io/attribute_codec.h"
#include "core/io/type_codec.h"
#include "core/support/refuse.h"
#include "core/wire/onnx_fields.h"

namespace fixpoint {
namespace {

WireTag tensorField(const Attribute& holder, const Tensor& tensor)
{
    if (holder.tensor())
        return tensor.sparse ? AttributeField::SparseTensor : AttributeField::Tensor;
    return tensor.sparse ? AttributeField::SparseTensors : AttributeField::Tensors;
}

/// Kept fields come first in each message: where one repeats a modelled field, the last wins.
class ModelEncoder {
public:
    ModelEncoder(const Model& model, TensorWriter& tensors) : model_(model), tensors_(tensors) {}

    WireWriter encode() &&
    {
        const ModelHeader& header = *model_.header;
        if (header.irVersion)
            writer_.integer(ModelField::IrVersion, *header.irVersion);
        writer_.encoded(header.otherFields);
        writer_.textUnlessEmpty(ModelField::ProducerName, header.producerName);
        writer_.textUnlessEmpty(ModelField::ProducerVersion, header.producerVersion);
        writer_.textUnlessEmpty(ModelField::DocString, header.docString);
        writer_.message(ModelField::Graph, [&] { writeGraph(model_.main()); });
        writeOpsets(ModelField::OpsetImport, header.opsets);
        for (const MetadataEntry& entry : header.metadata) {
            writer_.message(ModelField::Metadata, [&] {
                writer_.encoded(entry.otherFields);
                writer_.textUnlessEmpty(EntryField::Key, entry.key);
                writer_.textUnlessEmpty(EntryField::Value, entry.value);
            });
        }
        for (const Function& function : *model_.functions)
            writer_.message(ModelField::Functions, [&] { writeFunction(function); });
        return std::move(writer_);
    }

private:
    std::string_view nameOf(ValueId value) const
    {
        return value ? std::string_view(model_.values[value].name) : std::string_view();
    }

    void writeOpsets(WireTag field, const std::vector<OpsetImport>& opsets)
    {
        for (const OpsetImport& opset : opsets) {
            writer_.message(field, [&] {
                writer_.encoded(opset.otherFields);
                writer_.textUnlessEmpty(OpsetField::Domain, opset.domain);
                if (opset.version)
                    writer_.integer(OpsetField::Version, *opset.version);
            });
        }
    }

    void writeGraph(const Graph& graph)
    {
        writer_.encoded(graph.otherFields);
        writeNodes(GraphField::Node, graph);
        writer_.textUnlessEmpty(GraphField::Name, graph.name);
        for (const auto& [value, tensor] : *graph.initializers) {
            writer_.message(tensor->sparse ? GraphField::SparseInitializer
                                           : GraphField::Initializer,
                            [&] { tensors_.write(writer_, *tensor, nameOf(value)); });
        }
        writeDeclarations(GraphField::Input, *graph.inputs);
        writeDeclarations(GraphField::Output, *graph.outputs);
        writeDeclarations(GraphField::ValueInfo, *graph.valueInfo);
    }

    void writeFunction(const Function& function)
    {
        const Graph& body = model_.graphs[function.body];
        writer_.encoded(function.otherFields);
        writer_.textUnlessEmpty(FunctionField::Name, function.name);
        for (const Declaration& input : *body.inputs)
            writer_.text(FunctionField::Input, nameOf(input.value));
        for (const Declaration& output : *body.outputs)
            writer_.text(FunctionField::Output, nameOf(output.value));
        writeNodes(FunctionField::Node, body);
        writeOpsets(FunctionField::OpsetImport, function.opsets);
        writer_.textUnlessEmpty(FunctionField::Domain, function.domain);
        writeAttributes(FunctionField::Defaults, function.defaults);
        writeDeclarations(FunctionField::ValueInfo, *body.valueInfo);
        writer_.textUnlessEmpty(FunctionField::Overload, function.overload);
    }

    void writeNodes(WireTag field, const Graph& graph)
    {
        for (const NodeId id : *graph.nodes) {
            const Node& node = model_.nodes[id];
            writer_.message(field, [&] {
                writer_.encoded(node.otherFields);
                for (const ValueId input : node.inputs)
                    writer_.text(NodeField::Input, nameOf(input));
                for (const ValueId output : node.outputs)
                    writer_.text(NodeField::Output, nameOf(output));
                writer_.textUnlessEmpty(NodeField::Name, node.name);
                writer_.textUnlessEmpty(NodeField::OpType, node.opType);
                writeAttributes(NodeField::Attribute, node.attributes);
                writer_.textUnlessEmpty(NodeField::Domain, node.domain);
                writer_.textUnlessEmpty(NodeField::Overload, node.overload);
            });
        }
    }

    void writeAttributes(WireTag field, const std::vector<Attribute>& attributes)
    {
        for (const Attribute& attribute : attributes) {
            writer_.message(field, [&] {
                writePlainFields(writer_, attribute);
                for (const Shared<Tensor>& tensor : attribute.tensors())
                    writer_.message(tensorField(attribute, *tensor),
                                    [&] { tensors_.write(writer_, *tensor, tensor->name); });
                for (const GraphId body : attribute.graphs())
                    writer_.message(attribute.graph() ? AttributeField::Graph
                                                      : AttributeField::Graphs,
                                    [&] { writeGraph(model_.graphs[body]); });
            });
        }
    }

    void writeDeclarations(WireTag field, const std::vector<Declaration>& declarations)
    {
        for (const Declaration& declaration : declarations) {
            writer_.message(field, [&] {
                writer_.encoded(declaration.otherFields);
                writer_.textUnlessEmpty(ValueInfoField::Name, nameOf(declaration.value));
                if (declaration.storedType)
                    writer_.text(ValueInfoField::Type, *declaration.storedType);
                else if (declaration.type.category != Type::Category::Unknown)
                    writer_.message(ValueInfoField::Type,
                                    [&] { writeType(writer_, declaration.type); });
            });
        }
    }

    const Model& model_;
    TensorWriter& tensors_;
    WireWriter writer_;
};

} // namespace

WireWriter encodeModel(const Model& model, TensorWriter& tensors)
{
    return ModelEncoder(model, tensors).encode();
}

Result<std::string> modelBytes(const Model& model, TensorWriter tensors)
{
    return attempt([&] {
        const WireWriter encoded = encodeModel(model, tensors);
        if (encoded.size() > largestProtobuf)
            refuse("With its weights inside, the model is larger than ONNX's limit of 2 GB");
        return encoded.toString();
    });
}

} // namespace fixpoint
