#include "core/edit/wiring_edits.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"
#include "tests/window/user.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/explainer.h"

using namespace fixpoint;
using namespace fixpoint::test;

class PreviewTest : public QObject {
    Q_OBJECT

private slots:
    void theErrorOfARunStandsBesideApply()
    {
        User user;
        user.openExample("preference_chain");
        user.run("Bind");
        user.enter("length", "16");
        QCOMPARE(user.textOf("Trial"), "Checked. The outputs are the same in 7 trials.");
    }

    void aWarningStaysUntilItIsDismissed()
    {
        User user;
        user.open(user.write("sine.onnx",
                             modelFrom("g (float[3] x) => (float[3] y) { [wave] y = Sin (x) }")));
        const std::string target = user.pathOf("relu.txt").toStdString();
        must(writeFile(target, "title Small\nRelu\n"));
        user.document().startPreviewOfScript(
            {fmt::format(R"({{"op": "adapt", "target": "{}"}})", target)});
        user.settle();
        const QString warning = "warning | Check Sin 'wave': Small";
        VERIFY_CONTAINS(user.rowsOf("Problems"), warning);
        VERIFY_CONTAINS(user.textOf("Trial"), "Refused. The target still cannot run the model");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        QCOMPARE(user.document().history().position(), 0U);
        user.click("Apply the refused preview");
        VERIFY_CONTAINS(user.rowsOf("Problems"), warning);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        COMPARE_TEXT(user.rowsOf("Problems"), "");
        user.run("Redo");

        user.clickRow("Problems", 0);
        user.click("Dismiss the warning");
        COMPARE_TEXT(user.rowsOf("Problems"), "");
    }

    void applyingAPreviewDropsOneThatIsOnItsWay()
    {
        User user;
        user.open(user.write(
            "two.onnx", modelFrom("g (float[2] x) => (float[2] y) { a = Neg (x) y = Abs (a) }")));
        Document& document = user.document();
        document.startPreviewOfScript(
            {R"({"op": "set_operator", "node": "a", "operator": "Erf"})"});
        user.settle();
        document.startPreviewOfScript(
            {R"({"op": "set_operator", "node": "y", "operator": "Sin"})"});
        document.acceptPreview();
        user.settle();
        COMPARE_TEXT(wiringOf(document.scene()->model()), "a = Erf(x); y = Abs(a)");
    }

    void aModuleThatIsDeletedIsNoLongerSelected()
    {
        User user;
        user.open(user.write("modules.onnx", gatedLayers(3)));
        Navigator& navigator = user.document().navigator();
        navigator.revealModule(ModuleId{1});
        QVERIFY(!navigator.selection().module.empty());
        must(user.document().apply({DeleteNodes{navigator.selection().nodes}}));
        user.settle();
        QCOMPARE(navigator.selection().module, "");
    }

    void float16ConvergesOnTheTimeline()
    {
        User user;
        user.open(user.write("norm.onnx", modelFrom(R"(g (float[4] x) => (float[4] y) {
            [square] q = Mul (x, x)  [mean] m = ReduceMean (q)  [root] r = Sqrt (m)
            [unit] u = Div (x, r)  y = Relu (u) })")));
        user.document().startPreviewOfScript({R"({"op": "convert_to_float16"})"});
        user.settle();
        QCOMPARE(user.document().stepper().rounds().size(), 4U);
        user.press(Qt::Key_F10);
        COMPARE_TEXT(
            user.textOf("Step"),
            "Mul 'square' stays float32: it sums or raises to a power, which may overflow");
        user.press(Qt::Key_F10);
        VERIFY_CONTAINS(user.textOf("Step"), "ReduceMean 'mean' stays float32");
        user.press(Qt::Key_F10, Qt::ShiftModifier);
        VERIFY_CONTAINS(user.textOf("Step"), "Mul 'square'");

        user.press(Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(!user.document().stepper().showsRewrites());
        QVERIFY(user.document().navigator().revealNamed("m"));
        user.document().finding<Explainer>().ask(
            Question{user.document().navigator().selectedValue(), Question::Subject::ElementType});
        user.settle();
        VERIFY_CONTAINS(user.rowsOf("Why"), "range, beside Mul 'square'");
        VERIFY_CONTAINS(user.rowsOf("Why"), "which may overflow");
    }
};

FIXPOINT_SUITE(PreviewTest)
#include "preview_test.moc"
