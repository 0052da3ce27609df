#include "core/support/file.h"
#include "tests/support/exports.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/costing.h"

#include <QPlainTextEdit>

using namespace fixpoint;
using namespace fixpoint::test;

class TargetJobsTest : public QObject {
    Q_OBJECT

    /// Types the accelerator with all element types, and takes int64 away.
    static void describeTheChip(User& user)
    {
        user.run("Target");
        user.click("Edit…");
        dynamic_cast<QPlainTextEdit&>(user.find("Target text"))
            .setPlainText(QString::fromStdString(withElementTypes(smallAccelerator, {})));
        user.click("int64");
        user.enter("File", user.pathOf("chip.txt"));
    }

private slots:
    void oneAdaptFitsAnAccelerator()
    {
        User user;
        user.open(user.write("detector.onnx",
                             edited(windowedDetector(), R"({"op": "bind", "dims": {"N": 1}})")));
        describeTheChip(user);
        VERIFY_CONTAINS(user.textOf("Target standing"), "not confirmed");
        VERIFY_CONTAINS(user.rowsOf("Unsupported"), "but the chip lacks that type");
        VERIFY_CONTAINS(user.rowsOf("Unsupported"), "takes at most 4 axes");
        user.click("Adapt to the target");
        QVERIFY(user.document().preview()->checks.at(0)->verdict() == Verdict::Same);
        user.press(Qt::Key_Return, Qt::ControlModifier);
        QCOMPARE(user.document().history().position(), 1U);
        QVERIFY(user.document().finding<TargetChecker>().result()->empty());
    }

    void aTargetReplacesNoOtherFile()
    {
        User user;
        user.open(user.write("detector.onnx", windowedDetector()));
        must(writeFile(user.pathOf("chip.txt").toStdString(), "notes"));
        describeTheChip(user);
        QCOMPARE(must(readFile(user.pathOf("chip.txt").toStdString(), 1000)), "notes");
        QVERIFY(user.find("Target text").isVisible());
    }

    void aDecoderGetsAFixedCache()
    {
        User user;
        user.open(user.write("decoder.onnx", smallDecoder(DecoderForm::Merged)));
        describeTheChip(user);
        user.click("Fix the cache's length…");
        user.enter("Length", "12");
        QVERIFY(user.document().preview()->checks.at(0)->verdict() == Verdict::Same);
        user.press(Qt::Key_Return, Qt::ControlModifier);
        VERIFY_CONTAINS(portsOf(user.document().history().current()),
                        "attention_mask: int64[batch, 13]");
    }

    void aTransformerTakesANewResolution()
    {
        User user;
        user.open(user.write("vit.onnx", patchEmbedding(6)));
        user.click("Apply fix 2");
        VERIFY_CONTAINS(wiringOf(user.document().history().current()), "positions_interpolated");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
    }
};

FIXPOINT_SUITE(TargetJobsTest)
#include "target_jobs_test.moc"
