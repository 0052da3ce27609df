#include "core/analysis/numbers/verify.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/run/given_inputs.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_parts.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString elementsIn(const Tensor& tensor)
{
    return QString::fromStdString(must(tensorText(tensor)));
}

QString tripsOf(const Verification& verification, std::string_view value)
{
    QStringList trips;
    for (const Tensor& trip :
         verification.run->tripsOf(verification.run->types.index().findValue(value)))
        trips << elementsIn(trip);
    return trips.join(" ");
}

NamedTensors typed(const Model& model, std::map<std::string, std::string> texts)
{
    return must(readInputs(model, {}, {std::move(texts)})).tensors;
}

Model copying(std::string_view type)
{
    return modelFrom(fmt::format("g ({} x) => (y) {{ y = Identity (x) }}", type));
}

} // namespace

class KeptRunTest : public QObject {
    Q_OBJECT

private slots:
    void seesInsideBodiesFunctionsAndSequences()
    {
        const Model model = modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "own" : 1]>
            g (float[2] x) => (float[2] y, float[2] z) <int64 three = {3}> {
            y = Loop (three, , x) <body = b (int64 i, bool c, float[2] s) => (bool d, float[2] t) {
                d = Identity (c)  t = Add (s, s) }>
            a = own.Flip (x)  z = own.Flip (a)  items = SequenceConstruct (x, a) }
            <domain: "own", opset_import: ["" : 17]> Flip (p) => (q) { inner = Neg (p)  q = Identity (inner) })");
        const Verification run =
            must(verify(model, {.inputs = typed(model, {{"x", "1, 2"}})}, context()));
        COMPARE_TEXT(tripsOf(run, "t"), "[2, 4] [4, 8] [8, 16]");
        QCOMPARE(tripsOf(run, "inner").count('['), 2);
        VERIFY_CONTAINS(tripsOf(run, "inner"), "[-1, -2]");
        COMPARE_TEXT(tripsOf(run, "items"), "[1, 2] [-1, -2]");
    }

    void keepsOnlyTypesBeyondTheBudget()
    {
        const Verification run = must(verify(
            modelFrom(
                "g (float[1000] x) => (float[1000] y) { a = Neg (x) b = Abs (a) y = Neg (b) }"),
            {.settings = {.budget = 5000}}, context()));
        QVERIFY(run.passed());
        QCOMPARE(run.values.size(), 3U);
        QCOMPARE(run.notes, {"The elements of 1 tensor did not fit the budget on disk."});
    }

    void takesTheUsersLibraries()
    {
        const Model model = modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "example" : 1]>
            g (float[2] x) => (float[2] y) { y = example.Triple (x) })");
        const NamedTensors inputs = typed(model, {{"x", "1, 2"}});
        VERIFY_CONTAINS(errorOf(runModel(model, inputs, context())), "Triple");
        RunSettings settings{.library = FIXPOINT_own_runtime,
                             .customOperators = {FIXPOINT_custom_operators}};
        COMPARE_TEXT(elementsIn(must(runModel(model, inputs, context(), settings)).at("y")),
                     "[3, 6]");
        settings.provider = "CUDA";
        VERIFY_CONTAINS(errorOf(runModel(model, inputs, context(), settings)),
                        "has no provider 'CUDA', but only HomeMade");
        settings.library = "missing.so";
        VERIFY_CONTAINS(errorOf(runModel(model, inputs, context(), settings)),
                        "Cannot load 'missing.so'");
    }

    void aGraphOfManyNodesKeepsEveryValue()
    {
        std::string chain;
        for (int node = 0; node < 3001; ++node)
            chain += fmt::format("x{} = Neg (x{}) ", node + 1, node);
        const Model model = modelFrom(fmt::format("g (float[1] x0) => (x3001) {{ {} }}", chain));
        const Verification run =
            must(verify(model, {.inputs = typed(model, {{"x0", "2"}})}, context()));
        QVERIFY(run.passed());
        COMPARE_TEXT(tripsOf(run, "x3000"), "[2]");
        COMPARE_TEXT(tripsOf(run, "x3001"), "[-2]");
    }

    void stopsARunThatHangsOrGrows()
    {
        const Model endless = modelFrom(R"(g () => (float y) <bool yes = {1}, float zero = {0}> {
            y = Loop (, yes, zero) <body = b (int64 i, bool c, float s) => (bool d, float t) {
                d = Identity (c)  t = Neg (s) }> })");
        COMPARE_TEXT(errorOf(runModel(endless, {}, context(), {.seconds = 1})),
                     "The run was stopped at its limit of 1 second");
#ifndef __SANITIZE_ADDRESS__
        const Model huge =
            modelFrom("g () => (y) <int64[1] n = {900000000}> { y = ConstantOfShape (n) }");
        VERIFY_CONTAINS(errorOf(runModel(huge, {}, context(), {.memory = 500U << 20U})),
                        "more memory than the limit of 500 MB");
#endif
    }

    void defaultInputsHavePaddingAndPositions()
    {
        const Verification run = must(verify(
            modelFrom(R"(g (int64[2,3] mask, int64[2,3] position_ids, int64 rate) => (y, same)
                <int64 wide = {16000}> { y = Mul (mask, position_ids)  same = Equal (rate, wide) })"),
            {}, context()));
        COMPARE_TEXT(tripsOf(run, "y"), "[0, 1, 2, 0, 1, 0]");
        COMPARE_TEXT(tripsOf(run, "rate"), "16000");
    }

    void aCacheIsFedBack()
    {
        const Model model = modelFrom(R"(
            g (int64[1,S] input_ids, float[1,P,3] past) => (float[1,S,3] logits, float[1,T,3] present)
            <float[3,3] next = {0,1,0, 0,0,1, 1,0,0}> {
            logits = Gather (next, input_ids)  present = Concat <axis = 1> (past, logits) })");
        const Verification run =
            must(verify(model,
                        {.bindings = {},
                         .inputs = typed(model, {{"input_ids", "0"}, {"past", "[[[9, 9, 9]]]"}}),
                         .steps = 3},
                        context()));
        COMPARE_TEXT(tripsOf(run, "present"), "[9, 9, 9, 0, 1, 0, 0, 0, 1, 1, 0, 0]");
    }

    void readsArraysAndSaysWhatItConverts()
    {
        const TemporaryFolder folder;
        const Tensor wide = tensorOfReals(DType::Float64, {2}, std::array{0.5, 2.0});
        must(saveNpz({{"x", wide}, {"other", wide}}, folder / "set one.NPZ", {}));
        const GivenInputs given =
            must(readInputs(copying("float[N]"), {}, {{}, folder / "set one.NPZ"}));
        QVERIFY(given.tensors.at("x").dtype == DType::Float32);
        QCOMPARE(given.notes.front(), "The input 'x' is converted from float64 to float32.");
        must(saveNpy(wide, folder / "x.npy", {}));
        VERIFY_CONTAINS(errorOf(readInputs(copying("float[3]"), {}, {{{"x", folder / "x.npy"}}})),
                        "x.npy': it is float64[2], but the model takes float32[3]");
        must(writeFile(folder / "cut.npz", "PK"));
        VERIFY_CONTAINS(errorOf(loadNpz(folder / "cut.npz")), "it is no sound .npz archive");
        COMPARE_TEXT(elementsIn(typed(copying("int64[2,3]"), {{"x", "count"}}).at("x")),
                     "[0, 1, 2, 0, 1, 2]");
        const Model withDefault = modelFrom("g (int64[2] x = {5, 6}) => (y) { y = Neg (x) }");
        COMPARE_TEXT(elementsIn(typed(withDefault, {{"x", "ones"}}).at("x")), "[1, 1]");
    }

    void slicesAsNumPyDoes()
    {
        const Tensor tensor = must(parseTensor("[[1, 2, 3], [4, 5, 6]]", {DType::Float32}));
        COMPARE_TEXT(elementsIn(must(sliceOf(tensor, "[:, -1]"))), "[3, 6]");
        COMPARE_TEXT(elementsIn(must(sliceOf(tensor, "1, 1:9"))), "[5, 6]");
        COMPARE_TEXT(errorOf(sliceOf(tensor, "2")), "Axis 0 has 2 elements, so it has no 2");
    }
};

FIXPOINT_SUITE(KeptRunTest)
#include "kept_run_test.moc"
