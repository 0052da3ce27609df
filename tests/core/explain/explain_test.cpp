#include "core/explain/events.h"
#include "core/explain/search.h"
#include "core/explain/why.h"
#include "core/infer/sizes/requirements.h"
#include "core/repair/repair.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString textOf(const Explanation& explanation)
{
    QStringList links;
    for (const Link& link : explanation.links)
        links << QString::fromStdString(link.text);
    return links.join("; ");
}

QString requirementTexts(const Analysis& analysis)
{
    QStringList texts;
    for (const Requirement& requirement : requirementsOf(analysis)) {
        if (!requirement.text.starts_with("the formulas"))
            texts << QString::fromStdString(requirement.text);
    }
    return texts.join("; ");
}

SlotId slotOf(const Analysis& analysis, std::string_view name)
{
    const ValueId value = analysis.index().findValue(name);
    return analysis.slot(analysis.firstScopeOf(analysis.model().values[value].graph), value);
}

} // namespace

class ExplainTest : public QObject {
    Q_OBJECT

private slots:
    void whyASize_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<int>("axis");
        QTest::addColumn<QString>("expected");
        QTest::newRow("skips what passes it on")
            << R"((float[1,1,8,13] x) => (y) <float[4] s = {1,1,2,2}> { [down] d = MaxPool <kernel_shape = [1,1], strides = [2,2]> (x)
                  r = Relu (d) a = Add (r, d) [up] y = Resize (a, "", s) })"
            << 3
            << "14 is 2*7 from Resize 'up'; 7 is (13 + 1)//2 from MaxPool 'down'; 13 is input 'x', "
               "axis 3";
        QTest::newRow("through contents")
            << "(float[B,S] x, float[1] z) => (y) <int64[1] i = {1}, int64[1] k = {3}> { s = Shape "
               "(x) g = Gather (s, i) [times] m = Mul (g, k) y = Expand (z, m) }"
            << 0
            << "3*S is S*3 from Mul 'times'; S is input 'x', axis 1; 3 is the constant 'k', "
               "element 0";
        QTest::newRow("data") << "(float[N] x) => (y) { [pick] n = NonZero (x) y = Transpose (n) }"
                              << 0 << "n:1 starts at NonZero 'pick': only a run can tell it";
        QTest::newRow("a shape that is fed")
            << "(float[6] x, int64[2] s) => (y) { [fold] r = Reshape (x, s) y = Relu (r) }" << 1
            << "r:1 starts at Reshape 'fold': it needs the contents of 's', which only a run can "
               "tell";
        QTest::newRow("unknown")
            << "(float[6] x) => (y) { [odd] r = com.microsoft.Mystery (x) y = Relu (r) }" << 0
            << "It is unknown from Mystery 'odd' on: the operator is unknown; declare its output's "
               "type to go on";
    }

    void whyASize()
    {
        QFETCH(QString, graph);
        QFETCH(int, axis);
        QFETCH(QString, expected);
        const Analysis analysis = analyse(modelFrom("g " + graph.toStdString()));
        COMPARE_TEXT(
            textOf(whySize(analysis, slotOf(analysis, "y"), static_cast<std::size_t>(axis))),
            expected);
    }

    void whyFindsTheInputOfAWideNodeThatMatters()
    {
        const Analysis analysis = analyse(modelFrom(numbered(200, R"(
            g (float[1] x, float[7] z) => (y) { |r# = Tanh (x)|  y = Sum (|r#,|, z, |r#,|) })")));
        COMPARE_TEXT(textOf(whySize(analysis, slotOf(analysis, "y"), 0)), "7 is input 'z', axis 0");
    }

    void manyNamesKeepTheirFormulaAndRequirements()
    {
        const Analysis analysis = analyse(modelFrom(numbered(100, R"(
            g (float[n] s0, |float[n#] x#,|) => (s$) { |s$ = Add (s#, x#)| })")));
        QCOMPARE(symbolsOf(analysis.type(slotOf(analysis, "s100")).shape->at(0)).size(), 101U);
        QCOMPARE(requirementsOf(analysis).size(), 100U);
        QCOMPARE(nearestSizes(analysis, {{"n", 5}, {"n0", 3}}, "n0").above, 5);
    }

    void whyReachesOutOfABody()
    {
        const Analysis analysis = analyse(example("decoder_loop"));
        COMPARE_TEXT(textOf(whySize(analysis, slotOf(analysis, "next"), 2)),
                     "8 is input 'tokens', axis 2");
    }

    void whyAnElementTypeAndAKind()
    {
        const Analysis analysis = analyse(example("preference_chain"));
        COMPARE_TEXT(textOf(whyElementType(analysis, slotOf(analysis, "target"))),
                     "int64 comes from the constant 'rest'");
        COMPARE_TEXT(textOf(whyKind(analysis, slotOf(analysis, "four"))),
                     "'four' is a ScalarNative since iteration 2: it is a constant, and a node "
                     "asks for it on the host; "
                     "In iteration 1, Mul 'quadruple' asks for 'four' as ScalarNative: granted, as "
                     "the value ends on the host");
    }

    void requirementsAreMergedAndCanBeAssumed()
    {
        const Model unet = example("image_unet");
        const Analysis open = analyse(unet);
        COMPARE_TEXT(requirementTexts(open), "height is a multiple of 4; width is a multiple of 4");
        const Analysis assumed = analyse(unet, {.facts = {*requirementsOf(open)[0].condition}});
        COMPARE_TEXT(requirementTexts(assumed), "width is a multiple of 4");
        QCOMPARE(toString((*assumed.type(slotOf(assumed, "full_again")).shape)[2]), "height");

        const Analysis table = analyse(modelFrom(
            R"(g (float[S] x, float[512] t) => (y) <int64[1] z = {0}> { s = Shape (x) p = Slice (t, z, s) y = Sum (x, p) })"));
        COMPARE_TEXT(requirementTexts(table), "S is at most 512");
        QCOMPARE(nearestSizes(table, {{"S", 4000}}, "S").below, 512);
    }

    void breakpointsStopInBothDirections()
    {
        const Analysis analysis = analyse(example("preference_chain"));
        const Breakpoints onWidth{.values = {analysis.index().findValue("width")}};
        const Step typed = continueFrom(analysis, 0, Direction::Forwards, onWidth);
        const Step moved = continueFrom(analysis, typed, Direction::Forwards, onWidth);
        QCOMPARE(analysis.trace().events()[typed - 1].iteration, 1U);
        QCOMPARE(changeText(analysis, analysis.trace().events()[moved - 1]),
                 "ScalarTensor -> ScalarNative");
        QCOMPARE(continueFrom(analysis, moved, Direction::Forwards, onWidth),
                 analysis.trace().end());
        QCOMPARE(continueFrom(analysis, moved, Direction::Backwards, onWidth), typed);

        const Analysis broken = analyse(example("broken_attention"));
        const Step error = continueFrom(broken, 0, Direction::Forwards, {.onError = true});
        QCOMPARE(broken.nodeAt(broken.trace().events()[error - 1].site).name, "scores");
    }

    void searchFindsByAnyFacet()
    {
        const Analysis analysis = analyse(example("decoder_loop"));
        QCOMPARE(analysis.nodeAt(search(analysis, "REDUCEMEAN").at(0).site).name, "summarize");
        QCOMPARE(analysis.nodeAt(search(analysis, "bool identity").at(0).site).name, "go_on");
        QCOMPARE(analysis.nodeAt(search(analysis, "prompt 16").at(0).site).name, "decode");
        QVERIFY(search(analysis, "float16").empty());
    }

    void theBestFix_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        QTest::newRow("constant")
            << "(float[N,6] x) => (y) <int64[3] s = {0,2,4}> { y = Reshape (x, s) }"
            << "from i64[3] = [0, 2, 4] to i64[3] = [0, 2, 3]";
        QTest::newRow("axis")
            << "(float[2,3] a, float[2,5] b) => (y) { [c] y = Concat <axis = 0> (a, b) }"
            << "Set axis of Concat 'c' to 1";
        QTest::newRow("keepdims upstream") << "(float[N,3,5] x) => (y) { [m] r = ReduceMax <axes = "
                                              "[2], keepdims = 0> (x) e = Exp (r) y = Div (x, e) }"
                                           << "Set keepdims of ReduceMax 'm' to 1";
        QTest::newRow("padding") << "(float[N,1,8,8] x, float[1,1,3,3] w) => (y) { [c] f = Conv "
                                    "<pads = [0,0,0,0]> (x, w) y = Add (x, f) }"
                                 << "Set pads of Conv 'c' to [1, 1, 1, 1]";
        QTest::newRow("patch stride")
            << "(float[1,1,32,32] x, float[1,1,16,16] w, float[1,1,2,2] p) => (y) { [c] f = Conv "
               "<kernel_shape = [16,16], strides = [1,1]> (x, w) y = Add (f, p) }"
            << "Set strides of Conv 'c' to [16, 16]";
        QTest::newRow("transB") << "(float[N,3] x, float[5,3] w) => (y) { [g] y = Gemm (x, w) }"
                                << "Set transB of Gemm 'g' to 1";
        QTest::newRow("weight")
            << "(float[N,3] x) => (y) <float[2,3] w = {1,2,3,4,5,6}> { y = MatMul (x, w) }"
            << "Transpose 'w'";
        QTest::newRow("Cast") << "(float[N] x, int64[N] i) => (y) { [c] d = Cast <to = 11> (i) n = "
                                 "Neg (d) y = Add (x, n) }"
                              << "Set to of Cast 'c' to float32";
        QTest::newRow("dangling") << "(float[N] x) => (y) { hidden = Relu (x) y = Neg (hiden) }"
                                  << "Use 'hidden' in place of 'hiden'";
        QTest::newRow("Unsqueeze") << "(float[N] x) => (y) { n = Size (x) [e] y = Expand (x, n) }"
                                   << "Insert Unsqueeze before input 1 of Expand 'e'";
        QTest::newRow("attribute to input")
            << "(float[N] x) => (y) { [u] y = Unsqueeze <axes = [0]> (x) }"
            << "Move axes of Unsqueeze 'u' to an input";
        QTest::newRow("misspelled attribute")
            << "(float[N] x) => (y) { [l] y = LeakyRelu <alfa = 0.5> (x) }"
            << "Set alpha of LeakyRelu 'l' to 0.5";
        QTest::newRow("misspelled operator")
            << "(float[N] x) => (y) { [r] y = ReLU (x) }" << "Change ReLU 'r' to Relu";
        QTest::newRow("restores the declared output")
            << "(float[N] x) => (int64[N] y) { [c] y = Cast <to = 6> (x) }"
            << "Set to of Cast 'c' to int64";
        QTest::newRow("unsorted") << "(float[N] x) => (float[N] y) { y = Neg (a) a = Abs (x) }"
                                  << "Sort the nodes";
    }

    void theBestFix()
    {
        QFETCH(QString, graph);
        QFETCH(QString, expected);
        const Repair repaired = repair(modelFrom("g " + graph.toStdString()), {});
        QVERIFY(!repaired.fixes.empty());
        VERIFY_CONTAINS(QString::fromStdString(repaired.fixes[0].title), expected);
        QVERIFY(analyse(repaired.model).problems().empty());
    }

    void theFirstSuspectIsTheCause()
    {
        const Analysis analysis = analyse(example("broken_attention"));
        QCOMPARE(analysis.model().nameOf(analysis.problems()[0].node), "scores");
        const Suspect first = diagnose(analysis, analysis.problems()[0]).suspects.at(0);
        QCOMPARE(first.name, "keys_by_head");
        QCOMPARE(first.path, (std::vector{slotOf(analysis, "k"), slotOf(analysis, "k_scaled")}));
    }

    void aWeightThatDoesNotFitIsBlamed()
    {
        const Analysis analysis = analyse(modelFrom(
            "g (float[7] x) => (float[7] y) <float[3] table = {1,2,3}> { y = Add (x, table) }"));
        QCOMPARE(diagnose(analysis, analysis.problems()[0]).suspects.at(0).name, "table");
    }

    void threeFaultsInSeriesAreMended()
    {
        const Model right = repair(example("broken_attention"), {}).model;
        const Model broken = edited(example("broken_attention"), R"(
            {"op": "insert_node", "value": "weights", "operator": "Cast", "attributes": [{"name": "to", "value": 11}]},
            {"op": "set_constant", "value": "merged", "tensor": {"dtype": "int64", "values": [0, 0, 65]}})");
        QCOMPARE(analyse(broken).count(Severity::Error), 1U);
        const Repair repaired = repair(broken, {});
        QCOMPARE(repaired.fixes.size(), 3U);
        COMPARE_TEXT(comparisonOf(repaired.model, right), "same");
    }
};

FIXPOINT_SUITE(ExplainTest)
#include "explain_test.moc"
