#include "core/edit/wiring_edits.h"
#include "core/io/save.h"
#include "core/rewrite/pattern_text.h"
#include "core/support/process.h"
#include "core/transform/replace.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class AllLayersTest : public QObject {
    Q_OBJECT

private slots:
    void aSelectionBecomesAPattern()
    {
        const ModelIndex index(modelFrom(R"(g (float[2,2] x) => (y) <float two = {2}> {
            [p] p = Pow (x, two)  [s] y = Softmax <axis = 0> (p) })"));
        const std::array nodes{index.findNode("s"), index.findNode("p")};
        VERIFY_CONTAINS(QString::fromStdString(patternLike(index, nodes)), "Constant");
        COMPARE_TEXT(QString::fromStdString(patternLike(index, nodes, {true, true})),
                     "v3 = Pow (v1, v2)\nv4 = Softmax <axis: int = @axis1> (v3)");
    }

    void onlyTheChosenMatchesAreReplaced()
    {
        const QString wiring = wiringOf(edited(gatedLayers(3), R"json({"op": "replace",
            "find": "s = Sigmoid (x) y = Mul (x, s)", "with": "Relu", "except": ["/layers.1/Mul"]})json"));
        VERIFY_CONTAINS(wiring, "g0 = Relu(p0)");
        VERIFY_CONTAINS(wiring, "g1 = Mul(s1, p1)");
        VERIFY_CONTAINS(wiring, "g2 = Relu(p2)");
    }

    void anEditIsRepeatedInEachLayer_data()
    {
        QTest::addColumn<QString>("edit");
        QTest::newRow("operator")
            << R"({"op": "set_operator", "node": "/layers.#/Sigmoid", "operator": "Tanh"})";
        QTest::newRow("insertion") << R"({"op": "insert_node", "value": "g#", "operator": "Abs"})";
        QTest::newRow("deletion")
            << R"({"op": "delete_nodes", "nodes": ["/layers.#/Sigmoid"], "reconnect": true})";
        QTest::newRow("wiring")
            << R"({"op": "connect", "node": "/layers.#/Add", "input": 1, "value": "s#"})";
    }

    void anEditIsRepeatedInEachLayer()
    {
        QFETCH(QString, edit);
        const auto inLayer = [&](const Model& model, int layer) {
            return edited(model, QString(edit).replace('#', QString::number(layer)).toStdString());
        };
        const Model model = gatedLayers(3);
        const ModelIndex first(inLayer(model, 0));
        const Model all =
            must(revise(first, must(repetitionsOf(ModelIndex(model), first, true)))).model;
        COMPARE_TEXT(comparisonOf(all, inLayer(inLayer(first.model(), 1), 2)), "same");
    }

    void scriptsAddressNodesByGlobAndPattern()
    {
        const Model model = gatedLayers(2);
        QCOMPARE(
            wiringOf(
                edited(
                    model,
                    R"({"op": "set_operator", "node": {"glob": "/layers.*/Sigmoid"}, "operator": "Erf"})"))
                .count("Erf"),
            2);
        QCOMPARE(
            wiringOf(
                edited(
                    model,
                    R"json({"op": "delete_nodes", "nodes": {"pattern": "p = MatMul (a, b) s = Sigmoid (p)"}, "reconnect": true})json"))
                .count("Sigmoid"),
            0);
        VERIFY_CONTAINS(
            errorOf(tryEdits(model, R"({"op": "delete_nodes", "nodes": {"glob": "x*"}})")),
            "no node fits");
    }

    void aGlobReachesNamesakesAndCanBeRecovered()
    {
        const ModelIndex index(modelFrom(R"(g (bool c, float[2] x) => (float[2] y) {
            y = If (c) <then_branch = a () => (float[2] t) { t = Relu (x) },
                        else_branch = b () => (float[2] t) { t = Relu (x) }> })"));
        const Model model =
            must(replayLine(index,
                            R"({"op": "set_operator", "node": {"glob": "t"}, "operator": "Erf"})",
                            {}))
                .model;
        for (const GraphId branch : model.nodes[model.main().nodes->front()].bodies())
            QCOMPARE(model.nodes[model.graphs[branch].nodes->front()].opType, "Erf");
    }

    void aScriptTellsOverloadsApart()
    {
        const Model model = modelFrom(R"(<ir_version: 10, opset_import: ["" : 21, "d" : 1]>
            g (float[2] x) => (float[2] y, float[2] z) { y = d.f:one (x) z = d.f:two (x) }
            <domain: "d", overload: "one", opset_import: ["" : 21]> f (p) => (r) { r = Relu (p) }
            <domain: "d", overload: "two", opset_import: ["" : 21]> f (p) => (r) { r = Tanh (p) })");
        const GraphId first = model.functions->front().body;
        const Edit add = AddNode{
            .opType = "Neg", .inputs = {model.graphs[first].inputs->front().value}, .graph = first};
        const Revision recorded = must(revise(ModelIndex(model), std::array{add}));
        QCOMPARE(must(replay(model, recorded.lines)).model.graphs[first].nodes->size(), 2UZ);
    }

    void halvesJoinAcrossOpsets()
    {
        const TemporaryFolder folder;
        const Model model = gatedLayers(3);
        const Model second = edited(
            model,
            R"({"op": "split", "values": ["x2"], "second": true}, {"op": "set_opset", "version": 20})");
        COMPARE_TEXT(
            portsOf(second),
            "past2: float32[P, 2], x2: float32[B, 2] -> y: float32[B, 2], present2: float32[T, 2]");
        must(saveModel(second, folder / "second.onnx"));
        const Model joined = edited(
            model,
            fmt::format(R"({{"op": "split", "values": ["x2"]}}, {{"op": "join", "file": "{}"}})",
                        (folder / "second.onnx").string()));
        QCOMPARE(joined.main().outputs->size(), 4U);
        COMPARE_TEXT(comparisonOf(joined, model), "same");
    }

    void aLayerGoesWithItsCache()
    {
        const Model model =
            edited(gatedLayers(3), R"({"op": "drop_layers", "layers": ["/layers.1"]})");
        VERIFY_CONTAINS(wiringOf(model), "p2 = MatMul(x1, w2)");
        QVERIFY(!portsOf(model).contains("past1") && !portsOf(model).contains("present1"));
        QCOMPARE(model.main().initializers->size(), 2U);
    }

    void neighbouringLayersGoTogether()
    {
        const Model model = edited(
            gatedLayers(4), R"({"op": "drop_layers", "layers": ["/layers.2/", "/layers.1"]})");
        VERIFY_CONTAINS(wiringOf(model), "p3 = MatMul(x1, w3)");
        QCOMPARE(model.main().initializers->size(), 2U);
    }
};

FIXPOINT_SUITE(AllLayersTest)
#include "all_layers_test.moc"
