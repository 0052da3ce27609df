#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class DynamicAxisTest : public QObject {
    Q_OBJECT

    static Model withAxis(const Model& source, int axis, std::string_view name)
    {
        return edited(
            source,
            fmt::format(R"({{"op": "make_dynamic", "inputs": ["x"], "axis": {}, "name": "{}"}})",
                        axis, name));
    }

private slots:
    void aSliceThatEndedAtTheOldLengthRunsToTheEnd()
    {
        const Model source = modelFrom(R"(g (float[1,4] x) => (y) <int64[1] one = {1},
            int64[1] four = {4}, int64[1] two = {2}> { y = Slice (x, one, four, one, two) })");
        const NamedTensors inputs{
            {"x", tensorOfReals(DType::Float32, {1, 6}, std::array{0., 1., 2., 3., 4., 5.})}};
        QCOMPARE(must(realsOf(must(runModel(withAxis(source, 1, "W"), inputs, context())).at("y"))),
                 (std::vector{1., 3., 5.}));
    }

    void aSecondAxisRenewsTheDeclaredSizes()
    {
        const Model source = modelFrom(R"(g (float[1,2,8,8] x) => (float[1,2,64] y)
            <int64[3] flat = {1, 2, 64}> { y = Reshape (x, flat) })");
        VERIFY_CONTAINS(portsOf(withAxis(withAxis(source, 2, "H"), 3, "W")),
                        "y: float32[1, 2, H*W]");
    }

    void aSequenceOnTheFirstAxisIsNoBatch()
    {
        const Model source = modelFrom("g (float[4] x) => (y) { y = Softmax (x) }");
        COMPARE_TEXT(wiringOf(withAxis(source, 0, "sequence")), "y = Softmax(x)");
    }

    void indicesAlongTheAxisAreWarnedOf()
    {
        const Revision dynamic = must(
            tryEdits(modelFrom(R"(g (float[1,2] x) => (y) <int64[1,1] i = {0}, float[1,1] u = {7}> {
                [put] y = ScatterElements <axis = 1> (x, i, u) })"),
                     R"({"op": "make_dynamic", "inputs": ["x"], "axis": 1, "name": "W"})"));
        QCOMPARE(dynamic.warnings.size(), 1U);
        QCOMPARE(dynamic.warnings[0].text, "Check ScatterElements 'put': its indices pick along "
                                           "'W', and may cover only the old size.");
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
