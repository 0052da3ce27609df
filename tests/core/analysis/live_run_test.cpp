#include "core/analysis/numbers/run_steps.h"
#include "core/infer/analysis.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Two branches that meet, with a body, a sequence and a node of two outputs among them.
Model forked()
{
    return modelFrom(R"(g (float[2] x) => (float[2] y, float[1] z)
        <float k = {3}, bool yes = {1}, int64 zero = {0}> {
        [scale] a = Mul (x, k)  [side] b = Neg (x)
        [halves] p, q = Split (a)  [again] z = Add (p, q)
        [pack] list = SequenceConstruct (b)  [unpack] c = SequenceAt (list, zero)
        [choose] d = If (yes) <then_branch = t () => (float[2] u) { [inner] u = Abs (c) },
                               else_branch = e () => (float[2] v) { v = Identity (c) }>
        [join] y = Add (a, d) })");
}

LiveRun firstRunOf(const Model& model, RunSettings settings = {})
{
    const VerifyOptions options{
        .inputs = {{"x", tensorOfReals(DType::Float32, {2}, std::array{1.0, 2.0})}},
        .settings = std::move(settings)};
    return liveRunOf(must(verify(model, options, context())), Inferencer().types(model));
}

Result<LiveRun> renewedFor(const LiveRun& last, const Model& model, Changes changes = {})
{
    return renewed(last, Inferencer().types(model), std::move(changes), {}, context());
}

QString numbersIn(const LiveRun& run, const char* name)
{
    return QString::fromStdString(
        fmt::format("{}", must(realsOf(run.find(run.index.findValue(name))->trips.back()))));
}

} // namespace

class LiveRunTest : public QObject {
    Q_OBJECT

private slots:
    void anEditRunsOnlyWhatItReaches_data()
    {
        QTest::addColumn<QString>("edit");
        QTest::addColumn<int>("nodesRun");
        QTest::newRow("the last node")
            << R"({"op": "set_operator", "node": "join", "operator": "Sub"})" << 1;
        QTest::newRow("a weight")
            << R"({"op": "set_constant", "value": "k", "tensor": {"dtype": "float32", "dims": [], "values": [5]}})"
            << 4;
        QTest::newRow("inside a body")
            << R"({"op": "set_operator", "node": "inner", "operator": "Exp"})" << 2;
        QTest::newRow("behind a sequence, which is computed again")
            << R"({"op": "rename_node", "node": "unpack", "name": "take"})" << 4;
        QTest::newRow("a new node")
            << R"({"op": "insert_node", "value": "d", "operator": "Sqrt"})" << 2;
        QTest::newRow("metadata") << R"({"op": "set_metadata", "key": "a", "value": "b"})" << 0;
    }

    void anEditRunsOnlyWhatItReaches()
    {
        QFETCH(QString, edit);
        const Model before = forked();
        const Model after = edited(before, edit.toStdString());
        const LiveRun first = firstRunOf(before);
        const LiveRun live = must(renewedFor(first, after));
        QTEST(static_cast<int>(live.nodesRun), "nodesRun");
        const LiveRun fresh = firstRunOf(after);
        const LiveRun undone = must(renewedFor(live, before));
        QCOMPARE(live.order, fresh.order);
        for (const char* output : {"y", "z"}) {
            COMPARE_TEXT(numbersIn(live, output), numbersIn(fresh, output));
            COMPARE_TEXT(numbersIn(undone, output), numbersIn(first, output));
        }
    }

    void aChangeHoldsUntilItIsTakenBack()
    {
        const Model model = forked();
        const LiveRun first = firstRunOf(model);
        const Changes zeros{{first.index.findValue("p"), {}}};
        const LiveRun changed = must(renewedFor(first, model, zeros));
        COMPARE_TEXT(numbersIn(changed, "z"), "[6]");
        QCOMPARE(changed.nodesRun, 1U);
        QCOMPARE(standingOf(changed, first.index.findValue("z")), "moved by 33.3%");

        // Its producer runs again for its other output.
        const Model later =
            edited(model, R"({"op": "set_operator", "node": "scale", "operator": "Add"})");
        const LiveRun kept = must(renewedFor(changed, later, zeros));
        COMPARE_TEXT(numbersIn(kept, "z"), "[5]");
        COMPARE_TEXT(numbersIn(must(renewedFor(kept, later)), "z"), "[9]");
    }

    void anInputCanBeChangedAndRestored()
    {
        const Model model = forked();
        const LiveRun first = firstRunOf(model);
        const LiveRun changed = must(renewedFor(first, model, {{first.index.findValue("x"), {}}}));
        COMPARE_TEXT(numbersIn(changed, "y"), "[0, 0]");
        COMPARE_TEXT(numbersIn(must(renewedFor(changed, model)), "y"), "[4, 8]");
    }

    void valuesThatWereNotKeptAreComputedAgain()
    {
        const Model model = forked();
        const Model later =
            edited(model, R"({"op": "set_operator", "node": "join", "operator": "Sub"})");
        COMPARE_TEXT(numbersIn(must(renewedFor(firstRunOf(model, {.budget = 1}), later)), "y"),
                     "[2, 4]");
    }

    void refusals()
    {
        const Model model = forked();
        const LiveRun first = firstRunOf(model);
        COMPARE_TEXT(
            errorOf(renewedFor(
                first, edited(model, R"({"op": "set_type", "value": "x", "type": "float32[4]"})"))),
            "The last run has no numbers that fit the input 'x'");
        COMPARE_TEXT(
            errorOf(renewedFor(first, model,
                               {{first.index.findValue("a"), {Change::Source::Reference}}})),
            "The other side of the comparison has no numbers for 'a'");
        COMPARE_TEXT(errorOf(renewedFor(first, model, {{first.index.findValue("list"), {}}})),
                     "'list' holds no numbers that could be changed");
    }

    void conditions_data()
    {
        QTest::addColumn<QString>("outcome");
        QTest::newRow("max > 1e4") << "holds";
        QTest::newRow(" MAX>3e4 ") << "fails";
        QTest::newRow("min < -1") << "holds";
        QTest::newRow("abs > 25000") << "fails";
        QTest::newRow("mean < 0") << "fails";
        QTest::newRow("error > 1%") << "holds";
        QTest::newRow("error > 0.05") << "fails";
        QTest::newRow("NaN") << "holds";
        QTest::newRow("inf") << "fails";
        QTest::newRow("max > 1,5") << "'1,5' is not a number";
        QTest::newRow("max") << "Write nan, inf, or a comparison";
        QTest::newRow("size > 1") << "Write nan, inf, or a comparison";
    }

    void conditions()
    {
        QFETCH(QString, outcome);
        const LiveValue value{.statistics = Statistics{-2, 2e4, 5, 9, 1},
                              .drift = ValueDrift{.error = 0.02}};
        const Result<RunCondition> condition = parseRunCondition(QTest::currentDataTag());
        if (condition)
            COMPARE_TEXT(condition->holdsFor(value) ? "holds" : "fails", outcome);
        else
            VERIFY_CONTAINS(errorOf(condition), outcome);
    }
};

FIXPOINT_SUITE(LiveRunTest)

#include "live_run_test.moc"
