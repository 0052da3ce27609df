#include "core/diff/diff.h"
#include "core/edit/attribute_entry.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/ir/attribute_text.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model withPlugin()
{
    return modelFrom(
        "g (float[2] x) => (float[2] y) { a = Neg (x) [plugin] y = com.microsoft.Plugin (a) }");
}

Model savedAndOpened(const Model& model)
{
    return must(decodeModel(Bytes(must(modelBytes(model))), std::nullopt));
}

const Attribute& settingIn(const Model& model)
{
    return *model.nodes[ModelIndex(model).findNode("plugin")].attribute("setting");
}

QString describe(const Attribute& attribute)
{
    std::string text = fmt::format("{}: {}", toString(attribute.type), valueText(attribute));
    for (const Shared<Tensor>& tensor : attribute.tensors())
        text += fmt::format(", {} in {}", must(tensorText(elementsOf(*tensor))),
                            *elementCount(*tensor));
    return QString::fromStdString(text);
}

} // namespace

class AttributesTest : public QObject {
    Q_OBJECT

private slots:
    void everyTypeIsTypedSavedAndReplayed_data()
    {
        using enum AttributeType;
        QTest::addColumn<int>("type");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](AttributeType type, const char* text, const char* expected) {
            QTest::newRow(expected) << static_cast<int>(type) << text << expected;
        };
        row(Int, "3", "int: 3");
        row(Ints, "1 2", "list of ints: [1, 2]");
        row(Float, "0.5", "float: 0.5");
        row(Floats, "", "list of floats: []");
        row(String, "@home", "string: @home");
        row(Strings, "a, b", R"(list of strings: ["a", "b"])");
        row(Tensor, "int32[2] = 1, 0", "tensor: int32[2], [1, 0] in 2");
        row(Tensors, "1, 2; [0.5]", "list of tensors: 2 tensors, [1, 2] in 2, [0.5] in 1");
        row(SparseTensor, "float32[2, 2] = 0, 7, 0, 8",
            "sparse tensor: float32[2, 2], [0, 7, 0, 8] in 2");
        row(SparseTensors, "0, 1; [0]", "list of sparse tensors: 2 tensors, [0, 1] in 1, [0] in 0");
        row(SparseTensors, "", "list of sparse tensors: 0 tensors");
        row(TypeProto, "bool[n]", "type: bool[n]");
        row(TypeProtos, "bool[n, 2]; sequence<int64[]>",
            "list of types: bool[n, 2]; sequence<int64[]>");
        row(Graph, "", "graph: graph");
        row(Graphs, "", "list of graphs: 1 graph");
    }

    void everyTypeIsTypedSavedAndReplayed()
    {
        QFETCH(int, type);
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const ModelIndex index(withPlugin());
        const Edit edit =
            must(editForAttributeText(index.model(), index.findNode("plugin"), "setting",
                                      static_cast<AttributeType>(type), text.toStdString()));
        const Revision revision = must(revise(index, std::array{edit}));
        COMPARE_TEXT(describe(settingIn(savedAndOpened(revision.model))), expected);
        QVERIFY(must(modelBytes(must(replay(index.model(), revision.lines)).model)) ==
                must(modelBytes(revision.model)));
        QVERIFY(diff(analyse(revision.model), analyse(savedAndOpened(revision.model))).empty());
    }

    void aBodyInAListFollowsWhatItCaptures()
    {
        const Model model = savedAndOpened(edited(withPlugin(), R"(
            {"op": "add_body", "node": "plugin", "name": "setting", "in_list": true},
            {"op": "add_body", "node": "plugin", "name": "setting", "in_list": true},
            {"op": "add_node", "operator": "Abs", "inputs": ["x"], "graph": {"node": "plugin", "attribute": "setting", "position": 1}},
            {"op": "remove_body", "graph": {"node": "plugin", "attribute": "setting"}},
            {"op": "rename_value", "value": "x", "name": "signal"})"));
        QCOMPARE(settingIn(model).graphs().size(), 1U);
        const Node& inner = model.nodes[model.graphs[settingIn(model).graphs()[0]].nodes->at(0)];
        QCOMPARE(inner.inputs, std::vector{ModelIndex(model).findValue("signal")});
    }

    void anIfIsBuiltFromNothing()
    {
        const Model model = edited(modelFrom("g (float[N] x, bool c) => () {}"), R"(
            {"op": "add_node", "operator": "If", "inputs": ["c"], "outputs": ["y"]},
            {"op": "add_body", "node": "If", "name": "then_branch"},
            {"op": "add_body", "node": "If", "name": "else_branch"},
            {"op": "add_node", "operator": "Abs", "inputs": ["x"], "outputs": ["p"], "graph": {"node": "If", "attribute": "then_branch"}},
            {"op": "add_node", "operator": "Neg", "inputs": ["x"], "outputs": ["q"], "graph": {"node": "If", "attribute": "else_branch"}},
            {"op": "add_output", "value": "p"}, {"op": "add_output", "value": "q"}, {"op": "add_output", "value": "y"})");
        COMPARE_TEXT(describeInference(analyse(model)), "y: float32[N]");
        COMPARE_TEXT(comparisonOf(model, model), "same");
    }

    void aSparseConstantStaysSparse()
    {
        const Model model = edited(
            modelFrom("g () => (y) { y = Constant <value_int = 1> () }"),
            R"({"op": "set_constant", "value": "y", "tensor": {"dtype": "float32", "dims": [2, 3], "indices": [1, 5], "values": [7, 8]}})");
        const Attribute& value = model.nodes[NodeId{0}].attributes.at(0);
        QCOMPARE(value.name, "sparse_value");
        COMPARE_TEXT(describe(value), "sparse tensor: float32[2, 3], [0, 7, 0, 0, 0, 8] in 2");
    }

    void coordinatesBecomePositions()
    {
        Tensor tensor = tensorOfIntegers(DType::Int32, {2}, std::array<std::int64_t, 2>{7, 8});
        tensor.sparse = std::make_shared<const SparseParts>(
            std::vector<std::int64_t>{2, 3},
            tensorOfIntegers(DType::Int64, {2, 2}, std::array<std::int64_t, 4>{0, 1, 1, 2}));
        QCOMPARE(must(positionsOf(tensor)), (std::vector<std::int64_t>{1, 5}));
    }

    void aHugeSparseTensorShowsItsStoredValues()
    {
        const std::array<std::int64_t, 2> positions{3, 1LL << 40};
        const Tensor tensor =
            must(sparseTensor(must(parseTensor("7, 8", {})), {1LL << 41}, positions));
        const Tensor changed =
            must(withElements(tensor, must(withElement(elementsOf(tensor), 1, "9"))));
        QCOMPARE(must(tensorText(elementsOf(changed))), "[7, 9]");
        QCOMPARE(must(positionsOf(changed)).back(), positions.back());
    }

    void aNodeInAFunctionCanReferToItsCaller()
    {
        const ModelIndex index(modelFrom(R"(<ir_version: 8, opset_import: ["" : 17, "own" : 1]>
            g (float[2, 3] x) => (y) { y = own.flat <split = 0> (x) }
            <domain: "own", opset_import: ["" : 17]> flat <split> (u) => (v) { [inner] v = Flatten (u) })"));
        const Edit edit = must(editForAttributeText(index.model(), index.findNode("inner"), "axis",
                                                    AttributeType::Int, "@split"));
        const Model model =
            edited(index.model(), must(revise(index, std::array{edit})).lines.at(0));
        COMPARE_TEXT(describeInference(analyse(savedAndOpened(model))), "y: float32[1, 6]");
    }

    void refusals_data()
    {
        QTest::addColumn<QString>("attribute");
        QTest::addColumn<QString>("expected");
        QTest::newRow("position outside")
            << R"("value": {"dtype": "int64", "dims": [2], "indices": [2], "values": [1]})"
            << "must rise, from 0 to below 2";
        QTest::newRow("too few values")
            << R"("value": {"dtype": "int64", "dims": [2], "indices": [0, 1], "values": [1]})"
            << "the indices do not fit 1 value";
        QTest::newRow("mixed list")
            << R"("value": [{"dtype": "int64", "dims": [2], "indices": [], "values": []}, {"dtype": "int64", "values": [1]}])"
            << "both sparse and dense";
        QTest::newRow("body") << R"("type": "graph", "value": 1)" << "add_body";
        QTest::newRow("reference outside")
            << R"("type": "int", "reference": "a")" << "Only a node inside a function";
    }

    void refusals()
    {
        QFETCH(QString, attribute);
        QFETCH(QString, expected);
        const QString edit =
            R"({"op": "set_attribute", "node": "plugin", "attribute": {"name": "setting", )" +
            attribute + "}}";
        VERIFY_CONTAINS(errorOf(tryEdits(withPlugin(), edit.toStdString())), expected);
    }
};

FIXPOINT_SUITE(AttributesTest)
#include "attributes_test.moc"
