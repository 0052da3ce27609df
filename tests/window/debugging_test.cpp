#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/geometry.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/spotlight.h"

#include <QCheckBox>

#include <atomic>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

std::string selectedNode(User& user)
{
    const NodeId node = user.document().navigator().selection().node();
    return node ? user.document().scene()->model().nameOf(node) : "";
}

} // namespace

class DebuggingTest : public QObject {
    Q_OBJECT

private slots:
    void tabLeadsFromAProblemToItsSuspects()
    {
        User user;
        user.openExample("broken_attention");
        user.find("Problems").setFocus();
        user.press(Qt::Key_Tab);
        COMPARE_TEXT(user.window().focusWidget()->property("text").toString(), "keys_by_head");
    }

    void theWholeLoop()
    {
        User user;
        user.openExample("broken_attention");
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
        QCOMPARE(selectedNode(user), "scores");

        user.choose("Stride", "by node");
        user.click("first");
        VERIFY_CONTAINS(user.textOf("Step"), "Before the first iteration");
        user.press(Qt::Key_F10);
        VERIFY_CONTAINS(user.textOf("Step"),
                        "Reshape 'split_queries' gives f32[batch, 10, 4, 16] from "
                        "f32[batch, 10, 64] and [0, 0, 4, 16]");
        user.press(Qt::Key_2, Qt::AltModifier);
        VERIFY_CONTAINS(user.rowsOf("Changes"), "f32[batch, 10, 4, 16]");
        user.click("last");
        VERIFY_CONTAINS(user.textOf("Step"), "Converged in iteration 2");

        user.clickNode("keys_by_head");
        user.enter("perm", "0, 2, x");
        COMPARE_TEXT(user.textOf("refusal"), "'x' is not a whole number");
        user.enter("perm", "0, 2, 3, 1");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        QVERIFY(user.window().isWindowModified());
        user.press(Qt::Key_Z, Qt::ControlModifier);
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
        QVERIFY(!user.window().isWindowModified());
        user.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        COMPARE_TEXT(user.textOf("perm"), "[0, 2, 3, 1]");

        user.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        user.enter("File", user.pathOf("mended.onnx"));
        user.open(user.pathOf("mended.onnx"));
        QVERIFY(user.window().windowTitle().startsWith("mended.onnx"));
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        QCOMPARE(user.document().scene()->model().main().valueInfo->size(), 11U);
    }

    void whyFollowsAClickOnADimension()
    {
        User user;
        user.openExample("image_unet");
        user.enter("Size height", "12");
        user.clickNode("up2");
        user.click("Why axis 2");
        COMPARE_TEXT(user.rowsOf("Why").simplified(),
                     "6 is 2*3 from Resize 'up2' 3 is (6 + 1)//2 from Conv 'down2' "
                     "6 is (12 + 1)//2 from Conv 'down1' 12 is input 'image', axis 2");
        QVERIFY(user.document().finding<Spotlight>().values().contains(
            user.document().scene()->index().findValue("deep")));
        QTest::mouseClick(&user.canvas(), Qt::LeftButton, {},
                          user.placeOfLabel("mask") + QPoint(40, 0));
        user.settle();
        VERIFY_CONTAINS(user.rowsOf("Why"), "width is input 'image', axis 3");
    }

    void whyIsAnsweredInTheBackground()
    {
        User user;
        user.openExample("image_unet");
        user.clickNode("up2");
        user.hurry([&] {
            user.click("Why axis 2");
            QVERIFY(user.window().isBusy());
            COMPARE_TEXT(user.rowsOf("Why"), "");
        });
        VERIFY_CONTAINS(user.rowsOf("Why"), "height is input 'image', axis 2");
        user.enter("Size height", "12");
        VERIFY_CONTAINS(user.rowsOf("Why"), "12 is input 'image', axis 2");
    }

    void longJobsHoldUpNeitherAnEditNorTheirOwner()
    {
        User user;
        user.openExample("broken_attention");
        constexpr int count = 40;
        std::atomic<int> started = 0;
        std::atomic<bool> mayEnd = false;
        auto jobs = std::make_unique<std::array<Job, count>>();
        const auto endlessWork = [&](const std::stop_token&) {
            ++started;
            mayEnd.wait(false);
            return 0;
        };
        for (Job& job : *jobs)
            job.start("Waiting", endlessWork,
                      [](int) { QFAIL("A job that is gone has delivered"); });
        user.press(Qt::Key_Period, Qt::ControlModifier);
        const bool haveAllStarted = QTest::qWaitFor([&] { return started == count; });
        jobs.reset();
        mayEnd = true;
        mayEnd.notify_all();
        Job::waitForAll();
        user.settle();
        QVERIFY(haveAllStarted);
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }

    void anOverlayIsSwitchedFromItsMenuOrItsPanel()
    {
        User user;
        user.open(user.write("model.onnx", modelFrom(R"(g (float[4] x, float[2] sizes) => (y) {
            target = Cast <to = 7> (sizes) y = Reshape (x, target) })")));
        user.run("GPU Waits Panel");
        auto* box = user.find("Read-backs").parentWidget()->findChild<QCheckBox*>();
        QVERIFY(Marks(user.document()).notes.empty());
        user.run("Mark Where the GPU Waits");
        QVERIFY(box->isChecked() && !Marks(user.document()).notes.empty());
        box->click();
        QVERIFY(Marks(user.document()).notes.empty());
    }

    void noTwoCommandsShareAnId()
    {
        User user;
        QStringList ids;
        for (const QAction* action :
             user.window().findChildren<QAction*>(QRegularExpression("^[a-z]")))
            ids << action->objectName();
        QVERIFY(ids.contains("undo") && ids.contains("panel_why"));
        QCOMPARE(ids.removeDuplicates(), 0);
    }

    void aBreakpointStopsInBothDirections()
    {
        User user;
        user.openExample("preference_chain");
        user.clickNode("twice");
        user.press(Qt::Key_F9);
        user.press(Qt::Key_F5);
        const Stepper& stepper = user.document().stepper();
        const Step first = stepper.step();
        VERIFY_CONTAINS(user.textOf("Step"), "Mul 'twice' gives i64 = 8·length from");
        user.press(Qt::Key_F5);
        QVERIFY(stepper.step() > first);
        VERIFY_CONTAINS(user.textOf("Step"), "Mul 'twice' would like 'two' on the CPU");
        user.press(Qt::Key_3, Qt::AltModifier);
        VERIFY_CONTAINS(user.rowsOf("Preferences"), "granted | 3 | Mul 'twice' would like 'two'");
        user.press(Qt::Key_F5, Qt::ShiftModifier);
        QCOMPARE(stepper.step(), first);
    }

    void aFixIsPreviewedAppliedAndVerified()
    {
        User user;
        user.openExample("broken_attention");
        user.click("Preview fix 1");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        QCOMPARE(user.document().history().position(), 0U);
        user.click("Discard the preview");
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
        user.click("Apply fix 1");
        QCOMPARE(user.document().history().revisions().back().title,
                 "Set perm of Transpose 'keys_by_head' to [0, 2, 3, 1]");
        user.press(Qt::Key_R, Qt::ControlModifier);
        VERIFY_CONTAINS(user.rowsOf("Verdict"),
                        "The model runs with batch 2. 12 of 12 values have the inferred type.");
        VERIFY_CONTAINS(user.rowsOf("Observed values"), "context | -");
    }

    void aRefusedSizeComesWithTheNearestThatFit()
    {
        User user;
        user.openExample("image_unet");
        user.enter("Size width", "30");
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
        user.click("Try 32 for width");
        COMPARE_TEXT(user.textOf("Size width"), "32");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        QVERIFY(!user.window().isWindowModified());
        user.press(Qt::Key_6, Qt::AltModifier);
        user.click("Assume");
        QVERIFY(
            user.rowsOf("Requirements")
                .startsWith(
                    "assumed | height is a multiple of 4\nrequired | width is a multiple of 4"));
        user.click("Take back");
        QVERIFY(user.rowsOf("Requirements").startsWith("required | height"));
    }

    void bodiesAreEnteredAndFound()
    {
        User user;
        user.openExample("decoder_loop");
        QTest::mouseDClick(&user.canvas(), Qt::LeftButton, {}, user.placeOfNode("decode"));
        user.settle();
        QCOMPARE(user.document().scene()->viewpoint.path.size(), 1U);
        user.click("main");
        QCOMPARE(selectedNode(user), "decode");
        user.enter("Find field", "reducemean");
        QCOMPARE(selectedNode(user), "summarize");
        QVERIFY(user.canvas().rect().contains(user.placeOfNode("summarize")));
        user.press(Qt::Key_Down);
        QCOMPARE(selectedNode(user), "predict");
    }

    void eachModelKeepsItsOwnSearch()
    {
        User user;
        user.openExample("decoder_loop");
        user.enter("Find field", "reducemean");
        user.open(user.write("other.onnx", modelFrom("g (float[2] x) => (y) { y = Neg (x) }")));
        COMPARE_TEXT(user.textOf("Find field"), "");
        user.press(Qt::Key_W, Qt::ControlModifier);
        COMPARE_TEXT(user.textOf("Find field"), "reducemean");
    }

    void theGraphCannotBePannedOutOfView()
    {
        User user;
        user.openExample("decoder_loop");
        const QRectF graph = toQt(user.document().scene()->diagram->bounds);
        for (const double pixels : {1e6, -1e6}) {
            user.canvas().panBy({pixels, pixels});
            QVERIFY(user.canvas().visibleRect().intersects(graph));
        }
    }
};

FIXPOINT_SUITE(DebuggingTest)
#include "debugging_test.moc"
