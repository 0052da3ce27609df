#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <cmath>

using namespace fixpoint;
using namespace fixpoint::test;

class DynamicAxisTest : public QObject {
    Q_OBJECT

    static Revision withBatch(const Model& source)
    {
        return must(tryEdits(
            source, R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "batch"})"));
    }

    /// The output for some samples of a fixed series, each of shape [2, 3].
    static std::vector<double> resultFor(const Model& model, std::int64_t first, std::int64_t count)
    {
        std::vector<double> elements;
        for (std::int64_t position = 6 * first; position < 6 * (first + count); ++position)
            elements.push_back(std::sin(static_cast<double>(position)));
        const NamedTensors inputs{{"x", tensorOfReals(DType::Float32, {count, 2, 3}, elements)}};
        return must(realsOf(must(runModel(model, inputs, context())).at("y")));
    }

private slots:
    void aBatchEqualsItsSamples_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::newRow("Flatten from axis 0")
            << ") => (y) { a = Flatten <axis = 0> (x) y = Softmax (a) }";
        QTest::newRow("Squeeze without axes")
            << ") => (y) <int64[1] k = {0}> { a = Squeeze (x) b = Neg (a) y = Unsqueeze (b, k) }";
        QTest::newRow("Squeeze of the batch") << ") => (y) <int64[1] k = {0}> { a = Squeeze (x, k) "
                                                 "b = Softmax (a) y = Unsqueeze (b, k) }";
        QTest::newRow("Gather of sample 0")
            << ") => (y) <int64 k = {0}> { a = Gather (x, k) y = Softmax (a) }";
        QTest::newRow("a Slice that ends at 1")
            << ") => (y) <int32[2] s = {1, 0}, int32[2] e = {3, 1}, int32[2] k = {-1, -3}> { y = "
               "Slice (x, s, e, k) }";
        QTest::newRow("ScatterND") << ") => (y) <int64[1,1,2] i = {-1, 1}, float[1,1,3] u = {7, 8, "
                                      "9}> { y = ScatterND (x, i, u) }";
        QTest::newRow("GatherND")
            << ") => (y) <int64[1,2,3] i = {0, 1, 2, 0, 0, 1}> { y = GatherND (x, i) }";
        QTest::newRow("states and lengths")
            << R"() => (y) <float[1,1,3] w = {1, -2, 3}, float[1,1,1] r = {0.5}, int32[1] n = {2}, float[1,1,1] h = {0.25}> {
            t = Transpose <perm = [1, 0, 2]> (x)  all, last = RNN <hidden_size = 1> (t, w, r, "", n, h)  y = Transpose <perm = [1, 0, 2]> (last) })";
        QTest::newRow("a target that is an input")
            << ", int64[2] t) => (y) <int64[2] t = {1, 6}> { y = Reshape (x, t) }";
        QTest::newRow("after a branch")
            << R"() => (y) <int64[2] t = {1, 6}, int64[3] u = {1, 3, 2}, bool c = {1}> {
            a = If (c) <then_branch = p () => (r) { r = Reshape (x, t) }, else_branch = q () => (s) { s = Reshape (x, t) }>
            y = Reshape (a, u) })";
    }

    void aBatchEqualsItsSamples()
    {
        QFETCH(QString, graph);
        const Model source = modelFrom("g (float[1,2,3] x" + graph.toStdString());
        const Revision dynamic = withBatch(source);
        std::vector<double> expected = resultFor(source, 0, 1);
        expected.append_range(resultFor(source, 1, 1));
        const auto isNear = [](double a, double b) { return std::abs(a - b) < 1e-6; };
        QVERIFY(std::ranges::equal(resultFor(dynamic.model, 0, 2), expected, isNear));
    }

    void indicesAlongTheBatchAreWarnedOf()
    {
        const Revision dynamic =
            withBatch(modelFrom("g (float[1,2,3] x) => (y) <int64[1,1,1] i = {0}, float[1,1,1] u = "
                                "{7}> { [put] y = ScatterElements (x, i, u) }"));
        QCOMPARE(dynamic.warnings.size(), 1U);
        QCOMPARE(dynamic.warnings[0].text, "Check ScatterElements 'put': its indices pick along "
                                           "'batch', and may cover only the old size.");
    }

    void inputsBecomeConstants()
    {
        const Model source =
            modelFrom("g (float[N] x, int64 rate, float[1] w) => (float[N] y) <float[1] w = {2}> { "
                      "r = Cast <to = 1> (rate) a = Mul (x, w) y = Add (a, r) }");
        COMPARE_TEXT(portsOf(edited(source, R"({"op": "freeze_weights"})")),
                     "x: float32[N], rate: int64[] -> y: float32[N]");
        const Model fixed =
            edited(source, R"({"op": "fix_input", "input": "rate", "value": "16000"})");
        const NamedTensors one{{"x", tensorOfReals(DType::Float32, {1}, std::array{1.0})}};
        QCOMPARE(must(realsOf(must(runModel(fixed, one, context())).at("y"))),
                 std::vector{16002.0});
        VERIFY_CONTAINS(
            errorOf(tryEdits(source, R"({"op": "fix_input", "input": "rate", "value": "1, 2"})")),
            "'rate' is int64[], but the value is int64[2]");
    }
};

FIXPOINT_SUITE(DynamicAxisTest)
#include "dynamic_axis_test.moc"
