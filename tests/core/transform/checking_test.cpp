#include "core/io/save.h"
#include "core/script/checks.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/numbers.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString sentenceOf(const Revision& revision)
{
    return QString::fromStdString(checkOf(revision).sentence);
}

Model smallImageModel()
{
    return modelFrom(
        R"(g (float[1,3,4,4] x, float[1] gain) => (float[1,3,4] y, float[1,4,4] boxes) {
        a = Tanh (x)  [act] b = Mul (a, gain)  c = Identity (b)
        y = ReduceMean <axes = [3], keepdims = 0> (c)  boxes = ReduceMax <axes = [1], keepdims = 0> (c) })");
}

} // namespace

class CheckingTest : public QObject {
    Q_OBJECT

private slots:
    void eachTransformSaysHowItsPortsMap_data()
    {
        QTest::addColumn<QString>("edit");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* rest, const char* expected) {
            QTest::newRow(name) << QString(R"({"op": "%1"%2})").arg(name, rest) << expected;
        };
        const char* same = "Checked. The outputs are the same";
        row("simplify", "", same);
        row("set_opset", R"(, "version": 18)", same);
        row("convert_to_float16", R"(, "keep_ports": false)", same);
        row("extract", R"(, "inputs": ["a"], "outputs": ["c"])", same);
        row("split", R"(, "values": ["b"], "second": true)", same);
        row("delete_after", R"(, "value": "b")", same);
        row("fix_input", R"(, "input": "gain", "value": "2")", same);
        row("preprocess", R"(, "input": "x", "uint8": true, "channels_last": true, "mean": "127")",
            same);
        row("add_nms", R"(, "boxes": "boxes", "scores": "y")", same);
        row("make_dynamic", R"(, "inputs": ["x"], "axis": 0, "name": "batch")", same);
        row("replace", R"x(, "find": "y = Tanh (x)", "with": "y = Sin (x)")x",
            "This edit is meant to change the numbers. On random inputs, the output");
        row("rename_node", R"(, "node": "act", "name": "scale")",
            "The result was not checked. Small edits are not run.");
        row("freeze_weights", R"(, "check": false)",
            "The result was not checked. The check was switched off.");
    }

    void eachTransformSaysHowItsPortsMap()
    {
        QFETCH(QString, edit);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(sentenceOf(checkedEdits(smallImageModel(), edit.toStdString())), expected);
    }

    void aJoinIsHeldAgainstBothModels()
    {
        const TemporaryFolder folder;
        must(saveModel(modelFrom("g (float[1,3,4] y) => (float[1,3] z) { z = ReduceMax <axes = "
                                 "[2], keepdims = 0> (y) }",
                                 13),
                       folder / "second.onnx"));
        const Revision joined =
            checkedEdits(smallImageModel(), fmt::format(R"({{"op": "join", "file": "{}"}})",
                                                        (folder / "second.onnx").string()));
        VERIFY_CONTAINS(sentenceOf(joined), "Checked.");
        QVERIFY(std::ranges::contains(joined.checks.at(0)->outputs, "z", &OutputVerdict::name));
    }

    void simplifyLeavesOutOnlyTheRewriteAtFault()
    {
        // Folding rounds the weights otherwise, which a Sin of large numbers shows.
        const Model model = modelFrom(R"(g (float[64,2] x) => (y, z)
            <float[2,2] m = {123456.7, -2345678, 3456789, 45678.9}, float[2,2] n = {1, 2, 3, 4},
             float third = {0.33333}> {
            i = Identity (x)  p = MatMul (i, m)  [scale] s = Mul (p, third)  y = Sin (s)
            q = MatMul (x, n)  [mild] r = Mul (q, third)  z = Neg (r) })");
        const Revision result = checkedEdits(model, R"({"op": "simplify"})");
        VERIFY_CONTAINS(sentenceOf(result), "Checked.");
        QCOMPARE(wiringOf(result.model).remove(QRegularExpression(R"(\w+ = |\(.*?\))")),
                 "MatMul; Mul; Sin; MatMul; Neg");
        QCOMPARE(result.lines, {R"({"op":"simplify","skip":["fold factor at scale"]})"});
        // A recovery replays that line without a check.
        COMPARE_TEXT(wiringOf(edited(model, result.lines[0])), wiringOf(result.model));
    }

    void float16KeepsMoreInFloat32()
    {
        const Revision result = checkedEdits(overflowing(), R"({"op": "convert_to_float16"})");
        VERIFY_CONTAINS(sentenceOf(result), "Checked.");
        COMPARE_TEXT(comparisonOf(result.model, overflowing()), "same");
        VERIFY_CONTAINS(QString::fromStdString(result.lines.at(0)), R"("overflows":["b"])");
    }

    void aBatchThatMixesSamplesDiffers()
    {
        const std::string rest = "x) => (y) <int64 first = {0}> { y = CumSum (x, first) }";
        const Judgement found = judge(
            modelFrom("g (float[batch,3] " + rest),
            {.against = modelFrom("g (float[1,3] " + rest), .ports = {.stacking = Stacking{{"x"}}}},
            context());
        QVERIFY(found.verdict() == Verdict::Differs);
        VERIFY_CONTAINS(QString::fromStdString(found.reason),
                        "On three samples at once, the output 'y' differs");
    }

    void aSingleNumberBecomesOneForEachSample()
    {
        const Model model =
            modelFrom("g (float[1,3] x) => (y) { y = ReduceSum <keepdims = 0> (x) }");
        VERIFY_CONTAINS(
            sentenceOf(checkedEdits(
                model, R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "batch"})")),
            "Checked.");
    }

    void anotherAxisThanTheBatchIsNeverCalledChecked()
    {
        VERIFY_CONTAINS(
            sentenceOf(checkedEdits(
                smallImageModel(),
                R"({"op": "make_dynamic", "inputs": ["x"], "axis": 3, "name": "width"})")),
            "not checked. The outputs are the same where 'width' is 4");
    }

    void float16HasToRunWithoutTheJudgesCasts()
    {
        const Model model = modelFrom(R"(g (float[4] x, float[2] u) => (y) <int64[2] i = {1, 1}> {
            y = ScatterElements <reduction = "add"> (x, i, u) })");
        const Revision result = checkedEdits(model, R"({"op": "convert_to_float16"})");
        VERIFY_CONTAINS(sentenceOf(result), "Checked.");
        QVERIFY(runModel(result.model, judge(model, {}, context()).inputs->own, context()));
    }

    void aResultThatMayChangeMustStillRun()
    {
        const Model model =
            modelFrom(R"(g (float[4] x) => (y) <int64[1] near = {1}, int64[1] far = {9}> {
            f = Cast <to = 7> (x)  z = Sub (f, f)  i = Add (z, near)  y = Gather (x, i) })");
        VERIFY_CONTAINS(
            sentenceOf(checkedEdits(model, R"x({"op": "replace", "find": "y = Sub (x, x)",
                "with": "k = Constant <value_int = 99> () z = Sub (x, x) y = Max (z, k)", "only": "*"})x")),
            "Refused. It fails");
    }

    void whatCannotRunSaysWhy()
    {
        const Model model = modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "own" : 1]>
            g (float[2] x) => (float[2] y) { s = Sigmoid (x) a = Mul (x, s) n = Neg (a) m = Neg (n) y = own.Thing (m) })");
        const Revision result = checkedEdits(model, R"({"op": "convert_to_float16"})");
        VERIFY_CONTAINS(sentenceOf(result), "The result was not checked. ONNX Runtime cannot");
        QVERIFY(!result.refusal);
    }

    void theCheckUsesTheUsersInputs()
    {
        const Model model = modelFrom("g (float[2] x) => (y) { a = Exp (x) y = Log (a) }");
        const NamedTensors large{{"x", tensorOfReals(DType::Float32, {2}, std::array{20.0, 1.0})}};
        const Revision result =
            checkedEdits(model, R"({"op": "convert_to_float16"})", {.inputs = large});
        QVERIFY(judge(result.model, {.inputs = large, .against = model}, context()).verdict() ==
                Verdict::Same);
    }

    void aCancelledCheckGivesNoResult()
    {
        std::stop_source stop;
        Context cancelling = context(stop.get_token());
        cancelling.progress = [&](double /*share*/) { stop.request_stop(); };
        const Model endless = modelFrom(R"(g (float x) => (float y) <bool go = {1}> {
            y = Loop ("", go, x) <body = b (int64 i, bool c, float a) => (bool d, float z) {
                d = Identity (c) z = Neg (a) }> })");
        const VerifyOptions options;
        VERIFY_CONTAINS(errorOf(replayLine(ModelIndex(endless), R"({"op": "convert_to_float16"})",
                                           cancelling, &options)),
                        "cancelled");
    }
};

FIXPOINT_SUITE(CheckingTest)
#include "checking_test.moc"
