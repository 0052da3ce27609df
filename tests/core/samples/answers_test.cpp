#include "core/io/arrays/image_file.h"
#include "core/io/arrays/sound_file.h"
#include "core/samples/answers/answer_files.h"
#include "tests/core/samples/answering.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Its next token is the sum of all so far, modulo 5, and so needs the whole past.
Model summingDecoder(bool hasCache, std::string_view more = "", std::string_view sum = "all")
{
    return modelFrom(fmt::format(
        R"(g (int64[1,n] input_ids, int64[1,total] attention_mask {} {})
            => (float[1,n,5] logits, float[1,1,total,1] "present.0.key")
        <int64[4] column = {{1, 1, -1, 1}}, int64 five = {{5}}, float[2] levels = {{0, 3}},
         int64 zero = {{0}}> {{
            f = Cast <to = 1> (input_ids)  new = Reshape (f, column)
            "present.0.key" = Concat <axis = 2> ({} new)
            m = Cast <to = 1> (attention_mask)  mask = Reshape (m, column)
            all = Mul ("present.0.key", mask)  sum = ReduceSum <keepdims = 0> ({})
            whole = Cast <to = 7> (sum)  token = Mod (whole, five)
            blank = Mul (input_ids, zero)  tokens = Add (blank, token)
            logits = OneHot (tokens, five, levels) }})",
        hasCache ? R"(, float[1,1,past,1] "past_key_values.0.key")" : "", more,
        hasCache ? R"("past_key_values.0.key",)" : "", sum));
}

Model withOutput(const char* input, const char* name, const char* constants, const char* nodes)
{
    return modelFrom(fmt::format("g ({} x) => ({}) <{}> {{ {} }}", input, name, constants, nodes));
}

} // namespace

class AnswersTest : public QObject {
    Q_OBJECT

private slots:
    void classesGetLabelsAccuracyAndAgreement()
    {
        const TemporaryFolder folder;
        const Model model = writeColourClassifier(folder / "model");
        writeColourPhotos(folder / "photos");
        writeBytes(folder / "photos/torn.png", "\x89PNG");
        const auto source = sheetOf(model, folder / "photos");
        // Red is (2, -1, -1), which gives the logits 4, -2, -2, 2, -4 and 2.
        COMPARE_TEXT(answerOf(*source, 1),
                     "red, scarlet 78.4%; yellow 10.6%; <b>magenta 10.6%; green 0.2%; blue 0.2%");
        const Model blind = edited(model, R"({"op": "set_constant", "value": "w", "tensor":
            "float32[3, 6] = [1, -1, -1, 1, -1, 1, -1, 1, -1, 1, 1, -1, -1, 9, 1, -1, 1, 1]"})");
        const Score score = scoreOf(sheetOf(blind, folder / "photos"), source);
        QCOMPARE(score.agreement, 2.0 / 3);
        QCOMPARE(score.byChange().front(), 0U);
        QVERIFY(score.samples.at(0).divergence > 1);
        const QString summary =
            QString::fromStdString(fmt::to_string(fmt::join(summaryOf(score), " ")));
        VERIFY_CONTAINS(summary, "Answered 3 samples and skipped 1, as classes, which is a guess.");
        VERIFY_CONTAINS(summary, "3 of 3 are right: 100%, and for the source 66.7%.");
    }

    void eachMeasureHasItsValue()
    {
        using enum AnswerKind;
        const auto of = [](std::vector<float> numbers) {
            return Answer{{1, std::ssize(numbers)}, std::move(numbers)};
        };
        QVERIFY(isNear(*agreementOf(Classes, of({0.9, 0.1}), of({0.5, 0.5})).divergence, 0.510826));
        QVERIFY(isNear(agreementOf(Mask, of({0, 1, 1, 1}), of({0, 0, 1, 1})).value, 7.0 / 12));
        QVERIFY(isNear(agreementOf(Image, of({0, 1.2}), of({0, 1})).value, 16.9897));
        QVERIFY(isNear(agreementOf(Sound, of({3, 4, 0.5}), of({3, 4})).value, 20));
        QVERIFY(isNear(agreementOf(Embedding, of({0.6, 0.8}), of({0, 1})).value, 0.8));
        const Answer boxes{.detections = {{0, 0, 10, 10, 1, 0}, {20, 0, 30, 10, 1, 0}}};
        const Answer others{
            .detections = {{1, 0, 10, 10, 1, 0}, {20, 0, 30, 10, 1, 1}, {26, 0, 36, 10, 1, 0}}};
        QCOMPARE(agreementOf(Detections, others, boxes).value, 0.4);
        QCOMPARE(agreementText(Classes, 0.9999), "99.9%");
    }

    void aNaNIsNoAnswer()
    {
        const TemporaryFolder folder;
        writePhoto(folder / "p/dark.png", plainPhoto(2, 2, {0, 0, 0}));
        writePhoto(folder / "p/red.png", plainPhoto(2, 2, {255, 9, 9}));
        const auto sheet = [&](const char* last) {
            const std::string nodes = fmt::format("m = GlobalAveragePool (x)  {}", last);
            return sheetOf(withOutput("float[1,3,2,2]", "y", "float k = {1}", nodes.c_str()),
                           folder / "p");
        };
        const Score score = scoreOf(sheet("q = Div (m, m)  y = Mul (m, q)"), sheet("y = Abs (m)"));
        QVERIFY(score.own->hasNaN());
        QCOMPARE(score.agreement, 0.5);
    }

    void boxesAreDecodedOntoThePhoto_data()
    {
        QTest::addColumn<QString>("outputs");
        QTest::addColumn<QString>("constants");
        QTest::addColumn<QString>("expected");
        QTest::newRow("SSD, with a background")
            << "scores = Identity (s)  boxes = Identity (b)"
            << "float[1,2,2] s = {0.9, 0.1, 0.2, 0.8}, "
               "float[1,2,4] b = {0, 0, 1, 1, 0.25, 0.5, 0.5, 1}"
            << "class 1 80.0% at 32, 32 to 64, 64";
        QTest::newRow("DETR") << "logits = Identity (s)  boxes = Identity (b)"
                              << "float[1,2,3] s = {0, 0, 9, 2, -50, 0}, "
                                 "float[1,2,4] b = {0.5, 0.5, 1, 1, 0.5, 0.25, 0.5, 0.25}"
                              << "class 0 88.1% at 32, 8 to 96, 24";
        QTest::newRow("YOLOX, on the second cell")
            << "y = Pad (s, b)"
            << "float[1,1,7] s = {0.5, 1, 0, 0.693147, 0.5, 0, 0.8}, "
               "int64[6] b = {0, 1, 0, 0, 19, 0}"
            << "class 1 40.0% at 32, 0 to 64, 32";
    }

    void boxesAreDecodedOntoThePhoto()
    {
        QFETCH(QString, outputs);
        QFETCH(QString, constants);
        QFETCH(QString, expected);
        const TemporaryFolder folder;
        writePhoto(folder / "a.png", plainPhoto(64, 128, {9, 9, 9}));
        const QString names =
            outputs.startsWith("y") ? "y" : outputs.section(' ', 0, 0) + ", boxes";
        const Model model = withOutput("float[1,3,32,32]", qPrintable(names), qPrintable(constants),
                                       qPrintable(outputs));
        const SetupChoices choices{.kind = AnswerKind::Detections};
        COMPARE_TEXT(answerOf(*sheetOf(model, folder / "a.png", choices), 0), expected);
    }

    void paddingIsTakenOffTheBoxes()
    {
        const TemporaryFolder folder;
        writePhoto(folder / "a.png", plainPhoto(56, 64, {9, 9, 9}));
        const auto sheet = sheetOf(joinedDetector(), folder / "a.png", {.fit = ImageFit::Pad});
        COMPARE_TEXT(answerOf(*sheet, 0),
                     "class 1 90.0% at 8, 16 to 24, 48; class 0 60.0% at 40, 40 to 56, 56");
        const auto blind = sheetOf(joinedDetector(), folder / "a.png", {.leastScore = 0.95});
        QCOMPARE(scoreOf(blind, sheet).agreement, 0.0);
        QCOMPARE(scoreOf(blind, blind).agreement, std::nullopt);
        QVERIFY(summaryOf(scoreOf(blind, nullptr)).back().contains("Check the set-up"));
    }

    void picturesAndSoundsAreSaved()
    {
        const TemporaryFolder folder;
        writePhoto(folder / "p/a.png", plainPhoto(12, 10, {255, 0, 51}));
        const auto sheet = [&](const char* name, const char* nodes, const char* samples = "p") {
            const char* input = *samples == 'p' ? "float[1,3,h,w]" : "float[1,n]";
            return sheetOf(withOutput(input, name, "float one = {1}", nodes), folder / samples);
        };
        const Score inverted = scoreOf(sheet("y", "y = Sub (one, x)"), sheet("y", "y = Abs (x)"));
        must(saveAnswers(inverted, folder / "out", {}, {}));
        QCOMPARE(must(loadImage(folder / "out/a.png.answer.png")).pixels,
                 plainPhoto(12, 10, {0, 255, 204}).pixels);
        QVERIFY(std::filesystem::exists(folder / "out/a.png.difference.png"));
        VERIFY_CONTAINS(errorOf(saveAnswers(inverted, folder / "p/out", {}, {})),
                        "among the samples");
        COMPARE_TEXT(answerOf(*sheet("mask", "mask = Neg (x)"), 0), "class 1 100.0%");

        writeBytes(folder / "s/a.wav", must(encodeWav({{0.5F, -0.25F}, 1, 16'000})));
        must(saveAnswers(scoreOf(sheet("audio", "audio = Neg (x)", "s"), nullptr), folder / "out",
                         {}, {}));
        QCOMPARE(must(loadSound(folder / "out/a.wav.answer.wav")).samples,
                 (std::vector{-0.5F, 0.25F}));
    }

    void anEmbeddingShowsItsNearestSamples()
    {
        const TemporaryFolder folder;
        writeTokenizer(folder / "");
        writeBytes(folder / "lines", "one\ntwo\none two\n");
        const Model model = writeModel(folder / "model.onnx", modelFrom(R"(
            g (int64[1,4] input_ids, int64[1,4] attention_mask) => (last_hidden_state)
            <float[3,2] table = {-9, 9, 3, 0, 0, 4}> { last_hidden_state = Gather (table, input_ids) })"));
        COMPARE_TEXT(answerOf(*sheetOf(model, folder / "lines"), 2), "line 2 0.800; line 1 0.600");
        COMPARE_TEXT(answerOf(*sheetOf(model, folder / "lines", {.pooling = Pooling::First}), 2),
                     "line 1 1.000; line 2 0.000");
    }

    void aDecoderWritesWithItsCache()
    {
        const TemporaryFolder folder;
        writeTokenizer(folder / "");
        writeBytes(folder / "generation_config.json", R"({"eos_token_id": [0]})");
        writeBytes(folder / "lines", "one two\none four\n");
        const auto sheet = [&](const Model& model) {
            return sheetOf(writeModel(folder / "model.onnx", model), folder / "lines",
                           {.newTokens = 4});
        };
        const auto source = sheet(summingDecoder(true));
        COMPARE_TEXT(answerOf(*source, 0), "three one two four");
        QCOMPARE(source->answer(1).tokens, Tokens{0});
        QCOMPARE(scoreOf(sheet(summingDecoder(false)), source).agreement, 1.0);
        const Score forgetful = scoreOf(sheet(summingDecoder(true, "", "new")), source);
        QCOMPARE(forgetful.samples.at(0).partingToken, 1U);
        QCOMPARE(forgetful.samples.at(0).value, 0.25);
        // Of the two steps that count, one has moved a logit of 3.
        QVERIFY(isNear(*forgetful.samples.at(0).divergence,
                       3 * (std::exp(3) - 1) / (std::exp(3) + 4) / 2));
    }

    void anEncoderAndItsDecoderRunAsOne()
    {
        const TemporaryFolder folder;
        writeTokenizer(folder / "");
        writeBytes(folder / "generation_config.json", R"({"decoder_start_token_id": 1,
            "forced_bos_token_id": 0, "suppress_tokens": [3], "eos_token_id": 4})");
        writeBytes(folder / "lines", "one two\ntwo two two\n");
        const Model encoder = writeModel(folder / "encoder_model.onnx", modelFrom(R"(
            g (int64[1,n] input_ids) => (float[1,n] last_hidden_state) {
                last_hidden_state = Cast <to = 1> (input_ids) })"));
        const Model decoder = writeModel(
            folder / "decoder_model_merged.onnx",
            summingDecoder(true, ", float[1,e] encoder_hidden_states", "encoder_hidden_states"));
        for (const Model& part : {encoder, decoder}) {
            const auto sheet = sheetOf(part, folder / "lines", {.newTokens = 2});
            // The sum of the first is suppressed, and the next best is the first token.
            QCOMPARE(sheet->answer(0).tokens, (Tokens{0, 0}));
            COMPARE_TEXT(answerOf(*sheet, 1), "one one");
        }
    }

    void aSourceIsRunOnce()
    {
        const TemporaryFolder folder;
        const Model model = writeColourClassifier(folder / "model");
        writeColourPhotos(folder / "photos");
        KeptAnswers kept;
        const auto ask = [&] {
            return kept.of(model, must(Samples::open(folder / "photos", model)), {}, context());
        };
        const auto first = ask();
        QCOMPARE(ask(), first);
        writePhoto(folder / "photos/red/a.png", plainPhoto(900, 9, {0, 255, 0}));
        VERIFY_CONTAINS(answerOf(*ask(), 1).left(6), "green");
    }

    void aTextOfSeveralLinesTakesOneRow()
    {
        QCOMPARE(toString(Statement{.text = "one\ntwo\x1b"}, AnswerKind::Tokens), "one↵two\\x1b");
    }
};

FIXPOINT_SUITE(AnswersTest)
#include "answers_test.moc"
