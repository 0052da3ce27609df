#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <cmath>

using namespace fixpoint;
using namespace fixpoint::test;

class DynamicBatchTest : public QObject {
    Q_OBJECT

    static constexpr const char* makeBatch =
        R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "batch"})";

    /// The output for some samples of a fixed series, each of shape [2, 3].
    static std::vector<double> resultFor(const Model& model, std::int64_t first, std::int64_t count)
    {
        std::vector<double> elements;
        for (std::int64_t position = 6 * first; position < 6 * (first + count); ++position)
            elements.push_back(std::sin(static_cast<double>(position * position)));
        const NamedTensors inputs{{"x", tensorOfReals(DType::Float32, {count, 2, 3}, elements)}};
        return must(realsOf(must(runModel(model, inputs, context())).at("y")));
    }

    /// Whether one run of the result gives what three runs of the source do.
    static bool equalsThreeRuns(const Model& result, const Model& source, std::int64_t fixed)
    {
        std::vector<double> expected;
        for (std::int64_t run = 0; run < 3; ++run)
            expected.append_range(resultFor(source, run * fixed, fixed));
        const auto isNear = [](double a, double b) { return std::abs(a - b) < 1e-5; };
        return std::ranges::equal(resultFor(result, 0, 3 * fixed), expected, isNear);
    }

private slots:
    void aBatchEqualsItsSamples_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<bool>("loops");
        QTest::addColumn<int>("opset");
        const auto row = [](const char* name, const char* graph, bool loops, int opset = 17) {
            QTest::newRow(name) << graph << loops << opset;
        };
        const auto atOnce = [&](const char* name, const char* graph) { row(name, graph, false); };
        const auto inLoop = [&](const char* name, const char* graph) { row(name, graph, true); };

        atOnce("Flatten from axis 0", "{ a = Flatten <axis = 0> (x) y = Softmax (a) }");
        atOnce("Squeeze without axes",
               "<int64[1] k = {0}> { a = Squeeze (x) b = Neg (a) y = Unsqueeze (b, k) }");
        atOnce("Squeeze of the batch",
               "<int64[1] k = {0}> { a = Squeeze (x, k) b = Softmax (a) y = Unsqueeze (b, k) }");
        atOnce("Gather of sample 0", "<int64 k = {0}> { a = Gather (x, k) y = Softmax (a) }");
        atOnce("a Slice that ends at 1", R"(<int32[2] s = {1, 0}, int32[2] e = {3, 1},
            int32[2] k = {-1, -3}> { y = Slice (x, s, e, k) })");
        row("a Slice with attributes", "{ y = Slice <starts = [0, 1], ends = [1, 2]> (x) }", false,
            9);
        atOnce("ScatterND", R"(<int64[1,1,2] i = {-1, 1}, float[1,1,3] u = {7, 8, 9}> {
            y = ScatterND (x, i, u) })");
        atOnce("GatherND", "<int64[1,2,3] i = {0, 1, 2, 0, 0, 1}> { y = GatherND (x, i) }");
        atOnce("states and lengths", R"(<float[1,1,3] w = {1, -2, 3}, float[1,1,1] r = {0.5},
            int32[1] n = {2}, float[1,1,1] h = {0.25}> { t = Transpose <perm = [1, 0, 2]> (x)
            all, last = RNN <hidden_size = 1> (t, w, r, "", n, h)
            y = Transpose <perm = [1, 0, 2]> (last) })");
        atOnce("a Reshape in place of the Transpose before time steps", R"(<int64[3] s = {2, 1, 3},
            int64[2] t = {1, 2}, float[1,1,3] w = {1, -2, 3}, float[1,1,1] r = {0.5}> {
            f = Reshape (x, s)  o = RNN <hidden_size = 1> (f, w, r)  y = Reshape (o, t) })");
        atOnce("the last states of two directions", R"(<int64[2] t = {1, 2},
            float[2,1,3] w = {1, -2, 3, 2, 1, -1}, float[2,1,1] r = {0.5, -1}> {
            f = Transpose <perm = [1, 0, 2]> (x)
            o, h = RNN <hidden_size = 1, direction = "bidirectional"> (f, w, r)  y = Reshape (h, t) })");
        atOnce("a Split along the merged axis", R"(<int64[2] s = {2, 3}> {
            f = Reshape (x, s)  a, b = Split <axis = 0> (f)  y = Sub (a, b) })");
        atOnce("the Split of a traced loop", R"(<int64[1] one = {1}, int64[1] k = {0}> {
            a = Split <axis = 0> (x, one)  b = Squeeze (a, k)  y = Softmax (b) })");
        atOnce("a mean that divides by Size",
               "{ n = Size (x) f = Cast <to = 1> (n) y = Div (x, f) }");
        atOnce("a Softmax along the batch", "{ y = Softmax <axis = 0> (x) }");
        atOnce("a table along the merged axis", R"(<int64[2] s = {2, 3}, float[2,1] t = {3, 5}> {
            f = Reshape (x, s)  y = Mul (f, t) })");
        atOnce("a Tile of the sample", "<int64[3] r = {2, 1, 1}> { y = Tile (x, r) }");
        atOnce("an Expand that names the batch", R"(<int64[2] s = {6, 1}, int64[2] e = {6, 2}> {
            f = Reshape (x, s)  y = Expand (f, e) })");
        atOnce("a branch that is known",
               R"(<int64[2] t = {1, 6}, int64[3] u = {1, 3, 2}, bool c = {1}> {
            a = If (c) <then_branch = p () => (r) { r = Reshape (x, t) },
                        else_branch = q () => (s) { n = Neg (x)  s = Reshape (n, t) }>
            y = Reshape (a, u) })");
        atOnce("a constant cast like the samples",
               "<int64 k = {3}> { f = CastLike (k, x) y = Mul (x, f) }");
        atOnce("samples only in the bias of a Gemm", R"(<float[1,1] a = {2},
            float[1,6] b = {1, 2, 3, 4, 5, 6}> { c = Flatten (x)  y = Gemm (a, b, c) })");
        atOnce("samples only in the slope of a PRelu",
               "<float[1,2,3] a = {-1, -2, -3, 4, -5, -6}> { y = PRelu (a, x) }");
        atOnce("an Einsum", R"({ y = Einsum <equation = "bik,bjk->bij"> (x, x) })");

        inLoop("attention on a squeezed batch", R"(<int64[1] z = {0}> { f = Squeeze (x, z)
            k = Transpose (f)  a = MatMul (f, k)  p = Softmax (a)  y = MatMul (p, f) })");
        inLoop("a CumSum through all elements",
               "<int64[1] s = {6}, int64 z = {0}> { f = Reshape (x, s) y = CumSum (f, z) }");
        inLoop("CLIP's pooling", R"({ f = Flatten <axis = 2> (x)
            m = ReduceMax <axes = [2], keepdims = 0> (x)  i = ArgMax <axis = 1, keepdims = 0> (m)
            y = Gather (f, i) })");
        inLoop("a mean of all elements", "{ m = ReduceMean <keepdims = 0> (x) y = Sub (x, m) }");
        row("a Loop that must carry something", "{ m = ReduceMean (x) y = Sub (x, m) }", true, 8);
        inLoop("indices along the batch", R"(<int64[1,1,1] i = {0}, float[1,1,1] u = {7}> {
            y = ScatterElements (x, i, u) })");
        inLoop("a branch that each sample chooses", R"(<float zero = {0}> {
            s = ReduceSum <keepdims = 0> (x)  c = Greater (s, zero)
            y = If (c) <then_branch = p () => (float[1,2,3] a) { a = Neg (x) },
                        else_branch = q () => (float[1,2,3] b) { b = Exp (x) }> })");
        inLoop("a size from data inside", R"({ r = Relu (x)  n = NonZero (r)  c = Cast <to = 1> (n)
            m = ReduceSum (c)  y = Add (x, m) })");
        inLoop("a size from data in the output",
               "{ r = Relu (x) n = NonZero (r) y = Transpose (n) }");
    }

    void aBatchEqualsItsSamples()
    {
        QFETCH(QString, graph);
        QFETCH(bool, loops);
        QFETCH(int, opset);
        const Model source = modelFrom("g (float[1,2,3] x) => (y) " + graph.toStdString(), opset);
        const Revision result = must(tryEdits(source, makeBatch));
        QVERIFY(equalsThreeRuns(result.model, source, 1));
        QCOMPARE(wiringOf(result.model).contains("Loop("), loops);
        QCOMPARE(!result.warnings.empty(), loops);
    }

    void aTargetThatIsAnInputBecomesConstant()
    {
        const Model source = modelFrom(
            "g (float[1,2,3] x, int64[2] t) => (y) <int64[2] t = {1, 6}> { y = Reshape (x, t) }");
        QVERIFY(equalsThreeRuns(edited(source, makeBatch), source, 1));
    }

    void aBakedBatchAboveOne_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<bool>("takesAnyCount");
        QTest::newRow("in the repeats of a Tile") << R"(<float[1,1,2] w = {1, 2},
            int64[3] r = {2, 1, 1}> { q = Tile (w, r)  y = MatMul (q, x) })"
                                                  << true;
        QTest::newRow("in a weight with equal samples")
            << "<float[2,1,2] q = {1, 2, 1, 2}> { y = MatMul (q, x) }" << true;
        QTest::newRow("in a weight whose samples differ")
            << "<float[2,1,2] q = {1, 2, 3, 4}> { y = MatMul (q, x) }" << false;
        QTest::newRow("in a mean of the samples")
            << "{ m = ReduceMean <axes = [0]> (x) y = Sub (x, m) }" << false;
    }

    void aBakedBatchAboveOne()
    {
        QFETCH(QString, graph);
        QFETCH(bool, takesAnyCount);
        const Model source = modelFrom("g (float[2,2,3] x) => (y) " + graph.toStdString());
        const Revision result = must(tryEdits(source, makeBatch));
        QVERIFY(equalsThreeRuns(result.model, source, 2));
        if (takesAnyCount)
            QCOMPARE(resultFor(result.model, 0, 3).size(), 9U);
        else
            VERIFY_CONTAINS(QString::fromStdString(result.notes.at(0)), "a multiple of 2");
    }

    void inputsTakeTheBatchOneAfterTheOther()
    {
        const Model source = modelFrom(R"(g (float[1,2] x, float[1,2] z) => (y) {
            a = Add (x, z)  y = Softmax <axis = 0> (a) })");
        const Model result =
            edited(edited(source, makeBatch),
                   R"({"op": "make_dynamic", "inputs": ["z"], "axis": 0, "name": "batch"})");
        const Tensor three =
            tensorOfReals(DType::Float32, {3, 2}, std::array{1., 2., 3., 4., 5., 6.});
        const NamedTensors inputs{{"x", three}, {"z", three}};
        QCOMPARE(must(realsOf(must(runModel(result, inputs, context())).at("y"))),
                 std::vector(6, 1.0));
    }

    void anUnknownOperatorRunsForEachSample()
    {
        const Revision result =
            must(tryEdits(modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "own" : 1]>
                g (float[1,2] x) => (float[1,2] y) { [thing] y = own.Thing (x) })"),
                          makeBatch));
        VERIFY_CONTAINS(QString::fromStdString(result.warnings.at(0).text),
                        "it runs 1 node once for each sample, which is slower");
        COMPARE_TEXT(portsOf(result.model), "x: float32[batch, 2] -> y: float32[batch, 2]");
    }

    void anOutputThatCannotHoldSamplesIsRefused()
    {
        const Model source = modelFrom("g (float[1,2] x) => (y) { y = SplitToSequence (x) }");
        VERIFY_CONTAINS(errorOf(tryEdits(source, makeBatch)),
                        "The output 'y' cannot hold several samples");
    }
};

FIXPOINT_SUITE(DynamicBatchTest)
#include "dynamic_batch_test.moc"
