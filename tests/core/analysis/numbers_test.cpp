#include "core/analysis/numbers/quantised_layers.h"
#include "core/analysis/numbers/reduce.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/model_file.h"
#include "core/repair/fix.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/precision/float16_search.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/numbers.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model withNodes(std::string_view nodes)
{
    return modelFrom(fmt::format(R"(g (float[2,5,3] x) => (y)
        <float[3,3] w = {{1,2,-1, 0,1,3, -2,1,1}}, float[3] b = {{1,-2,3}}, int64[2] rows = {{10,3}},
         int64[3] back = {{2,5,3}}> {{ {} }})",
                                 nodes));
}

std::string originIn(const Model& model, const VerifyOptions& options)
{
    const NodeId origin = must(verify(model, options, context())).originNode();
    return origin ? model.nameOf(origin) : "none";
}

} // namespace

class NumbersTest : public QObject {
    Q_OBJECT

private slots:
    void namesTheOrigin_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("other");
        QTest::addColumn<QString>("origin");
        const char* fused =
            "r = Reshape (x, rows) g = Gemm (r, w, b) h = Reshape (g, back) y = Tanh (h)";
        QTest::newRow("names mislead")
            << "a = Neg (x) b2 = Abs (a) c = Sin (b2) y = Exp (c)"
            << "c = Neg (x) a = Abs (c) b2 = Cos (a) y = Exp (b2)" << "c";
        QTest::newRow("in a fusion")
            << "m = MatMul (x, w) s = Sub (m, b) y = Tanh (s)" << fused << "s";
        QTest::newRow("behind a fusion")
            << "m = MatMul (x, w) s = Add (m, b) y = Sin (s)" << fused << "y";
        QTest::newRow("only fused")
            << "m = MatMul (x, w) s = Add (m, b) y = Tanh (s)" << fused << "none";
        QTest::newRow("in another layout")
            << "t = Transpose <perm = [0,2,1]> (x) a = Exp (t) s = Sin (a) u = Neg (s) y = "
               "Transpose <perm = [0,2,1]> (u)"
            << "a = Exp (x) s = Cos (a) y = Neg (s)" << "s";
    }

    void namesTheOrigin()
    {
        QFETCH(QString, nodes);
        QFETCH(QString, other);
        QFETCH(QString, origin);
        QCOMPARE(
            originIn(withNodes(nodes.toStdString()), {.against = withNodes(other.toStdString())}),
            origin.toStdString());
    }

    void defaultInputsRevealAnIgnoredMask()
    {
        QCOMPARE(originIn(attention(false), {.against = attention(true)}), "weigh");
    }

    void comparesWithDumpedArrays()
    {
        const Model good =
            withNodes(R"(["/first/Exp"] a = Exp (x) ["/second/Cos"] s = Cos (a) y = Neg (s))");
        const Model bad =
            withNodes(R"(["/first/Exp"] a = Exp (x) ["/second/Sin"] s = Sin (a) y = Neg (s))");
        const auto run = must(verify(good, {}, context())).run;
        NamedTensors arrays;
        for (const auto& [module, value] : {std::pair("first", "a"), std::pair("second", "s")})
            arrays[module] = run->tripsOf(run->types.index().findValue(value)).at(0);
        QVERIFY(must(verify(good, {.arrays = arrays}, context())).judgement->verdict() ==
                Verdict::Undecided);
        arrays["y"] = run->result.outputs.at("y");
        QVERIFY(must(verify(good, {.arrays = arrays}, context())).passed());
        QCOMPARE(originIn(bad, {.arrays = arrays}), "/second/Sin");
    }

    void anOriginAmongArraysIsConfirmedAndNamesItsModule()
    {
        const auto withSecond = [](const char* second) {
            return withNodes(fmt::format(
                "[size] s = Shape (x) [fc1] a = MatMul (x, w) [act] r = Relu (a) [fc2] c = {} "
                "[view] d = Reshape (c, s) [add] y = Add (d, a)",
                second));
        };
        const auto run = must(verify(withSecond("Mul (r, b)"), {}, context())).run;
        const auto tensor = [&](const char* name) {
            return run->tensorOf(run->types.index().findValue(name)).value();
        };
        const NamedTensors arrays{{"mlp.up", tensor("a")},
                                  {"mlp", tensor("c")},
                                  {"mlp.down", tensor("c")},
                                  {"y", tensor("y")}};
        const Verification right =
            must(verify(withSecond("Mul (r, b)"), {.arrays = arrays}, context()));
        QVERIFY(right.passed() && right.notes.empty());
        const Model early = edited(withSecond("Mul (r, b)"), R"({"op": "set_constant", "value": "b",
            "tensor": {"dtype": "float32", "dims": [3], "values": [1.02, -2.04, 3.06]}})");
        const Verification found = must(verify(early, {.arrays = arrays}, context()));
        QCOMPARE(found.module, "mlp.down");
        QVERIFY(found.origin->isConfirmed);
    }

    void anOriginIsFoundBesideHugeElements()
    {
        const auto withStep = [](const char* step) {
            return modelFrom(
                fmt::format(R"(g (float[8] x) => (y) <float[8] huge = {{8000, 0, 0, 0, 0, 0, 0, 0}},
                float[8] rest = {{0, 1, 1, 1, 1, 1, 1, 1}}, float k = {{{}}}> {{
                a = Tanh (x)  [step] s = Mul (a, k)  r = Add (s, huge)  m = Mul (r, rest)  y = Sin (m) }})",
                            step));
        };
        QCOMPARE(originIn(withStep("2.04"), {.against = withStep("2")}), "step");
    }

    void anOriginIsFoundInsideABody()
    {
        const auto withStep = [](const char* step) {
            return modelFrom(
                fmt::format(R"(g (float[16] x) => (y) <int64 n = {{3}}, bool go = {{1}}> {{
                y = Loop (n, go, x) <body = b (int64 i, bool c, float[16] a) => (bool d, float[16] z) {{
                    d = Identity (c)  p = Sin (a)  [step] q = {} (p)  z = Add (q, a) }}> }})",
                            step));
        };
        QCOMPARE(originIn(withStep("Tanh"), {.against = withStep("Softsign")}), "step");
    }

    void anOriginIsWhereAShapeChanges()
    {
        QCOMPARE(originIn(withNodes(
                              "a = MatMul (x, w) [cut] c = ReduceMax <axes = [1]> (a) y = Neg (c)"),
                          {.against = withNodes("a = MatMul (x, w) y = Neg (a)")}),
                 "cut");
    }

    void anArrayWithAnOutputsNameIsHeldAgainstThatOutput()
    {
        const NamedTensors arrays =
            must(verify(withNodes("y = Exp (x)"), {}, context())).run->result.outputs;
        QVERIFY(must(verify(withNodes("y = Exp (x)"), {.arrays = arrays}, context())).passed());
        QVERIFY(!must(verify(withNodes("e = Exp (x) y = Neg (e)"), {.arrays = arrays}, context()))
                     .passed());
    }

    void modelsWithInputsOfTheirOwnAreNotCompared()
    {
        const Model whole = modelFrom("g (float[4] x) => (y) { a = Exp (x)  y = Neg (a) }");
        const Model part = modelFrom("g (float[4] a, float[4] b) => (y) { y = Sub (b, a) }");
        const Verification run = must(verify(part, {.against = whole}, context()));
        QVERIFY(!run.passed() && run.judgement->verdict() == Verdict::Undecided);
    }

    void aReducedModelTakesTheNamesOfItsSavedInputs()
    {
        const TemporaryFolder folder;
        const Model model = modelFrom(R"(g (float[2] "/a/x") => (y) { y = Neg ("/a/x") })");
        const NamedTensors inputs = must(verify(model, {}, context())).run->inputs;
        must(saveReduction({model, inputs}, folder / "part.onnx"));
        VERIFY_CONTAINS(portsOf(must(loadModel(folder / "part.onnx"))).left(4), "a/x:");
        QVERIFY(must(loadNpz(folder / "part.npz")).arrays.contains("a/x"));
    }

    void comparesWithItsOptimisedSelf()
    {
        const Verification run =
            must(verify(withNodes("m = MatMul (x, w) s = Add (m, b) y = Tanh (s)"),
                        {.otherSettings = RunSettings{Optimisation::All}}, context()));
        QVERIFY(run.passed());
        VERIFY_CONTAINS(wiringOf(run.otherRun->types.model()), "Gemm");
    }

    void roundsFloat16AsHardwareDoes()
    {
        const Model half = edited(overflowing(), R"({"op": "convert_to_float16"})");
        const Verification run = must(verify(half, {.against = overflowing()}, context()));
        QVERIFY(!run.passed());
        QCOMPARE(half.nameOf(run.firstOverflow), "grow");
        QCOMPARE(run.originNode(), run.firstOverflow);
    }

    void theSearchKeepsWhatOverflows()
    {
        const Float16Search search = must(searchFloat16(overflowing(), {}, context()));
        QVERIFY(search.meetsTolerance);
        QCOMPARE(search.conversion.overflows, {"b"});
        QVERIFY(search.singleNodes < 1);
    }

    void theSearchKeepsWhatCancels()
    {
        const Model model = modelFrom(R"(g (float[64] x) => (float[64] y) <float far = {250}> {
            a = Neg (x)  [shift] b = Add (a, far)  [back] c = Sub (b, far)  y = Tanh (c) })");
        const Float16Search search = must(searchFloat16(model, {}, context()));
        QVERIFY(search.meetsTolerance);
        QCOMPARE(std::set(std::from_range, search.conversion.widen),
                 (std::set<std::string>{"back", "shift"}));
    }

    void theSearchCountsWeightsInConstantNodes()
    {
        const auto constant = [](double real) {
            return fmt::format("Constant <value = float[256] {{{}}}> ()",
                               fmt::join(std::vector(256, real), ", "));
        };
        const Model model = modelFrom(fmt::format(
            R"(g (float[256] x) => (y) <float far = {{3000}}> {{ fine = {}  plain = {}
                a = Add (x, fine)  b = Sub (a, far)  y = Mul (b, plain) }})",
            constant(3000.7), constant(1.5)));
        const Float16Search search = must(searchFloat16(model, {}, context()));
        QVERIFY(search.meetsTolerance);
        QCOMPARE(std::round(100 * search.singleWeights), 50);
    }

    void ranksQuantisedLayersAndRestoresThem()
    {
        const Model model = twoLayers(true);
        const Verification run = must(verify(model, {.against = twoLayers(false)}, context()));
        const ModelIndex index(model);
        QCOMPARE(run.drift.find(index.findValue("hidden"))->partner, "p");
        QCOMPARE(run.drift.find(index.findValue("d"))->partner, "hidden");
        const LayerRanking ranking = must(rankQuantisedLayers(run, {}, context()));
        QCOMPARE(model.nameOf(ranking.layers.at(0).node), "coarse");
        QVERIFY(ranking.layers[0].errorWithout < ranking.error / 5);
        std::vector<Edit> edits = ranking.layers[0].edits;
        edits.append_range(ranking.layers.at(1).edits);
        const Model restored = must(revise(index, edits)).model;
        COMPARE_TEXT(comparisonOf(restored, twoLayers(false)), "same");
        QVERIFY(analyse(restored).problems().empty());
    }

    void reducesToTheNodeAtFault()
    {
        const Reduction reduction =
            must(reduce(failingChain(400, 270), {}, failsInRuntime({}, context()), context()));
        COMPARE_TEXT(wiringOf(reduction.model), "x271 = Gather(x270, rows)");
        QVERIFY(reduction.runs <= 40);
        QVERIFY(must(realsOf(reduction.inputs.at("x270")))[0] > 200);
        VERIFY_CONTAINS(
            errorOf(reduce(overflowing(), {}, failsInRuntime({}, context()), context())),
            "does not fail");
    }

    void aValueFindsItsArrayAmongVeryMany()
    {
        const auto arrayOf = [](double number) {
            return tensorOfReals(DType::Float32, {1}, std::array{number});
        };
        const Model model =
            modelFrom("g (float[1] x) => (y) { a = Neg (x)  b = Add (a, a)  y = Abs (b) }");
        VerifyOptions options{
            .inputs = {{"x", arrayOf(3)}},
            .arrays = {{"renamed", arrayOf(-3)}, {"b", arrayOf(1e6)}, {"y", arrayOf(6)}}};
        for (int other = -1000; other < 1000; ++other)
            options.arrays[std::to_string(other)] = arrayOf(100 * other + 50);
        const Verification run = must(verify(model, options, context()));
        const ModelIndex index(model);
        QCOMPARE(run.drift.find(index.findValue("a"))->partner, "renamed");
        QCOMPARE(run.drift.find(index.findValue("b"))->partner, "b");
    }

    void reduceFollowsOneFailure()
    {
        const FailureTest fails = failsInCommand(
            {"sh", "-c", "grep -q Softsign $0 && echo no Softsign && exit 1; ! grep -q Relu $0",
             "{}"},
            {}, context());
        const Model model = withNodes("a = Relu (x) c = Softsign (a) y = Neg (c)");
        COMPARE_TEXT(wiringOf(must(reduce(model, {}, fails, context())).model), "c = Softsign(a)");
    }

    void reduceBlamesNoModelForWhatAlwaysFails()
    {
        VERIFY_CONTAINS(
            errorOf(reduceAsAsked(overflowing(), {}, {"sh", "-c", "exit 3", "{}"}, context())),
            "no node is at fault");
        VERIFY_CONTAINS(errorOf(reduceAsAsked(overflowing(), {.settings = {.library = "absent.so"}},
                                              {}, context())),
                        "absent.so");
    }

    void reducesADifferenceBetweenTwoModels()
    {
        const Reduction reduction = must(reduceAsAsked(
            withNodes("a = MatMul (x, w) c = Tanh (a) d = Add (c, b) y = Neg (d)"),
            {.against = withNodes("c = MatMul (x, w) a = Erf (c) d = Add (a, b) y = Neg (d)")}, {},
            context()));
        COMPARE_TEXT(wiringOf(reduction.model), "c = Tanh(a)");
        COMPARE_TEXT(wiringOf(reduction.other.value()), "c = Erf(a)");
    }

    void reducesADifferenceBetweenLevelsOfOptimisation()
    {
        // The optimiser takes the factor into the product, which then rounds otherwise.
        const Model model = withNodes("k = Constant <value_float = 0.3> () a = Sin (x) e = Mul (a, "
                                      "k) m = MatMul (e, w) c = Cos (m) y = Neg (c)");
        const VerifyOptions options{.tolerance = 0,
                                    .otherSettings = RunSettings{Optimisation::All}};
        COMPARE_TEXT(wiringOf(must(reduceAsAsked(model, options, {}, context())).model),
                     "k = Constant(); e = Mul(a, k); m = MatMul(e, w)");
    }

    void reducesForACommand()
    {
        const FailureTest fails =
            failsInCommand({"sh", "-c", "! grep -q Div \"$0\"", "{}"}, {}, context());
        COMPARE_TEXT(wiringOf(must(reduce(overflowing(), {}, fails, context())).model),
                     "c = Div(b, large)");
    }
};

FIXPOINT_SUITE(NumbersTest)
#include "numbers_test.moc"
