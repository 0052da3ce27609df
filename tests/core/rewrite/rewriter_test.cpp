#include "core/rewrite/text_pattern.h"
#include "core/transform/catalogue.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

#include <ranges>

using namespace fixpoint;
using namespace fixpoint::test;

class RewriterTest : public QObject {
    Q_OBJECT

private slots:
    void textPatterns_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("find");
        QTest::addColumn<QString>("with");
        QTest::addColumn<QString>("expected");
        const QString silu = "s = Sigmoid (a) z = Mul (a, s)";
        const QString relu = "z = Relu (a)";
        const QString none = "Nothing in the model matches";
        QTest::newRow("every match")
            << "s = Sigmoid (x) m = Mul (x, s) t = Sigmoid (m) y = Mul (m, t)" << silu << relu
            << "m = Relu(x); y = Relu(m)";
        QTest::newRow("operands commute")
            << "s = Sigmoid (x) y = Mul (s, x)" << silu << relu << "y = Relu(x)";
        QTest::newRow("others do not")
            << "s = Sigmoid (x) y = Sub (s, x)" << "s = Sigmoid (a) z = Sub (a, s)" << relu << none;
        QTest::newRow("one name is one value")
            << "s = Sigmoid (x) y = Mul (w, s)" << silu << relu << none;
        QTest::newRow("an inner value with another reader stays")
            << "s = Sigmoid (x) m = Mul (x, s) y = Add (m, s)" << silu << relu
            << "s = Sigmoid(x); m = Relu(x); y = Add(m, s)";
        const QString timesTwo = "k = Constant <value = float {2}> () z = Mul (a, k)";
        QTest::newRow("an equal constant") << "c = Constant <value_float = 2.0> () y = Mul (c, x)"
                                           << timesTwo << "z = Add (a, a)" << "y = Add(x, x)";
        QTest::newRow("another constant") << "c = Constant <value_float = 3.0> () y = Mul (c, x)"
                                          << timesTwo << "z = Add (a, a)" << none;
        const QString anyNumber = "k = Constant <value_float = @k> () z = Mul (a, k)";
        QTest::newRow("a captured constant")
            << "c = Constant <value = float[1] {3}> () y = Mul (c, x)" << anyNumber << "z = Neg (a)"
            << "y = Neg(x)";
        QTest::newRow("no constant to capture") << "y = Mul (w, x)" << anyNumber << relu << none;
        const QString optional = "m = Neg (a) m = Abs (a) m = Identity (a) z = Tanh (m)";
        QTest::newRow("alternatives")
            << "n = Neg (x) t = Tanh (n) b = Abs (t) u = Tanh (b) y = Tanh (u)" << optional << relu
            << "t = Relu(x); u = Relu(t); y = Relu(u)";
        QTest::newRow("alternatives for the last node")
            << "t = Sin (x) y = Cos (t)" << "z = Sin (a) z = Cos (a)" << relu
            << "t = Relu(x); y = Relu(t)";
        QTest::newRow("an alternative without what the replacement reads")
            << "y = Tanh (x)" << "m = Add (a, b) m = Identity (a) z = Tanh (m)" << "z = Sub (a, b)"
            << none;
        QTest::newRow("a cycle through an alternative")
            << "y = Tanh (x)" << "m = Neg (a) m = Identity (m) z = Tanh (m)" << relu
            << "has a cycle";
        QTest::newRow("a default attribute")
            << "y = Elu <alpha = 1.0> (x)" << "z = Elu (a)" << relu << "y = Relu(x)";
        QTest::newRow("another attribute")
            << "y = Elu <alpha = 2.0> (x)" << "z = Elu (a)" << relu << none;
        QTest::newRow("a result is matched again")
            << "a = Neg (x) b = Neg (a) c = Neg (b) y = Neg (c)" << "m = Neg (a) z = Neg (m)"
            << "z = Neg (a)" << "y = Neg(x)";
        QTest::newRow("a rule that never ends")
            << "y = Neg (x)" << "z = Neg (a)" << "m = Abs (a) z = Neg (m)"
            << "The pattern 'z = Neg (a)' never ends";
        QTest::newRow("no result") << "y = Neg (x)" << "z = Neg (a)" << "q = Abs (a)"
                                   << "The replacement must compute 'z'";
        QTest::newRow("an unbound name")
            << "y = Neg (x)" << "z = Neg (a)" << "z = Abs (b)" << "The replacement reads 'b'";
        QTest::newRow("a loose node") << "y = Neg (x)" << "q = Abs (a) z = Neg (a)" << relu
                                      << "does not lead to the last node";
        QTest::newRow("bad text") << "y = Neg (x)" << "z = Neg (a" << relu
                                  << "The pattern to find cannot be read";
    }

    void textPatterns()
    {
        QFETCH(QString, nodes);
        QFETCH(QString, find);
        QFETCH(QString, with);
        QFETCH(QString, expected);
        const Model model =
            modelFrom("g (float[N] x, float[N] w) => (float[N] y) { " + nodes.toStdString() + " }");
        const Result<Revision> result =
            tryEdits(model, QString(R"({"op": "replace", "find": "%1", "with": "%2"})")
                                .arg(find, with)
                                .toStdString());
        if (result)
            COMPARE_TEXT(wiringOf(result->model), expected);
        else
            VERIFY_CONTAINS(errorOf(result), expected);
    }

    void aFreeAttributeReachesTheReplacement()
    {
        const Model model = edited(
            modelFrom("g (float[N] x) => (float[N] y) { y = Elu <alpha = 0.25> (x) }"),
            R"x({"op": "replace", "find": "z = Elu <alpha: float = @k> (a)", "with": "z = LeakyRelu <alpha: float = @k> (a)"})x");
        QCOMPARE(*model.nodes[model.main().nodes->at(0)].attribute("alpha")->get<float>(), 0.25F);
    }

    void typesAndUsesFollowAChange()
    {
        const ModelIndex index(modelFrom("g (float[2,3] x, float[5,7] w) => (y) { [first] a = Neg "
                                         "(x) b = Transpose (a) [last] y = Abs (b) }"));
        const ValueId w = index.findValue("w");
        std::string seen;
        const Pattern probe{"probe", "reads w", [&](Rewriter& rewriter, NodeId id) {
                                if (id == index.findNode("last"))
                                    seen = toString(rewriter.type(rewriter.node(id).output(0)));
                                if (id != index.findNode("first") || !rewriter.uses(w).empty())
                                    return false;
                                rewriter.setInput(id, 0, w);
                                return true;
                            }};
        Draft draft(index);
        QCOMPARE(rewrite(draft, {&probe, 1}), 1U);
        QCOMPARE(seen, "float32[7, 5]");
    }

    void eachApplicationIsRecorded()
    {
        const Revision simple = must(
            tryEdits(modelFrom("g (float[N] x) => (float[N] y) { [copy] a = Identity (x) [one] b = "
                               "Neg (a) [two] c = Neg (x) [idle] d = Abs (c) y = Add (b, c) }"),
                     R"({"op": "simplify"})"));
        COMPARE_TEXT(wiringOf(simple.model), "b = Neg(x); y = Add(b, b)");
        QCOMPARE(
            fmt::format(
                "{}", fmt::join(simple.rewrites | std::views::transform(&Rewrite::sentence), "; ")),
            "Identity 'copy' does nothing, and is removed; Neg 'two' repeats an earlier node, and "
            "is removed; Abs 'idle' has no reader, and is removed");
    }

    void nestedBranchesAreInlinedWithTheirNames()
    {
        const Model source = modelFrom(R"(g (float[2] x) => (float[2] y) <bool yes = {1}> {
            a = Identity (x)
            y = If (yes) <then_branch = t () => (float[2] r) {
                    no = Not (yes)
                    n = Neg (a)
                    r = If (no) <then_branch = u () => (float[2] p) { p = Exp (n) },
                                 else_branch = v () => (float[2] q) { m = Abs (n) q = Sin (m) }> },
                else_branch = e () => (float[2] s) { n = Relu (a) s = Cos (n) }> })");
        const Model simple = edited(source, R"({"op": "simplify"})");
        COMPARE_TEXT(wiringOf(simple), "n = Neg(x); m = Abs(n); y = Sin(m)");
    }

    void aCancelledTransformIsRefused()
    {
        std::stop_source stop;
        stop.request_stop();
        COMPARE_TEXT(errorOf(apply(ModelIndex(example("image_unet")), findEdit("simplify").value(),
                                   context(stop.get_token()))),
                     "The edit was cancelled");
    }
};

FIXPOINT_SUITE(RewriterTest)
#include "rewriter_test.moc"
