#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/sound_file.h"
#include "core/run/session.h"
#include "core/samples/sample_feed.h"
#include "core/samples/stored_choices.h"
#include "core/tensor/tensor_text.h"
#include "tests/core/samples/answering.h"

#include <numbers>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

SampleFeed feedOf(const Model& model, const std::filesystem::path& samples)
{
    return {must(Samples::open(samples, model)), Inferencer().types(model), context()};
}

QString namesIn(const Samples& samples)
{
    QStringList names;
    for (std::size_t sample = 0; sample < samples.size(); ++sample)
        names << QString::fromStdString(samples.nameOf(sample));
    return names.join(", ");
}

} // namespace

class SamplesTest : public QObject {
    Q_OBJECT

private slots:
    void aFolderListsOnlyItsSamples()
    {
        const TemporaryFolder folder;
        for (const char* name : {"b/2.JPG", "a b/Ω.png", "b/2.txt", ".DS_Store", ".git/x.png",
                                 "Thumbs.db", "notes.json", "c.webp"})
            writeBytes(folder / "set" / name, "x");
        COMPARE_TEXT(namesIn(must(Samples::open(folder / "set", Setup{}))),
                     "a b/Ω.png, b/2.JPG, c.webp");
        writeBytes(folder / "none/notes.json", "x");
        VERIFY_CONTAINS(errorOf(Samples::open(folder / "none", Setup{})), "holds no samples");
        VERIFY_CONTAINS(errorOf(Samples::open(folder / "gone", Setup{})), "no such file");
    }

    void linesReadTheSameHoweverTheyAreSaved()
    {
        const TemporaryFolder folder;
        for (const char* text :
             {"one two\n\nthree\n", "\xef\xbb\xbfone two\r\n \r\nthree", "one two \r\rthree\r\r"}) {
            writeBytes(folder / "lines", text);
            const Samples samples = must(Samples::open(folder / "lines", Setup{}));
            COMPARE_TEXT(namesIn(samples), "line 1, line 3");
            QCOMPARE(samples.textOf(0), "one two");
        }
        writeBytes(folder / "lines", std::string("\xff\xfeo\0n\0", 6));
        VERIFY_CONTAINS(errorOf(Samples::open(folder / "lines", Setup{})), "not text in UTF-8");
    }

    // The expected sizes are those of the processors of `transformers`.
    void aPhotoIsSizedAsTheFolderSays_data()
    {
        QTest::addColumn<QString>("config");
        QTest::addColumn<QString>("expected");
        QTest::newRow("ResNet") << R"("size": {"shortest_edge": 224}, "crop_pct": 0.875)"
                                << "256x384, then 224x224 at 16, 80";
        QTest::newRow("ViT") << R"("size": {"height": 224, "width": 192})"
                             << "224x192, then 224x192 at 0, 0";
        QTest::newRow("old ViT") << R"("size": 224)" << "224x224, then 224x224 at 0, 0";
        QTest::newRow("CLIP") << R"("size": 224, "crop_size": 224, "do_center_crop": true)"
                              << "224x336, then 224x224 at 0, 56";
        QTest::newRow("DETR") << R"("size": {"shortest_edge": 800, "longest_edge": 1333})"
                              << "800x1202, then 800x1202 at 0, 0";
        QTest::newRow("DETR at its limit") << R"("size": 800, "max_size": 1000)"
                                           << "665x1000, then 665x1000 at 0, 0";
        QTest::newRow("no size") << R"("size": "large")" << "preprocessor_config.json': ";
    }

    void aPhotoIsSizedAsTheFolderSays()
    {
        QFETCH(QString, config);
        QFETCH(QString, expected);
        const TemporaryFolder folder;
        const Model model = writeColourClassifier(folder / "onnx");
        std::filesystem::remove(folder / "onnx/config.json");
        std::filesystem::remove(folder / "onnx/preprocessor_config.json");
        writeBytes(folder / "preprocessor_config.json", "{" + config.toStdString() + "}");
        const Result<Setup> setup = setupOf(model);
        if (config.contains("large")) {
            VERIFY_CONTAINS(errorOf(setup), expected);
            return;
        }
        const auto [photo, resized, window, top, left] = framingOf({300, 451}, must(setup).sizing);
        COMPARE_TEXT(QString::fromStdString(fmt::format("{}x{}, then {}x{} at {}, {}",
                                                        resized.height, resized.width,
                                                        window.height, window.width, top, left)),
                     expected);
    }

    void aPhotoIsCroppedAndNormalised()
    {
        const TemporaryFolder folder;
        writeColourPhotos(folder / "photos");
        writeBytes(folder / "photos/torn.png", "\x89PNG");
        SampleFeed feed = feedOf(writeColourClassifier(folder / "model"), folder / "photos");
        const Tensor ringed = must(feed.read(2)).inputs.at("pixel_values");
        QCOMPARE(ringed.dims, (Tokens{1, 3, 8, 8}));
        QVERIFY(isNear(must(realsOf(ringed)).front(), (230 / 255.0 - 0.5) / 0.25));
        QVERIFY(isNear(must(realsOf(ringed)).back(), -1));
        VERIFY_CONTAINS(errorOf(feed.read(3)), "cut short");
        QCOMPARE(feed.spread(8).size(), 3U);
    }

    void choicesAreStoredBesideTheModel()
    {
        const TemporaryFolder folder;
        const Model model = writeModel(folder / "a/net.onnx", joinedDetector());
        writeBytes(folder / "a/names.txt", "\xef\xbb\xbf"
                                           "cat\r\n\r\nbig dog\r\n");
        must(storeChoices(model, {.labels = folder / "a/names.txt",
                                  .mean = std::vector{51.0},
                                  .pixelRange = 255,
                                  .fit = ImageFit::Pad}));
        std::filesystem::rename(folder / "a", folder / "b");
        const Model moved = writeModel(folder / "b/net.onnx", joinedDetector());
        const Setup setup = must(setupOf(moved, {.fit = ImageFit::Crop}));
        QCOMPARE(setup.labelOf(0) + setup.labelOf(1) + setup.labelOf(2), "catclass 1big dog");
        QCOMPARE(setup.scaling.mean, std::vector{0.2});
        QCOMPARE(setup.sizing.fit, ImageFit::Crop);
        writeBytes(folder / "b/names.txt", "\n");
        VERIFY_CONTAINS(errorOf(setupOf(moved)), "holds no labels");
        for (const auto& [text, error] :
             {std::pair(R"({"version": 2})", "it has version 2"),
              std::pair(R"({"version": 1, "fit": "squash"})", "one of stretch, crop, pad"),
              std::pair(R"({"version": 1, "heigth": 3})", "no choice called 'heigth'"),
              std::pair(R"({"version": 1, "height": 0})", "'height' must be from 1")}) {
            writeBytes(folder / "b/net.fixpoint.json", text);
            VERIFY_CONTAINS(errorOf(setupOf(moved)), error);
        }
    }

    void aFolderOpensAsItsModels()
    {
        const TemporaryFolder folder;
        const auto opened = [&](const char* added) {
            writeBytes(folder / "onnx" / added, "");
            const auto files = modelsAt(folder / "");
            return files ? QString::fromStdString(files->back().filename()) : errorOf(files);
        };
        VERIFY_CONTAINS(opened("notes.md"), "a folder without an .onnx file");
        COMPARE_TEXT(opened("encoder_model.onnx"), "encoder_model.onnx");
        VERIFY_CONTAINS(opened("b.onnx"), "name one of 'b.onnx', 'encoder_model.onnx'");
        COMPARE_TEXT(opened("decoder_model.onnx"), "decoder_model.onnx");
        COMPARE_TEXT(opened("decoder_model_merged.onnx"), "decoder_model_merged.onnx");
    }

    void textIsTokenisedAndFitsAFixedLength()
    {
        const TemporaryFolder folder;
        const Model model = writeModel(folder / "model.onnx", modelFrom(R"(
            g (int32[1,3] ids, int64[1,3] attention_mask, int64[1,3] token_type_ids) => (y) {
                y = Identity (ids) })"));
        writeBytes(folder / "lines.txt", "four two\none one two three\ncaf\xe9\n");
        VERIFY_CONTAINS(
            errorOf(attempt([&] { return feedOf(model, folder / "lines.txt").read(0); })),
            "needs a tokenizer.json");
        writeTokenizer(folder / "");
        SampleFeed feed = feedOf(model, folder / "lines.txt");
        const NamedTensors inputs = must(feed.read(0)).inputs;
        QCOMPARE(must(integersOf(inputs.at("ids"))), (Tokens{4, 2, 0}));
        QCOMPARE(must(integersOf(inputs.at("attention_mask"))), (Tokens{1, 1, 0}));
        QCOMPARE(must(integersOf(inputs.at("token_type_ids"))), (Tokens{0, 0, 0}));
        const PreparedSample cut = must(feed.read(1));
        QCOMPARE(must(integersOf(cut.inputs.at("ids"))), (Tokens{1, 1, 2}));
        QCOMPARE(cut.notes, std::vector<std::string>{"Texts are cut to 3 tokens."});
        VERIFY_CONTAINS(errorOf(feed.read(2)), "not text in UTF-8");
    }

    void aMissingTokenizerPackageIsNamed()
    {
        const TemporaryFolder folder;
        writeTokenizer(folder / "");
        writeBytes(folder / "lines.txt", "one");
        writeBytes(folder / "hiding/tokenizers.py", "raise ImportError");
        const Model model =
            writeModel(folder / "model.onnx",
                       modelFrom("g (int64[1,n] input_ids) => (y) { y = Neg (input_ids) }"));
        const QByteArray usual = qgetenv("PYTHONPATH");
        qputenv("PYTHONPATH", (folder / "hiding").c_str());
        const auto result = attempt([&] { return feedOf(model, folder / "lines.txt").read(0); });
        qputenv("PYTHONPATH", usual);
        VERIFY_CONTAINS(errorOf(result), "Text needs the Python package 'tokenizers'");
    }

    // The expected numbers are those of WhisperFeatureExtractor.
    void aSoundBecomesWhispersFeatures()
    {
        const TemporaryFolder folder;
        Sound sound{.rate = 16'000};
        for (int time = 0; time < 8000; ++time)
            sound.samples.push_back(0.5F * std::sin(2 * std::numbers::pi * 440 * time / 16'000));
        writeBytes(folder / "sounds/tone.wav", must(encodeWav(sound)));
        writeBytes(folder / "preprocessor_config.json",
                   R"({"feature_extractor_type": "WhisperFeatureExtractor", "n_samples": 16000,
                       "sampling_rate": 16000})");
        const Model model = writeModel(folder / "model.onnx",
                                       modelFrom("g (float[b,80,100] x) => (y) { y = Neg (x) }"));
        const std::vector<double> features =
            must(realsOf(must(feedOf(model, folder / "sounds").read(0)).inputs.at("x")));
        QCOMPARE(features.size(), 8000U);
        QVERIFY(isNear(features[0], 0.98328));
        QVERIFY(isNear(features[11 * 100 + 20], 1.43820));
        QVERIFY(isNear(features[30 * 100 + 50], 0.44033));
        QVERIFY(isNear(features.back(), -0.56180));
    }

    void aSessionOutlivesAFailedRun()
    {
        Session session(modelFrom("g (float[n] x, int64[1] k) => (y) { y = Gather (x, k) }"), {},
                        context());
        const Tensor x = tensorOfReals(DType::Float32, {2}, std::array{5.0, 7.0});
        const auto pick = [&](std::int64_t k) {
            return session.run({{"x", x}, {"k", tensorOfIntegers(DType::Int64, {1}, {&k, 1})}});
        };
        QCOMPARE(must(realsOf(must(pick(0)).outputs.at("y"))), std::vector{5.0});
        QCOMPARE(must(realsOf(must(pick(1)).outputs.at("y"))), std::vector{7.0});
        VERIFY_CONTAINS(errorOf(pick(9)), "cannot run the model");
        QVERIFY(must(pick(1)).nanoseconds > 0);
        VERIFY_CONTAINS(errorOf(attempt([] {
                            Session(modelFrom("g (float[1] x) => (y) { y = Nope (x) }"), {},
                                    context());
                        })),
                        "cannot load the model");
    }

    void samplesAreTheJudgesTrials()
    {
        // Made-up inputs never hit the one number on which these differ.
        const Model source = modelFrom("g (float[2] x) => (float[2] y) { y = Neg (x) }");
        const Model changed = modelFrom(R"(g (float[2] x) => (float[2] y)
            <float k = {777}, float half = {0.5}> {
            d = Sub (x, k)  a = Abs (d)  r = Sub (half, a)  bump = Relu (r)  y = Sub (bump, x) })");
        const TemporaryFolder folder;
        std::filesystem::create_directory(folder / "set");
        for (const double number : {1.0, 777.0})
            must(saveNpz({{"x", tensorOfReals(DType::Float32, {2}, std::array{number, 2.0})}},
                         folder / fmt::format("set/{}.npz", number), {}));
        VerifyOptions options{.against = source};
        QVERIFY(judge(changed, options, context()).verdict() != Verdict::Differs);
        options.samples = std::make_shared<Samples>(must(Samples::open(folder / "set", source)));
        VERIFY_CONTAINS(QString::fromStdString(judge(changed, options, context()).reason),
                        "On the sample '777.npz', the output 'y' differs");
        // Nor do these samples reach a bound that the made-up ones do.
        const Model clipped = modelFrom(R"(g (float[2] x) => (float[2] y) <float k = {0.5}> {
            n = Neg (x)  y = Min (n, k) })");
        QVERIFY(judge(clipped, options, context()).verdict() == Verdict::Differs);
    }
};

FIXPOINT_SUITE(SamplesTest)
#include "samples_test.moc"
