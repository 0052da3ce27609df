#include "core/repair/repair.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

class ManyErrorsTest : public QObject {
    Q_OBJECT

private slots:
    void independentErrorsTakeFewRounds_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("lastFix");
        QTest::newRow("axes") << "(float[n,8] x) => (|float[n,8] y#,|) { |[s#] y# = Softmax <axis "
                                 "= 2> (x)| }"
                              << "Set axis of Softmax 's0' to 1, and likewise in 249";
        QTest::newRow("weights") << R"((float[n,1] x) => (float[n,2] z, |float[n,2] y#,|)
                  <float[1,2] w = {1,2}, |float[2,1] w# = {1,2},|> {
                  t = Tanh (x)  z = MatMul (t, w)  |y# = MatMul (t, w#)| })"
                                 << "Transpose 'w0', and likewise in 249";
        QTest::newRow("Constant nodes")
            << R"((float[n,6] x, float[n,6] k) => (float[n,6] z, |float[n,2,3] y#,|) {
                  z = Add (x, k)  |s# = Constant <value = int64[3] {0,2,4}> ()  y# = Reshape (x, s#)| })"
            << "to i64[3] = [0, 2, 3], and likewise in 249";
        QTest::newRow("attributes that became inputs")
            << "(float[n] x) => (float[n] z, |float[1,n] y#,|) { z = HardSwish (x) |[u#] y# = "
               "Unsqueeze <axes = [0]> (x)| }"
            << "Move axes of Unsqueeze 'u0' to an input, and likewise in 249";
        QTest::newRow("dangling inputs")
            << "(float[n] x) => (|float[n] y#,|) { |hidden# = Tanh (x)  y# = Neg (hiden#)| }"
            << "Use 'hidden249' in place of 'hiden249'";
        QTest::newRow("missing nodes")
            << "(float[n] x) => (|float[n] y#,|) { |n# = Size (x)  [e#] y# = Expand (x, n#)| }"
            << "Insert Unsqueeze before input 1 of Expand 'e0', with [0], and likewise in 249";
        QTest::newRow("two errors of each cause")
            << R"((float[4,3,5] x) => (|float[4,3,5] y#, float[4,3,5] z#,|) {
                  |[m#] r# = ReduceMax <axes = [2], keepdims = 0> (x)
                   y# = Div (x, r#)  z# = Sub (x, r#)| })"
            << "Set keepdims of ReduceMax 'm0' to 1, and likewise in 249";
        QTest::newRow("in bodies")
            << R"((int64 trips, float[n,8] x, float[n,8] k) => (|float[n,8] y#,|) {
                  z = Add (x, k)
                  |y# = Loop (trips, "", x) <body = b (int64 i#, bool c#, float[n,8] a#)
                      => (bool d#, float[n,8] b#) {
                      d# = Identity (c#)  [k#] e# = Cast <to = 11> (x)  b# = Add (a#, e#) }>| })"
            << "Set to of Cast 'k0' to float32, and likewise in 249";
    }

    void independentErrorsTakeFewRounds()
    {
        QFETCH(QString, graph);
        QFETCH(QString, lastFix);
        const Repair repaired =
            repair(modelFrom("g " + numbered(250, graph.toStdString())), {}, {.mostRounds = 5});
        QCOMPARE(repaired.fixes.size(), lastFix.contains("likewise") ? 1U : 250U);
        VERIFY_CONTAINS(QString::fromStdString(repaired.fixes.back().title), lastFix);
        QVERIFY(!repaired.limitReached);
        QVERIFY(!analyse(repaired.model).hasErrors());
    }

    void oneCauseOfManyErrorsIsMendedOnce()
    {
        const Repair repaired =
            repair(modelFrom(numbered(50, R"(g (float[n,6] x) => (|float[n,2,3] y#,|)
                <int64[3] s = {0,2,4}> { |y# = Reshape (x, s)| })")),
                   {});
        QCOMPARE(repaired.fixes.size(), 1U);
        QVERIFY(!analyse(repaired.model).hasErrors());
    }

    void errorsWithoutAFixHoldUpNoOthers()
    {
        const Repair repaired =
            repair(modelFrom(numbered(20, R"(g (float[n] x) => (|float[n] y#,|, float[n] z) {
                |y# = NothingLikeAnOperator (x)|  [last] z = ReLU (x) })")),
                   {});
        QCOMPARE(repaired.fixes.size(), 1U);
        QCOMPARE(repaired.fixes[0].title, "Change ReLU 'last' to Relu");
    }

    void theLimitOnRoundsIsAnnounced()
    {
        // Each mistake hides the next.
        const Model model = modelFrom(R"(g (float[n,8] x) => (y) <int64[2] s = {0, 7}> {
            a = ReLU (x)  b = Reshape (a, s)  c = Softmax <axis = 5> (b)
            y = Transpose <perm = [1, 0, 2]> (c) })");
        const Repair stopped = repair(model, {}, {.mostRounds = 2});
        QVERIFY(stopped.fixes.size() == 2 && analyse(stopped.model).hasErrors());
        VERIFY_CONTAINS(QString::fromStdString(stopped.limitReached.value_or("")),
                        "limit of 2 rounds");
        const Repair finished = repair(model, {});
        QVERIFY(!finished.limitReached);
        QVERIFY(!analyse(finished.model).hasErrors());
    }

    void aFixFoundNearbyBreaksNothingFarAway()
    {
        // The constant has too many readers for an excerpt, and only one of them fails.
        const Analysis analysis = analyse(modelFrom(numbered(40, R"(
            g (float[n,8] x, float[n,6] narrow) => (float[n,2,3] z, |float[n,2,4] y#,|)
            <int64[3] s = {0,2,4}> { |y# = Reshape (x, s)|  [r] z = Reshape (narrow, s) })")));
        const Diagnosis diagnosis = Diagnoser(analysis).nearby(analysis.problems()[0]);
        VERIFY_CONTAINS(QString::fromStdString(diagnosis.fixes.at(0).title),
                        "Change input 1 of Reshape 'r'");
        for (const Fix& fix : diagnosis.fixes)
            QVERIFY(!analyse(must(revise(analysis.index(), fix.edits)).model).hasErrors());
    }

    void aSearchNearbyNamesTheSameSuspect()
    {
        const Analysis analysis = analyse(example("broken_attention"));
        const Diagnosis whole = diagnose(analysis, analysis.problems()[0]);
        const Diagnosis nearby = Diagnoser(analysis).nearby(analysis.problems()[0]);
        QCOMPARE(nearby.fixes.at(0).title, whole.fixes.at(0).title);
        QCOMPARE(nearby.suspects.at(0).node, whole.suspects.at(0).node);
        QCOMPARE(nearby.suspects.at(0).path, whole.suspects.at(0).path);
    }

    void theOddInputOfAWideNodeIsFound()
    {
        const Repair repaired =
            repair(modelFrom(numbered(700, R"(g (float[2,3] x) => (float[2,?] y) { |r# = Tanh (x)|
                [odd] t = Transpose <perm = [1,0]> (x)  y = Concat <axis = 1> (|r#,|, t) })")),
                   {});
        QCOMPARE(repaired.fixes.at(0).title, "Set perm of Transpose 'odd' to [0, 1]");
    }
};

FIXPOINT_SUITE(ManyErrorsTest)
#include "many_errors_test.moc"
