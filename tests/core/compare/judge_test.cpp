#include "core/compare/judge.h"
#include "core/compare/measure.h"
#include "core/edit/node_edits.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model graphWith(QString graph, const QString& filling)
{
    return modelFrom(("g " + graph.replace("$", filling)).toStdString());
}

QString textOf(const Judgement& judgement)
{
    return QString::fromStdString(
        fmt::format("{}: {}", toString(judgement.verdict()), judgement.reason));
}

Tensor floats(std::vector<std::int64_t> dims, const std::vector<double>& reals)
{
    return tensorOfReals(DType::Float32, std::move(dims), reals);
}

} // namespace

class JudgeTest : public QObject {
    Q_OBJECT

private slots:
    /// The two models differ in what stands for the $. The text is a pattern.
    void verdicts_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("own");
        QTest::addColumn<QString>("other");
        QTest::addColumn<QString>("expected");
        const char* plain =
            "(float[n,4] x) => (y) <float z = {0}, float six = {6}, float e = {1e-9}, "
            "float f = {1e-7}> { $ }";
        QTest::newRow("only names differ")
            << plain << "a = Neg (x) y = Exp (a)"
            << "b = Neg (x) i = Identity (b) y = Exp (i)" << "same: .*computed in the same way";
        QTest::newRow("another way to the same") << plain << "y = Relu (x)" << "y = Max (x, z)"
                                                 << "same: The outputs are the same in . trials";
        QTest::newRow("a bound that only large numbers reach")
            << plain << "y = Relu (x)"
            << "y = Clip (x, z, six)" << "differs: On (very )?large numbers";
        QTest::newRow("an epsilon that only small numbers feel")
            << plain << "q = Mul (x, x) s = Add (q, e) r = Sqrt (s) y = Div (x, r)"
            << "q = Mul (x, x) s = Add (q, f) r = Sqrt (s) y = Div (x, r)"
            << "differs: On small numbers";
        QTest::newRow("random numbers") << plain << "r = RandomNormalLike (x) y = Add (x, r)"
                                        << "q = RandomNormalLike (x) y = Add (q, x)" << "same";
        QTest::newRow("one draw for two")
            << plain << "r = RandomNormalLike (x) y = Sub (r, r)"
            << "r = RandomNormalLike (x) q = RandomNormalLike (x) y = Sub (r, q)" << "differs";
        QTest::newRow("a size of 1")
            << plain << "y = Squeeze (x)" << "y = Identity (x)"
            << R"(differs: At the least sizes, the output 'y' is float32\[4\], not float32\[1, 4\])";
        QTest::newRow("beside a mask")
            << "(float[n,4] x) => (y) <float[4] m = {0,0,0,-1e9}> { a = $ (x) y = Add (a, m) }"
            << "Neg" << "Identity" << "differs";
        QTest::newRow("scores beside boxes")
            << "(float16[1,4,9] b, float16[1,3,9] s) => (y) <float k = {640}> { f = Cast <to = 10> "
               "(k) "
               "g = Sigmoid (b) p = Mul (g, f) t = $ (s) q = Sigmoid (t) y = Concat <axis = 1> (p, "
               "q) }"
            << "Neg" << "Identity" << R"(differs: .* at \[0, [456], )";
        QTest::newRow("a mask with one sample")
            << "(float[1,s] x, int64[1,s] attention_mask) => (y) { m = Cast <to = 1> "
               "(attention_mask) y = $ }"
            << "Mul (x, m)" << "Identity (x)" << "differs: .*holes in the masks";
        QTest::newRow("integers") << "(int64[n,4] x) => (y) { c = Cast <to = 1> (x) y = $ }"
                                  << "Mul (c, c)" << "Sqrt (c)" << "differs: On varied integers";
        QTest::newRow("bools") << "(float[n,4] x, bool[n,4] keep) => (y) <float z = {0}> { y = $ }"
                               << "Where (keep, x, z)" << "Identity (x)" << "differs";
        QTest::newRow("bright pixels")
            << "(uint8[1,8,8,3] x) => (y) { c = Cast <to = $> (x) y = Cast <to = 1> (c) }" << "3"
            << "6"
            << "differs";
        QTest::newRow("a token that pads") << "(int64[n,9] ids) => (y) <int64 pad = {$}> { e = "
                                              "Equal (ids, pad) y = Cast <to = 1> (e) }"
                                           << "50256" << "50257" << "differs";
        const char* rate =
            R"((float[n,4] x, int64 sr) => (y) <int64 k = {16000}> { c = Equal (sr, k)
            y = If (c) <then_branch = t () => (o) { o = Relu (x) }, else_branch = e () => (p) { p = $ (x) }> })";
        QTest::newRow("another sample rate")
            << rate << "Neg" << "Abs" << "differs: With 'sr' at 16001";
        const char* rare = R"((float[n,4] x) => (y) <float k = {2}> { s = Sin (x)
            m = ReduceMax <keepdims = 0> (s) c = Greater (m, k)
            y = If (c) <then_branch = t () => (o) { o = $ }, else_branch = e () => (p) { p = Neg (x) }> })";
        QTest::newRow("a branch that no trial takes")
            << rare << "Neg (x)" << "Abs (x)"
            << "differs: .*in a branch that they do not take";
        QTest::newRow("the same in such a branch")
            << rare << "Add (x, x)" << "Mul (x, k)" << "same";
        const char* detector = R"((float[1,n,4] b, float[1,1,n] x) => (y) <int64[1] k = {9},
            float[1] t = {0.5}, float prior = {-9}, float two = {2}> { u = Tanh (x) a = $
            g = Add (a, prior) s = Sigmoid (g) y = NonMaxSuppression (b, s, k, t, t) })";
        QTest::newRow("no detection")
            << detector << "Neg (u)" << "Identity (u)"
            << "undecided: .*the value 'a' differs.*No output has shown that";
        QTest::newRow("no detection, and equal scores")
            << detector << "Add (u, u)" << "Mul (u, two)" << "same";
        const char* behind =
            R"((float[n] x) => (y) <float far = {2}> { s = Sin (x) c = Greater (s, far)
            kept = Compress (x, c) y = $ })";
        QTest::newRow("behind an empty list")
            << behind << "Neg (kept)" << "Abs (kept)" << "undecided";
        QTest::newRow("the same behind an empty list")
            << behind << "Add (kept, kept)" << "Mul (kept, far)" << "same";
        QTest::newRow("a size of 1 beside a larger one")
            << "(float[n,4] a, float[m,4] b) => (y) { s = Shape (a) $ }"
            << "r = Reshape (b, s) y = Add (a, r)" << "y = Add (a, b)"
            << "differs: It fails with 'n' at 1";
        QTest::newRow("padding in front")
            << R"((float[1,s] x, int64[1,s] attention_mask) => (y) <int64 last = {1}, float tiny = {1e-30}> {
                m = Cast <to = 1> (attention_mask) seen = CumSum (m, last) $ y = Div (x, d) })"
            << "p = Mul (seen, seen) d = Div (p, seen)" << "d = Add (seen, tiny)"
            << "differs: With the padding in front";
        QTest::newRow("another value beside large ones")
            << "(float[2,2] x) => (y) <float k = {8e3}> { t = Tanh (x) s = Sin (t) h = Add (x, k) "
               "y = Concat <axis = 1> (h, $) }"
            << "t" << "s" << "undecided: .*the value 't' differs";
        QTest::newRow("a difference that one reader averages away")
            << "(float[2,4] x) => (y) <float k = {1e3}, float f = {$}> { s = Sin (x) u = "
               "ReduceMean <axes = "
               "[0]> (s) c = Sub (s, u) m = Mul (c, f) t = Add (m, u) w = ReduceMean <axes = [0]> "
               "(t) v = Sub (t, w) h = Add (x, k) y = Concat <axis = 1> (h, v) }"
            << "1.5" << "1.505" << "undecided: .*the value 'v' differs";
        QTest::newRow("a change that is damped on its way")
            << "(float[n,4] x) => (y) <float k = {1e-6}> { t = Tanh (x) a = $ (t) d = Mul (a, k) "
               "c = Cos (t) y = Add (d, c) }"
            << "Neg" << "Abs" << "undecided: .*the value 'a' differs";
        QTest::newRow("a slight change that is damped on its way")
            << "(float[n,4] x) => (y) <float k = {1e-3}, float f = {$}> { t = Tanh (x) a = Mul (t, "
               "f) "
               "d = Mul (a, k) c = Cos (t) y = Add (d, c) }"
            << "1" << "1.0005" << "undecided: .*the value 'f' differs";
        QTest::newRow("two changes that make up for each other")
            << "(float[n,4] x) => (y) { $ y = Mul (a, b) }" << "a = Neg (x) s = Sin (x) b = Neg (s)"
            << "a = Add (x, x) s = Sin (x) h = Constant <value_float = 0.5> () b = Mul (s, h)"
            << "same";
        QTest::newRow("a shape that is taken from another value")
            << "(float[n,4] x) => (y, z) { $ b = Sin (a) y = ArgMax (b) }"
            << "a = Add (x, x) z = Shape (a)" << "a = Sum (x, x) t = Neg (a) z = Shape (t)"
            << "same";
        QTest::newRow("a bound that only one branch reaches")
            << "(float[n,16] x, bool flag) => (y) <float z = {0}, float six = {6}> { v = If (flag) "
               "<then_branch = t () => (a) { a = Sin (x) }, else_branch = e () => (b) { b = Neg "
               "(x) }> y = $ }"
            << "Relu (v)" << "Clip (v, z, six)" << "differs: On large numbers, with the flags off";
        QTest::newRow("a sequence") << "(float[4] x) => (y, seq(float[4]) z) { y = Relu (x) n = $ "
                                       "(x) z = SequenceConstruct (n) }"
                                    << "Exp" << "Neg" << "differs: .*the output 'z'";
        const char* two = "(float[n] x) => (y $) { y = Relu (x) z = Neg (x) }";
        QTest::newRow("a lost output")
            << two << "" << ", z" << "differs: The output 'z' is missing";
        QTest::newRow("an inner value as an output") << two << ", z" << "" << "same";
        QTest::newRow("another element type")
            << "(float[n,4] x) => (y) { i = ArgMax <axis = 1> (x) y = $ (i) }" << "Identity"
            << "Cast <to = 1>" << "differs: .*is int64.*, not float32";
        QTest::newRow("rounding before a choice")
            << "(float[4000,2] x) => (y) <float k = {200}> { $ y = ArgMax <axis = 1> (a) }"
            << "h = Cast <to = 10> (x) c = Cast <to = 10> (k) a = Add (h, c)" << "a = Add (x, k)"
            << "differs: .* of its elements";
        QTest::newRow("nothing but rounding")
            << "(float[n,64] x) => (y) <float k = {3}, float third = {0.1}> { $ u = ReduceMean "
               "<axes = [1]> (s) "
               "d = Sub (s, u) y = ReduceMean <axes = [1]> (d) }"
            << "m = Mul (x, k) s = Mul (m, third)" << "m = Mul (x, third) s = Mul (m, k)"
            << "(same|undecided)";
        QTest::newRow("rounding that is magnified")
            << "(float[n,64] x) => (y) <float k = {3e6}, float third = {0.1}> { $ y = Sin (s) }"
            << "m = Mul (x, k) s = Mul (m, third)" << "m = Mul (x, third) s = Mul (m, k)"
            << "undecided: .*Rounding alone";
        QTest::newRow("a choice with its operands swapped")
            << "(float[n,4] x, bool[n,4] c) => (y) <float z = {0}> { $ }"
            << "a = Add (x, x) y = Where (c, a, z)"
            << "a = Sum (x, x) d = Not (c) y = Where (d, z, a)" << "same";
        QTest::newRow("an overflow that only large numbers cause")
            << "(float[n,4] x) => (y) <float k = {3000}> { $ y = Tanh (b) }"
            << "h = Cast <to = 10> (x) l = Cast <to = 10> (k) a = Mul (l, h) s = Softsign (a) b = "
               "Cast <to = 1> (s)"
            << "a = Mul (x, k) m = Abs (a) o = Div (k, k) d = Add (m, o) b = Div (a, d)" << "same";
        QTest::newRow("it fails at one size")
            << "(float[n,4] x) => (y) <int64[2] fixed = {2, 4}, int64[2] open = {-1, 4}> { y = "
               "Reshape (x, $) }"
            << "fixed" << "open" << "differs: It fails at the least sizes";
    }

    void verdicts()
    {
        QFETCH(QString, graph);
        QFETCH(QString, own);
        QFETCH(QString, other);
        QFETCH(QString, expected);
        const QString found =
            textOf(judge(graphWith(graph, own), {.against = graphWith(graph, other)}, context()));
        QVERIFY2(found.contains(QRegularExpression("^" + expected)), qPrintable(found));
    }

    void aWitnessNamesTheTrialTheIndexAndBothNumbers()
    {
        const char* graph = "(float[3] x) => (y) { y = $ (x) }";
        const Judgement found =
            judge(graphWith(graph, "Abs"),
                  {.inputs = {{"x", floats({3}, {1, -2, 3})}}, .against = graphWith(graph, "Relu")},
                  context());
        const Witness witness = found.outputs.at(0).witness.value();
        QCOMPARE(witness.trial, "on the given inputs");
        QCOMPARE(witness.index, {1});
        QVERIFY(witness.actual == 2 && witness.expected == 0);
        QVERIFY(found.runtime.starts_with("1."));
    }

    void largeIntegersAreNamedWithEveryDigit()
    {
        const char* graph = "(int64[1] x) => (y) { y = $ (x) }";
        const Tensor large =
            tensorOfIntegers(DType::Int64, {1}, std::array{(std::int64_t{1} << 60) + 1});
        VERIFY_CONTAINS(
            textOf(judge(graphWith(graph, "Neg"),
                         {.inputs = {{"x", large}}, .against = graphWith(graph, "Identity")},
                         context())),
            "it is -1152921504606846977, not 1152921504606846977");
    }

    void nansOnTheGivenInputsVouchForNothing()
    {
        const char* graph = "(float[2] x) => (y) { y = $ (x) }";
        VERIFY_CONTAINS(textOf(judge(graphWith(graph, "Log"),
                                     {.inputs = {{"x", floats({2}, {-1, -2})}},
                                      .against = graphWith(graph, "Sqrt")},
                                     context())),
                        "undecided");
    }

    void oneWeightOfManyIsNoticed()
    {
        const ModelIndex index(
            modelFrom("g (float[9999] x) => (y) <float w = {0}> { y = Add (x, w) }"));
        const auto withWeights = [&](double odd) {
            std::vector<double> reals(9999, 1);
            reals[1234] = odd;
            return must(apply(index, SetConstant{index.findValue("w"), floats({9999}, reals)}))
                .model;
        };
        QCOMPARE(judge(withWeights(1), {.against = withWeights(1)}, context()).ground,
                 Ground::Proven);
        VERIFY_CONTAINS(textOf(judge(withWeights(1.01), {.against = withWeights(1)}, context())),
                        "at [1234]");
    }

    void anImageThatIsScaledFarDownComesAsPixels()
    {
        const auto greatestFor = [](const char* divisor) {
            const Model model =
                graphWith("(float[1,3,4,4] x) => (y) <float k = {$}> { y = Div (x, k) }", divisor);
            return std::ranges::max(must(realsOf(judge(model, {}, context()).inputs->own.at("x"))));
        };
        QVERIFY(greatestFor("255") > 200 && greatestFor("2") < 6);
    }

    void withoutARunnerNothingIsGreen()
    {
        const Model model = modelFrom("g (float[2] x) => (y) { y = Neg (x) }");
        QVERIFY(judge(model, {.against = model}, {}).verdict() == Verdict::Undecided);
    }

    void aRowIsMeasuredAgainstItsOwnSize()
    {
        std::vector<double> expected(16, 600);
        std::ranges::fill_n(expected.begin() + 8, 8, 0.5);
        std::vector<double> actual = expected;
        std::ranges::fill_n(actual.begin() + 8, 8, 0.75);
        const Deviation found = deviationOf(floats({2, 8}, actual), floats({2, 8}, expected));
        QVERIFY(std::abs(found.overall - 0.25 / 600) < 1e-6);
        QVERIFY(std::abs(found.error - 0.1) < 1e-3);
        QCOMPARE(found.index.at(0), 1);
    }

    void masksAreSetAsideButLargeNumbersAreNot()
    {
        QCOMPARE(deviationOf(floats({2}, {1, -65504}), floats({2}, {1, -3e38})).error, 0);
        QCOMPARE(deviationOf(floats({2}, {2, -1e9}), floats({2}, {1, -1e9})).overall, 1);
        QCOMPARE(deviationOf(floats({1}, {-2e9}), floats({1}, {-1e9})).overall, 1);
    }
};

FIXPOINT_SUITE(JudgeTest)
#include "judge_test.moc"
