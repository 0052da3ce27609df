#include "core/script/script.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/numbers.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/rows_view.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/costing.h"

#include <QApplication>
#include <QLineEdit>
#include <QPlainTextEdit>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Its second step names a node that the next export calls otherwise.
void replayOnTheNextExport(User& user)
{
    const std::vector<std::string> lines{
        R"({"op": "set_operator", "node": "first", "operator": "Erf"})",
        R"({"op": "set_operator", "node": "/act/Relu", "operator": "Tanh"})",
        R"({"op": "set_operator", "node": "last", "operator": "Sin"})"};
    must(writeFile(toPath(user.pathOf("edits.json")), joinScript(lines)));
    user.open(user.write("next.onnx", modelFrom(R"(g (float[2] x) => (float[2] y) {
        [first] a = Neg (x)  [node_relu] b = Relu (a)  [last] y = Abs (b) })")));
    user.click("History group");
    user.chooseFile(user.pathOf("edits.json"), [&] { user.click("Replay a script…"); });
}

} // namespace

/// The window tells the truth, and lets the user go on from what went wrong.
class ForgivingTest : public QObject {
    Q_OBJECT

private slots:
    void aScriptStopsAtAStepThatCanBeChanged()
    {
        User user;
        replayOnTheNextExport(user);
        VERIFY_CONTAINS(user.textOf("Banner text"), "The script stops at step 2 of 3");
        VERIFY_CONTAINS(user.textOf("Why it fails"), "'/act/Relu'");
        COMPARE_TEXT(wiringOf(user.document().scene()->model()),
                     "a = Erf(x); b = Relu(a); y = Abs(b)");

        auto& editor = dynamic_cast<QPlainTextEdit&>(user.find("Failing step"));
        const QString mended = editor.toPlainText().replace("/act/Relu", "node_relu");
        editor.setPlainText(mended.chopped(1));
        user.click("Try the changed step");
        QVERIFY(!user.textOf("refusal").isEmpty());
        editor.setPlainText(mended);
        user.click("Try the changed step");
        user.click("Apply the preview (Ctrl+Enter)");
        COMPARE_TEXT(wiringOf(user.document().history().current()),
                     "a = Erf(x); b = Tanh(a); y = Sin(b)");
        VERIFY_CONTAINS(shown(user.document().history().lines().at(1)), "node_relu");
    }

    void aStepOfAScriptCanBeSkipped()
    {
        User user;
        replayOnTheNextExport(user);
        user.click("Skip it");
        QVERIFY(!user.document().stoppedScript());
        user.click("Apply the preview (Ctrl+Enter)");
        COMPARE_TEXT(wiringOf(user.document().history().current()),
                     "a = Erf(x); b = Relu(a); y = Sin(b)");
    }

    void aScriptThatIsGivenUpChangesNothing()
    {
        User user;
        replayOnTheNextExport(user);
        user.click("Give up");
        COMPARE_TEXT(wiringOf(user.document().scene()->model()),
                     "a = Neg(x); b = Relu(a); y = Abs(b)");
        QVERIFY(!user.document().stoppedScript() && !user.window().isWindowModified());
    }

    void aRefusedDialogKeepsWhatWasTyped()
    {
        User user;
        user.openExample("preference_chain");
        user.run("Change the Opset");
        QWidget* dialog = QApplication::activeModalWidget();
        const QString field = dialog->findChild<QLineEdit*>()->objectName();
        user.enter(field, "999");
        QCOMPARE(QApplication::activeModalWidget(), dialog);
        COMPARE_TEXT(user.textOf(field), "999");
        VERIFY_CONTAINS(user.textOf("refusal"), "999");
        const int below = user.find("refusal").y() - user.find(field).geometry().bottom();
        QVERIFY(below > 0 && below < user.find(field).height());
        user.enter(field, "18");
        QVERIFY(!QApplication::activeModalWidget() && user.document().preview());
    }

    void theVerdictIsTheWorstOfTypesTargetAndRun()
    {
        User user;
        user.open(
            user.write("sine.onnx", modelFrom("g (float[3] x) => (float[3] y) { y = Sin (x) }")));
        user.press(Qt::Key_R, Qt::ControlModifier);
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors, same outputs");
        must(writeFile(toPath(user.pathOf("relu.txt")), "title Small\nRelu\n"));
        must(
            user.document().finding<TargetChecker>().choose(user.pathOf("relu.txt").toStdString()));
        user.settle();
        COMPARE_TEXT(user.textOf("Verdict button"), "1 not on the target");
        user.click("Verdict button");
        VERIFY_CONTAINS(user.rowsOf("Unsupported"), "Sin");

        user.open(user.write("failing.onnx", failingChain(30, 20)));
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        user.press(Qt::Key_R, Qt::ControlModifier);
        COMPARE_TEXT(user.textOf("Verdict button"), "Does not run");
    }

    void theTargetPanelStaysWhileAModuleOpens()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(3)));
        must(writeFile(toPath(user.pathOf("relu.txt")), "title Small\nMul\nMatMul\nAdd\n"));
        must(
            user.document().finding<TargetChecker>().choose(user.pathOf("relu.txt").toStdString()));
        user.run("Target");
        VERIFY_CONTAINS(user.rowsOf("Unsupported"), "3 Sigmoid nodes: Small lacks the operator");
        user.run("Collapse All");
        user.clickRow("Unsupported", 0);
        VERIFY_CONTAINS(user.rowsOf("Unsupported"), "/layers.2/Sigmoid");
    }

    void aRowStaysSelectedWhileItsModuleOpens()
    {
        User user;
        user.open(user.write("layers.onnx", generatedTransformer(600)));
        user.press(Qt::Key_R, Qt::ControlModifier);
        const auto before = user.document().scene()->diagram;
        constexpr int row = 300;
        user.clickRow("Observed values", row);
        QVERIFY(user.document().scene()->diagram != before);
        QCOMPARE(dynamic_cast<RowsView&>(user.find("Observed values")).currentRow(), row);
    }

    void newNodesComeIntoView()
    {
        User user;
        user.window().resize(1280, 720);
        user.open(user.write("layers.onnx", generatedTransformer(600)));
        user.document().startPreviewOfScript(
            {R"({"op": "insert_node", "value": "p17", "operator": "Erf"})",
             R"({"op": "insert_node", "value": "p9", "operator": "Erf"})"});
        user.settle();
        const Scene& scene = *user.document().scene();
        std::vector<NodeId> added = scene.index().graph(Model::mainGraph).order;
        std::erase_if(added, [&](NodeId node) { return !scene.model().nodes[node].is("Erf"); });
        QCOMPARE(added.size(), 2U);
        for (const NodeId node : added)
            QCOMPARE((*scene.diagram)[scene.diagram->boxOf(node)].node, node);
        QVERIFY(user.canvas().rect().contains(user.placeOfNode(scene.model().nameOf(added[0]))));
    }

    void diffWaitsToBeAskedAndGroupsLikeChanges()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(6)));
        user.document().startPreviewOfScript(
            {R"x({"op": "replace", "find": "y = Sigmoid (x)", "with": "Erf"})x"});

        user.settle();
        QVERIFY(!user.window().findChild<QWidget*>("Diff")->isVisible());
        user.click("Differences");
        VERIFY_CONTAINS(user.rowsOf("Diff"), "▸ 6 Erf nodes");
        QVERIFY(user.rowsOf("Diff").count('\n') < 6);
    }
};

FIXPOINT_SUITE(ForgivingTest)

#include "forgiving_test.moc"
