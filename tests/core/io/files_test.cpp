#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/save.h"
#include "core/io/tensor_file.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>

using namespace fixpoint;
using namespace fixpoint::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

/// Its name says which bytes its weight is made of, so that a mixed pair shows.
Model weighted(char fill, std::int64_t count = 1 << 18)
{
    const ModelIndex index(
        modelFrom("g (float[N] x) => (float[N] y) <float w = {0}> { y = Add (x, w) }"));
    Model model =
        must(apply(index, SetConstant{index.findValue("w"),
                                      tensorOfRaw(
                                          DType::Float32, {count},
                                          std::string(static_cast<std::size_t>(count) * 4, fill))}))
            .model;
    model.graphs.edit(Model::mainGraph).name = std::string(1, fill);
    return model;
}

bool isWholePair(const fs::path& path)
{
    const Result<Model> model = loadModel(path);
    const auto data =
        model ? rawData(*model->main().initializers->front().tensor) : std::unexpected(Error{});
    return data && data->find_first_not_of(model->main().name) == std::string::npos;
}

/// Runs work in a process of its own, which may be limited or killed.
pid_t inChild(const std::function<bool()>& work)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(work() ? 0 : 1);
    return child;
}

bool succeeds(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT

private slots:
    void unknownFieldsSurvive()
    {
        const std::string future = "\xC2\x3E\x03new";
        const std::string bytes = must(modelBytes(example("decoder_loop"))) + future;
        const std::string again = must(modelBytes(must(decodeModel(Bytes(bytes), {}))));
        QCOMPARE(again.size(), bytes.size());
        QVERIFY(again.contains(future));
        QCOMPARE(must(modelBytes(must(decodeModel(Bytes(again), {})))), again);
    }

    void aNameOfAnotherFormatIsRefused()
    {
        const TemporaryFolder folder;
        VERIFY_CONTAINS(errorOf(saveModel(example("image_unet"), folder / "model.JSON")),
                        "another format");
        QVERIFY(!std::filesystem::exists(folder / "model.JSON"));
    }

    void badFilesAreNamed_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");
        QTest::newRow("empty") << QByteArray() << "empty";
        QTest::newRow("cut")
            << QByteArray::fromStdString(must(modelBytes(example("image_unet")))).left(400)
            << "cut short";
        QTest::newRow("Git LFS")
            << QByteArray("version https://git-lfs.github.com/spec/v1\noid sha256:00\n")
            << "Git LFS";
        QTest::newRow("PyTorch") << QByteArray("PK\x03\x04....................archive/data.pkl")
                                 << "PyTorch";
    }

    void badFilesAreNamed()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, expected);
        const TemporaryFolder folder;
        must(writeFile(folder / "m.onnx", bytes.toStdString()));
        VERIFY_CONTAINS(errorOf(loadModel(folder / "m.onnx")), expected);
        VERIFY_CONTAINS(errorOf(loadModel(folder / "m.onnx")), "m.onnx");
    }

    void alteredBytesGiveAModelOrAnError()
    {
        const std::string whole = must(modelBytes(example("decoder_loop")));
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): it must repeat
        int opened = 0;
        for (int round = 0; round < 1500; ++round) {
            std::string bytes = whole;
            bytes[random() % bytes.size()] = static_cast<char>(random());
            if (const auto model = decodeModel(Bytes(bytes), {}))
                opened += analyse(*model).iterations() >= 2 ? 1 : 0;
        }
        QVERIFY(opened > 500 && opened < 1500);
    }

    void textAsWindowsSavesItOpens()
    {
        const TemporaryFolder folder;
        const QString text =
            QString::fromStdString(must(modelText(example("image_unet")))).replace("\n", "\r\n");
        must(writeFile(folder / "Größe 1.ONNXTXT", "\xEF\xBB\xBF" + text.toStdString()));
        QCOMPARE(must(modelText(must(loadModel(folder / "Größe 1.ONNXTXT")))),
                 must(modelText(example("image_unet"))));
    }

    void externalDataStaysInTheModelsFolder()
    {
        const TemporaryFolder folder;
        fs::create_directory(folder / "inner");
        must(writeFile(folder / "secret", "\0\0\x80\x3f"s));
        must(writeFile(folder / "inner/own", "\0\0\x80\x3f"s));
        const auto inference = [&](const std::string& location) {
            must(writeFile(folder / "inner/m.onnxtxt",
                           fmt::format(R"(<ir_version: 8, opset_import: ["" : 17]>
                g () => (float y) <float w = ["location": "{}"]> {{ y = Neg (w) }})",
                                       location)));
            return describeInference(analyse(must(loadModel(folder / "inner/m.onnxtxt"))));
        };
        COMPARE_TEXT(inference("own"), "y: float32[] = -1");
        VERIFY_CONTAINS(inference("../secret"), "outside the model's folder");
        VERIFY_CONTAINS(inference(folder / "secret"), "outside the model's folder");
        VERIFY_CONTAINS(inference("absent"), "no such file");
    }

    void aHuggingFaceCacheOpens()
    {
        const TemporaryFolder folder;
        const fs::path snapshot = folder / "models--a--b/snapshots/1f";
        const fs::path blobs = folder / "models--a--b/blobs";
        fs::create_directories(snapshot);
        fs::create_directories(blobs);
        must(saveModel(weighted('a'), snapshot / "m.onnx", {WeightPlacement::Beside}));
        for (const auto& [name, blob] :
             {std::pair("m.onnx", "01"), std::pair("m.onnx.data", "02")}) {
            fs::rename(snapshot / name, blobs / blob);
            fs::create_symlink(fs::path("../../blobs") / blob, snapshot / name);
        }
        QVERIFY(isWholePair(snapshot / "m.onnx"));
    }

    void aFullDiskLeavesTheOldPair()
    {
        const TemporaryFolder folder;
        must(saveModel(weighted('a'), folder / "m.onnx", {WeightPlacement::Beside}));
        QVERIFY(succeeds(inChild([&] {
            const rlimit small{100'000, 100'000};
            std::signal(SIGXFSZ, SIG_IGN);
            return setrlimit(RLIMIT_FSIZE, &small) == 0 &&
                   errorOf(saveModel(weighted('b'), folder / "m.onnx", {WeightPlacement::Beside}))
                       .contains("Cannot write");
        })));
        QVERIFY(isWholePair(folder / "m.onnx"));
        QCOMPARE(must(loadModel(folder / "m.onnx")).main().name, "a");
        QCOMPARE(std::distance(fs::directory_iterator(folder / ""), {}), 2);
    }

    void aReadOnlyFolderLeavesTheOldFile()
    {
        constexpr uid_t nobody = 65534;
        const TemporaryFolder folder;
        must(saveModel(weighted('a', 4), folder / "m.onnx"));
        fs::permissions(folder / "", fs::perms(0555));
        QVERIFY(succeeds(inChild([&] {
            return (geteuid() != 0 || setuid(nobody) == 0) &&
                   errorOf(saveModel(weighted('b', 4), folder / "m.onnx"))
                       .contains("permission denied");
        })));
        fs::permissions(folder / "", fs::perms::owner_all);
        QCOMPARE(must(loadModel(folder / "m.onnx")).main().name, "a");
    }

    void aKillDuringSavesLeavesAMatchingPair()
    {
        const TemporaryFolder folder;
        const std::array models{weighted('a'), weighted('b')};
        must(saveModel(models[0], folder / "m.onnx", {WeightPlacement::Beside}));
        for (unsigned round = 0; round < 25; ++round) {
            const pid_t child = inChild([&] {
                for (std::size_t turn = 1;
                     saveModel(models[turn % 2], folder / "m.onnx", {WeightPlacement::Beside});
                     ++turn) {
                }
                return false;
            });
            usleep(700 * round);
            kill(child, SIGKILL);
            QVERIFY(!succeeds(child));
            QVERIFY(isWholePair(folder / "m.onnx"));
        }
    }

    void aRewrittenSourceIsNeverMixedIn()
    {
        const TemporaryFolder folder;
        must(saveModel(weighted('a'), folder / "m.onnx"));
        const Model opened = must(loadModel(folder / "m.onnx"));
        std::ofstream(folder / "m.onnx") << "truncated";
        VERIFY_CONTAINS(errorOf(saveModel(opened, folder / "out.onnx")),
                        "Another program has changed");
        QVERIFY(!fs::exists(folder / "out.onnx"));
    }

    void npyFiles()
    {
        const TemporaryFolder folder;
        const Tensor matrix = must(parseTensor("int16[2, 3] = 1 2 3 4 5 6", {}));
        must(saveNpy(matrix, folder / "t.npy"));
        QCOMPARE(must(loadTensor(folder / "t.npy")).dims, matrix.dims);
        const QByteArray bytes = QByteArray::fromStdString(must(readFile(folder / "t.npy", 1000)));
        const auto decoded = [&](const char* from, const char* to) {
            return decodeNpy(Bytes(QByteArray(bytes).replace(from, to).toStdString()));
        };
        QCOMPARE(must(tensorText(must(decoded("False", "True ")))), "[1, 3, 5, 2, 4, 6]");
        COMPARE_TEXT(errorOf(decoded("(2, 3)", "(2, 4)")),
                     "it has 12 bytes of data, but its shape [2, 4] needs 16");
        VERIFY_CONTAINS(errorOf(decoded("<i2", "|O8")), "elements of type '|O8'");
    }

    void typedTensors()
    {
        const Tensor like = must(parseTensor("uint8[] = 7", {}));
        QCOMPARE(must(parseTensor("9", like)).dims.size(), 0U);
        QCOMPARE(must(parseTensor("[9]", like)).dims.size(), 1U);
        COMPARE_TEXT(errorOf(parseTensor("300", like)), "A number is out of the range of uint8");
        QCOMPARE(must(tensorText(must(withElement(must(parseTensor("0.1, -inf", {})), 1, "2e3")))),
                 "[0.1, 2000]");
    }
};

FIXPOINT_SUITE(FilesTest)
#include "files_test.moc"
