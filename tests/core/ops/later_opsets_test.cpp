#include "core/repair/diagnosis.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/expand_operator.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class LaterOpsetsTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("Mod of floats", 28, "(float[N] x)", "y = Mod (x, x)", "y: float32[N]");
        addRule("Mod of floats before", 27, "(float[N] x)", "y = Mod (x, x)",
                "error: Mod with output 'y': fmod is 0, but must be 1 for float32");
        addRule("a shift does not round towards 0", 28, "() <int32 x = {-5}, int32 n = {1}>",
                R"(y = BitShift <direction = "RIGHT"> (x, n))", "y: int32[]");
        addRule("SpaceToDepth has a mode", 28, "(float[1,2,4,4] x)",
                R"(y = SpaceToDepth <blocksize = 2, mode = "CRD"> (x))", "y: float32[1, 8, 2, 2]");
        addRule("Cast to 6 bits", 28, "(float[N] x)", "y = Cast <to = 27> (x)",
                "y: float6_e2m3fn[N]");
        addRule("an optional of narrow floats", 28, "(bfloat16[N] x)",
                "o = Optional (x)  y = OptionalGetElement (o)", "y: bfloat16[N]");
        addRule("ReduceLogSum lost its integers", 28, "(int32[2] x)", "y = ReduceLogSum (x)",
                "error: ReduceLogSum with output 'y': input 0 (data) is int32, but must be one of "
                "float16, float32, float64, bfloat16");
        addRule("SwiGLU does not broadcast", 28, "(float[N,4] a, float[N,1] b)",
                "y = SwiGLU (a, b)",
                "error: SwiGLU with output 'y': axis 1 of input 0 (A) is 4, but must equal axis 1 "
                "of input 1 (B), which is 1");
        addRule("GeGLU is not in opset 28", 28, "(float[N] x)", "y = GeGLU (x, x)",
                "error: GeGLU with output 'y': the operator needs opset 29, but the model imports "
                "opset 28");
        addRule("new functions of each element", 29, "(float[N,2] x)",
                "a = Expm1 (x)  b = Log1p (a)  c = GeGLU (a, b)  y = LogCumSumExp <axis = -1> (c)",
                "y: float32[N, 2]");
        addRule("Gemm of a stack", 29, "(float[B,4,S] a, float[3,4] b, float[3] c)",
                "y = Gemm <transA = 1, transB = 1> (a, b, c)", "y: float32[B, S, 3]");
        addRule("Gemm of a vector", 29, "(float[4] a, float[4,3] b)",
                "y = Gemm <transA = 1> (a, b)", "y: float32[3]");
        addRule("GroupedMatMul", 29, "(float[M,4] x, float[8,3,4] w, int32[M,2] i)",
                "y = GroupedMatMul <transB = 1> (x, w, i)", "y: float32[M, 2, 3]");
        addRule("ScatterND with int32 and a mean", 29, "(float[5,2] x, int32[3,1] i, float[3,2] u)",
                R"(y = ScatterND <reduction = "mean"> (x, i, u))", "y: float32[5, 2]");
        addRule("a dilated causal convolution", 29, "(float[1,4,L] x, float[4,1,3] w)",
                "y, s = CausalConvWithState <dilation = 2> (x, w)",
                "y: float32[1, 4, L]; s: float32[1, 4, 4]");
        addRule(
            "LinearAttention with more heads of values", 29, "(float[1,T,8] q, float[1,T,18] v)",
            R"(y, s, all = LinearAttention <q_num_heads = 2, kv_num_heads = 2, v_num_heads = 6, update_rule = "linear"> (q, q, v))",
            "y: float32[1, T, 18]; s: float32[1, 6, 4, 3]; all: float32[1, T, 6, 4, 3]");
        addRule("Pack", 29, "(uint8[N,8] x)", "y = Pack <bits = 3> (x)", "y: uint8[N, 3]");
        addRule("Pack of ternary groups", 29, "(uint8[21] x)",
                "y = Pack <radix = 3, group_size = 5, output_type = 12> (x)", "y: uint32[2]");
        addRule("Unpack", 29, "(uint8[N,3] x) <int64 n = {8}>", "y = Unpack <bits = 3> (x, n)",
                "y: uint8[N, 8]");
        addRule("DequantizePacked", 29, "(uint8[36] x)",
                R"(y = DequantizePacked <format = "gguf:q4_0", shape = [2, 32]> (x))",
                "y: float32[2, 32]");
        addRule("DequantizePacked lacks bytes", 29, "(uint8[35] x)",
                R"(y = DequantizePacked <format = "gguf:q4_0", shape = [2, 32]> (x))",
                "error: DequantizePacked with output 'y': the length of the input is 35, but must "
                "equal the blocks' bytes, which is 36");
    }

    void rules() { checkRule(); }

    void aBrokenRuleOfAnUnknownOpsetGetsAWarningAndNoFix()
    {
        const Analysis analysis =
            analyse(modelFrom("g (float[2] x) => (float[7] y) { y = Relu <stretch = 1> (x) }", 40));
        QVERIFY(!analysis.hasErrors());
        QCOMPARE(toString(analysis.type(analysis.index().findValue("y"))), "float32[7]");
        QVERIFY(
            std::ranges::contains(analysis.problems(), ProblemKind::UnknownOpset, &Problem::kind));
        for (const Problem& problem : analysis.problems())
            QVERIFY(diagnose(analysis, problem, {}, {}).fixes.empty());
    }

    void sixBitsArePackedAcrossBytes()
    {
        const std::vector<double> reals{0.125, -7.5, 1, 3.5, 0.25};
        const Tensor tensor = tensorOfReals(DType::Float6E2M3, {5}, reals);
        QCOMPARE(must(rawData(tensor)), "\xc1\x8f\x58\x02");
        QCOMPARE(must(realsOf(tensor)), reals);
        QCOMPARE(must(realsOf(tensorOfRaw(DType::Float6E3M2, {1}, "\x1f"))), std::vector{28.0});
    }

    void anOlderDefinitionIsNotUsed()
    {
        const Analysis analysis = analyse(modelFrom(
            "g (float[1,2,3,4] x) => (y) { y = MeanVarianceNormalization <epsilon = 0.5> (x) }",
            29));
        VERIFY_CONTAINS(errorOf(definitionOf(analysis, analysis.model().main().nodes->front())),
                        "does not have the definition");
    }

    void aGemmOfAStackTakesNoScaleAlongAxis1()
    {
        const Model model = edited(modelFrom(R"(g (float[1,2,2] x) => (float[1,2,2] y)
            <float[2,2] w = {1,2,3,4}, float[2,1] s = {2,3}> { p = Gemm (x, w)  y = Mul (p, s) })",
                                             29),
                                   R"({"op": "simplify"})");
        QCOMPARE(model.main().nodes->size(), 2UZ);
    }

    void convertsDown_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("meaning");
        QTest::newRow("SwiGLU")
            << "(float[9] a, float[9] b) => (float[9] y) { y = SwiGLU <alpha = 2.0> (a, b) }"
            << "(float[9] a, float[9] b) => (float[9] y) { s = com.microsoft.QuickGelu <alpha = "
               "2.0> (a)  y = Mul (s, b) }";
        QTest::newRow("GatherND")
            << "(float[3] a) => (float[1] y) <int32[1,1] i = {2}> { y = GatherND (a, i) }"
            << "(float[3] a) => (float[1] y) <int64[1] i = {2}> { y = Gather (a, i) }";
        QTest::newRow("HammingWindow") << "(float[4] a) => (float[4] y) <int64 n = {4}> { w = "
                                          "HammingWindow (n)  y = Mul (a, w) }"
                                       << "(float[4] a) => (float[4] y) <float[4] w = {0.08, 0.54, "
                                          "1, 0.54}> { y = Mul (a, w) }";
    }

    void convertsDown()
    {
        QFETCH(QString, graph);
        QFETCH(QString, meaning);
        const Model converted = edited(modelFrom("g " + graph.toStdString(), 29),
                                       R"({"op": "set_opset", "version": 18})");
        COMPARE_TEXT(comparisonOf(converted, modelFrom("g " + meaning.toStdString(), 18)), "same");
    }

    void aHammingWindowKeepsItsCoefficientsOnTheWayUp()
    {
        const Model model =
            edited(modelFrom("g (int64 n) => (float[?] y) { y = HammingWindow (n) }"),
                   R"({"op": "set_opset", "version": 29})");
        QCOMPARE(model.header->irVersion, 14);
        QCOMPARE(*model.nodes[model.main().nodes->front()].attribute("alpha")->get<float>(),
                 25.0F / 46);
    }
};

FIXPOINT_SUITE(LaterOpsetsTest)
#include "later_opsets_test.moc"
