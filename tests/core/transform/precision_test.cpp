#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace fixpoint;
using namespace fixpoint::test;

class PrecisionTest : public QObject {
    Q_OBJECT

private slots:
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
        QTest::newRow("the author's region")
            << "h = Cast <to = 10> (x) up = Cast <to = 1> (h) inner = Tanh (up) down = Cast <to = "
               "10> (inner) back = Cast <to = 1> (down) y = Relu (back)"
            << "inner up";
    }

    void whatStaysFloat32()
    {
        QFETCH(QString, nodes);
        const Model source =
            modelFrom("g (float[4] x, int64[4] i) => (float[4] y) <float two = {2}, float[4] low = "
                      "{0, 0, 0, -3e38}, float tiny = {1e-12}> { " +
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
