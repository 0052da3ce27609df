#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/window/tours.h"

using namespace fixpoint;
using namespace fixpoint::test;

class LearningTest : public QObject {
    Q_OBJECT

private slots:
    void theGraphGetsTheWindow()
    {
        User user;
        user.window().resize(1280, 720);
        user.open(user.write("sound.onnx", generatedTransformer(200)));
        const auto* minimap = user.window().findChild<QWidget*>("Minimap");
        QVERIFY((user.canvas().width() + minimap->width()) * user.canvas().height() >=
                0.6 * 1280 * 720);
        QVERIFY(!minimap->geometry().intersects(user.canvas().geometry()));
    }

    void aClickInTheMinimapGoesThere()
    {
        User user;
        user.open(user.write("sound.onnx", generatedTransformer(200)));
        user.document().navigator().expandAll();
        user.settle();
        const double top = user.canvas().visibleRect().top();
        auto* minimap = user.window().findChild<QWidget*>("Minimap");
        QTest::mouseClick(minimap, Qt::LeftButton, {},
                          {minimap->width() / 2, minimap->height() - 1});
        QVERIFY(user.canvas().visibleRect().top() > top);
        QVERIFY(user.canvas().visibleRect().bottom() >
                user.document().scene()->diagram->bounds.bottom());
    }

    void everyTourRunsToItsEnd()
    {
        for (const Tour& tour : tours()) {
            User user;
            user.openExample(tour.file);
            for (std::size_t stop = 1; stop < tour.stops.size(); ++stop)
                user.click("Next in the tour");
            VERIFY_CONTAINS(user.textOf("Tour text"), tour.stops.back().text);
        }
    }

    void theTourShowsAnIgnoredPreferenceAndItsCost()
    {
        User user;
        user.openExample("waiting_gpu");
        for (int stop = 0; stop < 3; ++stop)
            user.click("Next in the tour");
        VERIFY_CONTAINS(user.textOf("Step"),
                        "That is ignored: the GPU computes it, and only constants can move");
        user.click("Next in the tour");
        VERIFY_CONTAINS(
            user.rowsOf("Read-backs"),
            "everything waits here until the GPU has finished. ReduceMax 'longest' computes it");
    }

    void steppingSaysWhatWasLearntAndLeavesAModule()
    {
        User user;
        user.open(user.write("layers.onnx", generatedTransformer(2000)));
        user.choose("Stride", "by node");
        user.click("first");
        for (int step = 0; step < 4; ++step)
            user.press(Qt::Key_F10);
        COMPARE_TEXT(user.textOf("Step"),
                     "Shape '/model/layers.0/attention/Shape' gives i64[3] = [batch, seq, 4] "
                     "from f32[batch, seq, 4]: sizes are known without the data");
        user.press(Qt::Key_F11, Qt::ShiftModifier);
        VERIFY_CONTAINS(user.textOf("Step"), "attention gives f32[batch, seq, 4], after");
    }

    void theStoryIsTheUsualStride()
    {
        User user;
        user.openExample("waiting_gpu");
        user.click("next");
        VERIFY_CONTAINS(user.textOf("Step"), "The model takes 'lengths' as i64[batch, words].");
        const QStringList rows = user.rowsOf("Story").split('\n');
        const auto wait = std::ranges::find_if(
            rows, [](const QString& row) { return row.startsWith("GPU waits | "); });
        QVERIFY(wait != rows.end());
        user.clickRow("Story", static_cast<int>(wait - rows.begin()));
        VERIFY_CONTAINS(user.textOf("Step"), "Range 'count_steps' needs 'most' on the CPU");
        QVERIFY(Marks(user.document())
                    .notes.contains(user.document().scene()->index().findValue("most")));
        user.click("next");
        VERIFY_CONTAINS(user.textOf("Step"), "The model gives 'positions'");
        user.click("previous");
        VERIFY_CONTAINS(user.textOf("Step"), "needs 'most' on the CPU");
    }

    void likeChangesAreOneRowThatOpens()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(5)));
        user.run("Changes Panel");
        const QStringList rows = user.rowsOf("Changes").split('\n');
        const auto row =
            static_cast<int>(rows.indexOf("1 | ▸ 5 results of Sigmoid get their types"));
        QVERIFY(row >= 0);
        user.clickRow("Changes", row);
        QCOMPARE(user.rowsOf("Changes").count("Sigmoid '/layers."), 5);
    }

    void theGraphFollowsATransformByPatternAndByMatch()
    {
        User user;
        user.open(user.write("idle.onnx", modelFrom(R"(g (float[2] x) => (float[2] y) {
        [first] a = Identity (x)  [unread] u = Exp (a)  [keep] b = Relu (a)
        [second] c = Identity (b)  [third] d = Identity (c)  y = Neg (d) })")));
        user.run("Simplify");
        user.press(Qt::Key_Return);
        const auto isFaded = [&](const char* name) {
            const Scene& scene = *user.document().scene();
            return Marks(user.document())
                .at(scene.diagram->boxOf(scene.index().findNode(name)))
                .isGone;
        };
        QVERIFY(!user.document().scene()->index().findNode("first"));
        user.click("next");
        VERIFY_CONTAINS(user.textOf("Step"), "'remove no-op' applies at 3 nodes");
        QVERIFY(isFaded("first") && isFaded("third") && !isFaded("unread") && !isFaded("keep"));
        user.click("into");
        user.click("into");
        VERIFY_CONTAINS(user.textOf("Step"), "Identity 'second' does nothing");
        QVERIFY(isFaded("second") && !isFaded("third"));
        QCOMPARE(user.document().navigator().selection().node(),
                 user.document().scene()->index().findNode("second"));
        user.click("Apply the preview (Ctrl+Enter)");
        COMPARE_TEXT(wiringOf(user.document().scene()->model()), "b = Relu(x); y = Neg(b)");
    }

    void anEditIsReplayedUpToWhereItBreaks()
    {
        User user;
        user.open(user.write("chain.onnx", modelFrom(R"(g (float[2,3] x, float[3,2] k) => (y) {
            [turn] t = Transpose <perm = [1,0]> (x)  [keep] r = Relu (t)  [join] y = Add (r, k) })")));
        user.clickNode("turn");
        user.enter("perm", "0, 1");
        user.canvas().setFocus();
        user.press(Qt::Key_F7);
        user.document().stepper().setPlaying(false);
        VERIFY_CONTAINS(user.textOf("Step"), "The edit reaches Transpose 'turn'");
        user.press(Qt::Key_F10);
        COMPARE_TEXT(
            user.textOf("Step"),
            "The change of 't' reaches Relu 'keep', which changes 'r' from f32[3, 2] to f32[2, 3]");
        user.press(Qt::Key_F10);
        VERIFY_CONTAINS(user.textOf("Step"), "The change of 'r' breaks Add 'join'");
    }
};

FIXPOINT_SUITE(LearningTest)
#include "learning_test.moc"
