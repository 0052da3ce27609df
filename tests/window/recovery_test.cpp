#include "core/edit/node_edits.h"
#include "core/io/model_encoder.h"
#include "core/io/save.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"

#include <QApplication>
#include <QDirIterator>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

constexpr qint64 weightBytes = 400000;

/// Its weight lies beside it.
void openWeighted(User& user)
{
    const ModelIndex small(
        modelFrom("g (float[1] x) => (float[100000] y) <float w = {0}> { [add] y = Add (x, w) }"));
    const Tensor weight{DType::Float32,
                        {weightBytes / 4},
                        Tensor::Encoding::Raw,
                        Bytes(std::string(weightBytes, '='))};
    must(saveModel(must(apply(small, SetConstant{small.findValue("w"), weight})).model,
                   toPath(user.pathOf("model.onnx")), {WeightPlacement::Beside}));
    user.open(user.pathOf("model.onnx"));
    user.clickNode("add");
}

std::string bytesOfCurrent(User& user)
{
    return must(modelBytes(user.document().history().current()));
}

qint64 bytesInStateFolder()
{
    qint64 total = 0;
    for (QDirIterator files(settings::recoveryFolder(), QDir::Files | QDir::Hidden,
                            QDirIterator::Subdirectories);
         files.hasNext();)
        total += files.nextFileInfo().size();
    return total;
}

void putInStateFolder(const QString& name, const QString& text)
{
    QDir().mkpath(settings::recoveryFolder());
    must(writeFile(toPath(settings::recoveryFolder() + "/" + name), text.toStdString()));
}

/// A file that a release has stored, with FOLDER for the user's folder.
QString releasedText(const User& user, const std::string& name)
{
    return QString::fromStdString(must(readFile(sourcePath("tests/released/" + name), UINT32_MAX)))
        .replace("FOLDER/", user.pathOf("") + "/");
}

Model headWith(std::string_view opType)
{
    return modelFrom(fmt::format("g (float[100000] y) => (z) {{ z = {} (y) }}", opType));
}

/// Changes the operator, joins head.onnx, and renames the input.
void editAroundAJoin(User& user)
{
    openWeighted(user);
    user.enter("Operator", "Mul");
    user.document().startPreviewOfScript(
        {fmt::format(R"({{"op": "join", "file": "{}"}})",
                     user.write("head.onnx", headWith("Relu")).toStdString())});
    user.settle();
    user.press(Qt::Key_Return, Qt::ControlModifier);
    const ModelIndex index(user.document().history().current());
    must(user.document().apply({RenameValue{index.findValue("x"), "first"}}));
    user.settle();
}

} // namespace

class RecoveryTest : public QObject {
    Q_OBJECT

private slots:
    void editsAreNotReplayedUnaskedOnAChangedFile_data()
    {
        QTest::addColumn<QString>("file");
        QTest::newRow("the model") << "model.onnx";
        QTest::newRow("its data") << "model.onnx.data";
    }

    void editsAreNotReplayedUnaskedOnAChangedFile()
    {
        QFETCH(QString, file);
        User user;
        openWeighted(user);
        user.enter("Operator", "Mul");
        user.crashAndRestart([&] {
            const auto path = toPath(user.pathOf(file));
            const auto time = std::filesystem::last_write_time(path);
            QByteArray bytes = QByteArray::fromStdString(must(readFile(path, weightBytes)));
            must(
                writeFile(path, bytes.replace("Add", "Sub").replace("====", "<<<<").toStdString()));
            std::filesystem::last_write_time(path, time);
        });
        user.press(Qt::Key_Return);
        QVERIFY(!user.window().current());
        user.crashAndRestart();
        VERIFY_CONTAINS(user.answer("Replay anyway"), "has changed since");
        COMPARE_TEXT(wiringOf(user.document().history().current()), "y = Mul(x, w)");
    }

    void aFileThatWasOnlyWrittenAgainHasNotChanged()
    {
        User user;
        openWeighted(user);
        user.enter("Operator", "Mul");
        user.crashAndRestart(
            [&] { std::filesystem::last_write_time(toPath(user.pathOf("model.onnx")), {}); });
        user.press(Qt::Key_Return);
        COMPARE_TEXT(wiringOf(user.document().history().current()), "y = Mul(x, w)");
    }

    void aLargeFileIsJudgedByItsSizeAndTime()
    {
        const QTemporaryDir folder;
        QFile file(folder.filePath("large.onnx"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.resize(1 << 30));
        const Fingerprint fingerprint = Fingerprint::of(file.fileName(), {}).withDigest();
        QVERIFY(fingerprint.digest.isEmpty() && fingerprint.stillHolds());
        std::filesystem::last_write_time(toPath(file.fileName()), {});
        QVERIFY(!fingerprint.stillHolds());
    }

    void undoPastASaveIsRecoveredWithoutACopyOfTheWeights()
    {
        User user;
        openWeighted(user);
        user.enter("Operator", "Mul");
        user.press(Qt::Key_S, Qt::ControlModifier);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        user.enter("Name", "renamed");
        const std::string before = bytesOfCurrent(user);
        for (int crash = 0; crash < 2; ++crash) {
            QVERIFY(bytesInStateFolder() < weightBytes / 10);
            user.crashAndRestart();
            user.answer("Recover");
            QVERIFY(bytesOfCurrent(user) == before && user.window().isWindowModified());
        }
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(must(modelBytes(user.read("model.onnx"))) == before);
        QVERIFY(QFileInfo(user.pathOf("model.onnx")).size() < weightBytes / 10);
        QVERIFY(bytesInStateFolder() < 200);
    }

    void weightsThatOnlyUndoHasAreCopiedAndRemovedAgain()
    {
        User user;
        openWeighted(user);
        const std::string before = bytesOfCurrent(user);
        user.enter("input 1", "2.5");
        user.run("Simplify");
        user.press(Qt::Key_Return);
        if (user.document().preview())
            user.press(Qt::Key_Return, Qt::ControlModifier);
        user.press(Qt::Key_S, Qt::ControlModifier);
        user.hurry([&] { user.document().moveInHistory(0); });
        QVERIFY(bytesInStateFolder() > weightBytes);
        user.crashAndRestart();
        user.answer("Recover");
        QVERIFY(bytesOfCurrent(user) == before);
        user.press(Qt::Key_W, Qt::ControlModifier);
        user.answer("Without Saving|Discard");
        QTRY_COMPARE(bytesInStateFolder(), 0);
    }

    void versionOneStillOpens_data()
    {
        QTest::addColumn<QString>("base");
        QTest::newRow("from the file") << "model.onnx";
        QTest::newRow("from a copy") << "settings/recovery/old.json.onnx";
    }

    void versionOneStillOpens()
    {
        QFETCH(QString, base);
        User user;
        user.crashAndRestart([&] {
            user.write("model.onnx", modelFrom("g (float x) => (float y) { y = Abs (x) }"));
            user.write(base, example("broken_attention"));
            putInStateFolder(
                "old.json",
                QString(
                    R"({"base":"%1","path":"%2","title":"model.onnx","version": 1, "edits": [
                {"op":"set_attribute","node":"keys_by_head","attribute":{"name":"perm","type":"ints","value":[0,2,3,1]}}
                ]})")
                    .arg(user.pathOf(base), user.pathOf("model.onnx")));
        });
        VERIFY_CONTAINS(user.answer("Recover"), "1 unsaved edit to model.onnx");
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        user.press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_CONTAINS(wiringOf(user.read("model.onnx")), "Softmax");
    }

    void versionTwoStillOpens()
    {
        User user;
        user.crashAndRestart([&] {
            must(writeFile(toPath(user.pathOf("sample.onnxtxt")),
                           releasedText(user, "sample.onnxtxt").toStdString()));
            putInStateFolder("old.json", releasedText(user, "recovery2.json"));
            must(writeFile(toPath(user.pathOf("settings/settings.ini")),
                           releasedText(user, "settings2.ini").toStdString()));
        });
        QCOMPARE(settings::recentFiles(), QStringList{user.pathOf("sample.onnxtxt")});
        QVERIFY(user.window().findChild<QAction*>("dark_theme")->isChecked());
        VERIFY_CONTAINS(user.answer("Recover"), "2 unsaved edits to sample.onnxtxt");
        QVERIFY(ModelIndex(user.document().history().current()).findNode("activation"));
        QCOMPARE(user.document().history().position(), 2U);
        user.crashAndRestart();
        VERIFY_CONTAINS(user.answer("Recover"), "2 unsaved edits to sample.onnxtxt");
        VERIFY_CONTAINS(wiringOf(user.document().history().current()), "Neg(c)");
    }

    void aJoinIsRepeatedWithTheSameFile()
    {
        User user;
        editAroundAJoin(user);
        user.crashAndRestart([&] { user.write("head.onnx", headWith("Relu")); });
        user.answer("Recover");
        COMPARE_TEXT(wiringOf(user.document().history().current()),
                     "y = Mul(first, w); z = Relu(y)");
    }

    void allElseComesBackWithoutTheJoinedFile_data()
    {
        QTest::addColumn<bool>("isReplaced");
        QTest::newRow("moved") << false;
        QTest::newRow("replaced") << true;
    }

    void allElseComesBackWithoutTheJoinedFile()
    {
        QFETCH(bool, isReplaced);
        User user;
        editAroundAJoin(user);
        user.crashAndRestart([&] {
            QFile::remove(user.pathOf("head.onnx"));
            if (isReplaced)
                user.write("head.onnx", headWith("Tanh"));
        });
        user.answer("Recover");
        VERIFY_CONTAINS(user.answer("OK"), "Recovered 2 of 3 edits");
        COMPARE_TEXT(wiringOf(user.document().history().current()), "y = Mul(first, w)");
        const auto kept = RecoveryFile::abandoned();
        QCOMPARE(kept.size(), 1U);
        QCOMPARE(must(kept[0]->read()).lines.size(), 3U);
    }

    void strayCopiesGoAndUnreadableFilesStay()
    {
        User user;
        const QStringList unreadable{"cut.json", "newer.json", "odd.json"};
        user.crashAndRestart([&] {
            putInStateFolder("gone.json.onnx.data", "weights");
            putInStateFolder("cut.json", R"({"version": 2, "title": )");
            putInStateFolder("newer.json", R"({"version": 4})");
            putInStateFolder("odd.json", R"({"version": 2, "title": [], "script": 1})");
        });
        QVERIFY(!QApplication::activeModalWidget());
        QCOMPARE(QDir(settings::recoveryFolder()).entryList(QDir::Files), unreadable);
    }

    void settingsOfVersionOneStillOpen()
    {
        User user;
        QDir().mkpath(user.pathOf("settings"));
        must(writeFile(toPath(user.pathOf("settings/settings.ini")),
                       "[General]\nrecentFiles=/models/a.onnx\ntheme=dark\nversion=1\n"));
        user.crashAndRestart();
        QCOMPARE(settings::recentFiles(), QStringList{"/models/a.onnx"});
        QVERIFY(user.window().findChild<QAction*>("dark_theme")->isChecked());
    }
};

FIXPOINT_SUITE(RecoveryTest)
#include "recovery_test.moc"
