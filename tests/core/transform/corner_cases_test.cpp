#include "core/edit/wiring_edits.h"
#include "core/io/save.h"
#include "core/ir/small_floats.h"
#include "core/repair/fix.h"
#include "core/support/file.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

// Transforms on models that exporters seldom write.

using namespace fixpoint;
using namespace fixpoint::test;

class CornerCasesTest : public QObject {
    Q_OBJECT

    /// The key "file" of a script entry, for a model that is saved there.
    std::string fileWith(std::string_view text) const
    {
        must(saveModel(modelFrom(text), folder_ / "other.onnx"));
        return fmt::format(R"("file": {})",
                           nlohmann::json((folder_ / "other.onnx").string()).dump());
    }

    TemporaryFolder folder_;

private slots:
    void refusesOrWarns_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("edit");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* title, const char* model, const char* edit,
                            const char* expected) {
            QTest::newRow(title) << model << edit << expected;
        };
        row("a placeholder as a size's name", "g (float[1,4] x) => (y) { y = Relu (x) }",
            R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "None"})",
            "The size needs a name");
        row("an attribute that the caller gives",
            R"(<ir_version: 9, opset_import: ["" : 18, "l" : 1]>
               g (float[3,4] x) => (y) { y = l.F <ax = 1> (x) }
               <domain: "l", opset_import: ["" : 18]>
               F <ax> (a) => (b) { b = Softmax <axis : int = @ax> (a) })",
            R"({"op": "expand_operator", "operator": "Softmax"})", "inline the functions first");
        const nlohmann::json paste{{"op", "paste"}, {"model", R"(
            <ir_version: 8, opset_import: ["" : 14]>
            g (float[N,4] x, int64[2] s) => (z) { z = Reshape <allowzero = 1> (x, s) })"}};
        row("a paste that loses an attribute",
            R"(<ir_version: 8, opset_import: ["" : 13]>
               g (float[N,4] x, int64[2] s) => (y) { y = Relu (x) })",
            paste.dump().c_str(), "has lost allowzero");
        row("an operator in another case", "g (float[4] x) => (y) { y = HardSwish (x) }",
            R"({"op": "expand_operator", "operator": "Hardswish"})", "is spelled 'HardSwish'");
        row("a layer with two results",
            R"(g (float[4] x) => (y) { ["/l.0/a"] h0 = Relu (x)  ["/l.1/a"] r1 = Neg (h0)
               ["/l.1/b"] h1 = Abs (r1)  y = Add (h1, r1) })",
            R"({"op": "drop_layers", "layers": ["/l.1"]})", "a second result of the layer");
        row("an image that is a body's input",
            R"(g (float[1,3,8,8] x, int64 n) => (y) { y = Loop (n, "", x) <body = b
               (int64 i, bool c, float[1,3,8,8] v) => (d, w) { d = Identity (c)  w = Relu (v) }> })",
            R"({"op": "preprocess", "input": "v", "mean": "1"})", "'v' is no input");
        row("a branch that may not be taken",
            R"(g (float[2] x, bool c) => (y) { y = If (c) <then_branch = a () => (p) { p = Relu (x) },
                                                           else_branch = b () => (q) { q = Neg (x) }> })",
            R"({"op": "inline_branch", "node": "y", "condition": false})",
            "not known to be always false");
    }

    void aSizeThatTheSourceRejectsIsNotHeldAgainstPreprocessing()
    {
        const Model model = modelFrom(R"(g (float[N,3,H,W] x) => (y) <float[4] twice = {1,1,2,2}> {
            half = MaxPool <kernel_shape = [1,1], strides = [2,2]> (x)
            back = Resize (half, "", twice)  y = Concat <axis = 1> (x, back) })");
        const Revision result =
            checkedEdits(model, R"({"op": "preprocess", "input": "x", "mean": "1"})");
        QVERIFY(result.checks.at(0)->verdict() == Verdict::Same);
    }

    void refusesOrWarns()
    {
        QFETCH(QString, model);
        QFETCH(QString, edit);
        QFETCH(QString, expected);
        const Result<Revision> result =
            tryEdits(modelFrom(model.toStdString()), edit.toStdString());
        VERIFY_CONTAINS(
            result ? QString::fromStdString(fmt::to_string(fmt::join(result->remarks(), " ")))
                   : errorOf(result),
            expected);
    }

    void bothValuesOfAFlagAreCompared()
    {
        const Model model = modelFrom(R"(g (float[2] x, bool c) => (float[2] y) {
            y = If (c) <then_branch = a () => (float[2] p) { p = Relu (x) },
                        else_branch = b () => (float[2] q) { q = Neg (x) }> })");
        const Model inlined =
            edited(model, R"({"op": "inline_branch", "node": "y", "condition": true})");
        COMPARE_TEXT(comparisonOf(model, model), "same");
        VERIFY_CONTAINS(comparisonOf(inlined, model), "With 'c' at 0, the output 'y' differs");
    }

    void anInlinedBranchLeavesNoCondition()
    {
        const Model model = modelFrom(R"(g (float[2] x) => (float[2] y) <int64 two = {2}> {
            n = Size (x)  c = Equal (n, two)
            y = If (c) <then_branch = a () => (float[2] p) { p = Relu (x) },
                        else_branch = b () => (float[2] q) { q = Neg (x) }> })");
        const Revision inlined =
            must(tryEdits(model, R"({"op": "inline_branch", "node": "y", "condition": true})"));
        COMPARE_TEXT(wiringOf(inlined.model), "y = Relu(x)");
        QVERIFY(inlined.warnings.empty() && inlined.model.main().initializers->empty());
    }

    void listedWeightsDoNotBecomeInputs()
    {
        const Model old = modelFrom(R"(<ir_version: 3, opset_import: ["" : 8, "l" : 1]>
            g (float[2,3] x, int64[1] s) => (float[6] y) <int64[1] s = {6}> {
            t = Reshape (x, s)  y = l.F (t) })");
        const std::string other = fileWith(R"(<ir_version: 8, opset_import: ["" : 8, "l" : 1]>
            g (float[6] u) => (float[6] v) { v = Relu (u) }
            <domain: "l", opset_import: ["" : 8]> F (a) => (b) { b = Relu (a) })");
        for (const char* op : {"join", "add_functions"})
            QCOMPARE(
                edited(old, fmt::format(R"({{"op": "{}", {}}})", op, other)).main().inputs->size(),
                1UZ);
    }

    void aJoinedInputDropsItsDefault()
    {
        const std::string other = fileWith(R"(g (float[2] u, float[2] w) => (float[2] z)
            <float[2] w = {1, 2}> { z = Add (u, w) })");
        const Model joined =
            edited(modelFrom("g (float[2] x) => (float[2] y) { y = Relu (x) }"),
                   fmt::format(R"({{"op": "join", "connect": ["y=w"], {}}})", other));
        COMPARE_TEXT(wiringOf(joined), "y = Relu(x); z = Add(u, y)");
        QVERIFY(joined.main().initializers->empty());
    }

    void joinedOutputsTakeThePlaceOfTheirSource()
    {
        const std::string head =
            fileWith("g (float[2] h) => (float[2] logits) { logits = Abs (h) }");
        const Model joined = edited(
            modelFrom("g (float[2] x) => (float[2] h, float[2] k) { h = Relu (x)  k = Neg (x) }"),
            fmt::format(R"({{"op": "join", {}}})", head));
        COMPARE_TEXT(portsOf(joined), "x: float32[2] -> logits: float32[2], k: float32[2]");
    }

    void adaptKeepsWhatACastLikeCastsTo()
    {
        const Model model =
            modelFrom("g (float[8] x, bool[1] b) => (bool[8] y) { y = CastLike (x, b) }", 19);
        must(writeFile(folder_ / "t.target",
                       "title T\nCastLike T1=float32,uint8 T2=float32,uint8\nCast\n"));
        const nlohmann::json adapt{{"op", "adapt"}, {"target", (folder_ / "t.target").string()}};
        COMPARE_TEXT(comparisonOf(edited(model, adapt.dump()), model), "same");
    }

    void aSkippedEvaluationStartsNoRuntime()
    {
        const Model model = modelFrom(
            "g (float[2] x) => (float[2] y) <float[2] c = {1,2}> { d = Sin (c)  y = Add (x, d) }");
        const Revision result = must(
            replayLine(ModelIndex(model), R"({"op": "simplify", "skip": ["evaluate constants"]})",
                       {.runner = folder_ / "missing"}));
        QCOMPARE(fmt::to_string(fmt::join(result.notes, " ")).find("Cannot start"),
                 std::string::npos);
    }

    void aHugeNumberSaturatesANarrowFloat()
    {
        QCOMPARE(roundedTo(DType::Float8E4M3FN, -3.4e38), -448);
        QCOMPARE(roundedTo(DType::Float4E2M1, 1e20), 6);
    }

    void manyInsertionsInOneDraftLeaveTheNodesSorted()
    {
        const ModelIndex index(
            modelFrom(numbered(200, "g (float[2] x) => (|float[2] y#,|) { |y# = Neg (x)| }")));
        std::vector<Edit> edits;
        for (const NodeId reader : *index.model().main().nodes)
            edits.emplace_back(
                InsertNode{.value = index.findValue("x"), .opType = "Abs", .consumer = reader});
        const Model model = must(applyTogether(index, edits)).model;
        QCOMPARE(model.main().nodes->size(), 400UZ);
        QVERIFY(analyse(model).problems().empty());
    }
};

FIXPOINT_SUITE(CornerCasesTest)

#include "corner_cases_test.moc"
