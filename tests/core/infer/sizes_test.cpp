#include "core/edit/declare.h"
#include "core/infer/sizes/requirements.h"
#include "core/repair/repair.h"
#include "core/run/sample_inputs.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class SizesTest : public QObject {
    Q_OBJECT

    static QString requirementsIn(const Model& model)
    {
        QStringList texts;
        for (const Requirement& requirement : requirementsOf(analyse(model)))
            texts << QString::fromStdString(requirement.text);
        return texts.join("; ");
    }

    static QString resultOf(const Model& model, const Bindings& bindings = {})
    {
        const Analysis analysis = analyse(model, {.bindings = bindings});
        if (analysis.hasErrors())
            return "error";
        return QString::fromStdString(toString(analysis.type(model.main().outputs->at(0).value)));
    }

    static Model attention(std::string_view label)
    {
        return modelFrom(fmt::format(R"(g (float[S] x, float[past] cache, float["{}"] mask)
            => (float[?] y) {{ keys = Concat <axis = 0> (cache, x)  [add] y = Add (keys, mask) }})",
                                     label));
    }

private slots:
    void anUnnamedAxisIsASizeOfItsOwn()
    {
        const Model model = modelFrom(
            R"(g (float[?,"None","None"] x) => (float[?,?] y) { y = Flatten <axis = 1> (x) })");
        COMPARE_TEXT(resultOf(model), R"(float32[x:0, "x:1"*"x:2"])");
        COMPARE_TEXT(resultOf(model, {{"x:0", 2}, {"x:1", 3}, {"x:2", 5}}), "float32[2, 15]");
        COMPARE_TEXT(resultOf(model, {{"None", 3}}), "float32[x:0, 9]");
        QVERIFY(checkBindings(ModelIndex(model), {{"None", 3}}));
        COMPARE_TEXT(portsOf(withInferredTypes(analyse(model))),
                     R"(x: float32[?, None, None] -> y: float32[x:0, "x:1"*"x:2"])");
    }

    void aBoundWithinThePeriodIsListed()
    {
        const Model model = modelFrom(R"(g (float[1,1,L] x, float[1,1,4] w, float[1,1,3] e)
            => (y, z) <int64[2] s = {-1, 4}> {
            y = Conv (x, w)  c = Concat <axis = 2> (x, e)  z = Reshape (c, s) })");
        COMPARE_TEXT(requirementsIn(model), "L + 3 is a multiple of 4; L is at least 4");
    }

    void anUnnamedAxisCanBeBoundAndNamed()
    {
        const Model model =
            modelFrom(R"(g (float[?,"-1","-1"] x) => (float[?,?,?] y) { y = Neg (x) })");
        COMPARE_TEXT(portsOf(edited(model, R"({"op": "rename_size", "size": "x:0", "name": "B"},
                                              {"op": "bind", "dims": {"x:2": 7}})")),
                     "x: float32[B, -1, 7] -> y: float32[B, -1, 7]");
    }

    void theAuthorsNamesStayInTheFile()
    {
        const Model model =
            modelFrom(R"(g (float[?,"None"] x) => (float[batch,?] y) { y = Neg (x) })");
        COMPARE_TEXT(portsOf(withInferredTypes(analyse(model))),
                     "x: float32[?, None] -> y: float32[batch, None]");
    }

    void aContradictedLabelIsASizeOfItsOwn()
    {
        const Model model = attention("past + 1");
        const Bindings sizes{{"past", 3}, {"S", 5}, {"past + 1", 8}};
        QVERIFY(checkBindings(ModelIndex(model), sizes));
        COMPARE_TEXT(resultOf(model, sizes), "float32[8]");
        COMPARE_TEXT(resultOf(model, {{"past", 3}, {"S", 5}}), "float32[8]");
        COMPARE_TEXT(resultOf(model, {{"past", 3}, {"S", 5}, {"past + 1", 4}}), "error");
        VERIFY_CONTAINS(portsOf(edited(model, R"({"op": "bind", "dims": {"past": 3, "S": 5}})")),
                        "mask: float32[past + 1]");
        QCOMPARE(must(sampleSizes(model, {{"past", 3}, {"S", 5}}, {})), sizes);

        const Analysis analysis = analyse(model);
        QCOMPARE(analysis.problems().size(), 1U);
        VERIFY_CONTAINS(QString::fromStdString(analysis.problems()[0].message),
                        "labelled 'past + 1', but Add 'add' needs S + past");
        const Fix fix = diagnose(analysis, analysis.problems()[0]).fixes.at(0);
        const Model relabelled = must(revise(analysis.index(), fix.edits)).model;
        COMPARE_TEXT(resultOf(relabelled), "float32[S + past]");
        QVERIFY(analyse(relabelled).problems().empty());
    }

    void aFixedCountOfPatchesGetsASquareImage()
    {
        const Model model =
            modelFrom(R"(g (float[1,1,height,width] x, float[1,49] positions) => (y) {
            p = MaxPool <kernel_shape = [32, 32], strides = [32, 32]> (x)
            f = Flatten (p)  y = Concat <axis = 0> (f, positions) })");
        QCOMPARE(must(sampleSizes(model, {}, {})), (Bindings{{"height", 224}, {"width", 224}}));
    }

    void aTrueLabelIsBelieved()
    {
        const Model model = attention("past + S");
        QVERIFY(analyse(model).problems().empty());
        QVERIFY(!checkBindings(ModelIndex(model), {{"past", 3}, {"S", 5}, {"past + S", 9}}));
        QVERIFY(
            analyse(
                modelFrom(R"(g (float[A] a, float[B] b, float["2*A"] c) => (float[?] y, float[?] z)
                                     { y = Add (b, c)  z = Neg (a) })"))
                .problems()
                .empty());
    }

    void aMaskFromATableBoundsTheLength()
    {
        const Model model = modelFrom(numbered(3, R"(
            g (float[S,8] h0, float[P,8] past, float[16,16] table) => (float[?,?] h$)
            <int64[1] zero = {0}, int64[1] one = {1}> {
            |k# = Concat <axis = 0> (past, h#)  s# = Gemm <transB = 1> (h#, k#)
             rows# = Shape <end = 1> (h#)  keys# = Shape <end = 1> (k#)  first# = Sub (keys#, rows#)
             band# = Slice (table, first#, keys#, zero)  mask# = Slice (band#, zero, keys#, one)
             w# = Mul (s#, mask#)  m# = MatMul (w#, k#)  h$ = Add (h#, m#)| })"));
        COMPARE_TEXT(resultOf(model), "float32[S, 8]");
        QCOMPARE(requirementsIn(model).section("; the formulas", 0, 0), "P + S is at most 16");
        COMPARE_TEXT(resultOf(model, {{"P", 10}, {"S", 10}}), "error");
    }

    void aFormulaThroughFloat32StatesItsBound()
    {
        const Model model =
            modelFrom(R"(g (float[N] x) => (float[?] y) <float[1] k = {0.36281179}> {
            s = Shape (x)  r = Cast <to = 1> (s)  p = Mul (r, k)  n = Cast <to = 7> (p)
            y = ConstantOfShape (n) })");
        COMPARE_TEXT(resultOf(model), "float32[160*N//441]");
        VERIFY_CONTAINS(requirementsIn(model), "float32, and hold where N is at most 52428");
        for (std::int64_t size = 0; size <= 52428; ++size)
            QCOMPARE(static_cast<std::int64_t>(static_cast<float>(size) * 0.36281179F),
                     160 * size / 441);
    }

    void aSecondRoundingLeavesNoFormula()
    {
        COMPARE_TEXT(resultOf(modelFrom(R"(g (float[N] x) => (float[?] y)
            <float[1] k = {100}, float[1] far = {1000000}> {
            s = Shape (x)  r = Cast <to = 1> (s)  p = Div (r, k)  q = Add (p, far)
            n = Cast <to = 7> (q)  y = ConstantOfShape (n) })")),
                     "float32[y:0]");
    }

    void aDivisorIsAboveZero()
    {
        const Model model = modelFrom(R"(g (float[N] x, int64[4] k) => (int64[4] y)
            <int64[1] one = {1}> { s = Shape (x)  d = Sub (s, one)  y = Div (k, d) })");
        VERIFY_CONTAINS(requirementsIn(model), "N is at least 2");
        COMPARE_TEXT(resultOf(model, {{"N", 1}}), "error");
    }
};

FIXPOINT_SUITE(SizesTest)
#include "sizes_test.moc"
