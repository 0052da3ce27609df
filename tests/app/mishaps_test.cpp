#include "core/io/arrays/npz_file.h"
#include "core/io/save.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QProcess>

#include <sys/resource.h>

#include <csignal>

// What the command line must not overwrite or leave behind, and how it ends on a machine that is
// short of something.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// A folder with a model and the files that commands read, and a program that runs in it.
class Desk {
public:
    Desk()
    {
        std::filesystem::create_directory(folder_ / "far");
        std::filesystem::create_directory(folder_ / "tmp");
        const Model model = edited(
            modelFrom("g (float[1] x) => (float[300] y) <float w = {0}> { [add] y = Add (x, w) }"),
            fmt::format(R"({{"op": "set_constant", "value": "w",
                             "tensor": {{"dtype": "float32", "values": {}}}}})",
                        std::vector(300, 1)));
        for (const char* name : {"m.onnx", "far/other.onnx"})
            must(saveModel(model, folder_ / name, {WeightPlacement::Beside}));
        must(saveModel(modelFrom("g (float[300] y) => (float[300] z) { z = Relu (y) }"),
                       folder_ / "head.onnx"));
        const Tensor one = tensorOfReals(DType::Float32, {1}, std::array{1.0});
        must(saveNpz({{"x", one}, {"scael", one}}, folder_ / "in.npz", {}));
        must(writeFile(folder_ / "target.txt", "Add\n"));
        must(writeFile(folder_ / "ours.txt", "our.Same(X: T[N]) -> (Y: T[N])\n"));
        must(writeFile(folder_ / "edits.json", R"({"version": 1, "edits": []})"));
        std::filesystem::create_symlink("m.onnx", folder_ / "link.svg");
        program.setWorkingDirectory(pathOf(""));
        program.setEnvironment(QProcess::systemEnvironment() << "TMPDIR=" + pathOf("tmp"));
    }

    QString pathOf(std::string_view name) const { return QString::fromStdString(folder_ / name); }

    void start(const QString& command)
    {
        program.start(QCoreApplication::applicationDirPath() + "/fixpoint-cli",
                      QProcess::splitCommand(command));
    }

    /// "2: message", or "killed".
    QString run(const QString& command)
    {
        start(command);
        program.waitForFinished(-1);
        if (program.exitStatus() != QProcess::NormalExit)
            return "killed";
        return QString::number(program.exitCode()) + ": " + program.readAllStandardError() +
               program.readAllStandardOutput();
    }

    std::map<QString, std::string> contents() const
    {
        std::map<QString, std::string> all;
        for (QDirIterator files(pathOf(""), QDir::Files | QDir::Hidden,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString path = files.next();
            all[path] = must(readFile(path.toStdString(), UINT32_MAX));
        }
        return all;
    }

    void limit(int resource, rlim_t amount)
    {
        program.setChildProcessModifier([=] {
            const rlimit limit{amount, amount};
            ::setrlimit(resource, &limit);
        });
    }

    QProcess program;

private:
    TemporaryFolder folder_;
};

const QString failingOnAdd = R"( -- sh -c "! grep -q Add $0" {})";
const QString lingering = R"( -- sh -c "sleep 60 & echo $! > new; mv new pid; wait" {})";

bool isSleeping(const Desk& desk)
{
    const QString number =
        QString::fromStdString(must(readFile(desk.pathOf("pid").toStdString(), 100))).trimmed();
    QFile words("/proc/" + number + "/cmdline");
    return words.open(QIODevice::ReadOnly) && words.readAll().startsWith("sleep");
}

} // namespace

class MishapsTest : public QObject {
    Q_OBJECT

private slots:
    void nothingThatIsReadIsReplaced_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("expected");
        const auto add = [](const QString& command, const char* expected) {
            QTest::newRow(qPrintable(command)) << command << expected;
        };
        add("cost m.onnx --csv m.onnx", "it holds a model");
        add("cost m.onnx --csv head.onnx", "it holds a model");
        add("cost m.onnx --csv far/other.onnx.data", "the weights of another model");
        add("cost m.onnx --operators ours.txt --csv ours.txt", "it is read");
        add("render m.onnx -o link.svg", "it holds a model");
        add("verify m.onnx --save-inputs m.onnx.data", "the weights of 'm.onnx'");
        add("verify m.onnx --against in.npz --save-values far/../in.npz", "it is read");
        add("verify m.onnx --save-inputs new.npz --save-values ./new.npz", "cannot both go");
        add("adapt m.onnx --target target.txt -o target.txt", "it is read");
        add("edit m.onnx --script edits.json -o edits.json", "it is read");
        add("join m.onnx --file head.onnx -o head.onnx", "it is read");
        add("fix m.onnx --against far/other.onnx -o far/other.onnx", "it is read");
        add("narrow m.onnx --inputs in.npz -o in.npz", "it is read");
        add("reduce m.onnx -o in.onnx" + failingOnAdd, "would replace 'in.npz'");
        add("reduce m.onnx -o m.onnx" + failingOnAdd, "it is read");
    }

    void nothingThatIsReadIsReplaced()
    {
        QFETCH(QString, command);
        QFETCH(QString, expected);
        Desk desk;
        const auto before = desk.contents();
        const QString answer = desk.run(command);
        VERIFY_CONTAINS(answer.left(2), "2:");
        VERIFY_CONTAINS(answer, expected);
        QVERIFY(desk.contents() == before);
    }

    void aCommandMayReplaceItsOwnResult_data()
    {
        QTest::addColumn<QString>("command");
        QTest::newRow("a table") << "cost m.onnx --csv cost.csv";
        QTest::newRow("in place") << "fix m.onnx --against m.onnx -o m.onnx";
        QTest::newRow("a part") << "reduce m.onnx -o part.onnx" + failingOnAdd;
    }

    void aCommandMayReplaceItsOwnResult()
    {
        QFETCH(QString, command);
        Desk desk;
        for (int time = 0; time < 2; ++time)
            COMPARE_TEXT(desk.run(command).left(2), "0:");
    }

    void everyCommandNamesASpareArray_data()
    {
        QTest::addColumn<QString>("command");
        QTest::newRow("verify") << "verify m.onnx --inputs in.npz";
        QTest::newRow("narrow") << "narrow m.onnx --inputs in.npz -o half.onnx";
        QTest::newRow("a transform") << "simplify m.onnx --inputs in.npz -o new.onnx";
        QTest::newRow("fix") << "fix m.onnx --inputs in.npz";
        QTest::newRow("profile") << "profile m.onnx --inputs in.npz";
        QTest::newRow("reduce") << "reduce m.onnx --inputs in.npz -o part.onnx" + failingOnAdd;
    }

    void everyCommandNamesASpareArray()
    {
        QFETCH(QString, command);
        VERIFY_CONTAINS(Desk().run(command), "The array 'scael' is no input");
        VERIFY_CONTAINS(Desk().run(command.replace("m.onnx", "head.onnx")), "feeds no input");
    }

    void aStoppedSearchLeavesNothing_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("SIGTERM") << SIGTERM;
        QTest::newRow("SIGKILL") << SIGKILL;
    }

    void aStoppedSearchLeavesNothing()
    {
        QFETCH(int, signal);
        Desk desk;
        desk.start("reduce m.onnx -o part.onnx" + lingering);
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(desk.pathOf("pid")) && isSleeping(desk), 30'000);
        QVERIFY(!QDir(desk.pathOf("tmp")).isEmpty());
        ::kill(static_cast<pid_t>(desk.program.processId()), signal);
        desk.program.waitForFinished(-1);
        QTRY_VERIFY(!isSleeping(desk));
        QTRY_VERIFY(QDir(desk.pathOf("tmp")).isEmpty());
    }

    void theTimeoutStopsACommand()
    {
        Desk desk;
        VERIFY_CONTAINS(desk.run("reduce m.onnx -o part.onnx --timeout 1" + lingering),
                        "stopped at its limit of 1 second");
        QTRY_VERIFY(!isSleeping(desk));
    }

    void aCallerMayIgnoreItsChildren()
    {
        Desk desk;
        desk.program.setChildProcessModifier([] { ::signal(SIGCHLD, SIG_IGN); });
        VERIFY_CONTAINS(desk.run("reduce m.onnx -o part.onnx" + failingOnAdd),
                        "exits with status 1");
    }

    void aFullDiskGivesAMessage()
    {
        Desk desk;
        desk.limit(RLIMIT_FSIZE, 100);
        VERIFY_CONTAINS(desk.run("infer m.onnx -o new.onnx"), "file too large");
        desk.program.setStandardOutputFile("/dev/full");
        VERIFY_CONTAINS(desk.run("cost m.onnx --json"), "2: fixpoint-cli: The report cannot be");
    }

    void aLackOfMemoryGivesAMessage()
    {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer does not start under a limit of memory");
#endif
        Desk desk;
        QFile script(desk.pathOf("edits.json"));
        QVERIFY(script.resize(1 << 30));
        desk.limit(RLIMIT_DATA, 300 << 20);
        COMPARE_TEXT(desk.run("edit m.onnx --script edits.json -o new.onnx"),
                     "2: fixpoint-cli: There is not enough memory\n");
    }
};

FIXPOINT_SUITE(MishapsTest)
#include "mishaps_test.moc"
