#include "core/analysis/numbers/verify.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/diagnosis.h"
#include "core/run/runner.h"
#include "core/run/sample_inputs.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class TodaysExportsTest : public QObject {
    Q_OBJECT

private slots:
    void sizesFromData_data()
    {
        addRuleColumns();
        addRule("a computed length keeps its name", 17, "(int64 n) <int64 z = {0}, int64 o = {1}>",
                "r = Range (z, n, o)  y = Concat <axis = 0> (r, r)", R"(y: int64[2*"r:0"])");
        addRule("a shape that is fed", 17, "(int64[2] s)", "y = ConstantOfShape (s)",
                "y: float32[y:0, y:1]");
        addRule(
            "outputs that choose alike share a name", 17, "(bool c, float[P] p, float[S] s)",
            "k, v, w = If (c) <then_branch = t () => (a, b, d) { a = Neg (p)  b = Abs (p)  d = Abs "
            "(s) }, else_branch = e () => (f, g, h) { f = Neg (s)  g = Abs (s)  h = Abs (p) }>",
            "k: float32[k:0]; v: float32[k:0]; w: float32[w:0]");
    }

    void sizesFromData() { checkRule(); }

    void aSizeThatAnErrorHidesGetsNoName()
    {
        const Analysis analysis =
            analyse(modelFrom("g () => (y) <int64[2] a = {1, 2}, int32[2] b = {1, 2}> { s = Add "
                              "(a, b)  y = ConstantOfShape (s) }"));
        QCOMPARE(toString(analysis.type(analysis.index().findValue("y"))), "float32[?, ?]");
    }

    void constantsMayShareAName()
    {
        QCOMPARE(describeInference(analyse(modelFrom(R"(g (float[2] x) => (y) {
            [n] a = Constant <value_float = 1.0> ()  [n] b = Constant <value_float = 2.0> ()
            [n] y = Sum (x, a, b) })"))),
                 "y: float32[2]");
    }

    void irVersion14Runs()
    {
        const Model model = modelFrom(
            R"(<ir_version: 14, opset_import: ["" : 17]> g (float[1] x) => (float[1] y) { y = Neg (x) })");
        QCOMPARE(describeInference(analyse(model)), "y: float32[1]");
        const NamedTensors outputs = must(runModel(
            model, {{"x", tensorOfReals(DType::Float32, {1}, std::array{2.0})}}, context()));
        QCOMPARE(must(realsOf(outputs.at("y"))), std::vector{-2.0});
        QVERIFY(must(verify(model, {}, context())).notes.at(0).contains("run as IR version 13"));
    }

    void aMergedDecoderKeepsItsCrossCache()
    {
        const NamedTensors next = must(nextInputs(
            {{"past_key_values.0.encoder.key", tensorOfReals(DType::Float32, {1}, std::array{7.0})},
             {"use_cache_branch", tensorOfReals(DType::Bool, {1}, std::array{0.0})}},
            {{"present.0.encoder.key", tensorOfRaw(DType::Float32, {0}, "")}}));
        QCOMPARE(must(realsOf(next.at("past_key_values.0.encoder.key"))), std::vector{7.0});
        QCOMPARE(must(realsOf(next.at("use_cache_branch"))), std::vector{1.0});
    }

    void openChannelsAreBound()
    {
        const Analysis analysis =
            analyse(modelFrom("g (float[1,c,2,2] x) => (float[1,1,2,2] y) <float[1,3,1,1] w "
                              "= {1, 2, 3}> { [stem] y = Conv (x, w) }"));
        const std::vector<Fix> fixes =
            diagnose(analysis, analysis.problems().front(), {}, {}).fixes;
        QCOMPARE(fixes.at(0).title, "Bind c to 3");
        QVERIFY(fixes[0].isSure);
        QVERIFY(std::ranges::none_of(
            fixes, [](const Fix& fix) { return fix.edits.at(0).as<DeleteNodes>(); }));
    }
};

FIXPOINT_SUITE(TodaysExportsTest)
#include "todays_exports_test.moc"
