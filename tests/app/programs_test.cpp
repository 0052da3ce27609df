#include "core/io/save.h"
#include "fixpoint/fixpoint.h"
#include "tests/support/editing.h"
#include "tests/support/exports.h"
#include "tests/support/models.h"
#include "tests/support/numbers.h"
#include "tests/support/quantisable.h"
#include "tests/support/sample_files.h"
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

    QString modelWithFunction(bool isDefined) const
    {
        const QString path = folder_.filePath(isDefined ? "defined.onnx" : "undefined.onnx");
        const std::string definition =
            R"(<domain: "own", opset_import: ["" : 17]> Twice (a) => (b) { b = Add (a, a) })";
        must(saveModel(modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "own" : 1]>
            g (float[2] x) => (float[2] y) { y = own.Twice (x) } )" +
                                 (isDefined ? definition : "")),
                       path.toStdString()));
        return path;
    }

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
                                << "The outputs are the same";
        QTest::newRow("verify against what cannot run")
            << QStringList{"verify", unet, "--against", broken} << 1 << "The other model";
        QTest::newRow("profile") << QStringList{"profile", unet} << 0 << "Run in ONNX Runtime 1.";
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
        const auto written = [&](const char* name, const Model& model) {
            must(saveModel(model, folder_.filePath(name).toStdString()));
            return folder_.filePath(name);
        };
        const auto file = [&](const char* name, std::string_view text) {
            must(writeFile(folder_.filePath(name).toStdString(), text));
            return folder_.filePath(name);
        };
        const QString large = written("large.onnx", overflowing());
        const QString onlyRelu = file("target.txt", "Relu\n");
        QTest::newRow("edit")
            << QStringList{"edit",
                           unet,
                           "--script",
                           file("script.json", R"({"version": 1, "edits": [{"op": "simplify"}]})"),
                           "-o",
                           out}
            << 0 << "Checked. The outputs are the same";
        QTest::newRow("without the check")
            << QStringList{"simplify", unet, "--check=false", "-o", out} << 0
            << "The check was switched off.";
        QTest::newRow("the check's inputs beside a transform's own")
            << QStringList{"extract", large,           "--outputs", "c",  "--inputs",
                           "a",       "--check-input", "x=ones",    "-o", out}
            << 0 << "Checked.";
        QTest::newRow("narrow") << QStringList{"narrow", large, "-o", out} << 0
                                << "within the tolerance";
        QTest::newRow("harm") << QStringList{"harm", written("int8.onnx", twoLayers(true)),
                                             "--against", written("float.onnx", twoLayers(false))}
                              << 0 << "MatMul 'coarse'";
        QTest::newRow("reduce") << QStringList{"reduce", written("chain.onnx", failingChain(9, 5)),
                                               "-o", folder_.filePath("part.onnx")}
                                << 0 << "1 of 10 nodes left";
        QTest::newRow("cost") << QStringList{"cost", unet} << 0 << "MACs";
        QTest::newRow("profile") << QStringList{"profile", unet} << 0 << "Conv";
        QTest::newRow("check") << QStringList{"check", unet, "--target", onlyRelu} << 1 << "Conv";
        QTest::newRow("adapt") << QStringList{"adapt", unet, "--target", onlyRelu, "-o", out} << 1
                               << "Refused. The target still cannot run the model";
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

    void aRefusedResultIsWrittenOnlyByForce()
    {
        const QString source = folder_.filePath("sine.onnx");
        must(saveModel(modelFrom("g (float[3] x) => (float[3] y) { y = Sin (x) }"),
                       source.toStdString()));
        const QString target = folder_.filePath("relu.txt");
        must(writeFile(target.toStdString(), "Relu\n"));
        const QString out = folder_.filePath("adapted.onnx");
        const QStringList words{"adapt", source, "--target", target, "-o", out};
        const Run refused = run(words);
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.out, "Refused. The target still cannot run the model");
        QVERIFY(!QFile::exists(out));
        QCOMPARE(run(words + QStringList{"--force"}).status, 1);
        QVERIFY(QFile::exists(out));
    }

    void simplifyIsCalledAsOnnxsimIs()
    {
        const QString source = folder_.filePath("colon.onnx");
        const QString result = folder_.filePath("sim.onnx");
        must(saveModel(modelFrom(R"(g (float[n, h] "x:0") => (float[n, h] y, float[n, h] z)
            { y = Relu ("x:0")  z = Neg ("x:0") })"),
                       source.toStdString()));
        const Run done =
            run({"simplify", source, result, "1", "--overwrite-input-shape", "x:0:-1,4",
                 "--unused-output", "z", "--skip-optimization", "--no-large-tensor",
                 "--dynamic-input-shape", "--test-input-shape", "3,4"});
        VERIFY_CONTAINS(done.out + done.errors, "Checked");
        const api::Model simple = api::Model::open(result.toStdString()).value();
        QCOMPARE(simple.outputs(), {"y"});
        QCOMPARE(simple.typeOf("y").value().text, "float32[n, 4]");
        VERIFY_CONTAINS(run({"simplify", source, result, "0"}).out, "switched off");
        VERIFY_CONTAINS(run({"simplify", source, result, "--input-shape", "1x4"}).errors, "'1x4'");
        VERIFY_CONTAINS(run({"simplify", source}).errors, "needs OUT");
    }

    void aGuessIsAppliedOnlyOnRequest()
    {
        const QString source = folder_.filePath("sliced.onnx");
        must(saveModel(
            modelFrom(
                R"(g (float[6] x, float[3] k) => (float[3] y) <int64[1] start = {1}, int64[1] end = {3}> {
            s = Slice (x, start, end)  y = Add (s, k) })"),
            source.toStdString()));
        const QString out = folder_.filePath("guessed.onnx");
        QCOMPARE(run({"fix", source, "-o", out}).status, 1);
        QVERIFY(!QFile::exists(out));
        QCOMPARE(run({"fix", source, "--guess", "-o", out}).status, 0);
    }

    void smallEditsRunAsCommands_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<QString>("written");
        const auto row = [](const QString& words, const char* written) {
            QTest::newRow(qPrintable(words)) << words.split('|') << written;
        };
        row("set_attribute|--node|turn|--attribute|perm=[0, 1]", "perm: ints = [0, 1]");
        row(R"(set_attribute|--node|{"glob": "le*"}|--attribute|alpha=0.5)", "alpha: float = 0.5");
        row("connect_constant|--node|scale|--input|1|--tensor|0.25", "{0.25}");
        row("set_constant|--value|w|--tensor|float32[] = 4", "{4}");
        row("insert_node|--value|a|--operator|Elu|--attributes|alpha=2.0",
            "Elu <alpha: float = 2.0>");
        row("add_node|--operator|Neg|--inputs|a|--outputs|minus", "minus = Neg (a)");
        row("delete_nodes|--nodes|leak|--reconnect", "Mul (a, w)");
        row("set_type|--value|x|--type|float32[n, 2]", "float[n,2] x");
        row("convert_port|--side|input|--value|x|--dtype|uint8|--perm|1,0", "uint8[2,2] x");
        row("separate_output|--node|leak|--output|0|--name|own", "own = LeakyRelu");
        row(R"(set_metadata|--key|config|--value|{"a": 1})", R"({\"a\": 1})");
        row("rename-value|--value|y|--name|result", "result = Mul");
    }

    void smallEditsRunAsCommands()
    {
        QFETCH(QStringList, flags);
        QFETCH(QString, written);
        const QString in = folder_.filePath("small.onnx");
        const QString out = folder_.filePath("small.onnxtxt");
        must(saveModel(modelFrom(R"(g (float[2,2] x) => (float[2,2] y) <float w = {3}> {
            [turn] a = Transpose (x)  [leak] b = LeakyRelu (a)  [scale] y = Mul (b, w) })"),
                       in.toStdString()));
        const Run result = run(flags << in << "-o" << out);
        QVERIFY2(result.status == 0, qPrintable(result.out + result.errors));
        VERIFY_CONTAINS(QString::fromStdString(must(readFile(out.toStdString(), 10'000))), written);
    }

    void aLeastAgreementSetsTheStatus()
    {
        const QString model = folder_.filePath("colours");
        const QString photos = folder_.filePath("photos");
        const QString wrong = folder_.filePath("wrong.onnx");
        writeColourClassifier(model.toStdString());
        writeColourPhotos(photos.toStdString());
        VERIFY_CONTAINS(run({"verify", model, "--samples", photos}).out,
                        "red/a.png: red, scarlet 78.4%");
        VERIFY_CONTAINS(run({"answer", model, "--samples", photos, "--bgr"}).out,
                        "red/a.png: blue");
        QCOMPARE(run({"preprocess", model, "--input", "pixel_values", "--swap-colours", "--uint8",
                      "--mean", "0,-200,0", "-o", wrong})
                     .status,
                 0);
        for (const auto& [least, status] : {std::pair("0", 0), std::pair("0.9", 1)}) {
            for (const char* command : {"answer", "verify"})
                QCOMPARE(run({command, wrong, "--against", model, "--samples", photos,
                              "--least-agreement", least})
                             .status,
                         status);
        }
        const Run onSample =
            run({"verify", model, "--samples", photos, "--save-inputs", photos + "/red/a.png"});
        VERIFY_CONTAINS(onSample.errors, "it is read for this result");
    }

    void theExampleOfEveryEditHasItsFlags()
    {
        for (const api::TransformSpec& edit : api::transforms()) {
            const QString help = run({QString::fromStdString(edit.name), "--help"}).out;
            for (const QString& word : QString::fromStdString(edit.example).split(' ')) {
                if (word.startsWith("--"))
                    QVERIFY2(help.count(word) > 1, qPrintable(help));
            }
        }
    }

    void everyTransformRunsAsACommand_data()
    {
        QTest::addColumn<QStringList>("flags");
        const QString sample = folder_.filePath("sample.onnx");
        must(saveModel(modelFrom(R"(<ir_version: 9, opset_import: ["" : 17]>
            g (float[1,3,4,n] x, bool c) => (float[1,3,4] y, float[1,4,4] boxes) {
            a = HardSwish (x)  ["/layer/Tanh"] b = Tanh (a)  [choose] d = If (c) <
                then_branch = t () => (float[1,3,4,n] p) { p = Neg (b) }, else_branch = e () => (float[1,3,4,n] q) { q = Abs (b) }>
            y = ReduceMean <axes = [3], keepdims = 0> (d)  u = Transpose <perm = [0, 2, 1]> (y)
            boxes = MatMul (u, y) })"),
                       sample.toStdString()));
        const QString second = folder_.filePath("second.onnx");
        must(saveModel(modelFrom("g (float[1,3,4] y) => (float[1,3,4] z) { z = Neg (y) }"),
                       second.toStdString()));
        const QString quantised = folder_.filePath("quantised.onnx");
        const QString floats = folder_.filePath("floats.onnx");
        must(saveModel(twoLayers(true), quantised.toStdString()));
        must(saveModel(twoLayers(false), floats.toStdString()));
        const QString perceptron = folder_.filePath("perceptron.onnx");
        must(saveModel(perceptronWithOutliers(), perceptron.toStdString()));
        const QString decoder = folder_.filePath("decoder.onnx");
        must(saveModel(edited(smallDecoder(DecoderForm::WithMaskAndPositions),
                              R"({"op": "bind", "dims": {"sequence": 1}})"),
                       decoder.toStdString()));
        const std::map<std::string, QStringList> flags{
            {"adapt", {"--target", "onnxruntime-cpu"}},
            {"add_nms", {"--boxes", "boxes", "--scores", "y"}},
            {"add_pooling", {"--states", "y"}},
            {"bind", {"--dims", "n=5"}},
            {"delete_after", {"--value", "b"}},
            {"drop_layers", {"--layers", "/layer"}},
            {"expand_operator", {"--operator", "HardSwish"}},
            {"fix_input", {"--input", "c", "--value", "1"}},
            {"inline_branch", {"--node", "choose", "--condition"}},
            {"join", {"--file", second}},
            {"keep_last_logits", {"--logits", "boxes"}},
            {"make_dynamic", {"--name", "batch", "--axis", "0", "--inputs", "x"}},
            {"paste", {"--model", "r = Relu (b)"}},
            {"preprocess", {"--input", "x", "--mean", "0.5"}},
            {"replace", {"--find", "y = Tanh (x)", "--with", "y = Sin (x)"}},
            {"set_opset", {"--version", "18"}},
            {"split", {"--values", "b"}}};
        for (const api::TransformSpec& transform : api::transforms()) {
            if (!transform.isChecked && transform.name != "paste" &&
                transform.name != "restore_weight")
                continue;
            QStringList words{QString::fromStdString(transform.name), sample};
            if (transform.name == "add_functions")
                words = {"add_functions", modelWithFunction(false), "--file",
                         modelWithFunction(true)};
            else if (transform.name == "quantise")
                words = {"quantise", perceptron};
            else if (transform.name == "remove_quantisation")
                words = {"remove_quantisation", quantised};
            else if (transform.name == "restore_weight")
                words = QStringList{"restore_weight", quantised, "--file", floats} +
                        QString("--node coarse --input 1 --weight w").split(' ');
            else if (transform.name == "fix_cache")
                words = {"fix_cache", decoder, "--length", "8"};
            else if (transform.name == "fuse_grouped_queries")
                words = {"fuse_grouped_queries", decoder};
            else if (flags.contains(transform.name))
                words << flags.at(transform.name);
            QTest::newRow(transform.name.c_str()) << words;
        }
    }

    void everyTransformRunsAsACommand()
    {
        QFETCH(QStringList, flags);
        const QString out = folder_.filePath(flags[0] + ".onnx");
        const Run result = run(flags << "-o" << out);
        QVERIFY2(result.status == 0 && QFile::exists(out), qPrintable(result.out + result.errors));
        VERIFY_CONTAINS(result.out, "1 edit applied");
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
