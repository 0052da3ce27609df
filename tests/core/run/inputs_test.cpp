#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/run/given_inputs.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QtEndian>

#include <miniz/miniz.h>

#include <numbers>

// The expected pixels are those of Pillow 12.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

template <class Number>
QByteArray bytesOfNumber(Number number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

QByteArray pngChunk(const QByteArray& typeAndData)
{
    const mz_ulong checksum = mz_crc32(0, reinterpret_cast<const uchar*>(typeAndData.data()),
                                       static_cast<std::size_t>(typeAndData.size()));
    return bytesOfNumber(qToBigEndian<quint32>(typeAndData.size() - 4)) + typeAndData +
           bytesOfNumber(qToBigEndian<quint32>(checksum));
}

enum class PngColours : char { Grey = 0, Rgb = 2, Palette = 3, Rgba = 6 };

/// The rows are in hexadecimal. The extra chunk starts with its type.
QByteArray pngOf(quint32 width, char depth, PngColours colours, const QByteArrayList& rows,
                 const QByteArray& extra = {})
{
    const QByteArray header = "IHDR" + bytesOfNumber(qToBigEndian(width)) +
                              bytesOfNumber(qToBigEndian<quint32>(rows.size())) + depth +
                              static_cast<char>(colours) + QByteArray(3, '\0');
    const QByteArray pixels = QByteArray::fromHex("00" + rows.join("00"));
    return "\x89PNG\r\n\x1a\n" + pngChunk(header) + (extra.isEmpty() ? "" : pngChunk(extra)) +
           pngChunk("IDAT" + qCompress(pixels).mid(4)) + pngChunk("IEND");
}

QByteArray turnedPng(int orientation)
{
    const QByteArray exif = QByteArray::fromHex("4d4d002a 00000008 0001 0112 0003 00000001 000" +
                                                QByteArray::number(orientation) + "0000 00000000");
    return pngOf(3, 8, PngColours::Grey, {"010203", "040506"}, "eXIf" + exif);
}

/// Two greys, 20 and 220, in a row that is to be turned clockwise.
QByteArray turnedJpeg()
{
    return QByteArray::fromBase64(
        "/9j/4AAQSkZJRgABAQAAAQABAAD/4QAiRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAAAAD/"
        "2wBDAAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQ"
        "H/wAALCAABAAIBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAACv/EABoQAAEFAQAAAAAAAAAAAAAAAAgABgk5eLf/"
        "2gAIAQEAAD8AQxHTX0CmNxi4myF//9k=");
}

QByteArray cmykJpeg()
{
    return QByteArray::fromBase64(
        "/9j/7gAOQWRvYmUAZAAAAAAA/"
        "9sAQwABAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE"
        "B/8AAFAgAAQABBEMRAE0RAFkRAEsRAP/EABUAAQEAAAAAAAAAAAAAAAAAAAoI/"
        "8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAA4EQwBNAFkASwAAPwBXC2BtyGH/2Q==");
}

QByteArray wavOf(quint16 channels, quint32 rate, const std::vector<double>& samples)
{
    QByteArray data;
    for (const double sample : samples)
        data += bytesOfNumber(static_cast<qint16>(sample * 32768));
    return "RIFF" + bytesOfNumber<quint32>(36 + data.size()) + "WAVEfmt " +
           bytesOfNumber<quint32>(16) + bytesOfNumber<quint16>(1) + bytesOfNumber(channels) +
           bytesOfNumber(rate) + bytesOfNumber<quint32>(rate * channels * 2) +
           bytesOfNumber<quint16>(channels * 2) + bytesOfNumber<quint16>(16) + "data" +
           bytesOfNumber<quint32>(data.size()) + data;
}

/// A tenth of a second of a sum of tones.
std::vector<double> tonesAt(int rate, std::initializer_list<double> pitches)
{
    std::vector<double> samples(static_cast<std::size_t>(rate / 10));
    for (std::size_t place = 0; place < samples.size(); ++place) {
        for (const double pitch : pitches)
            samples[place] += 0.4 * std::sin(2 * std::numbers::pi * pitch * place / rate);
    }
    return samples;
}

std::string npyWith(std::string_view type, std::string_view shape, const QByteArray& hexadecimal)
{
    const std::string header =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}\n", type, shape);
    return fmt::format("\x93NUMPY\x01{}{}{}{}{}", '\0', static_cast<char>(header.size()), '\0',
                       header, QByteArray::fromHex(hexadecimal).toStdString());
}

Model modelTaking(std::string_view type)
{
    return modelFrom(fmt::format("g ({} x) => (y) {{ y = Identity (x) }}", type));
}

/// "[1, 2]: [0.5, 1]", or the error.
QString fedAs(const Result<GivenInputs>& given)
{
    if (!given)
        return errorOf(given);
    const Tensor& tensor = given->tensors.at("x");
    return QString::fromStdString(fmt::format("{}: {}", tensor.dims, must(tensorText(tensor))));
}

} // namespace

class InputsTest : public QObject {
    Q_OBJECT

    Result<GivenInputs> readFrom(const Model& model, const char* name, const QByteArray& bytes,
                                 InputSources sources = {}) const
    {
        must(writeFile(folder_ / name, bytes.toStdString()));
        sources.texts["x"] = folder_ / name;
        return readInputs(model, {}, sources);
    }

    Result<GivenInputs> readArchive(std::string_view type,
                                    const std::map<std::string, std::string>& entries) const
    {
        const std::filesystem::path path = folder_ / "set.npz";
        std::filesystem::remove(path);
        for (const auto& [name, bytes] : entries)
            mz_zip_add_mem_to_archive_file_in_place(path.c_str(), (name + ".npy").c_str(),
                                                    bytes.data(), bytes.size(), nullptr, 0, 1);
        return readInputs(modelTaking(type), {}, {{}, path});
    }

    TemporaryFolder folder_;

private slots:
    void images_data()
    {
        using enum PngColours;
        QTest::addColumn<QString>("type");
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("expected");
        const QByteArray blue = pngOf(1, 8, Rgb, {"5f82c2"});
        QTest::newRow("16 bits") << "uint8[1,3,1,1]" << pngOf(1, 16, Grey, {"4040"})
                                 << "[64, 64, 64]";
        QTest::newRow("alpha") << "uint8[1,3,1,1]" << pngOf(1, 8, Rgba, {"5f82c280"})
                               << "[95, 130, 194]";
        QTest::newRow("gamma") << "uint8[1,3,1,1]"
                               << pngOf(1, 8, Rgb, {"5f82c2"}, QByteArray("gAMA\0\x01\x86\xa0", 8))
                               << "[95, 130, 194]";
        QTest::newRow("palette") << "uint8[1,3,1,1]" << pngOf(1, 2, Palette, {"40"}, "PLTEabcdef")
                                 << "[100, 101, 102]";
        QTest::newRow("grey") << "uint8[1,1,1,1]" << blue << "[127]";
        QTest::newRow("cmyk") << "uint8[1,3,1,1]" << cmykJpeg() << "[164, 119, 42]";
        QTest::newRow("stray bytes")
            << "uint8[1,3,1,1]" << cmykJpeg().replace("\xff\xdb", "..\xff\xdb") << "[164, 119, 42]";
        QTest::newRow("a turned JPEG")
            << "uint8[1,1,h,w]" << turnedJpeg() << "[1, 1, 2, 1]: [20, 220]";
        const QStringList turned{"2, 3]: [1, 2, 3, 4, 5, 6]", "2, 3]: [3, 2, 1, 6, 5, 4]",
                                 "2, 3]: [6, 5, 4, 3, 2, 1]", "2, 3]: [4, 5, 6, 1, 2, 3]",
                                 "3, 2]: [1, 4, 2, 5, 3, 6]", "3, 2]: [4, 1, 5, 2, 6, 3]",
                                 "3, 2]: [6, 3, 5, 2, 4, 1]", "3, 2]: [3, 6, 2, 5, 1, 4]"};
        for (int orientation = 1; orientation <= 8; ++orientation)
            QTest::addRow("orientation %d", orientation)
                << "uint8[1,1,h,w]" << turnedPng(orientation) << turned[orientation - 1];
        QTest::newRow("all axes named") << "uint8[batch_size,num_channels,height,width]" << blue
                                        << "[1, 3, 1, 1]: [95, 130, 194]";
        QTest::newRow("named, channels last")
            << "uint8[n,height,width,channels]" << blue << "[1, 1, 1, 3]";
        QTest::newRow("a fixed batch")
            << "uint8[2,1,1,3]" << blue << "[95, 130, 194, 95, 130, 194]";
        QTest::newRow("int8") << "int8[1,1,1,3]" << blue << "[-33, 2, 66]";
        QTest::newRow("bool") << "bool[1,1,1,3]" << blue << "do not fit into bool";
        QTest::newRow("four channels") << "uint8[n,h,w,4]" << blue << "without an axis of 1 or 3";
        QTest::newRow("a cut JPEG") << "uint8[1,1,h,w]" << turnedJpeg().chopped(10) << "cut short";
        QTest::newRow("a cut PNG") << "uint8[1,1,h,w]" << blue.chopped(20) << "cut short";
        QTest::newRow("no image") << "uint8[1,1,h,w]" << QByteArray("GIF89a") << "neither PNG nor";
    }

    void images()
    {
        QFETCH(QString, type);
        QFETCH(QByteArray, file);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(fedAs(readFrom(modelTaking(type.toStdString()), "any.JPG", file)),
                        expected);
    }

    void imagesAreResizedAndScaled()
    {
        const QByteArray speckled =
            pngOf(6, 8, PngColours::Grey, {"00ff1ec85a0a", "ff007828fa3c", "0564dc0fb4f0"});
        const auto fed = [&](const char* type, const QByteArray& file, ImageScaling scaling = {}) {
            return fedAs(
                readFrom(modelTaking(type), "download", file, {.images = std::move(scaling)}));
        };
        VERIFY_CONTAINS(fed("uint8[1,1,2,2]", speckled), "[117, 103, 97, 149]");
        VERIFY_CONTAINS(fed("uint8[1,1,1,7]", speckled), "[100, 106, 122, 97, 113, 172, 97]");
        VERIFY_CONTAINS(fed("uint8[1,1,2,2]", speckled, {.filter = ResizeFilter::Bilinear}),
                        "[117, 107, 97, 150]");
        const QByteArray red = pngOf(1, 8, PngColours::Rgb, {"ff0000"});
        VERIFY_CONTAINS(fed("float[1,3,1,2]", red, {{0.5}, {0.5}}), "[1, 1, -1, -1, -1, -1]");
        VERIFY_CONTAINS(fed("uint8[N,2,1,3]", red, {.isBlueFirst = true}),
                        "[0, 0, 255, 0, 0, 255]");
        VERIFY_CONTAINS(fed("uint8[1,3,1,1]", red, {{0.5}}), "are for floats");
    }

    void theFirstConvTellsTheChannels()
    {
        const Model model =
            modelFrom("g (float[a,b,c,d] x) => (y) <float[1,1,1,1] w = {1}> { y = Conv (x, w) }");
        COMPARE_TEXT(fedAs(readFrom(model, "p.png", pngOf(1, 8, PngColours::Rgb, {"ffffff"}))),
                     "[1, 1, 1, 1]: [1]");
    }

    void sounds_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("expected");
        const QByteArray mono = wavOf(1, 16000, {0.5, -0.5});
        const QByteArray stereo = wavOf(2, 16000, {0.5, 0.25, -0.5, 0});
        QTest::newRow("padded") << "float[1,3]" << mono << "[1, 3]: [0.5, -0.5, 0]";
        QTest::newRow("an open batch") << "float[n,10]" << mono << "[1, 10]: [0.5, -0.5, 0, 0";
        QTest::newRow("all open") << "float[n,t]" << stereo << "[1, 2]: [0.375, -0.25]";
        QTest::newRow("a fixed batch") << "float[2,t]" << mono << "[2, 2]: [0.5, -0.5, 0.5, -0.5]";
        QTest::newRow("stereo") << "float[1,2,t]" << stereo << "[0.5, -0.5, 0.25, 0]";
        QTest::newRow("channels last") << "float[t,2]" << stereo << "[0.5, 0.25, -0.5, 0]";
        QTest::newRow("open channels") << "float[batch,channels,t]" << stereo << "[1, 2, 2]";
        QTest::newRow("mono for stereo") << "float[1,2,t]" << mono << "[0.5, -0.5, 0.5, -0.5]";
        QTest::newRow("other channels") << "float[1,6,t]" << stereo << "but the input takes 6";
        QTest::newRow("N samples") << "float[1,N]" << mono << "[1, 2]: [0.5, -0.5]";
        QTest::newRow("the batch last") << "float[t,batch]" << mono << "[2, 1]";
        QTest::newRow("int16") << "int16[t]" << mono << "[16384, -16384]";
        QTest::newRow("only a batch") << "float[batch,1]" << mono << "without an axis for its";
        QTest::newRow("mel bands") << "float[1,80,3000]" << mono << "like a spectrogram";
        QTest::newRow("named bands")
            << "float[batch_size,feature_size,encoder_sequence_length]" << mono << "a spectrogram";
        QTest::newRow("bands last") << "float[n,t,80]" << mono << "like a spectrogram";
    }

    void sounds()
    {
        QFETCH(QString, type);
        QFETCH(QByteArray, file);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(fedAs(readFrom(modelTaking(type.toStdString()), "s.wav", file)), expected);
    }

    void resamplingKeepsThePitchAndDropsWhatIsTooHigh()
    {
        const GivenInputs given =
            must(readFrom(modelTaking("float[t]"), "s.wav",
                          wavOf(1, 44100, tonesAt(44100, {440, 12000})), {.sampleRate = 16000}));
        const std::vector<double> fed = must(realsOf(given.tensors.at("x")));
        const std::vector<double> expected = tonesAt(16000, {440});
        QCOMPARE(fed.size(), expected.size());
        for (std::size_t place = 200; place < 1400; ++place)
            QCOMPARE_LT(std::abs(fed[place] - expected[place]), 1e-3);
        QVERIFY(given.notes.at(0).contains("from 44100 to 16000 Hz"));
    }

    void theModelTellsItsRate()
    {
        const auto fed = [&](const Model& model, const InputSources& sources = {}) {
            return must(readFrom(model, "s.wav", wavOf(1, 48000, tonesAt(48000, {440})), sources))
                .tensors;
        };
        Model model = modelTaking("float[t]");
        QCOMPARE(fed(model).at("x").dims[0], 4800);
        model.header.edit().source.file = folder_ / "model.onnx";
        must(writeFile(folder_ / "preprocessor_config.json", R"({"sampling_rate": 24000})"));
        QCOMPARE(fed(model).at("x").dims[0], 2400);
        model.header.edit().metadata.push_back({"sample_rate", "22050"});
        QCOMPARE(fed(model).at("x").dims[0], 2205);

        const Model asking = modelFrom(
            "g (float[t] x, int64 sr) => (y) <int64 usual = {16000}> { y = Equal (sr, usual) }");
        QCOMPARE(fed(asking, {{{"sr", "8000"}}}).at("x").dims[0], 800);
        QCOMPARE(fed(asking).at("x").dims[0], 1600);
        QCOMPARE(must(tensorText(fed(asking).at("sr"))), "16000");
    }

    void archivesMayHoldMoreThanInputs()
    {
        const std::string floats = npyWith("'>f4'", "(2,)", "3f800000 40000000");
        const std::string pickle = npyWith("'|O'", "(2,)", "8004");
        const auto given =
            readArchive("float[2]", {{"x", floats},
                                     {"labels", pickle},
                                     {"rows", npyWith("[('a', '<f4')]", "()", "00000000")}});
        COMPARE_TEXT(fedAs(given), "[2]: [1, 2]");
        QCOMPARE(given->notes.size(), 2U);
        VERIFY_CONTAINS(fedAs(readArchive("string[2]", {{"x", pickle}})), "astype(str)");
        VERIFY_CONTAINS(fedAs(readArchive("float[2]", {{"arr_0", floats}})),
                        "feeds no input: it holds 'arr_0', but the model takes 'x'");
    }

    void numbersAreConvertedOnlyWhereTheyFit()
    {
        const std::string million = npyWith("'<i4'", "(1,)", "40420f00");
        VERIFY_CONTAINS(fedAs(readArchive("float16[1]", {{"x", million}})), "out of the range");
        VERIFY_CONTAINS(fedAs(readArchive("int16[1]", {{"x", million}})), "out of the range");
        COMPARE_TEXT(fedAs(readArchive("int64[2]", {{"x", npyWith("'|b1'", "(2,)", "0100")}})),
                     "[2]: [1, 0]");
    }

    void textsAreThoseOfNumPy()
    {
        const QByteArray wide = "e4000000 00f60100 62000000 00000000";
        const Tensor texts = must(decodeNpy(Bytes(npyWith("'<U2'", "(2,)", wide))));
        QCOMPARE(must(stringsOf(texts)), (std::vector<std::string>{"ä😀", "b"}));
        const std::string written = must(encodeNpy(texts));
        QVERIFY(written.contains("'<U2'"));
        QVERIFY(written.ends_with(QByteArray::fromHex(wide).toStdString()));
        const std::vector<std::string> bytes{"\xff\xfe", ""};
        QCOMPARE(
            must(stringsOf(must(decodeNpy(Bytes(must(encodeNpy(tensorOfStrings({2}, bytes)))))))),
            bytes);
        VERIFY_CONTAINS(errorOf(decodeNpy(Bytes(npyWith("'<U1'", "()", "ffffffff")))),
                        "not Unicode");
    }

    void typesThatNumPyLacksAreSavedWider()
    {
        must(saveNpz({{"half", must(parseTensor("bfloat16[2] = 1.5 -2", {}))},
                      {"nibbles", must(parseTensor("int4[3] = -8 0 7", {}))}},
                     folder_ / "values.npz", {}));
        const NamedTensors arrays = must(loadNpz(folder_ / "values.npz")).arrays;
        QCOMPARE(must(tensorText(arrays.at("half"))), "[1.5, -2]");
        QCOMPARE(must(tensorText(arrays.at("nibbles"))), "[-8, 0, 7]");
    }
};

FIXPOINT_SUITE(InputsTest)
#include "inputs_test.moc"
