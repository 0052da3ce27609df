#include "core/io/arrays/tensor_file.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/save.h"
#include "core/support/process.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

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

    void npyFiles()
    {
        const TemporaryFolder folder;
        const Tensor matrix = must(parseTensor("int16[2, 3] = 1 2 3 4 5 6", {}));
        must(saveNpy(matrix, folder / "t.npy", {}));
        QCOMPARE(must(loadTensor(folder / "t.npy")).dims, matrix.dims);
        const QByteArray bytes = QByteArray::fromStdString(must(readFile(folder / "t.npy", 1000)));
        const auto decoded = [&](const char* from, const char* to) {
            return decodeNpy(Bytes(QByteArray(bytes).replace(from, to).toStdString()));
        };
        QCOMPARE(must(tensorText(must(decoded("False", "True ")))), "[1, 3, 5, 2, 4, 6]");
        COMPARE_TEXT(errorOf(decoded("(2, 3)", "(2, 4)")),
                     "it has 12 bytes of data, but its shape [2, 4] needs 16");
        VERIFY_CONTAINS(errorOf(decoded("<i2", "|O8")), "pickled Python objects");
    }

    void typedTensors()
    {
        const Tensor like = must(parseTensor("uint8[] = 7", {}));
        QCOMPARE(must(parseTensor("9", like)).dims.size(), 0U);
        QCOMPARE(must(parseTensor("[9]", like)).dims.size(), 1U);
        QCOMPARE(must(tensorText(must(withElement(must(parseTensor("0.1, -inf", {})), 1, "2e3")))),
                 "[0.1, 2000]");
        VERIFY_CONTAINS(errorOf(withElement(must(parseTensor("3, 4", {})), 0, "")), "One element");
        VERIFY_CONTAINS(errorOf(parseTensor("uint64[] = -1", {})), "from 0 to");
    }

    void numbersMustFitTheirType_data()
    {
        QTest::addColumn<QString>("dtype");
        QTest::addColumn<QString>("extremes");
        QTest::addColumn<QString>("outside");
        const auto row = [](const char* dtype, const char* extremes, const char* outside) {
            QTest::newRow(dtype) << dtype << extremes << outside;
        };
        row("int32", "-2147483648, 2147483647", "2147483648");
        row("uint32", "0, 4294967295", "-1");
        row("uint64", "0, 18446744073709551615", "18446744073709551616");
        row("int8", "-128, 127", "-129");
        row("uint8", "0, 255", "256");
        row("int4", "-8, 7", "8");
        row("uint2", "0, 3", "4");
        row("bool", "false, true", "2");
        row("float16", "-65504, 65504", "70000");
        row("float32", "-3e+38, 0.5", "1e39");
        row("float8_e4m3fn", "-448, 448", "1000");
    }

    void numbersMustFitTheirType()
    {
        QFETCH(QString, dtype);
        QFETCH(QString, extremes);
        QFETCH(QString, outside);
        const Model model = modelFrom("g () => (y) <float k = {1}> { y = Identity (k) }");
        const auto scripted = [&](const QString& values) {
            return tryEdits(model, QString(R"({"op": "set_constant", "value": "k",
                                       "tensor": {"dtype": "%1", "values": [%2]}})")
                                       .arg(dtype, values)
                                       .toStdString());
        };
        const auto typed = [&](const QString& values) {
            return parseTensor((dtype + "[...] = " + values).toStdString(), {});
        };
        const Revision set = must(scripted(extremes));
        for (const Model& result : {set.model, must(replay(model, set.lines)).model})
            QCOMPARE(must(tensorText(*result.main().initializers->front().tensor)),
                     "[" + extremes.toStdString() + "]");
        QCOMPARE(must(tensorText(must(typed(extremes)))), "[" + extremes.toStdString() + "]");
        QVERIFY(!scripted(outside));
        QVERIFY(!typed(outside));
    }

    void namesCannotReorderAMessage()
    {
        QCOMPARE(inQuotes("a\u202Eb\u202Cc\u2067d\u2069\u200F\u061C\u2028"),
                 R"('a\u202eb\u202cc\u2067d\u2069\u200f\u061c\u2028')");
        QCOMPARE(printable("→ … שלום"), "→ … שלום");
    }
};

FIXPOINT_SUITE(FilesTest)
#include "files_test.moc"
