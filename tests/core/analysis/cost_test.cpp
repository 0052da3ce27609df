#include "core/analysis/cost/cost_table.h"
#include "core/ir/type_text.h"
#include "core/ops/declared_operators.h"
#include "core/report/reports.h"
#include "core/transform/target/target.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <nlohmann/json.hpp>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString unsupportedBy(const Model& model, const Target& target)
{
    QStringList texts;
    for (const Warning& each : unsupportedIn(analyse(model), target))
        texts << QString::fromStdString(each.text);
    return texts.join(" | ");
}

} // namespace

class CostTest : public QObject {
    Q_OBJECT

private slots:
    void countsMacs_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("macs");
        QTest::newRow("grouped Conv")
            << "(float[N,4,8,8] x, float[6,2,3,3] w) => (y) { y = Conv <group = 2> (x, w) }"
            << "3888*N";
        QTest::newRow("ConvTranspose")
            << "(float[N,4,5] x, float[4,2,3] w) => (y) { y = ConvTranspose (x, w) }" << "120*N";
        QTest::newRow("Gemm")
            << "(float[7,N] x, float[7,3] w) => (y) { y = Gemm <transA = 1> (x, w) }" << "21*N";
        QTest::newRow("Einsum") << "(float[N,5] x, float[5,3] w) => (y) { y = Einsum <equation = "
                                   "\"...j,jk->...k\"> (x, w) }"
                                << "15*N";
        QTest::newRow("a chain in one Einsum")
            << R"((float[8,16] a, float[16,16] b) => (y) { y = Einsum <equation = "ab,bc,cd->ad"> (a, b, b) })"
            << "4096";
        QTest::newRow("behind a computed length")
            << "(int64[n] d, float[1,64] w) => (y) <int64 z = {0}, int64 o = {1}, int64[1] a = "
               "{1}> { t = ReduceSum <keepdims = 0> (d)  r = Range (z, t, o)  c = Cast <to = 1> "
               "(r)  u = Unsqueeze (c, a)  y = MatMul (u, w) }"
            << R"(64*"r:0")";
        QTest::newRow("attention to a part of a buffer")
            << "(float[1,1,16] q, float[1,1,64,16] p, int32[1] l) => (y) <int32 t = {5}> { y = "
               "com.microsoft.GroupQueryAttention <num_heads = 1, kv_num_heads = 1> (q, q, q, p, "
               "p, l, t) }"
            << "160";
        QTest::newRow("two of eight experts")
            << "(float[T,16] x, float[T,8] r, uint8[8,32,8] up, uint8[8,16,16] down) => (y) { y = "
               "com.microsoft.QMoE <k = 2> (x, r, up, , , down) }"
            << "2048*T";
        QTest::newRow("LSTM") << "(float[S,1,3] x, float[1,8,3] w, float[1,8,2] r) => (y) { y = "
                                 "LSTM <hidden_size = 2> (x, w, r) }"
                              << "40*S";
        QTest::newRow("attention") << "(float[1,S,8] x) => (y) { y = "
                                      "com.microsoft.MultiHeadAttention <num_heads = 2> (x, x, x) }"
                                   << "16*S*S";
        QTest::newRow("a vendor's product") << "(float[7,N] x, float[7,3] w) => (y) { y = "
                                               "com.microsoft.TransposeMatMul <transA = 1> (x, w) }"
                                            << "21*N";
        QTest::newRow("beyond 64 bits")
            << "(float[2000000000,2000000000] x) => (y) { y = MatMul (x, x) }"
            << "8000000000000000000000000000";
        QTest::newRow("loop")
            << "(float[2,2] x) => (y) <int64 five = {5}> { y = Loop (five, , x) <body = b (int64 "
               "i, bool c, float[2,2] s) "
               "=> (bool d, float[2,2] t) { d = Identity (c)  t = MatMul (s, s) }> }"
            << "40";
    }

    void countsMacs()
    {
        QFETCH(QString, graph);
        QFETCH(QString, macs);
        QCOMPARE(
            toString(costOf(analyse(modelFrom("g " + graph.toStdString()))).total[Measure::Macs]),
            macs.toStdString());
    }

    void countsWhatIsRead()
    {
        const auto totalOf = [](const char* text, Measure measure) {
            return toString(costOf(analyse(modelFrom(text, 18))).total[measure]);
        };
        QCOMPARE(totalOf("g (float[1000,100] t, int64[2] i) => (y) { y = Gather (t, i) }",
                         Measure::BytesRead),
                 "816");
        QCOMPARE(totalOf("g (float[9,9] x) => (y) <int64[1] a = {1}> { y = ReduceMean (x, a) }",
                         Measure::Operations),
                 "81");
    }

    void printsASizeThatIsAssumedToBeAMultiple()
    {
        const Dim blocks(Symbol{.name = "height", .range = {1, maxNamedSize}, .divisor = 32});
        QCOMPARE(toString(Count(blocks) * Count(3)), "3*(height//32)");
    }

    void addsUpADecodersCache()
    {
        const Cost cost = costOf(analyse(modelFrom(R"(g (float[P,2] past, float[1,2] x)
            => (y, present_k, present_v) { present_k = Concat <axis = 0> (past, x)
            present_v = Neg (present_k)  y = Abs (x) })")));
        QCOMPARE(usualValue(cost.cache.value()), 16.0 * 129);
    }

    void onlyABatchIsTakenToBeOne()
    {
        QCOMPARE(usualSize({.name = "BATCH"}), 1);
        QCOMPARE(usualSize({.name = "num_patches"}), 128);
    }

    void countsResizingAndListsNodesOutsideModules()
    {
        const Analysis analysis = analyse(modelFrom(
            R"(g (float[1,1,H,2] x) => (y) <float[4] s = {1,1,2,2}> { ["/block/a"] a = Neg (x)
               ["/block/b"] b = Abs (a)  [up] y = Resize <mode = "linear"> (b, , s) })"));
        const Cost cost = costOf(analysis);
        QVERIFY(cost.unknown.empty());
        const std::vector<CostRow> rows = costOutsideModules(
            cost, analysis.index(), ModuleTree(analysis.index(), Model::mainGraph));
        QCOMPARE(rows.size(), 1UZ);
        QCOMPARE(rows[0].name, "Resize 'up'");
        QCOMPARE(toString(rows[0].figures[Measure::Operations]), "32*H");
    }

    void listsWhatIsUnknownAndFindsThePeak()
    {
        const Model model =
            modelFrom("g (float[S,2] x) => (z) <float[2,4] w = {1,2,3,4,5,6,7,8}> { "
                      "a = MatMul (x, w)  t = Transpose (a)  [\"=square\"] s = MatMul (a, t)  m = "
                      "ReduceMax (s) "
                      "[odd] z = Mystery (m) } ");
        const Cost cost = costOf(analyse(model));
        QCOMPARE(describe(cost.total[Measure::Macs]), "quadratic in S: 4*S*S + 8*S");
        QCOMPARE(toString(cost.total[Measure::WeightBytes]), "32");
        QCOMPARE(model.nameOf(cost.unknown.at(0)), "odd");
        QCOMPARE(toString(cost.peak), "4*S*S + 32*S");
        VERIFY_CONTAINS(QString::fromStdString(costAsCsv(cost, model)),
                        "\"'=square\",\"MatMul\",\"4*S*S\"");
    }

    void aTotalWithAPartMissingIsALowerBound()
    {
        const Analysis analysis =
            analyse(modelFrom(R"(g (bool c, float[2,2] x) => (y) { y = If (c) <
            then_branch = t () => (a) { m = MatMul (x, x)  a = com.microsoft.Mystery (m) },
            else_branch = e () => (b) { b = Neg (x) }> })"));
        const Cost cost = costOf(analysis);
        QCOMPARE(describe(cost.total, Measure::Macs), "at least 8");
        QCOMPARE(describe(cost.total, Measure::Parameters), "0");
        const auto total =
            nlohmann::json::parse(costReport(analysis, Format::Json).text).at("total");
        QVERIFY(total.at("is_lower_bound") == true && total.at("is_upper_bound") == false);
        QVERIFY(total.at("at_least").at(0) == "macs");
    }

    void anIfCountsByTheBranchThatIsSelectedOrByEach()
    {
        const Model model = modelFrom(R"(g (float[N,2] x, float[2,2] w) => (y) <int64 most = {10}> {
            n = Size (x)  c = Less (n, most)  y = If (c) <
            then_branch = t () => (a) { a = MatMul (x, w) },
            else_branch = e () => (b) { m = MatMul (x, w)  b = MatMul (m, w) }> })");
        const Cost open = costOf(analyse(model));
        QCOMPARE(open.branches.size(), 2UZ);
        QCOMPARE(open.branches[0].branch, "then_branch");
        QCOMPARE(toString(open.branches[0].figures[Measure::Macs]), "4*N");
        QCOMPARE(toString(open.total[Measure::Macs]), "8*N");
        const Cost selected = costOf(analyse(model, {.bindings = {{"N", 3}}}));
        QVERIFY(selected.branches.empty());
        QCOMPARE(toString(selected.total[Measure::Macs]), "12");
    }

    void aTargetOfOnesOwn()
    {
        const Target target =
            must(parseTarget("\xEF\xBB\xBFtitle the chip\r\nrank 2\r\nstatic\r\nRelu "
                             "*=float16\r\nSoftmax axis:1\r\n"));
        COMPARE_TEXT(
            unsupportedBy(modelFrom("g (float[N] x) => (y) { [r] a = Relu (x) [s] b = Softmax (a) "
                                    "[n] y = Neg (b) }"),
                          target),
            "The input 'x' is float32[N], but the chip needs static sizes | Relu 'r': the chip has "
            "no kernel of it for float32 | "
            "Softmax 's': the chip takes axis only as 1 | Neg 'n': the chip lacks the operator");
        COMPARE_TEXT(errorOf(parseTarget("Relu\nConv T=real")),
                     "in line 2, 'real' is no element type");
        VERIFY_CONTAINS(errorOf(parseTarget("Relu\nrank\u00a04")), "a no-break space");
        for (const std::string& name : builtInTargets())
            QVERIFY(must(loadTarget(name)).kernels.contains("Conv"));
    }

    void aCopyOfABuiltInTargetIsNotConfirmed()
    {
        const Target copy = must(parseTarget(asOwnTarget(must(textOfTarget("qnn")))));
        QVERIFY(standingOf(copy).contains("edited was not confirmed"));
    }

    void anOutputThatNoKernelGivesRulesOutOnlyItsOwnNodes()
    {
        const Target qnn = must(loadTarget("qnn"));
        COMPARE_TEXT(unsupportedBy(modelFrom(R"(g (float[1,4,8,8] x, float[4] scale) => (y) {
        pooled = MaxPool <kernel_shape = [2,2], strides = [2,2]> (x)
        y = LayerNormalization (pooled, scale) })"),
                                   qnn),
                     "");
        VERIFY_CONTAINS(unsupportedBy(modelFrom("g (float[1,4,8,8] x) => (y, at) { y, at = MaxPool "
                                                "<kernel_shape = [2,2]> (x) }"),
                                      qnn),
                        "Indices");
    }

    void adaptMakesItRun()
    {
        const Model model = modelFrom(
            "g (bool[2] c, bool[2] a, bool[2] b) => (bool[2] y) { [pick] y = Where (c, a, b) }");
        VERIFY_CONTAINS(unsupportedBy(model, must(loadTarget("onnxruntime-cpu"))),
                        "has no kernel of it for bool");
        const Model adapted =
            edited(model, "{\"op\": \"adapt\", \"target\": \"onnxruntime-cpu\"} ");
        COMPARE_TEXT(
            comparisonOf(adapted, modelFrom("g (bool[2] c, bool[2] a, bool[2] b) => (y) { p = And "
                                            "(c, a) n = Not (c) q = And (n, b) y = Or (p, q) }")),
            "same");
    }

    void aDeclaredOperatorIsInferredAndCosted()
    {
        const InferenceOptions options{
            .operators = must(withDeclaredOperators(
                builtInOperators(), "# Ours\nour.Fold(X: T[N, C, H], W: T[C]) -> (Y: T[N, k*C, "
                                    "H//k], M: int64[]) macs = N*C*H\n"))};
        const auto withWidth = [&](int width) {
            return analyse(
                modelFrom(fmt::format(
                    "<ir_version: 9, opset_import: [\"\" : 17, \"our\" : 1]> "
                    "g (float[B,3,S] x, float[{}] w) => (y) {{ y, m = our.Fold <k = 2> (x, w) }} ",
                    width)),
                options);
        };
        const Analysis analysis = withWidth(3);
        QCOMPARE(toString(analysis.type(analysis.index().findValue("y"))), "float32[B, 6, S//2]");
        QCOMPARE(toString(costOf(analysis).total[Measure::Macs]), "3*B*S");
        QVERIFY(withWidth(4).hasErrors());
        COMPARE_TEXT(errorOf(withDeclaredOperators(builtInOperators(), "\na.B(X: T[N +]) -> ()")),
                     "in line 2, 'N +' is no formula");
    }
};

FIXPOINT_SUITE(CostTest)
#include "cost_test.moc"
