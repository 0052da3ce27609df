#include "core/analysis/numbers/verify.h"
#include "core/edit/declare.h"
#include "core/edit/node_edits.h"
#include "core/infer/sizes/requirements.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/repair/repair.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

// The twelve recipes of docs/recipes.md, each on a model with its trap, run in ONNX Runtime.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

constexpr const char* same = "same";

Tensor ramp(DType dtype, std::vector<std::int64_t> dims, double first = 0, double step = 1)
{
    std::vector<double> reals(*elementCount({.dims = dims}));
    std::ranges::generate(reals, [&] { return std::exchange(first, first + step); });
    return tensorOfReals(dtype, std::move(dims), reals);
}

std::vector<double> outputOf(const Model& model, const NamedTensors& inputs,
                             const std::string& name = "y")
{
    return must(realsOf(must(runModel(model, inputs, context())).at(name)));
}

bool areClose(std::span<const double> a, std::span<const double> b)
{
    return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-5; });
}

} // namespace

class JobsTest : public QObject {
    Q_OBJECT

private slots:
    void dynamicBatch_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::newRow("[1,-1] before a Softmax") << "s = Constant <value_ints = [1,-1]> () r = "
                                                    "Reshape (x, s) y = Softmax <axis = 1> (r)";
        QTest::newRow("class token")
            << "t = Constant <value = float[1,1,4] {1,2,3,4}> () y = Concat <axis = 1> (t, x)";
        QTest::newRow("batch x heads")
            << "a = Constant <value_ints = [2,3,2]> () h = Reshape (x, a) m = Softmax (h) "
               "b = Constant <value_ints = [1,12]> () y = Reshape (m, b)";
        QTest::newRow("batch inside a product")
            << "t = Transpose <perm = [1,0,2]> (x) a = Constant <value_ints = [3,4]> () f = "
               "Reshape (t, a) "
               "m = Softmax (f) b = Constant <value_ints = [3,1,4]> () u = Reshape (m, b) y = "
               "Transpose <perm = [1,0,2]> (u)";
        QTest::newRow("Resize with sizes")
            << R"(s = Constant <value_ints = [1,3,8]> () y = Resize (x, "", "", s))";
    }

    void dynamicBatch()
    {
        QFETCH(QString, nodes);
        const Model fixed = modelFrom("g (float[1,3,4] x) => (y) {" + nodes.toStdString() + "}");
        const Model dynamic =
            edited(fixed, R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "batch"})");
        std::vector<double> oneByOne;
        for (const double first : {0.0, 1.2, 2.4})
            oneByOne.append_range(
                outputOf(fixed, {{"x", ramp(DType::Float32, {1, 3, 4}, first, 0.1)}}));
        QVERIFY(areClose(outputOf(dynamic, {{"x", ramp(DType::Float32, {3, 3, 4}, 0, 0.1)}}),
                         oneByOne));
        VERIFY_CONTAINS(portsOf(dynamic), "y: float32[batch, ");
    }

    void dynamicBatchNamesWhatRunsInALoop()
    {
        const Model model =
            modelFrom("g (float[1,4] x) => (y) { [centre] m = ReduceMean (x) y = Sub (x, m) }");
        QCOMPARE(
            must(tryEdits(model,
                          R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "batch"})"))
                .remarks(),
            std::vector<std::string>{"Check Loop 'for_each_sample': it runs 1 node once for each "
                                     "sample, which is slower, "
                                     "since ReduceMean 'centre' cannot take a batch."});
    }

    void aDynamicAxisNamesWhatStillFixesIt()
    {
        const Model model = modelFrom("g (float[1,3] x) => (y) <float[1,3] table = {1,2,3}> { "
                                      "[positions] y = Add (x, table) }");
        const Revision revision = must(
            tryEdits(model, R"({"op": "make_dynamic", "inputs": ["x"], "axis": 1, "name": "s"})"));
        QVERIFY(revision.warnings.at(0).text.starts_with(
            "Check Add 'positions': it does not work for every 's'"));
    }

    void freeze()
    {
        const Model source = example("preference_chain");
        const Model frozen = edited(
            source, R"({"op": "bind", "dims": {"batch": 1, "length": 16}}, {"op": "simplify"})");
        COMPARE_TEXT(wiringOf(frozen), "active = Relu(x); rows = Reshape(active, target)");
        COMPARE_TEXT(portsOf(frozen), "x: float32[1, 16, 8] -> rows: float32[1, 128]");
        COMPARE_TEXT(comparisonOf(frozen, source), same);
    }

    void simplifyEvaluatesWithoutInflating()
    {
        const Model source = modelFrom(
            R"(g (float[N,2] x) => (y, z) <float[2,2] w = {1,2,3,4}, int64[2] big = {500, 2}> {
            e = Softmax (w)  p = MatMul (x, e)  q = MatMul (x, e)  i = Identity (q)  y = Add (p, i)  dead = Neg (x)
            f = ConstantOfShape (big)  z = Gemm <transB = 1> (x, f) })");
        const Model simple = edited(source, R"({"op": "simplify"})");
        COMPARE_TEXT(wiringOf(simple),
                     "p = MatMul(x, e); y = Add(p, p); f = ConstantOfShape(big); z = Gemm(x, f)");
        COMPARE_TEXT(comparisonOf(simple, source), same);
    }

    void newResolution()
    {
        const Model model = example("image_unet");
        VERIFY_CONTAINS(describeInference(analyse(model, {{{"height", 30}, {"width", 32}}})),
                        "error: Concat 'skip2'");
        const NearestSizes nearest = nearestSizes(analyse(model), {{"height", 30}}, "height");
        QVERIFY(!nearest.fits);
        QCOMPARE(nearest.below, 28);
        QCOMPARE(nearest.above, 32);
        const Model bound = edited(model, R"({"op": "bind", "dims": {"height": 32, "width": 32}})");
        VERIFY_CONTAINS(portsOf(bound), "mask: float32[batch, 1, 32, 32]");
        COMPARE_TEXT(comparisonOf(bound, model), same);
    }

    void staleDeclarations()
    {
        const Model stale = modelFrom(
            "g (float[N,10] x) => (float[1,6] y) <float[1,6] a> { a = Relu (x) y = Neg (a) }");
        const Model mended = repair(stale, {}).model;
        COMPARE_TEXT(portsOf(mended), "x: float32[N, 10] -> y: float32[N, 10]");
        QVERIFY(analyse(mended).problems().empty());
        COMPARE_TEXT(comparisonOf(mended, stale), same);
    }

    void upstreamCause()
    {
        const Model broken =
            edited(example("image_unet"),
                   R"({"op": "set_type", "value": "image", "type": "float32[1, 1, 12, 15]"})");
        const Analysis analysis = analyse(broken);
        QVERIFY(!verify(broken, {}, context()));
        const std::vector<Fix> fixes = diagnose(analysis, analysis.problems()[0]).fixes;
        QVERIFY(!fixes.empty());
        for (const Fix& fix : fixes) {
            const Model mended =
                readyToSave(broken, must(revise(analysis.index(), fix.edits)).model);
            const Result<Verification> run = verify(mended, {}, context());
            QVERIFY2(run && run->passed(), fix.title.c_str());
        }
        QCOMPARE(repair(broken, {}).fixes.size(), 1U);
    }

    void cut()
    {
        const Model source = modelFrom(R"(g (float[N] x, bool c, float[N] unused) => (y) {
            captured = Neg (x)
            kept = If (c) <then_branch = t () => (float[N] a) { a = Abs (captured) }, else_branch = e () => (float[N] b) { b = Relu (x) }>
            y = Add (kept, unused) })");
        const Model part = edited(source, R"({"op": "extract", "outputs": ["kept"]})");
        COMPARE_TEXT(wiringOf(part), "captured = Neg(x); kept = If(c)");
        COMPARE_TEXT(portsOf(part), "x: float32[N], c: bool[] -> kept: float32[N]");
        QCOMPARE(
            judge(part, {.against = source, .ports = {.outputsMayChange = true}}, context()).ground,
            Ground::Proven);
        COMPARE_TEXT(comparisonOf(part, source), "The output 'y' is missing.");
    }

    void exposeAValue()
    {
        const Model source = example("image_unet");
        const Model exposed =
            edited(source, R"({"op": "add_output", "value": "full", "name": "features"})");
        VERIFY_CONTAINS(portsOf(exposed), "-> mask: float32[batch, 1, height, width], features: "
                                          "float32[batch, 2, height, width]");
        VERIFY_CONTAINS(comparisonOf(exposed, source),
                        "The other model has no value called 'features'");
        QCOMPARE(judge(exposed, {.against = source}, context()).outputs.at(0).ground,
                 Ground::Proven);
    }

    void typesAndLayout()
    {
        const Model source = modelFrom(
            "g (float[N,3,1,2] x) => (y) { s = Shape (x) f = Flatten (x) y = Reshape (f, s) }");
        const Model converted = edited(
            source,
            R"({"op": "convert_port", "side": "input", "value": "x", "dtype": "uint8", "perm": [0, 2, 3, 1]},
                                                  {"op": "convert_port", "side": "output", "value": "y", "dtype": "float16"})");
        COMPARE_TEXT(portsOf(converted), "x: uint8[N, 1, 2, 3] -> y: float16[N, 3, 1, 2]");
        QVERIFY(wiringOf(converted).startsWith(
            "x_Cast_output = Cast(x); x_Cast_output_Transpose_output = Transpose("));
        QCOMPARE(outputOf(converted, {{"x", ramp(DType::UInt8, {1, 1, 2, 3})}}),
                 (std::vector<double>{0, 3, 1, 4, 2, 5}));
    }

    void float16()
    {
        const Model source = modelFrom(R"(g (float[1,1,2,2] x, int64[4] mask) => (y)
            <float low = {-3.4e38}, float one = {1}, float zero = {0}, float four = {4}, float[4] scales = {1,1,2,2}> {
            big = Resize (x, "", scales)  steps = Range (zero, four, one)  shifted = Add (big, steps)
            m = Cast <to = 1> (mask)  off = Sub (one, m)  penalty = Mul (off, low)  scores = Add (shifted, penalty)  y = Softmax (scores) })");
        const Model half = edited(source, R"({"op": "convert_to_float16"})");
        const Analysis analysis = analyse(half);
        QVERIFY(analysis.type(analysis.index().findValue("big")).dtype == DType::Float16);
        QVERIFY(analysis.type(analysis.index().findValue("scales")).dtype == DType::Float32);
        COMPARE_TEXT(comparisonOf(half, source), same);
        const Model all = edited(source, R"({"op": "convert_to_float16", "keep_ports": false})");
        COMPARE_TEXT(portsOf(all),
                     "x: float16[1, 1, 2, 2], mask: int64[4] -> y: float16[1, 1, 4, 4]");
        COMPARE_TEXT(comparisonOf(all, source), same);
    }

    void float16ReachesIntoBodies()
    {
        const Model source = modelFrom(
            R"(g (float[N,2] x, bool c) => (y) <float[2,2] weight = {1, 2, 3, 4}, int64 rounds = {3}> {
            chosen = If (c) <then_branch = t () => (float[N,2] p) { inner = MatMul (x, weight) p = Tanh (inner) },
                             else_branch = e () => (float[N,2] q) { q = MatMul (x, weight) }>
            y = Loop (rounds, c, chosen) <body = b (int64 i, bool go, float[N,2] state) => (bool on, float[N,2] next) {
                on = Identity (go)  next = Add (state, x) }> })");
        const Model half = edited(source, R"({"op": "convert_to_float16"})");
        const Analysis analysis = analyse(half);
        for (const char* name : {"weight", "inner"})
            QVERIFY(commonType(analysis, analysis.index().findValue(name)).dtype == DType::Float16);
        COMPARE_TEXT(describeInference(analysis), "y: float32[N, 2]");
        COMPARE_TEXT(comparisonOf(half, source), same);
    }

    void rename()
    {
        const Model source = example("decoder_loop");
        VERIFY_CONTAINS(
            errorOf(
                tryEdits(source, R"({"op": "rename_value", "value": "decay", "name": "summary"})")),
            "inside a body");
        COMPARE_TEXT(
            comparisonOf(edited(source, R"({"op": "rename_value", "value": "decay", "name": "rate"},
                                                    {"op": "rename_value", "value": "tokens", "name": "ids"})"),
                         source),
            same);
        const Model cache = modelFrom(
            R"(g (float["past_sequence"] p, float[sequence] x) => (float["past_sequence + sequence"] y) { y = Concat <axis = 0> (p, x) })");
        COMPARE_TEXT(
            portsOf(
                edited(cache, R"({"op": "rename_size", "size": "sequence", "name": "tokens"})")),
            "p: float32[past_sequence], x: float32[tokens] -> y: float32[past_sequence + tokens]");
    }

    void unsupportedNode()
    {
        const Model source =
            modelFrom(R"(g (float[N,1] x) => (y) <int64 one = {1}, int64[1] axis = {1}> {
            h = HardSwish (x)  s = Shape (h)  d = Gather (s, one)  c = Equal (d, one)
            y = If (c) <then_branch = t () => (a) { a = Squeeze (h, axis) }, else_branch = e () => (b) { b = Identity (h) }> })",
                      14);
        const Model plain = edited(
            source, R"({"op": "expand_operator", "operator": "HardSwish"}, {"op": "simplify"})");
        QCOMPARE(wiringOf(plain).remove(QRegularExpression(R"([^ ]+ = |\([^)]*\))")),
                 "HardSigmoid; Mul; Squeeze");
        COMPARE_TEXT(comparisonOf(plain, source), same);
    }

    void savingTwiceKeepsTheDataFilesSize()
    {
        const TemporaryFolder folder;
        const Model small = modelFrom("g (float[N,32] x) => (y) <float[1] w = {0}, int64[1] flat = "
                                      "{-1}> { m = MatMul (x, w) y = Reshape (m, flat) }");
        const Model source =
            must(apply(ModelIndex(small), SetConstant{ModelIndex(small).findValue("w"),
                                                      ramp(DType::Float32, {32, 32})}))
                .model;
        must(saveModel(source, folder / "m.onnx", {WeightPlacement::Beside}));
        must(saveModel(must(loadModel(folder / "m.onnx")), folder / "m.onnx"));
        QCOMPARE(std::filesystem::file_size(folder / "m.onnx.data"), 32U * 32 * 4);
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 2);
        COMPARE_TEXT(comparisonOf(must(loadModel(folder / "m.onnx")), source), same);
    }
};

FIXPOINT_SUITE(JobsTest)
#include "jobs_test.moc"
