#include "tests/support/models.h"
#include "tests/support/sample_files.h"
#include "tests/window/user.h"
#include "widgets/common/text.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/findings/verifier.h"

#include <QDropEvent>
#include <QMimeData>
#include <QTabWidget>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

void dropOnWindow(User& user, const QString& name)
{
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(user.pathOf(name))});
    QDragEnterEvent enter(QPointF(), Qt::CopyAction, &data, {}, {});
    QCoreApplication::sendEvent(&user.window(), &enter);
    QDropEvent drop({}, Qt::CopyAction, &data, {}, {});
    QCoreApplication::sendEvent(&user.window(), &drop);
    user.settle();
}

const Score& shownAnswers(User& user)
{
    return *user.document().finding<Scoreboard>().shownScore()->answers();
}

} // namespace

class AnswersJobsTest : public QObject {
    Q_OBJECT

private slots:
    void aClassifierStillSaysRed()
    {
        User user;
        writeColourClassifier(toPath(user.pathOf("model")));
        writeColourPhotos(toPath(user.pathOf("photos")));
        writeBytes(toPath(user.pathOf("photos/torn.png")), "\x89PNG");
        dropOnWindow(user, "model");
        dropOnWindow(user, "photos");
        VERIFY_CONTAINS(user.rowsOf("Samples"), "red, scarlet 78.4%");
        VERIFY_CONTAINS(user.rowsOf("Samples"), "Skipped: ");
        VERIFY_CONTAINS(user.textOf("Answers in brief"), "Answered 3 samples and skipped 1");
        VERIFY_CONTAINS(user.rowsOf("Best answers"), "<b>magenta");
        const auto source = shownAnswers(user).own;

        user.run("Convert to Float16");
        user.press(Qt::Key_Return);
        user.press(Qt::Key_7, Qt::AltModifier);
        VERIFY_CONTAINS(user.rowsOf("History"), "Preview: ");
        VERIFY_CONTAINS(user.rowsOf("History"), "100%");
        user.press(Qt::Key_Return, Qt::ControlModifier);

        user.run("Pre-process");
        user.click("It comes as uint8");
        user.click("It comes with the channels last (NHWC)");
        user.enter("Scale", "1");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        VERIFY_CONTAINS(portsOf(user.document().history().current()),
                        "uint8[batch, photo_height, photo_width, 3]");
        user.press(Qt::Key_7, Qt::AltModifier);
        const QString history = user.rowsOf("History");
        QVERIFY2(history.count(" ms") == 3 && history.count("100%") == 2, qPrintable(history));
        QVERIFY(shownAnswers(user).divergence < 1e-4);
        QCOMPARE(shownAnswers(user).source, source);
    }

    void aDetectorGetsItsBoxesDrawn()
    {
        User user;
        writePhoto(toPath(user.pathOf("photos/a.png")), plainPhoto(64, 64, {0, 0, 0}));
        writeBytes(toPath(user.pathOf("names.txt")), "cat\ndog\n");
        user.open(user.write("detector.onnx", joinedDetector()));
        dropOnWindow(user, "photos");
        user.click("Set-up…");
        user.enter("Labels", user.pathOf("names.txt"));
        QVERIFY(QFile::exists(user.pathOf("detector.fixpoint.json")));

        user.run("NonMaxSuppression");
        user.enter("Detections", "5");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        VERIFY_CONTAINS(portsOf(user.document().history().current()),
                        "detected_boxes: float32[1, 5, 4]");
        user.run("Answers");
        QCOMPARE(shownAnswers(user).agreement, 1.0);
        VERIFY_CONTAINS(user.rowsOf("Samples"), "dog 90.0%, and 1 more");
        // The dog's box goes down the photo at an eighth of its width.
        const QImage picture = user.find("Answer pictures").grab().toImage();
        const int side = std::min(picture.width(), picture.height()) - 8;
        const QPoint edge = picture.rect().center() + QPoint(-side * 3 / 8, side / 8);
        QVERIFY(std::ranges::any_of(std::array{-1, 0, 1, 2}, [&](int shift) {
            return picture.pixelColor(edge + QPoint(shift, 0)) == QColor(86, 180, 233);
        }));
    }

    void oneClickDebugsASample()
    {
        User user;
        writeColourClassifier(toPath(user.pathOf("model")));
        writeColourPhotos(toPath(user.pathOf("photos")));
        user.open(user.pathOf("model"));
        dropOnWindow(user, "photos");
        QTest::keyClick(&user.find("Samples"), Qt::Key_Down);
        user.settle();
        user.click("Debug this sample");
        // That is red/a.png, whose greatest logit is 4.
        const auto run = user.document().finding<Verifier>().verification();
        QVERIFY(std::abs(run->values.back().statistics->greatest - 4) < 1e-4);
    }

    void anEncoderAndADecoderOpenAsTabs()
    {
        User user;
        for (const char* name : {"encoder_model.onnx", "decoder_model.onnx"})
            writeModel(toPath(user.pathOf("pair")) / name, joinedDetector());
        dropOnWindow(user, "pair");
        QCOMPARE(user.window().findChild<QTabWidget*>("Tabs")->count(), 2);
    }
};

FIXPOINT_SUITE(AnswersJobsTest)
#include "answers_jobs_test.moc"
