#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/repair/diagnosis.h"
#include "core/tensor/tensor_text.h"
#include "core/wire/onnx_fields.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

// Encodings that no usual writer makes, and that protobuf reads all the same.

namespace {

std::string part(WireTag tag, const std::string& payload)
{
    WireWriter writer;
    writer.text(tag, payload);
    return writer.toString();
}

std::string whole(WireTag tag, std::int64_t number)
{
    WireWriter writer;
    writer.integer(tag, number);
    return writer.toString();
}

std::string modelAround(const std::string& graph)
{
    return whole(ModelField::IrVersion, 8) +
           part(ModelField::Graph, part(GraphField::Name, "g") + graph) +
           part(ModelField::OpsetImport, whole(OpsetField::Version, 17));
}

/// Decodes it, writes it and decodes that, so that a test covers all three.
Model reopened(const std::string& bytes)
{
    return must(decodeModel(Bytes(must(modelBytes(must(decodeModel(Bytes(bytes), {}))))), {}));
}

std::string nodeWith(const std::string& attribute)
{
    return part(GraphField::Node, part(NodeField::Attribute, attribute));
}

const Attribute& firstAttribute(const Model& model)
{
    return model.nodes[model.main().nodes->front()].attributes.front();
}

} // namespace

class WireTest : public QObject {
    Q_OBJECT

private slots:
    void aGraphInTwoPartsIsMerged()
    {
        const auto node = [](const char* output, const char* input) {
            return part(GraphField::Node, part(NodeField::OpType, "Neg") +
                                              part(NodeField::Input, input) +
                                              part(NodeField::Output, output));
        };
        const Model model =
            reopened(modelAround(node("a", "x") + part(GraphField::Name, "first")) +
                     part(ModelField::Graph, "") +
                     part(ModelField::Graph, node("y", "a") + part(GraphField::Name, "last")));
        COMPARE_TEXT(wiringOf(model), "a = Neg(x); y = Neg(a)");
        QCOMPARE(model.main().name, "last");
    }

    void aTypeInPartsIsMerged()
    {
        const auto type = [](const std::string& fields) {
            return part(ValueInfoField::Type, part(TypeField::Tensor, fields));
        };
        const auto axis = [](const std::string& dim) {
            return part(TensorTypeField::Shape, part(ShapeField::Dim, dim));
        };
        const std::string input =
            part(ValueInfoField::Name, "x") + type(whole(TensorTypeField::DataType, 7)) +
            type(axis(part(DimField::Name, "N")) + axis(whole(DimField::Number, 3)));
        COMPARE_TEXT(portsOf(reopened(modelAround(part(GraphField::Input, input)))),
                     "x: int64[N, 3] -> ");
    }

    void aTensorAndABodyInPartsAreMerged()
    {
        const std::string header = whole(TensorField::DataType, 7) + whole(TensorField::Dims, 2);
        const Model constant = reopened(modelAround(
            nodeWith(part(AttributeField::Tensor, header + whole(TensorField::Int64Data, 5)) +
                     part(AttributeField::Tensor, whole(TensorField::Int64Data, 6)))));
        QCOMPARE(must(tensorText(*firstAttribute(constant).tensor())), "[5, 6]");
        const std::string half = part(AttributeField::Graph, part(GraphField::Node, ""));
        const Model owner = reopened(modelAround(nodeWith(half + half)));
        QCOMPARE(owner.graphs[firstAttribute(owner).graph()].nodes->size(), 2U);
    }

    void groupsAndOtherWireTypesAreSkippedAndKept()
    {
        // Field 7 as a group, with a varint and a group inside.
        const std::string group = "\x3b\x08\x01\x13\x14\x3c";
        const std::string odd = group + whole(varintTag(7), 5) + part(delimitedTag(1), "text");
        const std::string name = part(GraphField::Name, "g") + whole(varintTag(2), 9);
        const Model model = reopened(modelAround(name) + odd);
        QCOMPARE(model.header->irVersion, 8);
        QCOMPARE(model.main().name, "g");
        QCOMPARE(model.header->otherFields, odd);
        for (const std::string& broken : {std::string("\x3c"), std::string("\x3b\x14"),
                                          std::string("\x3b"), std::string(100'000, '\x3b')})
            QVERIFY(!decodeModel(Bytes(modelAround(name) + broken), {}));
    }

    void anAttributeHasTheValueOfItsType()
    {
        const Model model = reopened(modelAround(
            nodeWith(whole(AttributeField::Int, 3) + part(AttributeField::String, "") +
                     whole(AttributeField::Type, static_cast<int>(AttributeType::Int)))));
        QCOMPARE(valueText(firstAttribute(model)), "3");
    }

    void aModelWithoutImportsHasOneErrorAndAFix()
    {
        Model model = modelFrom(R"(<ir_version: 8> g (float[1,2] x) => (float[1] y) {
            a = Neg (x) b = Abs (x) c = Add (a, b)
            y = ReduceMean <axes = [1], keepdims = 0> (c) })");
        const Analysis analysis = analyse(reopened(must(modelBytes(model))));
        COMPARE_TEXT(describeInference(analysis),
                     "error: The model imports no opset, so its file may be cut short");
        // From opset 18 on, `axes` is an input.
        const Fix fix = diagnose(analysis, analysis.problems().front()).fixes.at(0);
        QCOMPARE(fix.title, "Import opset 17");
        COMPARE_TEXT(
            describeInference(analyse(must(apply(analysis.index(), fix.edits.at(0))).model)),
            "y: float32[1]");
    }

    void dataInTheFieldOfAnotherTypeIsAnError()
    {
        const auto inference = [](std::int64_t count, const std::string& data) {
            return describeInference(analyse(reopened(
                modelAround(part(GraphField::Initializer,
                                 part(TensorField::Name, "w") + whole(TensorField::DataType, 1) +
                                     whole(TensorField::Dims, count) + data)))));
        };
        for (const std::size_t count : {1U, 1000U}) {
            VERIFY_CONTAINS(
                inference(count, part(packed(TensorField::Int32Data), std::string(count, '\x01'))),
                "A tensor of float32 needs its data in float_data, but has it in "
                "int32_data");
        }
        // A runtime looks at the right field only.
        COMPARE_TEXT(inference(1, whole(TensorField::Int32Data, 1) +
                                      part(packed(TensorField::FloatData), "abcd")),
                     "");
    }
};

FIXPOINT_SUITE(WireTest)
#include "wire_test.moc"
