#include "core/edit/node_edits.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/storage.h"

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QTabWidget>
#include <QTableView>
#include <QTimer>

// What the user does while something else is under way.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model chainOf(const std::string& last = "Neg")
{
    return modelFrom("g (float[2] x) => (float[2] y) { [first] a = Relu (x) [second] y = " + last +
                     " (a) }");
}

void openChain(User& user)
{
    user.open(user.write("model.onnx", chainOf()));
    user.clickNode("first");
}

std::string firstNameIn(const Model& model)
{
    return model.nodes[model.main().nodes->front()].name;
}

void changeChainOnDisk(User& user)
{
    user.write("model.onnx", chainOf("Floor"));
    QTRY_VERIFY(user.document().storage().isChangedOnDisk());
    user.settle();
}

} // namespace

class KeepingWorkTest : public QObject {
    Q_OBJECT

private slots:
    void savingTakesTheTextBeingTyped()
    {
        User user;
        openChain(user);
        user.type("Name", "typed");
        user.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(firstNameIn(user.read("model.onnx")), "typed");
        // This field has a list of completions open.
        user.type("Operator", "Tanh");
        user.window().findChild<QAction*>("save")->trigger();
        user.settle();
        COMPARE_TEXT(wiringOf(user.read("model.onnx")), "a = Tanh(x); y = Neg(a)");
    }

    void savingTakesTheCellBeingTyped()
    {
        User user;
        user.open(user.write("model.onnx", modelFrom(R"(g (float[9] x) => (float[9] y)
            <float[9] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> { y = Add (x, w) })")));
        user.document().navigator().revealNamed("w");
        user.settle();
        auto& table = dynamic_cast<QTableView&>(user.find("Elements table"));
        table.setFocus();
        table.edit(table.model()->index(0, 0));
        QTest::keyClicks(QApplication::focusWidget(), "0.5");
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.textOf("Elements").startsWith("[0.5, 2"));
        QVERIFY(!user.window().isWindowModified());
    }

    void closingAsksAboutTheTextBeingTyped_data()
    {
        QTest::addColumn<Qt::Key>("key");
        QTest::newRow("Ctrl+Q") << Qt::Key_Q;
        QTest::newRow("Ctrl+W") << Qt::Key_W;
        QTest::newRow("the title bar's button") << Qt::Key_unknown;
    }

    void closingAsksAboutTheTextBeingTyped()
    {
        QFETCH(Qt::Key, key);
        User user;
        openChain(user);
        user.type("Name", "typed");
        if (key == Qt::Key_unknown)
            user.hurry([&] { user.window().close(); });
        else
            user.press(key, Qt::ControlModifier);
        QVERIFY(user.window().current());
        user.answer("Save");
        QCOMPARE(firstNameIn(user.read("model.onnx")), "typed");
    }

    void refusedTextStopsACommandOnce()
    {
        User user;
        openChain(user);
        user.type("output 0", "y");
        user.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(user.window().current());
        VERIFY_CONTAINS(user.textOf("refusal"), "'y'");
        user.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(!user.window().current());
    }

    void textTypedDuringInferenceCountsWhenItsFieldIsLeft()
    {
        User user;
        openChain(user);
        user.hurry([&] {
            user.enter("Operator", "Tanh");
            user.type("Name", "typed");
        });
        user.clickNode("second");
        QCOMPARE(firstNameIn(user.document().history().current()), "typed");
    }

    void verifyRunsWhatWasJustTyped()
    {
        User user;
        openChain(user);
        user.hurry([&] {
            user.enter("Operator", "Tanh");
            user.press(Qt::Key_R, Qt::ControlModifier);
        });
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "'y' differs");
    }

    void reloadKeepsEditsMadeWhileItRuns()
    {
        User user;
        openChain(user);
        changeChainOnDisk(user);
        user.hurry([&] {
            user.click("Reload and replay my edits");
            user.click("Reload and replay my edits");
            user.enter("Operator", "Tanh");
            user.type("Name", "typed");
        });
        COMPARE_TEXT(wiringOf(user.document().history().current()), "a = Tanh(x); y = Floor(a)");
        QCOMPARE(firstNameIn(user.document().history().current()), "typed");
        QCOMPARE(user.window().findChild<QTabWidget*>("Tabs")->count(), 1);
    }

    void reloadGivesUpNoExport()
    {
        User user;
        openChain(user);
        changeChainOnDisk(user);
        user.hurry([&] {
            user.click("Reload and replay my edits");
            Job::waitForAll();
            user.document().storage().exportTo(user.pathOf("copy.onnx"), WeightPlacement::AsSource);
        });
        QVERIFY(QApplication::activeModalWidget());
        VERIFY_CONTAINS(user.answer("OK"), "still being written");
        QVERIFY(QFile::exists(user.pathOf("copy.onnx")));
    }

    void reloadRepeatsNoSavedEdit()
    {
        User user;
        openChain(user);
        user.enter("Operator", "Tanh");
        user.enter("Name", "renamed");
        user.press(Qt::Key_S, Qt::ControlModifier);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        changeChainOnDisk(user);
        user.click("Reload and replay my edits");
        QVERIFY(QApplication::activeModalWidget());
        VERIFY_CONTAINS(user.answer("OK"), "past the last save");
    }

    void closingAsksAgainAfterAnEditDuringItsSave()
    {
        User user;
        openChain(user);
        user.enter("Name", "early");
        user.press(Qt::Key_W, Qt::ControlModifier);
        user.hurry([&] {
            user.answer("Save");
            user.enter("Name", "late");
        });
        QVERIFY(user.window().current());
        user.answer("Save");
        QCOMPARE(firstNameIn(user.read("model.onnx")), "late");
    }

    void aModelWhoseFirstInferenceIsCancelledCanBeSavedAndResumed()
    {
        User user;
        connect(
            user.window().findChild<QTabWidget*>("Tabs"), &QTabWidget::currentChanged, this,
            [&] { user.document().busyJob()->cancel(); }, Qt::SingleShotConnection);
        user.open(user.write("model.onnx", chainOf()));
        QVERIFY(!user.document().scene());
        QVERIFY(user.window().findChild<QAction*>("save")->isEnabled());
        user.click("Resume");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }

    void whatIsSavedAfterACancelIsWhatIsShown()
    {
        User user;
        openChain(user);
        user.hurry([&] {
            user.enter("Operator", "Det");
            user.document().busyJob()->cancel();
        });
        COMPARE_TEXT(user.textOf("Verdict button"), "Not inferred");
        user.press(Qt::Key_S, Qt::ControlModifier);
        COMPARE_TEXT(wiringOf(user.document().scene()->model()), wiringOf(user.read("model.onnx")));
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
    }

    void aCancelThatComesTooLateLeavesTheModelSaved()
    {
        User user;
        openChain(user);
        user.enter("Name", "renamed");
        user.hurry([&] {
            user.press(Qt::Key_S, Qt::ControlModifier);
            Job::waitForAll();
            user.document().busyJob()->cancel();
        });
        QVERIFY(!user.window().isWindowModified() && !user.document().storage().isChangedOnDisk());
    }

    void theCheckAfterAnExportRunsTheFile()
    {
        User user;
        openChain(user);
        user.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        user.find("Then verify it in ONNX Runtime").setProperty("checked", true);
        user.hurry([&] {
            user.enter("File", user.pathOf("out.onnx"));
            // It stands for an export that has gone wrong.
            Job::waitForAll();
            user.write("out.onnx", modelFrom(R"(g (float[2] x) => (float[2] y)
                { extra = Abs (x) a = Relu (x) y = Exp (a) })"));
        });
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "'y' differs");
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "out.onnx");
        QVERIFY(user.rowsOf("Observed values").startsWith("extra | "));
    }

    void commentsAreNotDroppedUnasked()
    {
        User user;
        const QString path = user.pathOf("model.onnxtxt");
        const auto text = [&] { return must(readFile(toPath(path), 1000)); };
        must(writeFile(toPath(path), R"(<ir_version: 8, opset_import: ["" : 17]> # Keep me
            g (float[2] x) => (float[2] y) { [first] y = Relu (x) })"));
        user.open(path);
        user.clickNode("first");
        user.enter("Operator", "Tanh");
        user.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        user.enter("File", user.pathOf("out.onnx"));
        QVERIFY(!QFile::exists(user.pathOf("out.onnx")));
        user.press(Qt::Key_Return);
        QVERIFY(QFile::exists(user.pathOf("out.onnx")));

        user.press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_CONTAINS(user.answer("Cancel"), "comments");
        QVERIFY(text().contains("Keep me"));
        user.press(Qt::Key_S, Qt::ControlModifier);
        user.answer("Save anyway");
        QVERIFY(text().contains("Tanh"));
    }

    void fractionsSurviveADecimalComma()
    {
        User user;
        const Model gelu = modelFrom("g (float[8] x) => (float[8] y) { y = Gelu (x) }", 20);
        user.open(user.write("gelu.onnx", gelu));
        user.run("Change the Opset");
        user.enter("Opset", "17");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        user.press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_CONTAINS(wiringOf(user.read("gelu.onnx")), "Erf");
        COMPARE_TEXT(comparisonOf(user.read("gelu.onnx"), gelu), "same");
    }

    void readingAWeightCancelsNoOtherLoad()
    {
        User user;
        const ModelIndex small(
            modelFrom("g (float[1] x) => (y) <float w = {0}> { y = Add (x, w) }"));
        const Tensor weight{
            DType::Float32, {100'000}, Tensor::Encoding::Raw, Bytes(std::string(400'000, '\0'))};
        user.open(user.write("heavy.onnx",
                             must(apply(small, SetConstant{small.findValue("w"), weight})).model));
        const QString other = user.write("other.onnx", generatedTransformer(3000));
        user.press(Qt::Key_8, Qt::AltModifier);
        QTimer::singleShot(0, [&] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(other);
            static_cast<QDialog*>(dialog)->accept();
        });
        user.hurry([&] {
            user.click("Against another model…");
            user.document().navigator().revealNamed("w");
        });
        VERIFY_CONTAINS(user.textOf("Diff summary"), "differences against other.onnx");
    }
};

FIXPOINT_SUITE(KeepingWorkTest)
#include "keeping_work_test.moc"
