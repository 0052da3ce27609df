#include "core/ops/lowerings/lowering.h"
#include "core/ops/misspellings.h"
#include "core/support/file.h"
#include "core/transform/target/target.h"
#include "tests/support/editing.h"
#include "tests/support/exports.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <nlohmann/json.hpp>

using namespace fixpoint;
using namespace fixpoint::test;

class AdaptTest : public QObject {
    Q_OBJECT

    /// The operators are parted by spaces, and any other lines by semicolons.
    Revision adapted(const Model& model, const QString& operators,
                     const QString& lines = "rank 4;static", const Bindings& sizes = {})
    {
        const QString text =
            QString(lines).replace(';', '\n') + '\n' + QString(operators).replace(' ', '\n');
        const std::string file = folder_.filePath("target.txt").toStdString();
        must(writeFile(file, text.toStdString()));
        return checkedEdits(
            model, nlohmann::json{{"op", "adapt"}, {"target", file}, {"dims", sizes}}.dump());
    }

    static QString outcomeOf(const Revision& revision)
    {
        const Judgement& judgement = *revision.checks.at(0);
        return QString::fromStdString(revision.refusal.value_or(
            judgement.verdict() == Verdict::Same ? "same" : judgement.reason));
    }

    static QString notesOf(const Revision& revision)
    {
        return QString::fromStdString(fmt::to_string(fmt::join(revision.notes, " ")));
    }

    QTemporaryDir folder_;

private slots:
    void lowers_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("operators");
        QTest::addColumn<int>("opset");
        const auto add = [](const char* title, const char* inputs, const char* constants,
                            const char* nodes, const char* operators, int opset = 18) {
            const QString stored = *constants != 0 ? QString("<%1>").arg(constants) : "";
            QTest::newRow(title) << QString("g (%1) => (y) %2 { %3 }").arg(inputs, stored, nodes)
                                 << operators << opset;
        };
        const char* rows = "float[3,4] x";
        const char* image = "float[1,4,4,6] x";
        add("logic", rows, "float k = {0.2}",
            "a = Less (x, k) b = GreaterOrEqual (x, k) c = Xor (a, b) d = And (c, a) y = Not (d)",
            "Greater Equal Cast Add Sub Mul");
        add("rounding", rows, "float k = {2.5}",
            "m = Mul (x, k) a = Round (m) b = Ceil (m) y = Sum (a, b, m)",
            "Mul Add Sub Cast Abs Less Greater Equal Where");
        add("Sin and Cos", rows, "", "a = Sin (x) b = Cos (x) y = Concat <axis = 0> (a, b)",
            "Add Sub Mul Div Floor Concat");
        add("Mod", "int32[12] x", "int32[2,1] k = {3,-4}, int32 s = {3}",
            "a = Sub (x, s) y = Mod (a, k)", "Div Mul Sub Add Less Greater Cast");
        add("activations", rows, "",
            "a = HardSwish (x) b = Selu (x) c = Mish (x) d = LeakyRelu (x) e = Softsign (x) y = "
            "Sum (a, b, c, d, e)",
            "Add Sub Mul Div Max Min Exp Log Tanh", 22);
        add("Gelu", rows, "", "a = Gelu (x) y = Gelu <approximate = \"tanh\"> (a)",
            "Add Mul Div Erf Tanh", 20);
        add("an old Softmax", image, "", "y = LogSoftmax <axis = 2> (x)",
            "ReduceMax ReduceSum Sub Exp Log", 11);
        add("reductions", image, "int64[2] a = {1,3}",
            "p = ReduceProd (x, a) m = ReduceMin (x, a) l = ReduceL2 (x, a) y = Sum (p, m, l)",
            "Add Mul Slice Concat ReduceMax ReduceSum Sqrt");
        add("CumSum", "float[2,7] x", "int64 a = {-1}",
            "y = CumSum <exclusive = 1, reverse = 1> (x, a)", "Add Slice Concat");
        add("normalisations", image, "float[4] s = {1,2,3,4}",
            "a = InstanceNormalization (x, s, s) b = BatchNormalization (a, s, s, s, s) y = LRN "
            "<size = 3> (b)",
            "Add Sub Mul Div Sqrt Pow ReduceMean Pad Slice");
        add("Expand and Tile", "float[3,1] x", "int64[3] s = {2,3,2}, int64[3] r = {1,2,3}",
            "e = Expand (x, s) y = Tile (e, r)", "Reshape Gather");
        add("Split and Pad", image, "int64[8] p = {0,0,1,2,0,0,2,1}",
            "a, b = Split <axis = 1, num_outputs = 2> (x) s = Sub (a, b) y = Pad <mode = "
            "\"reflect\"> (s, p)",
            "Slice Concat Sub");
        add("SpaceToDepth", image, "",
            "s = SpaceToDepth <blocksize = 2> (x) y = DepthToSpace <blocksize = 2, mode = \"CRD\"> "
            "(s)",
            "Reshape Transpose");
        add("constant Scatter", "float[3,4] x, float[2,4] u", "int64[2,1] i = {2,-3}",
            "y = ScatterND (x, i, u)", "Slice Concat");
        add("Scatter by data", "float[3,4] x, float[3,1] u", "",
            "i = ArgMax <axis = 1> (x) y = ScatterElements <axis = 1> (x, i, u)",
            "ArgMax Reshape Concat Gather Add Mul Less Greater Equal Cast Where ReduceMax");
        add("GatherND", image, "int64[1,2,2] i = {3,-1,0,2}",
            "y = GatherND <batch_dims = 1> (x, i)", "Reshape Gather");
        add("sequences", rows, "int64 a = {-1}",
            "s = SplitToSequence <keepdims = 0> (x) i = SequenceAt (s, a) c = ConcatFromSequence "
            "<axis = 1, new_axis = 1> (s) y = MatMul (i, c)",
            "Split Reshape Concat MatMul");
        add("Einsum", "float[1,5,4] q, float[1,4,3,3] x", "",
            "y = Einsum <equation = \"bqc,bchw->bqhw\"> (q, x)", "MatMul Reshape Transpose");
        const char* steps = "Add Sub Mul MatMul Slice Concat Reshape Transpose Sigmoid Tanh";
        add("LSTM",
            "float[3,2,2] x, float[2,8,2] w, float[2,8,2] r, float[2,16] b, float[2,2,2] h, "
            "float[2,6] p",
            "",
            "o, l, c = LSTM <hidden_size = 2, direction = \"bidirectional\"> (x, w, r, b, \"\", h, "
            "h, p) s = Add (o, l) y = Add (s, c)",
            steps);
        add("GRU", "float[3,2,2] x, float[1,6,2] w, float[1,6,2] r, float[1,12] b", "",
            "a = GRU <hidden_size = 2> (x, w, r, b) c = GRU <hidden_size = 2, linear_before_reset "
            "= 1, direction = \"reverse\"> (x, w, r, b) y = Add (a, c)",
            steps);
        add("MatMulInteger", rows, "int8[4,1] w = {1,-2,3,4}",
            "q, s, z = DynamicQuantizeLinear (x) y = MatMulInteger (q, w, z)",
            "Cast Sub Mul Div Max Min Greater Where ReduceMax QuantizeLinear MatMul");
        add("MatMulNBits", "float[2,16] x",
            "uint8[2,1,8] w = {1,35,69,103,137,171,205,239,9,8,7,6,50,40,30,20}, float[2] s = "
            "{0.5,2}, uint8[2] z = {3,9}",
            "y = com.microsoft.MatMulNBits <K = 16, N = 2, bits = 4, block_size = 16> (x, w, s, z)",
            "MatMul");
        const char* attention = "Add Sub Mul Max Min MatMul Slice Concat Reshape Transpose Softmax "
                                "Where Less Greater Equal Cast Gather Pad";
        add("fused attention", "float[2,3,4] x, float[4,12] w, float[12] b, int32[2,3] mask", "",
            "y = com.microsoft.Attention <num_heads = 2> (x, w, b, mask)", attention);
        add("GroupQueryAttention",
            "float[1,1,32] q, float[1,1,16] k, float[1,1,5,16] p, float[8,8] c",
            "int32[1] n = {2}, int32 t = {3}",
            "y, pk, pv = com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 1, "
            "do_rotary = 1> (q, k, k, p, p, n, t, c, c)",
            attention);
        add("six axes in any order", "float[2,6,6,4] x",
            "int64[6] s = {2,2,3,2,3,4}, int64[1] f = {-1}",
            "r = Reshape (x, s) t = Transpose <perm = [5,3,1,4,0,2]> (r) y = Reshape (t, f)",
            "Reshape Transpose");
        add("a detection head", "float[1,12,2,2] x",
            "int64[5] s = {1,3,4,2,2}, int64[3] f = {1,12,4}, float[1,3,1,1,2] k = {1,2,3,4,5,6}",
            "r = Reshape (x, s) t = Transpose <perm = [0,1,3,4,2]> (r) a, b = Split <axis = 4, "
            "num_outputs = 2> (t) m = Mul (a, k) n = Softmax <axis = 1> (b) c = Concat <axis = -1> "
            "(m, n) y = Reshape (c, f)",
            "Reshape Transpose Split Mul Softmax Concat");
        add("alternating broadcasts", "float[2,2,2] x",
            "int64[5] s = {2,1,2,1,2}, float[1,2,1,2,1] k = {1,2,3,4}, int64[2] a = {1,3}",
            "r = Reshape (x, s) m = Mul (r, k) y = ReduceMax <keepdims = 0> (m, a)",
            "Reshape Mul Expand ReduceMax");
        add("an If on data", "float[3] x, bool c", "",
            "y = If (c) <then_branch = t () => (a) { a = Neg (x) }, else_branch = e () => (b) { b "
            "= Abs (x) }>",
            "Neg Abs Where");
    }

    void lowers()
    {
        QFETCH(QString, graph);
        QFETCH(QString, operators);
        QFETCH(int, opset);
        const Model model = modelFrom(graph.toStdString(), opset);
        const Revision revision = adapted(model, operators);
        COMPARE_TEXT(outcomeOf(revision), "same");
        QVERIFY(wiringOf(revision.model) != wiringOf(model));
    }

    void eachLoweringNamesKnownOperators()
    {
        std::vector<Lowering> all = lowerings::all();
        all.append_range(lowerings::ofAxes());
        for (const Lowering& lowering : all) {
            for (const QString& name : QString::fromUtf8(lowering.operators).split(' '))
                QVERIFY2(!signaturesOf(name.section('.', 0, -2).toStdString(),
                                       name.section('.', -1).toStdString())
                              .empty(),
                         qPrintable(name));
        }
    }

    void takesTheCheapestChainAndNamesTheLimit()
    {
        const Model model = modelFrom("g (float[4] x) => (y) { [leak] y = LeakyRelu (x) }");
        const Revision revision = adapted(model, "Relu Neg Sub Mul Less Where", "title the chip");
        QCOMPARE(revision.model.main().nodes->size(), 3UZ);
        QCOMPARE(revision.rewrites.at(0).sentence,
                 "LeakyRelu 'leak' is written with Where, since the chip lacks the operator");
        QCOMPARE(adapted(model, "Relu Neg Sub Mul").model.main().nodes->size(), 5UZ);
    }

    void simplifyingDoesNotUndoALowering()
    {
        const Model model = modelFrom("g (float[2,2] x) => (y) <float[2,2] w = {1,2,3,4}, float[2] "
                                      "b = {1,2}> { y = Gemm (x, w, b) }");
        const Revision revision = adapted(model, "MatMul Add", "Gemm transB:1");
        COMPARE_TEXT(outcomeOf(revision), "same");
        VERIFY_CONTAINS(wiringOf(revision.model), "MatMul");
    }

    void aDetectorFitsAChipWithoutSinesAndInt64()
    {
        const Revision revision =
            adapted(windowedDetector(), "", QString::fromUtf8(smallAccelerator), {{"N", 2}});
        COMPARE_TEXT(outcomeOf(revision), "same");
        VERIFY_CONTAINS(portsOf(revision.model), "mask: int32[2, 4, 4]");
        VERIFY_CONTAINS(notesOf(revision), "The table of the chip was not confirmed by running");
    }

    void growthIsReported()
    {
        const Model model = modelFrom("g (float[40,40] x) => (y) <int64[2] s = {40,40}, float k = "
                                      "{2}> { e = Expand (k, s) c = Cos (e) y = Add (x, c) }");
        VERIFY_CONTAINS(notesOf(adapted(model, "Add")), " to 6400 bytes");
    }

    void int32StandsInOnlyWhereTheRangesAllow()
    {
        const auto scaledBy = [&](const char* factor) {
            return adapted(
                modelFrom(fmt::format(
                    "g (int64[4] x) => (int64[4] y) <int64 k = {{{}}}> {{ y = Mul (x, k) }}",
                    factor)),
                "Mul Cast", "types int32,float32");
        };
        COMPARE_TEXT(outcomeOf(scaledBy("1000")), "same");
        COMPARE_TEXT(wiringOf(scaledBy("1000").model).section('(', 0, 0), "y = Mul");
        VERIFY_CONTAINS(notesOf(scaledBy("1000")), "at most 2097151 away from 0");
        const Revision hashed = scaledBy("2654435761");
        QVERIFY(hashed.refusal && hashed.warnings.at(0).text.contains("lacks int64"));
    }

    void aSliceToTheEndSurvivesInt32()
    {
        const Model model = modelFrom("g (float[4] x) => (y) <int64[1] a = {1}, int64[1] b = "
                                      "{9223372036854775807}> { y = Slice (x, a, b) }");
        COMPARE_TEXT(outcomeOf(adapted(model, "Slice Cast", "types int32,float32")), "same");
    }

    void whatIsLeftComesWithItsCut()
    {
        const Model model = modelFrom("g (float[4] x) => (y) { a = Relu (x) b = Neg (a) c = Relu "
                                      "(b) [find] y = NonZero (c) }");
        VERIFY_CONTAINS(outcomeOf(adapted(model, "Relu Neg")),
                        "NonZero 'find': the target lacks the operator. A cut at 'c' would leave "
                        "the 1 node after it to the CPU");
    }

    void aBranchThatMayFailIsNotRunInVain()
    {
        const Model model = modelFrom(
            "g (float[3] x, int64 i, bool c) => (y) { y = If (c) <then_branch = t () => (a) { a = "
            "Gather (x, i) }, else_branch = e () => (b) { b = ReduceMax <keepdims = 0> (x) }> }");
        VERIFY_CONTAINS(outcomeOf(adapted(model, "Gather ReduceMax Where")), "If with output 'y'");
    }

    void limits_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a range") << "TopK K:0..2" << "takes K only as 0..2";
        QTest::newRow("within it") << "TopK K:0..3 K:constant X:rank2" << "";
        QTest::newRow("an output") << "TopK Indices:absent" << "takes Indices only as absent";
        QTest::newRow("a rank") << "TopK X!=rank2" << "does not take X as rank2";
        QTest::newRow("a default") << "TopK sorted!=1" << "does not take sorted as 1";
        QTest::newRow("a variable") << "TopK X:constant" << "takes X only as constant";
        QTest::newRow("company") << "TopK node!=alone" << "does not take node as alone";
        QTest::newRow("a type") << "types int32\nTopK" << "lacks float32";
        QTest::newRow("the IR version") << "ir 3-4\nTopK" << "IR version";
    }

    void limits()
    {
        QFETCH(QString, line);
        QFETCH(QString, expected);
        const Model model =
            modelFrom("g (float[2,4] x) => (y) <int64[1] k = {3}> { y, i = TopK (x, k) }");
        const auto found = unsupportedIn(analyse(model), must(parseTarget(line.toStdString())));
        QCOMPARE(found.empty(), expected.isEmpty());
        if (!found.empty())
            VERIFY_CONTAINS(QString::fromStdString(found.back().text), expected);
    }

    void likeViolationsShareARow()
    {
        const Model model = modelFrom("g (float[N] a, float[N] b) => (y) { c = Sin (a) "
                                      "d = Cos (b) e = Sin (d) y = Add (c, e) }");
        const auto groups = likeViolationsIn(
            violationsOf(analyse(model), must(parseTarget("title Chip\nstatic\nAdd"))));
        QCOMPARE(groups.size(), 3U);
        QCOMPARE(groups[0].text, "2 inputs: Chip needs static sizes");
        QCOMPARE(groups[1].text, "2 Sin nodes: Chip lacks the operator");
        QCOMPARE(groups[1].members.size(), 2U);
        QCOMPARE(groups[2].text, groups[2].members.at(0).text);
    }

    void aTargetFoldsAShapeButNotASize()
    {
        const auto fits = [](const char* opType) {
            const Model model =
                modelFrom(fmt::format("g (float[2,4] x) => (y) {{ y = {} (x) }}", opType));
            return unsupportedIn(analyse(model), must(parseTarget("folds\nRelu"))).empty();
        };
        QVERIFY(fits("Shape"));
        QVERIFY(!fits("Size"));
    }

    void aKernelMayTakeOnlyTensors()
    {
        const auto fits = [](const char* type) {
            const Model model =
                modelFrom(fmt::format("g ({} x) => (y) {{ y = Identity (x) }}", type));
            return unsupportedIn(analyse(model), must(loadTarget("openvino"))).empty();
        };
        QVERIFY(fits("float[2]"));
        QVERIFY(!fits("seq(float[2])"));
    }

    void tensorRtTakesOnlyZeroPointsOfZero()
    {
        const auto fits = [](const char* zero) {
            const Model model =
                modelFrom(fmt::format("g (float[4] x) => (y) <float s = {{0.1}}, {}> {{ q = "
                                      "QuantizeLinear (x, s, z) y = DequantizeLinear (q, s, z) }}",
                                      zero));
            return unsupportedIn(analyse(model), must(loadTarget("tensorrt"))).empty();
        };
        QVERIFY(fits("int8 z = {0}"));
        QVERIFY(!fits("int8 z = {5}"));
        QVERIFY(!fits("uint8 z = {0}"));
    }

    void theTypesOfATextCanBeChanged()
    {
        const std::string text =
            withElementTypes("\xEF\xBB\xBFversion 1\r\ntypes bool\r\nRelu # ours\r\n",
                             std::array{DType::Float32, DType::Int32});
        QCOMPARE(text, "version 2\ntypes float32,int32\nRelu # ours\r\n");
        QVERIFY(must(parseTarget(withElementTypes(text, {}))).elementTypes.empty());
    }
};

FIXPOINT_SUITE(AdaptTest)
#include "adapt_test.moc"
