#include "core/infer/causes.h"
#include "core/repair/repair.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <ranges>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Six layers of attention, whose axes all differ in size but for the heads and their width.
Model layers()
{
    return modelFrom(numbered(6, R"(g (float[B,S,4] x0) => (float[B,S,4] x$)
        <int64[4] heads = {0,0,2,2}, int64[3] merged = {0,0,4},
         |float[4,4] w# = {1,0,2,0, 0,1,0,3, 1,1,0,0, 0,2,1,1},|> {
        |[project#] p# = MatMul (x#, w#)  [split#] h# = Reshape (p#, heads)
         [queries#] q# = Transpose <perm = [0,2,1,3]> (h#)  [keys#] k# = Transpose <perm = [0,2,3,1]> (h#)
         [score#] s# = MatMul (q#, k#)  [soften#] a# = Softmax (s#)  [mix#] m# = MatMul (a#, q#)
         [back#] b# = Transpose <perm = [0,2,1,3]> (m#)  [merge#] c# = Reshape (b#, merged)
         [squash#] t# = Tanh (c#)  [skip#] x$ = Add (x#, t#)| })"));
}

const InferenceOptions tried{.bindings = {{"B", 3}, {"S", 7}}};

Diagnosis diagnosisOf(const Model& model, const InferenceOptions& options = {},
                      const Witnesses& witnesses = {})
{
    const Analysis analysis = analyse(model, options);
    return diagnose(analysis,
                    *std::ranges::find(analysis.problems(), Severity::Error, &Problem::severity),
                    witnesses, context());
}

QString textOf(const Fix& fix)
{
    return QString::fromStdString(fix.title + " | " + verdictOn(fix));
}

/// Either bound of the Slice could be the wrong one.
Model sliced(int start, int end)
{
    return modelFrom(fmt::format(R"(g (float[6] x, float[3] k) => (float[3] y)
        <int64[1] start = {{{}}}, int64[1] end = {{{}}}> {{ s = Slice (x, start, end)  y = Add (s, k) }})",
                                 start, end));
}

Model detector(int height, int width)
{
    return modelFrom(fmt::format(R"(g (float[1,1,{},{}] image) => (float[1,6] y)
        <float[1,1,1,1] w = {{1}}, float[1,6] anchors = {{1,2,3,4,5,6}}> {{
        [stem] f = Conv <strides = [8,8]> (image, w)  rows = Flatten (f)  y = Add (rows, anchors) }})",
                                 height, width));
}

} // namespace

class EvidenceTest : public QObject {
    Q_OBJECT

private slots:
    void aMistakeInOneLayerIsMendedForSure_data()
    {
        QTest::addColumn<QString>("mistake");
        QTest::addColumn<QString>("expected");
        QTest::newRow("lost Transpose")
            << R"({"op": "delete_nodes", "nodes": ["keys2"], "reconnect": true})"
            << "Insert Transpose";
        QTest::newRow("wrong edge")
            << R"({"op": "connect", "node": "mix1", "input": 0, "value": "q1"})"
            << "it gives 'a1' a reader again";
        QTest::newRow("extra node")
            << R"({"op": "insert_node", "value": "t2", "operator": "Transpose", "attributes": [{"name": "perm", "value": [0, 2, 1]}]})"
            << "Delete Transpose";
        QTest::newRow("other operator")
            << R"({"op": "set_operator", "node": "score2", "operator": "Mul"})"
            << "like its twin at MatMul";
        QTest::newRow("swapped operands")
            << R"({"op": "connect", "node": "mix3", "input": 0, "value": "q3"}, {"op": "connect", "node": "mix3", "input": 1, "value": "a3"})"
            << "Swap inputs 0 and 1 of MatMul 'mix3'";
        QTest::newRow("half of the weights")
            << R"({"op": "convert_constant", "value": "w1", "dtype": "float16"}, {"op": "convert_constant", "value": "w2", "dtype": "float16"})"
            << "Convert 2 constants from float16 to float32";
    }

    void aMistakeInOneLayerIsMendedForSure()
    {
        QFETCH(QString, mistake);
        QFETCH(QString, expected);
        const Repair repaired =
            repair(edited(layers(), mistake.toStdString()), tried, {.onlySure = true});
        QCOMPARE(repaired.fixes.size(), 1U);
        VERIFY_CONTAINS(textOf(repaired.fixes[0]), expected);
        COMPARE_TEXT(comparisonOf(repaired.model, layers()), "same");
    }

    void aLostNodeIsCopiedFromItsTwins()
    {
        const Repair repaired =
            repair(edited(layers(), R"({"op": "delete_nodes", "nodes": ["squash1"]})"), tried);
        QCOMPARE(repaired.fixes.size(), 1U);
        QCOMPARE(repaired.fixes[0].title, "Add Tanh between 'c1' and 't1'");
        COMPARE_TEXT(comparisonOf(repaired.model, layers()), "same");
    }

    void derivesTheChange_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        QTest::newRow("per-channel constant")
            << "(float[N,3,8,8] x) => (y) <float[3] mean = {1,2,3}> { y = Sub (x, mean) }"
            << "to f32[3, 1, 1]";
        QTest::newRow("lost Flatten")
            << "(float[N,4,3,5] x, float[60,2] w) => (y) { r = Relu (x) y = Gemm (r, w) }"
            << "Insert Reshape";
        QTest::newRow("fewer trips only as a guess")
            << "(float[1] x) => (y, all) <int64 trips = {2}> { y, all = Loop (trips, , x) <body = "
               "b (int64 i, bool c, float[?] s) => (bool d, float[?] t, float[?] u) { d = Identity "
               "(c)  t = Concat <axis = 0> (s, s)  u = Identity (t) }> }"
            << "A guess";
        QTest::newRow("cycle")
            << "(float[4] x) => (y) { a = Abs (x)  [n] b = Neg (c)  c = Relu (b)  y = Tanh (c) }"
            << "it gives 'a' a reader again";
        QTest::newRow("another framework's attribute")
            << "(float[4] x) => (y) { [c] y = Concat <dim = 0> (x, x) }"
            << "Set axis of Concat 'c' to 0 | Sure";
        QTest::newRow("renamed result")
            << "(float[4] x) => (out) { cut = Abs (x)  result = Neg (cut) }"
            << "Use 'result' in place of 'out'";
        QTest::newRow("index in a list")
            << "(float[N,4] x, int64[1] k) => (y) <int64[1] i = {0}, int64[1] axes = {0}> { s = "
               "Shape (x)  n = Gather (s, i)  u = Unsqueeze (n, axes)  y = Concat <axis = 0> (u, "
               "k) }"
            << "Change the constant 'i'";
        QTest::newRow("float64 that float32 holds")
            << "(float[2] x) => (float[2] y) <double[2] w = {0.5, 3}> { y = Mul (x, w) }"
            << "Convert the constant 'w' to float32 | Sure";
        QTest::newRow("float64 with more digits")
            << "(float[2] x) => (float[2] y) <double[2] w = {0.1, 3}> { y = Mul (x, w) }"
            << "A guess";
        QTest::newRow("widens two inputs")
            << "(bool[1] a, bool[1] b, int64[1] c) => (y) { [c] y = Concat <axis = 0> (a, b, c) }"
            << "Cast 2 inputs of Concat 'c' to int64 | Sure";
        QTest::newRow("narrows only as a guess")
            << "(float[4] x, float[1] i) => (y) { y = Gather (x, i) }" << "A guess: it discards";
        QTest::newRow("crops only as a guess")
            << "(float[N,96] x, float[N,3] k) => (y) { y = Add (x, k) }" << "A guess";
        QTest::newRow("value written twice")
            << "(float[N] x) => (y) { t = Neg (x) a = Abs (t) [again] t = Exp (x) y = Add (a, t) }"
            << "Give output 0 of Exp 'again' a name of its own | Sure";
        QTest::newRow("lost domain")
            << "(float[N] x) => (y) { [g] y = FastGelu (x) }" << "Change FastGelu 'g' to FastGelu";
    }

    void derivesTheChange()
    {
        QFETCH(QString, graph);
        QFETCH(QString, expected);
        const Repair repaired = repair(modelFrom("g " + graph.toStdString()), {});
        VERIFY_CONTAINS(textOf(repaired.fixes.at(0)), expected);
        QVERIFY(!analyse(repaired.model).hasErrors());
    }

    void aMistakeInEveryLayerIsOneFix()
    {
        const Model broken = edited(
            layers(), numbered(4, "|{\"op\": \"set_attribute\", \"node\": \"split#\", "
                                  "\"attribute\": {\"name\": \"allowzero\", \"value\": 1}},|"));
        const Repair repaired = repair(broken, tried);
        QCOMPARE(repaired.fixes.size(), 1U);
        VERIFY_CONTAINS(textOf(repaired.fixes[0]), "and likewise in 3 other places");
        COMPARE_TEXT(comparisonOf(repaired.model, layers()), "same");
    }

    void aWrongOpsetIsOneErrorAndOneFix()
    {
        const Model broken = modelFrom("<ir_version: 6, opset_import: [\"\" : 18]> "
                                       R"(g (float[N,4] x) => (a, b, c) {
            a = Unsqueeze <axes = [0]> (x)  b = ReduceMean <axes = [1]> (x)  c = Softmax <axis = 0> (x) })");
        const Analysis analysis = analyse(broken);
        QCOMPARE(analysis.count(Severity::Error), 2U);
        QCOMPARE(errorCount(analysis), 1U);
        VERIFY_CONTAINS(textOf(diagnosisOf(broken).fixes.at(0)), "Import opset 11 | Sure");
    }

    void aMissingImportIsOffered()
    {
        const Model broken = modelFrom(
            R"(<ir_version: 8, opset_import: ["" : 17]> g (float[N] x) => (y) { y = com.microsoft.Gelu (x) })");
        VERIFY_CONTAINS(textOf(diagnosisOf(broken).fixes.at(0)),
                        "Import opset 1 of 'com.microsoft' | Sure");
    }

    void rivalsMakeAGuessThatAReferenceSettles()
    {
        const Model broken = sliced(1, 3);
        QVERIFY(repair(broken, {}, {.onlySure = true}).fixes.empty());
        const Repair guessed = repair(broken, {});
        VERIFY_CONTAINS(textOf(guessed.fixes.at(0)), "another change fits as well");
        QVERIFY(!guessed.fixes[0].otherChoices.empty());
        for (const Model& right : {sliced(0, 3), sliced(1, 4)}) {
            const Repair settled = repair(broken, {}, {true, {.against = right}, context()});
            QVERIFY(settled.fixes.at(0).reproduces && settled.fixes[0].isSure);
            COMPARE_TEXT(comparisonOf(settled.model, right), "same");
        }
    }

    void expectedOutputsSettleIt()
    {
        const auto floats = [](std::vector<double> reals) {
            return tensorOfReals(DType::Float32, {std::ssize(reals)}, reals);
        };
        VerifyOptions reference{.inputs = {{"x", floats({0, 1, 2, 3, 4, 5})}},
                                .arrays = {{"y", floats({1, 2, 3})}}};
        VERIFY_CONTAINS(errorOf(checkReference(sliced(1, 3), reference)), "the input 'k'");
        reference.inputs["k"] = floats({0, 0, 0});
        VERIFY_CONTAINS(textOf(diagnosisOf(sliced(1, 3), {}, {reference}).fixes.at(0)),
                        "to i64[1] = [4] | Sure: it gives the reference's outputs");
    }

    void aResultThatFailsItsRunIsNoSuccess()
    {
        const Repair repaired = repair(modelFrom(R"(g (float[4] x) => (y) <float[1] far = {1e6}> {
            r = ReLU (x)  s = Add (r, far)  i = Cast <to = 7> (s)  y = Gather (x, i) })"),
                                       {}, {.context = context()});
        QVERIFY(repaired.hasVerdict(Verdict::Differs));
        QVERIFY(!repaired.fixes.at(0).isSure);
    }

    void theLastEditIsTheFirstSuspect()
    {
        const Diagnosis diagnosis = diagnosisOf(edited(
            sliced(1, 4),
            R"({"op": "set_constant", "value": "end", "tensor": {"dtype": "int64", "values": [3]}})"));
        QVERIFY(!diagnosis.fixes.at(0).isSure);
        const Model before = sliced(1, 4);
        const Model after = edited(
            before,
            R"({"op": "set_constant", "value": "end", "tensor": {"dtype": "int64", "values": [3]}})");
        const Diagnosis informed = diagnosisOf(after, {}, {.lastEdit = {{before, "Change 'end'"}}});
        QCOMPARE(informed.suspects.at(0).name, "end");
        VERIFY_CONTAINS(textOf(informed.fixes.at(0)), "Undo: Change 'end' | Sure");
    }

    void aChangedInputSizeIsNamedAndBendsNoStride()
    {
        const Diagnosis diagnosis = diagnosisOf(detector(32, 48));
        COMPARE_TEXT(QString::fromStdString(diagnosis.sizeCause),
                     "The input's size is the cause: the model takes 'image' as float32[1, 1, 16, "
                     "24]. That size is baked into 'anchors'. Resize the data to it, or export the "
                     "model anew.");
        for (const Fix& fix : diagnosis.fixes)
            QVERIFY2(!fix.isSure && !fix.title.contains("strides"), fix.title.c_str());
        VERIFY_CONTAINS(textOf(diagnosis.fixes.at(0)), "Declare 'image' as float32[1, 1, 16, 24]");
    }

    void anEditedInputSizeGetsNoGuessesAtNodes()
    {
        const Diagnosis diagnosis = diagnosisOf(
            detector(32, 48), {}, {.lastEdit = {{detector(16, 24), "Declare 'image'"}}});
        QVERIFY(!diagnosis.fixes.empty());
        for (const Fix& fix : diagnosis.fixes)
            QVERIFY2(fix.title.contains("Declare 'image'"), fix.title.c_str());
    }

    void anOddWidthIsMendedWithoutMovingTheBatchOrDroppingTheSkip()
    {
        const Diagnosis diagnosis = diagnosisOf(modelFrom(R"(g (float[N,1,12,13] x) => (y)
            <float[4] twice = {1,1,2,2}> {
            [down] d = MaxPool <kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1]> (x)
            [up] u = Resize (d, "", twice)  [join] y = Concat <axis = 1> (u, x) })"));
        const auto isOffered = [&](const char* words) {
            return std::ranges::any_of(diagnosis.fixes | std::views::take(2),
                                       [&](const Fix& fix) { return fix.title.contains(words); });
        };
        QVERIFY(!isOffered("Transpose") && !isOffered("Connect"));
        QVERIFY(isOffered("Declare 'x' as float32[N, 1, 12, 1"));
    }
};

FIXPOINT_SUITE(EvidenceTest)
#include "evidence_test.moc"
