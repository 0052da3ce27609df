#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

#include <ranges>

using namespace fixpoint;
using namespace fixpoint::test;

class PrecisionTest : public QObject {
    Q_OBJECT

private slots:
    void bfloat16FollowsTheTargetsKernels()
    {
        const Model model = modelFrom(fmt::format(
            R"(<ir_version: 7, opset_import: ["" : 12]> g (float[N,16] x) => (float[N,16] y)
            <float[16,16] w = {{{}}}, float big = {{1048576}}> {{ p = MatMul (x, w) y = Mul (p, big) }})",
            fmt::join(std::views::iota(1, 257), ", ")));
        const auto typeOf = [](const Model& converted, const char* value) {
            const Analysis analysis = analyse(converted);
            return analysis.type(analysis.index().findValue(value)).dtype;
        };
        const Revision stored =
            checkedEdits(model, R"({"op": "convert_to_float16", "bfloat16": true})");
        QVERIFY(stored.checks.at(0)->verdict() == Verdict::Same);
        QVERIFY(typeOf(stored.model, "w") == DType::BFloat16);
        QVERIFY(typeOf(stored.model, "p") == DType::Float32);

        const Revision computed = checkedEdits(
            model, R"({"op": "convert_to_float16", "bfloat16": true, "target": "tensorrt"})");
        QVERIFY(computed.checks.at(0)->ground == Ground::NoKernel);
        QVERIFY(typeOf(computed.model, "p") == DType::BFloat16);
        QVERIFY(typeOf(computed.model, "big") == DType::BFloat16);
        QVERIFY(typeOf(edited(computed.model, R"({"op": "convert_to_float32"})"), "p") ==
                DType::Float32);
    }

    void weightsThatCallersCouldOverrideBecomeConstant()
    {
        const Model model = modelFrom(
            "g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Add (x, w) }");
        COMPARE_TEXT(portsOf(edited(model, R"({"op": "convert_to_float16"})")),
                     "x: float32[2] -> y: float32[2]");
    }

    void aNodeThatMagnifiesRoundingGetsAWarning_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<bool>("isWarned");
        QTest::newRow("a logarithm") << "[last] y = Log (a)" << true;
        QTest::newRow("a duration") << "[last] y = Ceil (a)" << true;
        QTest::newRow("a phase") << "q = Div (a, x)  [last] y = Atan (q)" << true;
        QTest::newRow("a plain arc tangent") << "[last] y = Atan (a)" << false;
    }

    void aNodeThatMagnifiesRoundingGetsAWarning()
    {
        QFETCH(QString, nodes);
        QFETCH(bool, isWarned);
        const Model model = modelFrom("g (float[2] x) => (float[2] y) { a = Tanh (x) " +
                                      nodes.toStdString() + " }");
        const auto warnings = must(tryEdits(model, R"({"op": "convert_to_float16"})")).warnings;
        QCOMPARE(warnings.size(), isWarned ? 1UZ : 0UZ);
        QVERIFY(!isWarned || warnings.front().text.contains("'last'"));
    }

    void aTransposeThatTheRuntimeFusesStaysFloat32()
    {
        const Model model = modelFrom("g (float[2,3,4] x, float[4,5] w) => (y) { t = Transpose "
                                      "<perm = [1,0,2]> (x)  y = MatMul (t, w) }");
        VERIFY_CONTAINS(wiringOf(edited(model, R"({"op": "convert_to_float16"})")),
                        "t = Transpose(x)");
    }

    void whatStaysFloat32_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("expected");
        QTest::newRow("nothing") << "a = Mul (x, two) y = Relu (a)" << "";
        QTest::newRow("a sum of squares, up to the division")
            << "sq = Mul (x, x) mean = ReduceMean (sq) root = Sqrt (mean) unit = Div (x, root) y = "
               "Relu (unit)"
            << "sq mean root unit";
        QTest::newRow("a mask, up to the Softmax")
            << "masked = Add (x, low) p = Softmax (masked) y = Relu (p)" << "masked p";
        QTest::newRow("an epsilon")
            << "size = Abs (x) safe = Add (size, tiny) l = Log (safe) y = Relu (l)" << "safe l";
        QTest::newRow("an angle, back to its source")
            << "r = Relu (x) angle = Mul (r, two) wave = Sin (angle) y = Relu (wave)"
            << "wave angle";
        QTest::newRow("integers") << "f = Cast <to = 1> (i) scaled = Mul (f, x) y = Relu (scaled)"
                                  << "f scaled";
        QTest::newRow("a generator")
            << "noise = RandomUniform <shape = [4], high = 1e-6> () y = Add (x, noise)" << "noise";
        QTest::newRow("a mask that is a product")
            << "m = Relu (x) hidden = Mul (m, huge) masked = Add (x, hidden) p = Softmax (masked) "
               "y = Relu (p)"
            << "hidden masked p";
        QTest::newRow("one tiny divisor")
            << "root = Sqrt (spread) unit = Div (x, root) y = Tanh (unit)" << "root unit";
        QTest::newRow("one tiny weight") << "y = Mul (x, spread)" << "";
        QTest::newRow("one tiny weight before a square")
            << "a = Mul (x, spread) y = Pow (a, two)" << "y";
        QTest::newRow("a bound just below 1")
            << "p = Min (x, nearly) q = Sub (one, p) odds = Div (x, q) y = Tanh (odds)"
            << "p q odds";
        QTest::newRow("a tiny attribute")
            << "a = LeakyRelu <alpha = 1e-9> (x) y = Tanh (a)" << "a y";
        QTest::newRow("a large offset")
            << "raised = Add (x, far) back = Sub (raised, far) y = Tanh (back)" << "raised back";
        QTest::newRow("a depth") << "hot = OneHot (order, two, pair) y = MatMul (x, hot)" << "hot";
        QTest::newRow("a Scatter that adds")
            << R"(y = ScatterElements <reduction = "add"> (x, order, x))" << "y";
        QTest::newRow("a Scatter that only writes") << "y = ScatterElements (x, order, x)" << "";
        QTest::newRow("the author's region")
            << "h = Cast <to = 10> (x) up = Cast <to = 1> (h) inner = Tanh (up) down = Cast <to = "
               "10> (inner) back = Cast <to = 1> (down) y = Relu (back)"
            << "inner up";
    }

    void whatStaysFloat32()
    {
        QFETCH(QString, nodes);
        const Model source = modelFrom(
            "g (float[4] x, int64[4] i) => (y) <float two = {2}, float[4] low = "
            "{0, 0, 0, -3e38}, float tiny = {1e-12}, float huge = {-1e9}, float one = {1}, "
            "float nearly = {0.9999}, float far = {2000}, float[2] pair = {0, 1}, "
            "float[4] spread = {1.5, 1e-8, 0.7, 2}, int64[4] order = {1, 0, 3, 2}> { " +
            nodes.toStdString() + " }");
        const Revision half = must(tryEdits(source, R"({"op": "convert_to_float16"})"));
        QStringList kept;
        for (const Rewrite& rewrite : half.rewrites) {
            if (rewrite.pattern == "keep float32")
                kept << QString::fromStdString(source.nameOf(rewrite.node));
        }
        QTEST(kept.join(' '), "expected");
        COMPARE_TEXT(comparisonOf(half.model, source), "same");
    }

    void aFloat32NodeRoundsOnlyItsWeights()
    {
        const std::string numbers = fmt::format("{{{}}}", fmt::join(std::vector(256, 0.3), ", "));
        const ModelIndex half(
            edited(modelFrom(fmt::format(
                       R"(g (float[2,256] x) => (y) <float[256] scale = {0}, float[256] bias = {0},
               float[256] mean = {0}, float[256] variance = {0}> {{
               y = BatchNormalization (x, scale, bias, mean, variance) }})",
                       numbers)),
                   R"({"op": "convert_to_float16"})"));
        const auto storedAs = [&](const char* name) {
            return half.initializerOf(half.findValue(name))->dtype;
        };
        QVERIFY(storedAs("scale") == DType::Float16);
        QVERIFY(storedAs("mean") == DType::Float32);
        QVERIFY(storedAs("variance") == DType::Float32);
    }

    void anAttentionThatGivesItsScoresStaysFloat32()
    {
        const Model source = modelFrom(R"(g (float[1,2,3,4] x, float[3,3] m) => (y, s) {
            y, "", "", s = Attention (x, x, x, m) })",
                                       23);
        COMPARE_TEXT(wiringOf(edited(source, R"({"op": "convert_to_float16"})")), wiringOf(source));
    }

    void aMaskInputMayHoldTheLowestFloat()
    {
        const Model source =
            modelFrom("g (float[4] x, float[4] mask) => (y) { s = Add (x, mask) y = Softmax (s) }");
        VERIFY_CONTAINS(wiringOf(edited(source, R"({"op": "convert_to_float16"})")),
                        "s = Add(x, mask)");
    }

    void anOpsetWithoutCastsRises()
    {
        const Model source = modelFrom(R"(<ir_version: 4, opset_import: ["" : 5]>
            g (float[2] x) => (float[4] y) <float[2] w = {1, 2}> { y = Concat <axis = 0> (x, w) })");
        const Model half = edited(source, R"({"op": "convert_to_float16"})");
        QCOMPARE(opsetVersion(half.header->opsets, ""), 7);
        COMPARE_TEXT(comparisonOf(half, source), "same");
    }

    void usersKeepOperatorsNodesAndModules()
    {
        const Model source = modelFrom(
            R"(g (float[4] x) => (float[4] y) { ["/head/fc"] a = Neg (x) ["/header/fc"] b = Abs (a) [last] y = Tanh (b) })");
        const Revision half =
            must(tryEdits(source, R"({"op": "convert_to_float16", "keep": ["/head", "Tanh"]})"));
        QCOMPARE(fmt::format("{}", fmt::join(half.notes, " ")),
                 "A node stays float32 where it was chosen to: Neg '/head/fc', Tanh 'last'");
        VERIFY_CONTAINS(
            errorOf(tryEdits(source, R"({"op": "convert_to_float16", "keep": ["/hea"]})")),
            "no operator, node or module called '/hea'");
    }

    void theWayBackLeavesNoCast()
    {
        const Model source = modelFrom("g (float[2] x) => (float[2] y) <float[2] w = {0.5, 3}> { "
                                       "same = Cast <to = 1> (x) a = Mul (same, w) y = Relu (a) }");
        const Model back = edited(
            source,
            R"({"op": "convert_to_float16", "keep_ports": false}, {"op": "convert_to_float32"})");
        COMPARE_TEXT(wiringOf(back), "a = Mul(x, w); y = Relu(a)");
        COMPARE_TEXT(portsOf(back), portsOf(source));
        COMPARE_TEXT(comparisonOf(back, source), "same");
    }
};

FIXPOINT_SUITE(PrecisionTest)
#include "precision_test.moc"
