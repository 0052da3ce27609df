#include "tests/support/editing.h"
#include "tests/support/suite.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

const QString examples = QString::fromStdString(fixpoint::test::sourcePath("resources/examples/"));
const QString unet = examples + "image_unet.onnxtxt";
const QString broken = examples + "broken_attention.onnxtxt";

struct Run {
    int status = 0;
    QString out;
    QString errors;

    QJsonDocument json() const { return QJsonDocument::fromJson(out.toUtf8()); }
};

Run run(const QStringList& arguments, const QString& program = "fixpoint-cli")
{
    QProcess process;
    process.start(QCoreApplication::applicationDirPath() + "/" + program, arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput(), process.readAllStandardError()};
}

} // namespace

class ProgramsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

private slots:
    void commands_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("expected");
        QTest::newRow("infer") << QStringList{"infer", unet} << 0
                               << "height is a multiple of 4 (Concat";
        QTest::newRow("bind") << QStringList{"infer", unet, "--bind", "height=30"} << 1
                              << "error: Concat 'skip2'";
        QTest::newRow("trace") << QStringList{"trace", examples + "preference_chain.onnxtxt",
                                              "--value", "four"}
                               << 0 << "Iteration 2\n  four: ScalarTensor -> ScalarNative";
        QTest::newRow("explain") << QStringList{"explain", unet, "half", "--axis", "-1"} << 0
                                 << "width is input 'image', axis 3";
        QTest::newRow("fix") << QStringList{"fix", broken} << 1
                             << "1. Set perm of Transpose 'keys_by_head' to [0, 2, 3, 1]";
        QTest::newRow("verify") << QStringList{"verify", unet, "--against", unet} << 0
                                << "The outputs equal the other model's.";
        QTest::newRow("verify against what cannot run")
            << QStringList{"verify", unet, "--against", broken} << 1
            << "the other model does not run";
        QTest::newRow("nearest sizes") << QStringList{"infer", unet, "--bind", "height=30"} << 1
                                       << "height 30 is refused; the nearest that fit: 28, 32";
        const QString out = folder_.filePath("transformed.onnx");
        QTest::newRow("a transform")
            << QStringList{"simplify", examples + "preference_chain.onnxtxt", "-o", out} << 0
            << "remove no-op: 1";
        QTest::newRow("a transform with sizes")
            << QStringList{"bind", unet, "--dims", "height=30", "--dims", "width=8", "-o", out} << 1
            << "error: Concat 'skip2'";
        QTest::newRow("a transform with a flag")
            << QStringList{"convert_to_float16", unet, "--keep-ports=false", "-o", out} << 0
            << "1 edit applied";
        QTest::newRow("a flag without a value")
            << QStringList{"simplify", "--check", unet, "-o", out} << 0 << "1 edit applied";
        QTest::newRow("a transform with values")
            << QStringList{"extract", unet, "--outputs", "half", "-o", out} << 0
            << "the model has 2 nodes";
        QTest::newRow("diff") << QStringList{"diff", unet, unet} << 0 << "0 differences";
        QTest::newRow("render") << QStringList{"render", unet, "-o", folder_.filePath("g.SVG")} << 0
                                << "0 errors";
    }

    void commands()
    {
        QFETCH(QStringList, arguments);
        QFETCH(int, status);
        QFETCH(QString, expected);
        const Run plain = run(arguments);
        VERIFY_CONTAINS(plain.out, expected);
        QCOMPARE(plain.status, status);
        const Run asJson = run(arguments << "--json");
        QCOMPARE(asJson.json()["version"].toInt(), 1);
        QCOMPARE(asJson.status, status);
        VERIFY_CONTAINS(run({arguments[0], "--help"}).out, "fixpoint-cli " + arguments[0] + " ");
    }

    void whatCannotRunIsStatusTwo_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no command") << QStringList{"inter"} << "'inter' is no command";
        QTest::newRow("no file") << QStringList{"infer", "absent.onnx"}
                                 << "'absent.onnx': no such file";
        QTest::newRow("no such size") << QStringList{"infer", unet, "--bind", "depth=3"}
                                      << "No input has a size called 'depth'";
        QTest::newRow("no such value")
            << QStringList{"explain", unet, "\x1b[2J"} << R"(called '\x1b[2J')";
        QTest::newRow("bad script") << QStringList{"edit", unet, "--script", unet, "-o", "out.onnx"}
                                    << "it is not valid JSON";
    }

    void whatCannotRunIsStatusTwo()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, expected);
        const Run result = run(arguments);
        QCOMPARE(result.status, 2);
        VERIFY_CONTAINS(result.errors, expected);
        QCOMPARE(result.errors.count('\n'), 1);
        QVERIFY(result.out.isEmpty());
    }

    void theReportHasTheDocumentedForm()
    {
        const QJsonDocument report = run({"infer", broken, "--json"}).json();
        QCOMPARE(report["iterations"].toInt(), 2);
        QCOMPARE(report["values"]["q"].toObject(),
                 QJsonObject({{"dtype", "float32"},
                              {"shape", QJsonArray{"batch", 4, 10, 16}},
                              {"kind", "Tensor"}}));
        QCOMPARE(report["problems"][0]["node"].toString(), "scores");
        QCOMPARE(report["problems"][0]["suspects"][0].toString(), "keys_by_head");
    }

    void aModelWithErrorsIsWrittenOnlyByForce()
    {
        const QString out = folder_.filePath("with space.onnx");
        QCOMPARE(run({"infer", broken, "-o", out}).status, 1);
        QVERIFY(!QFile::exists(out));
        QCOMPARE(run({"infer", broken, "-o", out, "--force"}).status, 1);
        QCOMPARE(run({"fix", out, "-o", out}).status, 0);
        const Run difference = run({"diff", broken, out});
        QCOMPARE(difference.status, 1);
        VERIFY_CONTAINS(difference.out, "perm was [0, 2, 1, 3], and is [0, 2, 3, 1]");
    }

    void screenshotsRepeat()
    {
        const auto picture = [&](const QString& iteration, const QString& steps = "0") {
            const QString path = folder_.filePath("shot.png");
            const Run result = run({examples + "preference_chain.onnxtxt", "--iteration", iteration,
                                    "--step", steps, "--select", "twice", "--screenshot", path},
                                   "fixpoint");
            return result.status == 0 ? must(readFile(path.toStdString(), 1U << 24U)) : "";
        };
        const std::string first = picture("2");
        QVERIFY(first.starts_with("\x89PNG"));
        QVERIFY(first == picture("2"));
        QVERIFY(first != picture("3"));
        QVERIFY(first != picture("2", "1"));
        QCOMPARE(
            run({"absent.onnx", "--screenshot", folder_.filePath("none.png")}, "fixpoint").status,
            2);
    }
};

FIXPOINT_SUITE(ProgramsTest)
#include "programs_test.moc"
