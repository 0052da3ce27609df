#include "core/io/arrays/sound_file.h"
#include "core/samples/sample_feed.h"
#include "core/script/checks.h"
#include "tests/core/samples/answering.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// A result that the judge has not found the same ends the test program.
Model checkedResult(const Model& model, std::string_view edit)
{
    const Revision revision = checkedEdits(model, edit);
    if (checkOf(revision).verdict != Verdict::Same)
        qFatal("%s", checkOf(revision).sentence.c_str());
    return readyToSave(model, revision.model);
}

std::vector<double> outputOf(const Model& model, const NamedTensors& inputs, const char* name)
{
    return must(realsOf(must(runModel(model, inputs, context())).at(name)));
}

Image noisyPhoto(std::size_t height, std::size_t width)
{
    Image photo = Image::blank(height, width, 3);
    for (std::size_t place = 0; place < photo.pixels.size(); ++place)
        photo.pixels[place] = static_cast<std::uint8_t>(64 + place * place % 127);
    return photo;
}

} // namespace

class ProcessingTest : public QObject {
    Q_OBJECT

private slots:
    void aModelPreparesAPhotoAsItsFolderSays_data()
    {
        QTest::addColumn<QString>("config");
        QTest::addColumn<QString>("options");
        const char* camera = R"("uint8": true, "channels_last": true, "swap_colours": true)";
        QTest::newRow("a crop") << R"("size": 8, "crop_pct": 0.7, "resample": 3)" << camera;
        QTest::newRow("a stretch") << R"("size": {"height": 9, "width": 70})" << camera;
        QTest::newRow("in proportion") << R"("size": 20, "max_size": 24)" << R"("uint8": true)";
        QTest::newRow("floats to 1") << R"("size": 8)" << R"("swap_colours": true)";
        QTest::newRow("floats to 255") << R"("size": 8)" << R"("scale": 0.00392156862745098)";
    }

    void aModelPreparesAPhotoAsItsFolderSays()
    {
        QFETCH(QString, config);
        QFETCH(QString, options);
        const TemporaryFolder folder;
        writePhoto(folder / "a.png", noisyPhoto(30, 45));
        writeBytes(folder / "preprocessor_config.json",
                   R"({"image_mean": [0.1, 0.5, 0.7], "image_std": [0.5, 1, 2], )" +
                       config.toStdString() + "}");
        const Model source =
            writeModel(folder / "model.onnx",
                       modelFrom("g (float[b,3,h,w] x) => (float[b,3,h,w] y) { y = Neg (x) }"));
        const Model result = checkedResult(
            source, fmt::format(R"({{"op": "preprocess", "input": "x", "from_folder": true, {}}})",
                                options.toStdString()));
        VERIFY_CONTAINS(portsOf(result), "photo_height, photo_width");
        const Answer wanted = sheetOf(source, folder / "a.png")->answer(0);
        const Answer actual =
            sheetOf(writeModel(folder / "camera.onnx", result), folder / "a.png")->answer(0);
        QCOMPARE(actual.dims, wanted.dims);
        // One level, where the two round otherwise.
        for (const auto [one, other] : std::views::zip(actual.numbers, wanted.numbers))
            QVERIFY(isNear(one, other, 1.01 / 255 / 0.5));
    }

    void resizingSaysWhatItLacks()
    {
        const auto errorFor = [](const char* shape, const char* options) {
            return errorOf(
                tryEdits(modelFrom(fmt::format("g (float[{}] x) => (y) {{ y = Neg (x) }}", shape)),
                         fmt::format(R"({{"op": "preprocess", "input": "x", {}}})", options)));
        };
        VERIFY_CONTAINS(errorFor("1,3,h,w", R"("fit": "crop")"), "needs a height");
        VERIFY_CONTAINS(errorFor("1,3,8,8", R"("fit": "crop", "height": 9)"), "a height of 8");
        VERIFY_CONTAINS(errorFor("1,3,8,8", R"("width": 8)"), "needs a 'fit'");
        VERIFY_CONTAINS(errorFor("1,3,8,8", R"("from_folder": true)"), "does not say");
        VERIFY_CONTAINS(errorFor("1,80,5", R"("log_mel": true)"), "the log-mel features are");
    }

    void aModelComputesItsLogMelFeatures()
    {
        const TemporaryFolder folder;
        Sound sound{.rate = 16'000};
        for (int time = 0; time < 3000; ++time)
            sound.samples.push_back(std::sin(static_cast<float>(time * time) / 9000));
        writeBytes(folder / "a.wav", must(encodeWav(sound)));
        writeBytes(folder / "preprocessor_config.json",
                   R"({"feature_extractor_type": "WhisperFeatureExtractor", "n_samples": 4000})");
        const Model source =
            writeModel(folder / "model.onnx",
                       modelFrom("g (float[b,80,25] x) => (float[b,80,25] y) { y = Neg (x) }"));
        const Model result =
            checkedResult(source, R"({"op": "preprocess", "input": "x", "from_folder": true})");
        VERIFY_CONTAINS(portsOf(result), "x: float32[b, samples]");
        QCOMPARE(sheetOf(result, folder / "a.wav")->answer(0).numbers,
                 sheetOf(source, folder / "a.wav")->answer(0).numbers);
    }

    void aJoinedOutputGivesAFixedCount()
    {
        const auto resultWith = [](const char* options) {
            return checkedResult(
                joinedDetector(),
                fmt::format(R"({{"op": "add_nms", "boxes": "output0", "scores": "output0", {}}})",
                            options));
        };
        const NamedTensors black{
            {"images", tensorOfReals(DType::Float32, {1, 3, 32, 32}, std::vector<double>(3072))}};
        const Model three = resultWith(R"("count": 3)");
        QCOMPARE(outputOf(three, black, "detected_boxes"),
                 (std::vector<double>{4, 8, 12, 24, 20, 20, 28, 28, 0, 0, 0, 0}));
        QCOMPARE(outputOf(three, black, "detected_scores"), (std::vector<double>{0.9F, 0.6F, 0}));
        QCOMPARE(outputOf(three, black, "detected_classes"), (std::vector<double>{1, 0, -1}));
        QCOMPARE(outputOf(resultWith(R"("count": 2, "background": 1)"), black, "detected_classes"),
                 (std::vector<double>{0, -1}));
        QCOMPARE(outputOf(resultWith(R"("count": 100, "score": 0.99)"), black, "detected_classes"),
                 std::vector<double>(100, -1));
        VERIFY_CONTAINS(errorOf(tryEdits(joinedDetector(), R"({"op": "add_nms", "boxes": "output0",
                                         "scores": "output0", "background": 2})")),
                        "the count of classes is 2");
    }

    void aGridIsDecodedInTheModel()
    {
        const Model source = modelFrom(R"(g (float[1,3,32,32] x) => (float[1,21,7] y)
            <float[1,1,7] s = {0.5, 1, 0, 0, 0.5, 0, 0.8}, int64[6] b = {0, 17, 0, 0, 3, 0}> {
                y = Pad (s, b) })",
                                       11);
        const Model result =
            checkedResult(source, R"({"op": "add_nms", "boxes": "y", "scores": "y", "count": 1})");
        const TemporaryFolder folder;
        writePhoto(folder / "a.png", plainPhoto(32, 32, {9, 9, 9}));
        COMPARE_TEXT(answerOf(*sheetOf(result, folder / "a.png"), 0),
                     "class 1 40.0% at 16, 8 to 32, 24");
    }

    void poolingLeavesOutPadding()
    {
        const Model source = modelFrom(R"(g (float[b,n,2] x, int64[b,n] attention_mask)
            => (float[b,n,2] h) { h = Identity (x) })",
                                       11);
        const NamedTensors inputs{
            {"x", tensorOfIntegers(DType::Float32, {1, 4, 2}, Tokens{9, 9, 6, 0, 0, 8, 7, 7})},
            {"attention_mask", tensorOfIntegers(DType::Int64, {1, 4}, Tokens{0, 1, 1, 0})}};
        const auto pooled = [&](const char* options) {
            return outputOf(
                checkedResult(source,
                              fmt::format(R"({{"op": "add_pooling", "states": "h"{}}})", options)),
                inputs, "sentence_embedding");
        };
        QCOMPARE(pooled(""), (std::vector<double>{0.6F, 0.8F}));
        QCOMPARE(pooled(R"(, "normalise": false)"), (std::vector<double>{3, 4}));
        QCOMPARE(pooled(R"(, "pooling": "first")"), (std::vector<double>{1, 0}));
        QCOMPARE(pooled(R"(, "pooling": "last")"), (std::vector<double>{0, 1}));
    }

    void theLastLogitsAreCutAheadOfTheHead()
    {
        const auto resultFor = [](const char* last) {
            return checkedResult(
                modelFrom(fmt::format(
                    R"(g (float[b,n,2] x) => (float[b,n,3] logits) <float[2,3] w = {{1, 2, 3, 4, 5, 6}},
                   float[3] bias = {{1, 0, -1}}, int64 one = {{1}}> {{
                   h = Tanh (x)  p = MatMul (h, w)  logits = {} }})",
                    last)),
                R"({"op": "keep_last_logits", "logits": "logits"})");
        };
        const Model plain = resultFor("Add (p, bias)");
        VERIFY_CONTAINS(wiringOf(plain), "p = MatMul(last_token, w)");
        VERIFY_CONTAINS(portsOf(plain), "logits: float32[b, 1, 3]");
        // This one mixes the tokens behind the head.
        const Model mixing = resultFor("CumSum (p, one)");
        VERIFY_CONTAINS(wiringOf(mixing), "p = MatMul(h, w)");
        const NamedTensors inputs{
            {"x", tensorOfIntegers(DType::Float32, {1, 2, 2}, Tokens{99, 0, 0, 99})}};
        QVERIFY(isNear(outputOf(plain, inputs, "logits").front(), 5));
        QVERIFY(isNear(outputOf(mixing, inputs, "logits").back(), 9));
    }
};

FIXPOINT_SUITE(ProcessingTest)
#include "processing_test.moc"
