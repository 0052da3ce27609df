#include "core/edit/node_edits.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

using namespace fixpoint;
using namespace fixpoint::test;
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

/// "m.onnx m.onnx.data".
QString namesIn(const TemporaryFolder& folder, std::string_view inner = "")
{
    QStringList names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / inner))
        names << entry.path().filename().c_str();
    names.sort();
    return names.join(' ');
}

/// The byte that its weight is made of, or "broken".
std::string fillOf(const fs::path& path)
{
    return isWholePair(path) ? must(loadModel(path)).main().name : "broken";
}

/// A pair as another program saves it, with data under any name.
void writePair(const fs::path& path, const std::string& location, char fill)
{
    TensorWriter tensors([](const Tensor&) { return true; }, location);
    must(writeFile(path, encodeModel(weighted(fill, 512), tensors).toString()));
    must(writeFile(path.parent_path() / location, tensors.externalData().toString()));
}

/// The model in a file, edited as `weighted` would have made it.
Model refilled(const fs::path& path, char fill)
{
    Model model = weighted(fill, 512);
    model.header = must(loadModel(path)).header;
    return model;
}

} // namespace

class SavingTest : public QObject {
    Q_OBJECT

private slots:
    void aHuggingFaceCacheOpensAndKeepsItsBlobs()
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

        const auto blobSizes = [&] {
            return std::pair(fs::file_size(blobs / "01"), fs::file_size(blobs / "02"));
        };
        const auto before = blobSizes();
        must(saveModel(refilled(snapshot / "m.onnx", 'b'), snapshot / "m.onnx"));
        QCOMPARE(fillOf(snapshot / "m.onnx"), "b");
        QCOMPARE(blobSizes(), before);
        COMPARE_TEXT(namesIn(folder, "models--a--b/blobs"), "01 02");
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

    void aKillWhileWritingLeavesNoFile()
    {
        const TemporaryFolder folder;
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        for (const WeightPlacement weights : {WeightPlacement::Inside, WeightPlacement::Beside}) {
            QVERIFY(!succeeds(inChild([&] {
                const auto die = [](double) { raise(SIGKILL); };
                return saveModel(weighted('b'), folder / "m.onnx", {weights, die}).has_value();
            })));
            COMPARE_TEXT(namesIn(folder), "m.onnx m.onnx.data");
        }
        QCOMPARE(fillOf(folder / "m.onnx"), "a");
    }

    void anInterruptAtAnyTimeLeavesOnlyThePair()
    {
        const TemporaryFolder folder;
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        const Model model = refilled(folder / "m.onnx", 'b');
        for (unsigned round = 0; round < 25; ++round) {
            const pid_t child = inChild([&] {
                std::signal(SIGTERM, SIG_DFL);
                while (saveModel(model, folder / "m.onnx")) {
                }
                return false;
            });
            usleep(20'000 + 700 * round);
            kill(child, SIGTERM);
            QVERIFY(!succeeds(child));
            COMPARE_TEXT(namesIn(folder), "m.onnx m.onnx.data");
        }
    }

    void savesAndReadsAtOnceNeverMix()
    {
        const TemporaryFolder folder;
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        std::vector<pid_t> children;
        for (const char fill : {'b', 'c', 'd'}) {
            children.push_back(inChild([&] {
                const Model model = weighted(fill, 512);
                for (int round = 0; round < 20; ++round) {
                    if (!saveModel(model, folder / "m.onnx", {WeightPlacement::Beside}) ||
                        !isWholePair(folder / "m.onnx"))
                        return false;
                }
                return true;
            }));
        }
        QCOMPARE(std::ranges::count_if(children, succeeds), 3);
        COMPARE_TEXT(namesIn(folder), "m.onnx m.onnx.data");
    }

    void aCopyKeepsItsWeights_data()
    {
        QTest::addColumn<QString>("copy");
        QTest::addColumn<QString>("source");
        QTest::newRow("the copy is the source") << "original.onnx" << "original.onnx";
        QTest::newRow("the copy stands by") << "OLD.ONNX" << "m.onnx";
        QTest::newRow("a backup") << "m.onnx.bak" << "m.onnx";
    }

    void aCopyKeepsItsWeights()
    {
        QFETCH(QString, copy);
        QFETCH(QString, source);
        const TemporaryFolder folder;
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        fs::create_hard_link(folder / "m.onnx", folder / copy.toStdString());
        const Model model = refilled(folder / source.toStdString(), 'b');
        for (const WeightPlacement weights :
             {WeightPlacement::AsSource, WeightPlacement::AsSource, WeightPlacement::Inside}) {
            must(saveModel(model, folder / "m.onnx", {weights}));
            QCOMPARE(fillOf(folder / "m.onnx"), "b");
            QCOMPARE(fillOf(folder / copy.toStdString()), "a");
        }
        QCOMPARE(namesIn(folder).split(' ').size(), 3);
    }

    void aSourceInAnotherFolderKeepsItsWeights()
    {
        const TemporaryFolder folder;
        fs::create_directory(folder / "inner");
        writePair(folder / "inner/m.onnx", "m.onnx.data", 'a');
        writePair(folder / "outer.onnx", "inner/m.onnx.data", 'a');
        const Model model = refilled(folder / "outer.onnx", 'b');
        must(saveModel(model, folder / "inner/m.onnx"));
        VERIFY_CONTAINS(errorOf(saveModel(model, folder / "inner/m.onnx.data")),
                        "it holds the weights of 'outer.onnx'");
        QCOMPARE(fillOf(folder / "outer.onnx"), "a");
    }

    void weightsAreNoPlaceForAModel()
    {
        const TemporaryFolder folder;
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        fs::create_symlink("m.onnx.data", folder / "link.onnx");
        for (const char* name : {"m.onnx.data", "link.onnx"}) {
            VERIFY_CONTAINS(errorOf(saveModel(must(loadModel(folder / "m.onnx")), folder / name)),
                            "it holds the weights of 'm.onnx'");
            VERIFY_CONTAINS(errorOf(saveModel(weighted('b', 4), folder / name)),
                            "it holds the weights of another model");
        }
        QCOMPARE(fillOf(folder / "m.onnx"), "a");
    }

    void aModelWithoutItsDataGetsNoOther()
    {
        const TemporaryFolder folder;
        writePair(folder / "old.onnx", "m.onnx.data", 'a');
        fs::remove(folder / "m.onnx.data");
        must(saveModel(weighted('b', 512), folder / "m.onnx", {WeightPlacement::Beside}));
        COMPARE_TEXT(namesIn(folder), "m.onnx m.onnx.1.data old.onnx");
    }

    void dataKeepsItsNameAndPermissions()
    {
        const TemporaryFolder folder;
        writePair(folder / "model.onnx", "model.onnx_data", 'a');
        fs::permissions(folder / "model.onnx_data", fs::perms(0640));
        must(saveModel(refilled(folder / "model.onnx", 'b'), folder / "model.onnx"));
        QCOMPARE(fillOf(folder / "model.onnx"), "b");
        COMPARE_TEXT(namesIn(folder), "model.onnx model.onnx_data");
        QCOMPARE(fs::status(folder / "model.onnx_data").permissions(), fs::perms(0640));

        fs::permissions(folder / "model.onnx", fs::perms(0600));
        const Model model = must(loadModel(folder / "model.onnx"));
        must(saveModel(model, folder / "model.onnx", {WeightPlacement::Inside}));
        COMPARE_TEXT(namesIn(folder), "model.onnx");
        must(saveModel(model, folder / "model.onnx"));
        QCOMPARE(fs::status(folder / "model.onnx.data").permissions(), fs::perms(0600));
    }

    void tiedWeightsAreWrittenOnceAndAllAreAligned()
    {
        const TemporaryFolder folder;
        must(writeFile(folder / "data", std::string(3, 'o') + std::string(2048, 'w')));
        must(writeFile(folder / "m.onnxtxt", R"(<ir_version: 8, opset_import: ["" : 17]>
            g () => (odd, a, b) <uint8[3] odd = ["location": "data"],
                float[512] a = ["location": "data", "offset": "3"],
                float[2,256] b = ["location": "./data", "offset": "3", "length": "0"]> {})"));
        must(saveModel(must(loadModel(folder / "m.onnxtxt")), folder / "m.onnx"));
        QCOMPARE(fs::file_size(folder / "m.onnx.data"), 64U + 2048);
        const Model saved = must(loadModel(folder / "m.onnx"));
        QCOMPARE(must(rawData(*saved.main().initializers->back().tensor)), std::string(2048, 'w'));
    }

    void aFileForEachTensorBecomesOne()
    {
        const TemporaryFolder folder;
        std::string weights;
        for (int number = 0; number < 400; ++number) {
            std::ofstream(folder / std::to_string(number)) << "four";
            weights += fmt::format(R"(float w{0} = ["location": "{0}"], )", number);
        }
        must(writeFile(folder / "m.onnxtxt",
                       R"(<ir_version: 8, opset_import: ["" : 17]> g () => () <)" + weights +
                           "y> {}"));
        QVERIFY(succeeds(inChild([&] {
            rlimit limit{};
            getrlimit(RLIMIT_NOFILE, &limit);
            limit.rlim_cur = 300;
            return setrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                   saveModel(must(loadModel(folder / "m.onnxtxt")), folder / "m.onnx");
        })));
        QCOMPARE(fs::file_size(folder / "m.onnx.data"), 399U * 64 + 4);
    }

    void newWeightsStayBesideTheModel()
    {
        const TemporaryFolder folder;
        const ModelIndex index(modelFrom("g (float[N,64] x) => (y) <float w = {0}> "
                                         "{ t = Transpose (w) y = MatMul (x, t) }"));
        const Tensor weight = tensorOfRaw(DType::Float32, {64, 64}, std::string(16384, 'w'));
        must(saveModel(must(apply(index, SetConstant{index.findValue("w"), weight})).model,
                       folder / "m.onnx", {WeightPlacement::Beside}));
        const Model simple = edited(must(loadModel(folder / "m.onnx")), R"({"op": "simplify"})");
        COMPARE_TEXT(wiringOf(simple), "y = MatMul(x, t)");
        must(saveModel(simple, folder / "o.onnx"));
        QCOMPARE(fs::file_size(folder / "o.onnx.data"), 16384U);
    }

    void aLinkStaysALink()
    {
        const TemporaryFolder folder;
        fs::create_directory(folder / "store");
        writePair(folder / "store/v1.onnx", "v1.bin", 'a');
        fs::create_symlink("store/v1.onnx", folder / "latest.onnx");
        QCOMPARE(fillOf(folder / "latest.onnx"), "a");
        must(saveModel(refilled(folder / "latest.onnx", 'b'), folder / "latest.onnx"));
        QVERIFY(fs::is_symlink(folder / "latest.onnx"));
        QCOMPARE(fillOf(folder / "latest.onnx"), "b");
        QCOMPARE(fillOf(folder / "store/v1.onnx"), "b");
        COMPARE_TEXT(namesIn(folder, "store"), "v1.bin v1.onnx");

        fs::create_symlink("store/new.onnx", folder / "dangling.onnx");
        must(saveModel(weighted('c', 4), folder / "dangling.onnx"));
        QCOMPARE(fillOf(folder / "store/new.onnx"), "c");
        fs::create_symlink("loop.onnx", folder / "loop.onnx");
        VERIFY_CONTAINS(errorOf(saveModel(weighted('c', 4), folder / "loop.onnx")), "links");
    }

    void dataBesideALinkStaysThere()
    {
        const TemporaryFolder folder;
        fs::create_directory(folder / "store");
        writePair(folder / "m.onnx", "m.onnx.data", 'a');
        fs::rename(folder / "m.onnx", folder / "store/1234");
        fs::create_symlink("store/1234", folder / "m.onnx");
        must(saveModel(refilled(folder / "m.onnx", 'b'), folder / "m.onnx"));
        QCOMPARE(fillOf(folder / "m.onnx"), "b");
        COMPARE_TEXT(namesIn(folder), "m.onnx m.onnx.data store");
        COMPARE_TEXT(namesIn(folder, "store"), "1234");
    }
};

FIXPOINT_SUITE(SavingTest)
#include "saving_test.moc"
