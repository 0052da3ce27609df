#include "core/tensor/tensor_data.h"
#include "core/transform/catalogue.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/picture_export.h"
#include "widgets/canvas/scene_painter.h"
#include "widgets/common/text.h"
#include "widgets/common/views/tensor_views.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/panels/panels.h"
#include "widgets/window/start/model_card.h"
#include "widgets/window/tool_goals.h"
#include "widgets/window/tours.h"
#include "widgets/window/workspace.h"

#include <QApplication>
#include <QDialog>
#include <QDir>
#include <QLabel>
#include <QPainter>
#include <QTabWidget>
#include <QTextBrowser>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

constexpr QSize smallScreen(1280, 720);

/// The places of the boxes, labels, badges and titles in a picture of the whole graph.
std::vector<QRectF> placesIn(const Document& document)
{
    QImage image(8, 8, QImage::Format_RGB32);
    QPainter painter(&image);
    const Marks marks(document);
    TextCache texts;
    ScenePainter scenePainter(painter, document, marks, texts);
    scenePainter.paint(toQt(document.scene()->diagram->bounds.grown(100)), 1);
    return {std::from_range, scenePainter.places()};
}

QString firstOverlapIn(const std::vector<QRectF>& places)
{
    for (auto one = places.begin(); one != places.end(); ++one) {
        for (auto other = one + 1; other != places.end(); ++other) {
            if (one->intersects(*other))
                return QDebug::toString(*one) + " meets " + QDebug::toString(*other);
        }
    }
    return {};
}

} // namespace

/// What can be seen, and found.
class RoomTest : public QObject {
    Q_OBJECT

private slots:
    void noBadgeOrLabelCoversAnother_data()
    {
        QTest::addColumn<QString>("example");
        for (const Tour& tour : tours())
            QTest::newRow(tour.file) << tour.file;
    }

    void noBadgeOrLabelCoversAnother()
    {
        QFETCH(QString, example);
        User user;
        user.openExample(example);
        Document& document = user.document();
        const std::size_t plain = placesIn(document).size();
        // Each adds its own badges.
        user.press(Qt::Key_R, Qt::ControlModifier);
        user.run("Mark Where the GPU Waits");
        user.run("Cost Panel");
        user.run("Expand All");
        QVERIFY(placesIn(document).size() > plain);
        const Step end = document.scene()->analysis->trace().end();
        for (const auto pace : {Stepper::Pace::Node, Stepper::Pace::Iteration}) {
            document.stepper().setPace(pace);
            for (Step step = 0; step <= end; ++step) {
                document.stepper().goTo(step);
                COMPARE_TEXT(firstOverlapIn(placesIn(document)), "");
            }
        }
    }

    void theGraphKeepsItsHeightWithEveryPanelAndBar()
    {
        User user;
        user.window().resize(smallScreen);
        user.open(user.write("other.onnx", gatedLayers(1)));
        user.window().open(":/examples/image_unet.onnxtxt");
        user.settle();
        user.run("Convert to Float16");
        user.press(Qt::Key_Return);
        QVERIFY(user.document().preview());
        user.enter("Size width", "30");
        QVERIFY(user.find("Try 32 for width").isVisible() && user.find("Tour text").isVisible());
        for (const PanelType& type : panelTypes()) {
            const QWidget* panel = user.window().current()->showPanel(type.id);
            user.settle();
            QCOMPARE(user.window().size(), smallScreen);
            QVERIFY2(user.canvas().height() >= 400 && user.canvas().width() >= 400, type.id);
            QVERIFY2(panel->height() >= 400, type.id);
        }
    }

    void aTallDialogShowsAllOfItsPurpose()
    {
        User user;
        user.open(
            user.write("image.onnx", modelFrom("g (float[1,3,8,8] x) => (y) { y = Relu (x) }")));
        user.run("Add Pre-processing");
        const auto* purpose = user.window().findChild<QDialog*>()->findChild<QLabel*>();
        QVERIFY(purpose->text().startsWith("Lets the model"));
        QVERIFY(purpose->height() >= purpose->heightForWidth(purpose->width()));
    }

    void aLongNameKeepsWhatTellsItApart()
    {
        const QFontMetrics metrics(QFont{});
        const QString name = "/model/decoder/layers.%1/self_attention/query_projection/MatMul";
        const int width = metrics.horizontalAdvance("/layers.17/self_attention");
        const QString text =
            elidedApart(name.arg(17), {name.arg(16), name.arg(18)}, metrics, width);
        VERIFY_CONTAINS(text, "layers.17");
        QVERIFY(metrics.horizontalAdvance(text) <= width);
    }

    void aTensorsTableRoundsWhatItShowsAndNotWhatItEdits()
    {
        const std::unique_ptr<QTableView> table(
            newTensorTable(tensorOfReals(DType::Float32, {1, 2}, std::array{1.0, -1.2345678e-5})));
        const QModelIndex cell = table->model()->index(0, 1);
        COMPARE_TEXT(cell.data().toString(), "-1.2346e-05");
        QCOMPARE(cell.data(Qt::EditRole).toString().toFloat(), -1.2345678e-5F);
    }

    void anSvgHasTheShortNamesOfTheWindow()
    {
        User user;
        user.openExample("image_unet");
        must(exportPicture(user.document(), user.pathOf("graph.svg")));
        const QString svg =
            QString::fromStdString(must(readFile(toPath(user.pathOf("graph.svg")), 1U << 20U)));
        VERIFY_CONTAINS(svg, "⌈H/2⌉");
        VERIFY_CONTAINS(svg, "H is height, W is width");
    }

    void cachesAreOneEntryOfTheInspector()
    {
        User user;
        user.open(user.write("decoder.onnx", modelFrom(R"(g (float[2] x, float[P] past_key_0,
            float[P] past_key_1) => (y) { y = Concat <axis = 0> (past_key_0, past_key_1, x) })")));
        COMPARE_TEXT(user.textOf("Input caches"), "▸ 2 caches, such as past_key_0");
        QVERIFY(!user.window().findChild<QWidget*>("Type of past_key_1"));
        user.click("Input caches");
        COMPARE_TEXT(user.textOf("Type of past_key_1"), "float32[P]");
    }

    void tabsOfOneNameShowTheirFolders()
    {
        User user;
        for (const QString folder : {"bert", "gpt"}) {
            QDir().mkpath(user.pathOf(folder));
            user.open(user.write(folder + "/model.onnx", gatedLayers(1)));
        }
        const auto& tabs = dynamic_cast<QTabWidget&>(user.find("Tabs"));
        COMPARE_TEXT(tabs.tabText(0) + " " + tabs.tabText(1), "bert/model.onnx gpt/model.onnx");
        user.press(Qt::Key_W, Qt::ControlModifier);
        COMPARE_TEXT(tabs.tabText(0), "model.onnx");
    }

    void theLegendHasOnlyTheKindsInView()
    {
        User user;
        user.openExample("first_steps");
        user.canvas().repaint();
        COMPARE_TEXT(user.find("Legend").accessibleDescription(), "GPU tensor");
        user.run("Tour Why the GPU waits");
        user.canvas().repaint();
        VERIFY_CONTAINS(user.find("Legend").accessibleDescription(), "CPU sizes, CPU number");
    }

    void thePaletteKnowsTheFieldsWords_data()
    {
        QTest::addColumn<QString>("command");
        QTest::newRow("quantize") << "Quantise";
        QTest::newRow("run") << "Verify: Run the Model";
        QTest::newRow("FLOPs") << "Cost Panel";
        QTest::newRow("fp16") << "Convert to Float16";
        QTest::newRow("constant") << "Fix an Input to a Value";
        // It needs a selected value.
        QTest::newRow("embedding") << "Expose as an Output";
        QTest::newRow("tour") << "Tour: First steps";
    }

    void thePaletteKnowsTheFieldsWords()
    {
        QFETCH(QString, command);
        User user;
        user.openExample("first_steps");
        user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        QTest::keyClicks(QApplication::focusWidget(), QTest::currentDataTag());
        VERIFY_CONTAINS(user.rowsOf("Commands"), command);
    }

    void everyToolStandsUnderAGoal()
    {
        for (const Edit& edit : allEdits()) {
            const EditInfo& info = edit.info();
            QVERIFY2(info.title.empty() ||
                         std::ranges::contains(toolEntries(), info.name, &ToolEntry::id),
                     std::string(info.name).c_str());
        }
    }

    void noDialogShortensItsOwnLabels()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(2)));
        int labels = 0;
        for (const Edit& edit : allEdits()) {
            auto* command = user.window().findChild<QAction*>(shown(edit.info().name));
            if (!command || !command->isEnabled())
                continue;
            command->trigger();
            user.settle();
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            if (!dialog)
                continue;
            for (const QLabel* label : dialog->findChildren<QLabel*>()) {
                QVERIFY2(!label->text().contains("…"), qPrintable(label->text()));
                ++labels;
            }
            dialog->reject();
        }
        QVERIFY(labels > 50);
    }

    void helpOpensTheManual()
    {
        User user;
        user.press(Qt::Key_F1);
        auto& pages = dynamic_cast<QTextBrowser&>(user.find("Manual"));
        VERIFY_CONTAINS(pages.toPlainText(), "Reading the graph");
        pages.setSource(QUrl("debugging.md#kinds"));
        VERIFY_CONTAINS(pages.toPlainText(), "ScalarNative");
    }

    void theStartPageHasPictures()
    {
        User user;
        const auto hasPicture = [&](const QString& name) {
            return dynamic_cast<ModelCard&>(user.find(name)).hasPicture();
        };
        QVERIFY(hasPicture("first_steps"));
        user.open(user.write("layers.onnx", gatedLayers(2)));
        user.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(hasPicture("Recent layers.onnx"));
    }
};

FIXPOINT_SUITE(RoomTest)

#include "room_test.moc"
