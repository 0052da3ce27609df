#include "core/explain/why.h"
#include "core/transform/simplify/simplify.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/pattern_cases.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString operatorsIn(const Model& model)
{
    QStringList names;
    for (const NodeId node : *model.main().nodes)
        names << QString::fromStdString(model.nodes[node].opType);
    return names.join(' ');
}

} // namespace

class PatternsTest : public QObject {
    Q_OBJECT

private slots:
    void keepsTheResults_data()
    {
        QTest::addColumn<std::size_t>("row");
        for (std::size_t row = 0; const PatternCase& each : patternCases()) {
            QTest::addRow("%zu %s", row, each.pattern) << row;
            ++row;
        }
    }

    void keepsTheResults()
    {
        QFETCH(std::size_t, row);
        const PatternCase each = patternCases()[row];
        const Model model = modelOfCase(each);
        const Revision result = must(tryEdits(model, R"({"op": "simplify"})"));
        COMPARE_TEXT(operatorsIn(result.model), each.left);
        QVERIFY(!*each.pattern ||
                std::ranges::contains(result.rewrites, each.pattern, &Rewrite::pattern));
        COMPARE_TEXT(comparisonOf(result.model, model), "same");
    }

    void everyPatternHasACase()
    {
        const Parameters parameters = Simplify().parameters();
        for (const std::string& name : parameters[0].choices)
            QVERIFY2(std::ranges::contains(patternCases(), name, &PatternCase::pattern),
                     name.c_str());
    }

    void aFusionThatDoesNotApplySaysWhy_data()
    {
        QTest::addColumn<int>("opset");
        QTest::addColumn<int>("axis");
        QTest::addColumn<QString>("reason");
        QTest::newRow("an old opset") << 17 << 3 << "it needs opset 23";
        QTest::newRow("another axis") << 23 << 2 << "its Softmax is not over the keys";
    }

    void aFusionThatDoesNotApplySaysWhy()
    {
        QFETCH(int, opset);
        QFETCH(int, axis);
        QFETCH(QString, reason);
        const std::string nodes = fmt::format("i = Identity (x) p = MatMul (i, x) n = Softmax "
                                              "<axis = {}> (p) [mix] y = MatMul (n, x)",
                                              axis);
        const Model model = modelOfCase({"", "float[N,2,4,4] x", nodes.c_str(), "", opset});
        COMPARE_TEXT(
            QString::fromStdString(must(tryEdits(model, R"({"op": "simplify"})")).notes.at(1)),
            "The pattern 'fuse attention' leaves MatMul 'mix', since " + reason + ".");
    }

    void whyANodeIsNotFused_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("answer");
        QTest::newRow("it is") << "p = MatMul (x, x) n = Softmax (p) [mix] y = MatMul (n, x)"
                               << "Simplify takes it, by the pattern 'fuse attention': MatMul "
                                  "'mix' becomes an Attention, from opset 23.";
        QTest::newRow("a guard")
            << "p = MatMul (x, x) n = Softmax <axis = 2> (p) [mix] y = MatMul (n, x)"
            << "The pattern 'fuse attention' matches the nodes up to MatMul 'mix', but its Softmax "
               "is not over the keys.";
        QTest::newRow("a node in between")
            << "p = MatMul (x, x) [cap] t = Tanh (p) n = Softmax (t) [mix] y = MatMul (n, x)"
            << "The pattern 'fuse attention' nearly matches the nodes up to MatMul 'mix', but Tanh "
               "'cap' stands in between.";
        QTest::newRow("a missing node")
            << "u = ReduceMean (x, last) d = Sub (x, u) n = Mul (d, d) v = ReduceMean (n, last) e "
               "= Add (v, tiny) r = Sqrt (e) [part] y = Div (d, r)"
            << "The pattern 'fuse layer normalization' nearly matches the nodes up to Div 'part', "
               "but no Mul follows 'y'.";
        QTest::newRow("two small nodes") << "n = Cast <to = 6> (x) [back] y = Cast <to = 1> (n)"
                                         << "The pattern 'merge casts' matches the nodes up to "
                                            "Cast 'back', but the first Cast may change a number.";
        QTest::newRow("an MLP is no attention")
            << "p = MatMul (x, x) n = Relu (p) y = MatMul (n, x)"
            << "No fusion of Simplify has a node like this among such neighbours.";
    }

    void whyANodeIsNotFused()
    {
        QFETCH(QString, nodes);
        QFETCH(QString, answer);
        const Analysis analysis =
            analyse(modelOfCase({"", "float[N,2,4,4] x", qPrintable(nodes), "", 23}));
        const SlotId slot = analysis.slot(mainScope, analysis.index().findValue("n"));
        COMPARE_TEXT(
            QString::fromStdString(must(whyNotFused(analysis, slot, context())).links.at(0).text),
            answer);
    }

    void rewrittenAttentionOfAnOldOpsetGetsANote()
    {
        const Model model = modelOfCase(
            {"", "float[N,2,4,4] x",
             "i = Identity (x) p = MatMul (i, x) n = Softmax (p) y = MatMul (n, x)", ""});
        VERIFY_CONTAINS(
            QString::fromStdString(must(tryEdits(model, R"({"op": "simplify"})")).notes.back()),
            "transformer optimiser");
    }

    void weightsThatOnlyLookAlikeStayApart()
    {
        const auto weightsLeft = [](double second) {
            std::vector<double> numbers(300, 1.0);
            const std::string first = fmt::to_string(fmt::join(numbers, ","));
            numbers[1] = second;
            const Model model = modelFrom(fmt::format(
                "g (float[300] x) => (y) <float[300] a = {{{}}}, float[300] b = {{{}}}> "
                "{{ m = Max (x, a) y = PRelu (m, b) }}",
                first, fmt::join(numbers, ",")));
            return edited(model, R"({"op": "simplify"})").main().initializers->size();
        };
        QCOMPARE(weightsLeft(1), 1U);
        QCOMPARE(weightsLeft(2), 2U);
    }

    void aPatternCanBeSkippedAndIsCounted()
    {
        const Model model = modelOfCase(
            {"", "float[N,2] x", "i = Identity (x) p = MatMul (i, m) y = Add (p, b)", ""});
        const Revision result =
            must(tryEdits(model, R"({"op": "simplify", "skip": ["make gemm"]})"));
        COMPARE_TEXT(operatorsIn(result.model), "MatMul Add");
        QCOMPARE(result.notes, {"1 rewrite: remove no-op 1."});
        VERIFY_CONTAINS(errorOf(tryEdits(model, R"({"op": "simplify", "skip": ["gem"]})")),
                        "No pattern is called 'gem'");
    }
};

FIXPOINT_SUITE(PatternsTest)
#include "patterns_test.moc"
