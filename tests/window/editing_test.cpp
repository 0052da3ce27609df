#include "core/io/model_file.h"
#include "core/io/save.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/picture_export.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/storage.h"
#include "widgets/findings/comparer.h"

#include <QApplication>
#include <QLabel>
#include <QMimeData>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QString wiring(User& user)
{
    return wiringOf(user.document().history().current());
}

QString savedExample(const User& user, const std::string& name)
{
    must(saveModel(example(name), toPath(user.pathOf("model.onnx"))));
    return user.pathOf("model.onnx");
}

} // namespace

class EditingTest : public QObject {
    Q_OBJECT

private slots:
    void editsOnTheCanvas()
    {
        User user;
        user.openExample("image_unet");
        user.run("Expand All");
        const QPoint untouched = user.placeOfNode("skip1");
        user.drag(user.placeOfLabel("quarter"), user.placeOfNode("up2") - QPoint(20, 0));
        VERIFY_CONTAINS(wiring(user), "half_again = Resize(quarter, , doubled)");
        user.clickNode("activate");
        user.press(Qt::Key_Delete);
        QVERIFY(!wiring(user).contains("Relu"));

        QMimeData dragged;
        dragged.setData(operatorMimeType, "\nTanh");
        QDragEnterEvent enter(QPointF(user.placeOfLabel("logits")), Qt::CopyAction, &dragged,
                              Qt::LeftButton, {});
        QDropEvent drop(user.placeOfLabel("logits"), Qt::CopyAction, &dragged, Qt::LeftButton, {});
        QApplication::sendEvent(&user.canvas(), &enter);
        QApplication::sendEvent(&user.canvas(), &drop);
        user.settle();
        VERIFY_CONTAINS(wiring(user),
                        "Tanh_output_0 = Tanh(logits); mask = Sigmoid(Tanh_output_0)");
        QCOMPARE(user.placeOfNode("skip1").x(), untouched.x());
    }

    void aNewModelIsBuiltFromCopiesAndThePalette()
    {
        User user;
        user.openExample("image_unet");
        user.run("Expand All");
        user.drag(user.placeOfNode("edges") - QPoint(90, 0), user.placeOfNode("down1"),
                  Qt::ShiftModifier);
        user.press(Qt::Key_C, Qt::ControlModifier);
        user.press(Qt::Key_N, Qt::ControlModifier);
        user.press(Qt::Key_V, Qt::ControlModifier);
        user.clickNode("down1");
        user.press(Qt::Key_A, Qt::ControlModifier | Qt::ShiftModifier);
        user.enter("Operator filter", "mul");
        user.enter("input 1", "0.5");
        user.run("Expose");
        user.enter("Name", "features");
        COMPARE_TEXT(wiring(user), "full = Conv(image, edge_filters); half = Conv(full, mixer); "
                                   "features = Mul(half, Mul_B)");
        VERIFY_CONTAINS(portsOf(user.document().history().current()),
                        "-> features: float32[batch, 2, (height + 1)//2, (width + 1)//2]");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }

    void aWholeModelEditIsPreviewedAndUndoneAsOne()
    {
        User user;
        user.openExample("preference_chain");
        user.run("Bind");
        user.enter("length", "16");
        user.click("Differences");
        VERIFY_CONTAINS(user.rowsOf("Diff"), "removed | Shape 'sizes' is removed");
        QVERIFY(!user.window().isWindowModified());
        user.press(Qt::Key_Return, Qt::ControlModifier);
        COMPARE_TEXT(wiring(user), "active = Relu(x); rows = Reshape(active, target)");
        user.press(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(!user.window().isWindowModified());
    }

    void anUnfinishedComparisonCountsNoDifferences()
    {
        User user;
        user.openExample("preference_chain");
        user.run("Diff Panel");
        QString early;
        connect(&user.document(), &Document::sceneChanged, this,
                [&] { early = user.textOf("Diff summary"); });
        user.run("Bind");
        user.enter("length", "16");
        QCOMPARE(early, "Not yet compared with the model before the preview");
        COMPARE_TEXT(user.textOf("Diff summary"),
                     QString("%1 differences against the model before the preview")
                         .arg(user.document().finding<Comparer>().result()->size()));
    }

    void listsAndSparseTensorsAreEditedInTheInspector()
    {
        User user;
        const Model model = edited(
            modelFrom("g (float[2] x) => (float[2] y) { [plugin] y = com.microsoft.Plugin (x) }"),
            R"(
            {"op": "set_attribute", "node": "plugin", "attribute": {"name": "tables", "type": "sparse_tensors", "value": []}},
            {"op": "add_body", "node": "plugin", "name": "cases", "in_list": true})");
        must(saveModel(model, toPath(user.pathOf("plugin.onnx"))));
        user.open(user.pathOf("plugin.onnx"));
        user.clickNode("plugin");
        user.click("Add a tensor to tables");
        user.enter("tables 0", "0, 0, 2.5");
        const Model& current = user.document().history().current();
        const Tensor table = *current.nodes[NodeId{0}].attribute("tables")->tensors()[0];
        QVERIFY(table.sparse && table.dims == std::vector<std::int64_t>{1});
        COMPARE_TEXT(user.textOf("tables 0"), "[0, 0, 2.5]");
        user.click("Add a body to cases");
        user.click("Remove cases 0");
        user.click("Open cases 0");
        QCOMPARE(user.document().scene()->viewpoint.graph(), GraphId{2});
    }

    void theKeyboardSelectsSeveralNodes()
    {
        User user;
        user.openExample("image_unet");
        user.run("Expand All");
        user.clickNode("edges");
        user.press(Qt::Key_Down, Qt::ControlModifier);
        user.press(Qt::Key_Down, Qt::ControlModifier);
        QCOMPARE(user.document().navigator().selection().nodes.size(), 3U);
    }

    void anEditThatChangesNothingIsNoPreview()
    {
        User user;
        must(saveModel(modelFrom("g (float[2] x) => (float[2] y) { y = Neg (x) }"),
                       toPath(user.pathOf("plain.onnx"))));
        user.open(user.pathOf("plain.onnx"));
        user.run("Simplify");
        user.press(Qt::Key_Return);
        QVERIFY(!user.document().preview());
        VERIFY_CONTAINS(user.textOf("Step"), "nothing to change");
    }

    void aRunningExportIsNotGivenUpUnasked()
    {
        User user;
        user.open(savedExample(user, "image_unet"));
        Storage& storage = user.document().storage();
        storage.exportTo(user.pathOf("copy.onnx"), WeightPlacement::AsSource);
        storage.save(storage.path());
        user.settle();
        VERIFY_CONTAINS(user.answer("OK"), "copy.onnx is still being written");
        QVERIFY(QFile::exists(user.pathOf("copy.onnx")));

        storage.exportTo(user.pathOf("other.onnx"), WeightPlacement::AsSource);
        user.window().close();
        user.settle();
        VERIFY_CONTAINS(user.answer("Cancel"), "still being written");
        QVERIFY(user.window().current() && QFile::exists(user.pathOf("other.onnx")));
    }

    void aSecondExportGoesWhereTheFirstWent()
    {
        User user;
        user.open(savedExample(user, "image_unet"));
        user.document().storage().exportTo(user.pathOf("mine.onnx"), WeightPlacement::AsSource);
        user.settle();
        user.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(user.textOf("File"), user.pathOf("mine.onnx"));
    }

    void findOpensTheModulesAroundANode()
    {
        User user;
        must(saveModel(generatedTransformer(600), toPath(user.pathOf("large.onnx"))));
        user.open(user.pathOf("large.onnx"));
        QVERIFY(user.document().scene()->diagram->boxes.size() < 40);
        user.enter("Find field", "/model/layers.17/attention/Softmax");
        const Scene& scene = *user.document().scene();
        const NodeId node = user.document().navigator().selection().node();
        QCOMPARE((*scene.diagram)[scene.diagram->boxOf(node)].node, node);
        QVERIFY(
            user.canvas().rect().contains(user.placeOfNode("/model/layers.17/attention/Softmax")));
    }

    void findLeavesOutThePathThatAllMatchesShare()
    {
        User user;
        must(saveModel(generatedTransformer(52), toPath(user.pathOf("small.onnx"))));
        user.open(user.pathOf("small.onnx"));
        user.enter("Find field", "attention/Softmax");
        COMPARE_TEXT(user.rowsOf("Matches"),
                     "layers.0/attention/Softmax\nlayers.1/attention/Softmax\n");
    }

    void picturesAreExported()
    {
        User user;
        user.openExample("decoder_loop");
        for (const auto& [name, start] : {std::pair("p.svg", "<svg"), std::pair("p.PNG", "\x89PNG"),
                                          std::pair("p.pdf", "%PDF")}) {
            must(exportPicture(user.document(), user.pathOf(name)));
            QVERIFY(must(readFile(toPath(user.pathOf(name)), 1U << 24U)).starts_with(start));
        }
    }

    void markupInANameStaysText()
    {
        User user;
        user.openExample("broken_attention");
        user.enter("Name", "<img src=x><b>");
        const auto labels = user.window().findChildren<QLabel*>();
        QVERIFY(std::ranges::any_of(labels,
                                    [](QLabel* label) { return label->text().contains("<img"); }));
        for (const QLabel* label : labels) {
            QVERIFY(!label->text().contains("<img") || label->textFormat() == Qt::PlainText);
            QVERIFY(!label->toolTip().contains("<img"));
        }
    }

    void aBadFileIsOneMessage()
    {
        User user;
        user.open(user.pathOf("absent.onnx"));
        VERIFY_CONTAINS(user.answer("OK"), "absent.onnx': no such file");
        user.openExample("image_unet");
        user.run("Expand All");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }

    void closingAsksBeforeWorkIsLost()
    {
        User user;
        user.open(savedExample(user, "broken_attention"));
        user.press(Qt::Key_Period, Qt::ControlModifier);
        user.press(Qt::Key_W, Qt::ControlModifier);
        VERIFY_CONTAINS(user.answer("Cancel"), "save the changes to model.onnx");
        QVERIFY(user.window().current());
        user.press(Qt::Key_W, Qt::ControlModifier);
        user.answer("Save");
        QVERIFY(!user.window().current());
        QVERIFY(!analyse(must(loadModel(toPath(user.pathOf("model.onnx"))))).hasErrors());
    }

    void editsComeBackAfterACrash_data()
    {
        QTest::addColumn<bool>("hasFile");
        QTest::newRow("of a file") << true;
        QTest::newRow("of an example") << false;
    }

    void editsComeBackAfterACrash()
    {
        QFETCH(bool, hasFile);
        User user;
        user.open(hasFile ? savedExample(user, "broken_attention")
                          : ":/examples/broken_attention.onnxtxt");
        user.press(Qt::Key_Period, Qt::ControlModifier);
        for (int crash = 0; crash < 2; ++crash) {
            user.crashAndRestart();
            VERIFY_CONTAINS(user.answer("Recover"), "1 unsaved edit");
            COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
            QVERIFY(user.window().isWindowModified());
        }
    }

    void aFileThatChangesIsReloadedWithTheEdits()
    {
        User user;
        user.open(savedExample(user, "broken_attention"));
        user.press(Qt::Key_Period, Qt::ControlModifier);
        must(saveModel(
            edited(example("broken_attention"),
                   R"({"op": "set_operator", "node": "normalize", "operator": "Hardmax"})"),
            toPath(user.pathOf("model.onnx"))));
        QTRY_VERIFY(user.document().storage().isChangedOnDisk());
        user.settle();
        user.click("Reload and replay my edits");
        VERIFY_CONTAINS(wiring(user), "Hardmax");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }
};

FIXPOINT_SUITE(EditingTest)
#include "editing_test.moc"
