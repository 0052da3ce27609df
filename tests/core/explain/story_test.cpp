#include "core/explain/chapters.h"
#include "core/explain/labels.h"
#include "core/explain/like_events.h"
#include "core/explain/story.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString linesOf(const Story& story)
{
    std::string text;
    for (const Moment& moment : story)
        text += fmt::format("{} | {}\n", toString(moment.sort), moment.sentence);
    return QString::fromStdString(text);
}

} // namespace

class StoryTest : public QObject {
    Q_OBJECT

private slots:
    void tells_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("line");
        QTest::newRow("a size from a weight")
            << "g (float[N,2] x) => (y) <float[2,3] w = {1,2,3,4,5,6}> { [m] y = MatMul (x, w) }"
            << "new size | MatMul 'm' gives f32[N, 3]: 3 is an axis of the weight f32[2, 3].";
        QTest::newRow("a size from a stride")
            << "g (float[1,1,H] x) => (y) { [p] y = MaxPool <kernel_shape = [1], strides = [2]> "
               "(x) }"
            << "⌈H/2⌉ comes from H, by a window with the strides [2].";
        QTest::newRow("a size from data, in two layers")
            << "g (float[4] x) => (a, b) { a = NonZero (x)  n = Neg (x)  b = NonZero (n) }"
            << "depends on the data, so only a run can tell it. The same happens 1 more time.";
        QTest::newRow("a lost size")
            << "g (float[N] x) => (y) { [own] a = com.microsoft.Own (x)  y = Neg (a) }"
            << "It is unknown from Own 'own' on: the operator is unknown";
        QTest::newRow("a requirement")
            << "g (float[N] x) => (y) <int64[2] t = {-1,4}> { [r] y = Reshape (x, t) }"
            << "requires | Reshape 'r' adds a requirement on the inputs: N is a multiple of 4.";
        QTest::newRow("an error") << "g (float[2] x, float[3] k) => (y) { [a] y = Add (x, k) }"
                                  << "error | Add 'a'";
        const char* const waiting = "g (float[4] x, int64[2] t) => (y) { [r] y = Reshape (x, t) }";
        QTest::newRow("an ignored preference") << waiting << "ignored | Reshape 'r' would like 't'";
        QTest::newRow("a wait") << waiting << "GPU waits | Reshape 'r' needs 't' on the CPU";
        QTest::newRow("no wait") << "g (float[2] x) => (y) { y = Neg (x) }"
                                 << "The model gives 'y' as f32[2]. The GPU never has to wait.";
    }

    void tells()
    {
        QFETCH(QString, model);
        QFETCH(QString, line);
        const Story story = storyOf(analyse(modelFrom(model.toStdString())));
        VERIFY_CONTAINS(linesOf(story), line);
        QVERIFY(std::ranges::is_sorted(story, {}, &Moment::step));
    }

    void repeatedLayersCountOnce()
    {
        QCOMPARE(storyOf(analyse(generatedTransformer(3000))).size(),
                 storyOf(analyse(generatedTransformer(300))).size());
    }

    void aLongStoryKeepsItsErrorAndSaysWhatItLeavesOut()
    {
        const Story story = storyOf(analyse(modelFrom(
            numbered(60, "g (float[2] x0, float[3] k) => (y) { |x$ = Concat <axis = 0> (x#, k) | "
                         "[late] y = Add (x$, k) }"))));
        QCOMPARE(story.size(), longestStory);
        VERIFY_CONTAINS(linesOf(story), "error | Add 'late'");
        VERIFY_CONTAINS(linesOf(story), "This story leaves out 24 lesser steps.");
    }

    void anIterationSaysWhatItSettledAndWhatIsOpen()
    {
        const Analysis analysis = analyse(modelFrom(R"(g (float[A,B] x) => (a, b)
            <int64 zero = {0}, int64 one = {1}> {
            s = Shape (x)  a = Gather (s, zero)  b = Gather (s, one) })"));
        QCOMPARE(summaryOfIteration(analysis, 1),
                 "Iteration 1 of 3 settles the types of 6 values. Still open: 2 new preferences "
                 "for an input on the CPU.");
        QCOMPARE(
            summaryOfIteration(analysis, 2),
            "Iteration 2 of 3 moves 2 constants to the CPU (2 for Gather). Nothing is left open.");
        QCOMPARE(describe(analysis, likeChangesIn(analysis, 0, analysis.trace().end()).front()),
                 "2 constants move to the CPU, where Gather wants its input 'indices'");
    }

    void rewritesAreSortedByPatternWithinEachRound()
    {
        const std::vector<Rewrite> sorted =
            inChapters({{.pattern = "b", .sentence = "1"},
                        {.pattern = "a", .sentence = "2"},
                        {.pattern = "b", .sentence = "3"},
                        {.pattern = "a", .sentence = "4", .round = 1}});
        QCOMPARE(chapterEnds(sorted), (std::vector<std::uint32_t>{2, 3, 4}));
        QCOMPARE(describeChapter(std::span(sorted).first(2)),
                 "'b' applies at 2 nodes. The first: 1");
    }

    void onlyLongPathsAreShortened()
    {
        QCOMPARE(withShortPaths(
                     "Add '/a/Add' and Mul '/model/decoder/layers.17/self_attention/scale/Mul'"),
                 "Add '/a/Add' and Mul '…/layers.17/self_attention/scale/Mul'");
    }
};

FIXPOINT_SUITE(StoryTest)

#include "story_test.moc"
