#include "core/diff/diff.h"
#include "core/edit/fragment.h"
#include "core/io/onnx_text.h"
#include "core/script/script.h"
#include "core/transform/catalogue.h"
#include "core/transform/paste.h"
#include "core/transform/simplify/simplify.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model chain()
{
    return modelFrom(R"(g (float[N,2,3] x) => (float[N,3,2] y) <float k = {2}> {
        [scale] a = Mul (x, k)
        [turn] b = Transpose <perm = [0,2,1]> (a)
        [act] y = Relu (b) })");
}

} // namespace

class EditsTest : public QObject {
    Q_OBJECT

private slots:
    void aNodeInsertedInABodyServesOnlyThatBody()
    {
        const ModelIndex index(
            edited(modelFrom(R"(g (float[2] x, bool c) => (y) { [choose] y = If (c) <
                then_branch = t () => (a) { a = Relu (x) }, else_branch = e () => (b) { b = Neg (x) }> })"),
                   R"({"op": "insert_node", "value": "x", "operator": "Abs",
                "graph": {"node": "choose", "attribute": "then_branch"}})"));
        const Model& model = index.model();
        const auto producerOf = [&](ValueId value) -> const Node& {
            return model.nodes[index.definition(value).producer];
        };
        const Node& relu = producerOf(index.findValue("a"));
        QVERIFY(producerOf(relu.input(0)).is("Abs"));
        QVERIFY(producerOf(relu.input(0)).graph == relu.graph);
        QVERIFY(producerOf(index.findValue("b")).input(0) == index.findValue("x"));
    }

    void aFunctionWithoutOutputsCannotStandOnAnEdge()
    {
        const Model model = modelFrom(R"(<ir_version: 8, opset_import: ["" : 17, "own" : 1]>
            g (float[2] x) => (y) { y = Neg (x) }
            <domain: "own", opset_import: ["" : 17]> sink (u) => () { v = Abs (u) })");
        VERIFY_CONTAINS(
            errorOf(tryEdits(
                model,
                R"({"op": "insert_node", "value": "x", "operator": "sink", "domain": "own"})")),
            "'sink' has no output");
    }

    void wiring_data()
    {
        QTest::addColumn<QString>("edits");
        QTest::addColumn<QString>("expected");
        QTest::newRow("operator") << R"({"op": "set_operator", "node": "act", "operator": "Tanh"})"
                                  << "a = Mul(x, k); b = Transpose(a); y = Tanh(b)";
        QTest::newRow("connect sorts again")
            << R"({"op": "connect", "node": "turn", "input": 0, "value": "x"}, {"op": "connect", "node": "scale", "input": 0, "value": "b"})"
            << "b = Transpose(x); a = Mul(b, k); y = Relu(b)";
        QTest::newRow("rename") << R"({"op": "rename_value", "value": "a", "name": "größe 1"})"
                                << "größe 1 = Mul(x, k); b = Transpose(größe 1); y = Relu(b)";
        QTest::newRow("add")
            << R"({"op": "add_node", "operator": "Neg", "inputs": ["a"]})"
            << "a = Mul(x, k); b = Transpose(a); y = Relu(b); Neg_output_0 = Neg(a)";
        QTest::newRow("insert")
            << R"({"op": "insert_node", "value": "a", "operator": "Neg"})"
            << "a = Mul(x, k); Neg_output_0 = Neg(a); b = Transpose(Neg_output_0); y = Relu(b)";
        QTest::newRow("insert before an output")
            << R"({"op": "insert_node", "value": "y", "operator": "Neg"})"
            << "a = Mul(x, k); b = Transpose(a); y_before_Neg = Relu(b); y = Neg(y_before_Neg)";
        QTest::newRow("delete") << R"({"op": "delete_nodes", "nodes": ["turn"]})"
                                << "a = Mul(x, k); y = Relu(b)";
        QTest::newRow("delete and reconnect keeps the output's name")
            << R"({"op": "delete_nodes", "nodes": ["act", "turn"], "reconnect": true})"
            << "y = Mul(x, k)";
        QTest::newRow("delete all and reconnect")
            << R"({"op": "delete_nodes", "nodes": ["scale", "turn", "act"], "reconnect": true})"
            << "y = Identity(x)";
        QTest::newRow("delete after")
            << R"({"op": "delete_after", "value": "a"})" << "a = Mul(x, k)";
        QTest::newRow("redirect") << R"({"op": "redirect", "value": "a", "with": "x"})"
                                  << "a = Mul(x, k); b = Transpose(x); y = Relu(b)";
        QTest::newRow("paste nodes")
            << R"j({"op": "paste", "model": "c = Abs (a)  b = Neg (c)"})j"
            << "a = Mul(x, k); b = Transpose(a); y = Relu(b); c = Abs(a); b_1 = Neg(c)";
        QTest::newRow("own constant")
            << R"({"op": "connect_constant", "node": "scale", "input": 1, "tensor": {"dtype": "float32", "values": [1, 2, 3]}})"
            << "a = Mul(x, scale_B); b = Transpose(a); y = Relu(b)";
    }

    void wiring()
    {
        QFETCH(QString, edits);
        QFETCH(QString, expected);
        COMPARE_TEXT(wiringOf(edited(chain(), edits.toStdString())), expected);
    }

    void ports_data()
    {
        QTest::addColumn<QString>("edits");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a stale output is rewritten")
            << R"({"op": "remove_attribute", "node": "turn", "name": "perm"})"
            << "x: float32[N, 2, 3] -> y: float32[3, 2, N]";
        QTest::newRow("input type")
            << R"({"op": "set_type", "value": "x", "type": "float32[5, 7, 3]"})"
            << "x: float32[5, 7, 3] -> y: float32[5, 3, 7]";
        QTest::newRow("expose and reorder")
            << R"({"op": "add_output", "value": "a", "name": "scaled"}, {"op": "move_port", "side": "output", "value": "scaled", "position": 0})"
            << "x: float32[N, 2, 3] -> scaled: float32[N, 2, 3], y: float32[N, 3, 2]";
        QTest::newRow("add and remove")
            << R"({"op": "add_input", "name": "z", "type": "bool[]"}, {"op": "remove_port", "side": "output", "value": "y"})"
            << "x: float32[N, 2, 3], z: bool[] -> ";
        QTest::newRow("extract from the middle")
            << R"({"op": "extract", "inputs": ["a"], "outputs": ["b"]})"
            << "a: float32[N, 2, 3] -> b: float32[N, 3, 2]";
    }

    void ports()
    {
        QFETCH(QString, edits);
        QFETCH(QString, expected);
        COMPARE_TEXT(portsOf(edited(chain(), edits.toStdString())), expected);
    }

    void refusals_data()
    {
        QTest::addColumn<QString>("edits");
        QTest::addColumn<QString>("expected");
        QTest::newRow("position")
            << R"({"op": "simplify"}, {"op": "rename_node", "node": "gone", "name": "a"})"
            << R"(edit 2 of 2 fails: in "node", the model has no node called 'gone')";
        QTest::newRow("misspelled op")
            << R"({"op": "simplfy"})" << R"('simplfy' is no op; the nearest is "simplify")";
        QTest::newRow("unknown key")
            << R"({"op": "bind", "dim": {}})" << "it has the unknown key 'dim'";
        QTest::newRow("missing key")
            << R"({"op": "connect", "node": "act"})" << R"(it needs "input")";
        QTest::newRow("null in a list")
            << R"({"op": "delete_nodes", "nodes": [null]})" << "the list holds null";
        QTest::newRow("not an object") << "3" << R"(it needs "op")";
        // The script and its list of edits are two levels.
        QTest::newRow("16 deep") << QString(14, '[') + "1" + QString(14, ']') << R"(it needs "op")";
        QTest::newRow("17 deep") << QString(15, '[') + "1" + QString(15, ']')
                                 << "it is nested more than 16 deep";
        QTest::newRow("syntax") << "{" << "it is not valid JSON: parse error at line 1";
        QTest::newRow("name taken") << R"({"op": "rename_value", "value": "a", "name": "b"})"
                                    << "Another value is called 'b'";
        QTest::newRow("tensor size")
            << R"({"op": "set_constant", "value": "k", "tensor": {"dtype": "float32", "dims": [3], "values": [1]}})"
            << "the dims [3] do not fit 1 value";
        QTest::newRow("huge position")
            << R"({"op": "connect", "node": "act", "input": 99999999999, "value": "a"})"
            << "at most 100000 inputs";
        QTest::newRow("bad paste")
            << R"({"op": "paste", "model": "c = Abs (a)\n d = = "})" << "at line 2";
        QTest::newRow("unknown size")
            << R"({"op": "bind", "dims": {"M": 2}})" << "No input has a size called 'M'";
    }

    void refusals()
    {
        QFETCH(QString, edits);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(errorOf(tryEdits(chain(), edits.toStdString())), expected);
    }

    void scriptsFromWindowsEditorsWork()
    {
        QCOMPARE(
            must(splitScript(
                     "\xEF\xBB\xBF{\"version\": 1,\r\n\"edits\": [{\"op\": \"simplify\"}]}\r\n"))
                .size(),
            1U);
        VERIFY_CONTAINS(errorOf(splitScript(std::string("\xFF\xFE{\0\"\0", 6))), "UTF-16");
        VERIFY_CONTAINS(errorOf(splitScript(R"({"version": 2, "edits": []})")), "it has version 2");
    }

    void numbersMayBeTheTextsThatStoredScriptsHave()
    {
        const ModelIndex index(
            modelFrom("g (float[1,3,2,2] x) => (float[1,3,2,2] y) { y = Neg (x) }"));
        const auto rewritten = [&](std::string_view line) {
            return must(scriptLine(index, must(parseScriptLine(index, line))));
        };
        QCOMPARE(
            rewritten(R"({"op": "preprocess", "input": "x", "mean": "1, 2, 3", "deviation": 2})"),
            R"({"op":"preprocess","input":"x","mean":[1.0,2.0,3.0],"deviation":[2.0]})");
        QCOMPARE(
            rewritten(
                R"({"op": "add_nms", "boxes": "y", "scores": "y", "iou": "0.5", "score": "-inf"})"),
            R"({"op":"add_nms","boxes":"y","scores":"y","iou":0.5,"score":"-inf"})");
        VERIFY_CONTAINS(
            errorOf(parseScriptLine(
                index, R"({"op": "add_nms", "boxes": "y", "scores": "y", "iou": "half"})")),
            R"(in "iou", a number is needed, not "half")");
    }

    void everyOperationIsDocumented()
    {
        QVERIFY2(isCurrent("docs/transforms.md", editReference()), howToRenew);
        QVERIFY2(isCurrent("docs/patterns.md", patternReference()), howToRenew);
    }

    void aRunOfEditsNamesTheOneThatFails()
    {
        const Model model = modelFrom(
            "g (float[2] x) => (float[2] y) <float[2] a> { a = Neg (x) b = Abs (a) y = Exp (b) }");
        const std::string both =
            R"({"op": "add_output", "value": "a"}, {"op": "add_output", "value": "b"})";
        const Model exposed = edited(model, both);
        COMPARE_TEXT(portsOf(exposed),
                     "x: float32[2] -> y: float32[2], a: float32[2], b: float32[2]");
        QVERIFY(exposed.main().valueInfo->empty());
        COMPARE_TEXT(errorOf(tryEdits(model, both + R"(, {"op": "add_output", "value": "a"})")),
                     "edit 3 of 3 fails: 'a' is an output already");
    }

    void editsReachIntoBodies()
    {
        const Model model =
            edited(example("decoder_loop"),
                   R"({"op": "connect", "node": "append", "input": 1, "value": "start"})");
        COMPARE_TEXT(describeInference(analyse(model)), "cache: float32[batch, 17*prompt, 8]");
        VERIFY_CONTAINS(
            errorOf(tryEdits(model,
                             R"({"op": "connect", "node": "embed", "input": 0, "value": "seen"})")),
            "belongs to another body");
    }

    void nodesAreCopiedBetweenModelsAsText()
    {
        const Analysis source = analyse(example("decoder_loop"));
        const std::string text =
            must(modelText(fragmentOf(source, std::array{source.index().findNode("decode")})));
        const Model target = emptyModel();
        const Model pasted =
            must(apply(ModelIndex(target), Paste{.fragment = must(parseFragment(text, target))}))
                .model;
        const Model whole = edited(pasted, R"({"op": "add_output", "value": "cache"})");
        COMPARE_TEXT(portsOf(whole),
                     "start: float32[batch, prompt, 8] -> cache: float32[batch, prompt + 16, 8]");
    }

    void diffMatchesRenamedNodesByStructure()
    {
        const Model other = modelFrom(R"(g (float[N,2,3] x) => (float[N,2,3] y) <float c = {3}> {
            [n1] p = Mul (x, c)
            [n2] q = Transpose <perm = [0,1,2]> (p)
            [extra] r = Neg (q)
            [n3] y = Relu (r) })");
        QStringList found;
        for (const Difference& difference : diff(analyse(chain()), analyse(other))) {
            if (difference.what != Difference::What::Name &&
                difference.what != Difference::What::Type)
                found << QString::fromStdString(difference.text);
        }
        COMPARE_TEXT(found.join("; "),
                     "The constant 'c' was f32 = 2, and is f32 = 3; Transpose 'n2': perm was [0, "
                     "2, 1], and is [0, 1, 2]; "
                     "Neg 'extra' is added; Relu 'n3': input 0 was 'b', and is 'r'");
        QVERIFY(diff(analyse(other), analyse(other)).empty());
    }
};

FIXPOINT_SUITE(EditsTest)
#include "edits_test.moc"
