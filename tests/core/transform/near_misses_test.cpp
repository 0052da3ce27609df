#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

// Graphs that look like a pattern's, and would change their meaning under it.

using namespace fixpoint;
using namespace fixpoint::test;

class NearMissesTest : public QObject {
    Q_OBJECT

    static QString operatorsOf(const Model& model)
    {
        return wiringOf(model).remove(QRegularExpression(R"([^ ;]+ = |\(.*?\)|;)"));
    }

private slots:
    void whatSimplifyLeaves_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        const auto factors = [](const char* title, const char* nodes, const char* expected) {
            QTest::newRow(title) << QString(
                                        "(float[4] x) => (y) <float up = {160}, float down = "
                                        "{441}, float low = {-3.4e38}, float heat = {0.7}> { %1 }")
                                        .arg(nodes)
                                 << expected;
        };
        factors("two factors", "a = Mul (x, up)  b = Div (a, down)  y = Tanh (b)", "Mul Tanh");
        factors("two factors before a Ceil",
                "a = Mul (x, up)  b = Div (a, down)  c = Neg (b)  y = Ceil (c)",
                "Mul Div Neg Ceil");
        factors("two factors before a Cast",
                "a = Mul (x, up)  b = Div (a, down)  y = Cast <to = 7> (b)", "Mul Div Cast");
        factors("a mask and a temperature", "a = Mul (x, low)  y = Div (a, heat)", "Mul Div");
        const auto attention =
            [](const char* title, const char* keys, const char* expected) {
                QTest::newRow(title)
                    << QString("(float[1,2,s,4] q, float[1,2,4,%1] k, float[1,2,%1,4] v) => (y) { "
                               "a = MatMul (q, k)  p = Softmax (a)  y = MatMul (p, v) }")
                           .arg(keys)
                    << expected;
            };
        attention("as many keys as queries", "s", "Transpose Attention");
        attention("a fixed number of keys", "5", "Transpose Attention");
        QTest::newRow("one key that a mask may broadcast")
            << "(float[1,2,s,4] q, float[1,2,4,t] k, float[1,2,s,4] v, float[s,s] m) => (y) { a = "
               "MatMul (q, k)  b = Add (a, m)  p = Softmax (b)  y = MatMul (p, v) }"
            << "MatMul Add Softmax MatMul";
        QTest::newRow("as many keys as values, by another name")
            << "(float[1,2,s,4] q, float[1,2,4,t] k, float[1,2,s,4] v) => (y) { a = MatMul (q, k)  "
               "p = Softmax (a)  y = MatMul (p, v) }"
            << "Transpose Attention";
        attention("a memory that may be empty", "t", "MatMul Softmax MatMul");
    }

    void whatSimplifyLeaves()
    {
        QFETCH(QString, graph);
        const Model source = modelFrom("g " + graph.toStdString(), 23);
        QTEST(operatorsOf(edited(source, R"({"op": "simplify"})")), "expected");
    }

    void anOldOpsetGetsNoConstantOfIntegers_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::newRow("an output") << "(float[2,3] x) => (int64[2] y) { y = Shape (x) }";
        QTest::newRow("a branch") << R"((float[2,3,4] x, bool c) => (float[?,?] y) { y = If (c) <
            then_branch = t () => (float[?,?] o) { a = Flatten (x)  b = Unsqueeze <axes = [0]> (a)
                                                   o = Flatten <axis = 3> (b) },
            else_branch = e () => (float[?,?] p) { s = Shape (x)  r = Reshape (x, s)
                                                   p = Flatten <axis = 3> (r) }> })";
    }

    void anOldOpsetGetsNoConstantOfIntegers()
    {
        QFETCH(QString, graph);
        const Model source =
            modelFrom(R"(<ir_version: 3, opset_import: ["" : 8]> g )" + graph.toStdString());
        const Model simple = edited(source, R"({"op": "simplify"})");
        QVERIFY(!analyse(simple).hasErrors());
        COMPARE_TEXT(comparisonOf(simple, source), "same");
    }

    void anOldFunctionCastsItsIntegers()
    {
        const Model source = modelFrom(R"(<ir_version: 8, opset_import: ["" : 9, "l" : 1]>
            g (float[2,3] x) => (float[6] y) { y = l.F (x) }
            <domain: "l", opset_import: ["" : 9]>
            F (a) => (b) { s = Constant <value = int64[1] {6}> ()  b = Reshape (a, s) })");
        const Model older = edited(source, R"({"op": "set_opset", "version": 8})");
        QVERIFY(!analyse(older).hasErrors());
        COMPARE_TEXT(comparisonOf(older, source), "same");
    }

    void aSplitInTwoIsNoSplitInThree()
    {
        const Model source = modelFrom(R"(g (float[12] x) => (y, c, u) {
            a, b, c = Split (x)  y = Sub (a, b)  d, e = Split (x)  u = Sub (d, e) })",
                                       13);
        const Model changed =
            edited(source, R"x({"op": "replace", "find": "a, b = Split (x) y = Sub (a, b)",
            "with": "p, q = Split (x) t = Neg (q) y = Add (p, t)"})x");
        VERIFY_CONTAINS(wiringOf(changed), "y = Sub(a, b)");
        VERIFY_CONTAINS(wiringOf(changed), "u = Add(");
    }
};

FIXPOINT_SUITE(NearMissesTest)
#include "near_misses_test.moc"
