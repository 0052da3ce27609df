#include "core/repair/diagnosis.h"
#include "core/run/sample_inputs.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/exports.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

// A decoder's cache of fixed length, and a vision transformer's new resolution.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// The logits of each of six steps, each on the likeliest token of the one before.
std::vector<double> logitsOfSteps(const Model& model, std::int64_t cacheLength)
{
    const auto zeros = [](DType dtype, std::vector<std::int64_t> dims) {
        const std::vector<double> numbers(elementCount({.dims = dims}).value());
        return tensorOfReals(dtype, std::move(dims), numbers);
    };
    std::vector<std::int64_t> mask(static_cast<std::size_t>(cacheLength));
    mask.push_back(1);
    NamedTensors inputs{
        {"input_ids", zeros(DType::Int64, {1, 1})},
        {"position_ids", zeros(DType::Int64, {1, 1})},
        {"position", zeros(DType::Int64, {1})},
        {"attention_mask", tensorOfIntegers(DType::Int64, {1, cacheLength + 1}, mask)},
        {"past_key_values.0.key", zeros(DType::Float32, {1, 1, cacheLength, 8})},
        {"past_key_values.0.value", zeros(DType::Float32, {1, 1, cacheLength, 8})},
        {"past_key_values.0.encoder.key", zeros(DType::Float32, {1, 1, 8})},
        {"encoder_hidden_states",
         tensorOfReals(DType::Float32, {1, 1, 8}, std::vector<double>(8, 0.5))},
        {"use_cache_branch", zeros(DType::Bool, {1})}};
    const ModelIndex index(model);
    std::erase_if(inputs, [&](const auto& input) { return !index.findValue(input.first); });
    std::vector<double> logits;
    for (int step = 0; step < 6; ++step) {
        const NamedTensors outputs =
            must(std::move(runEach(model, {{inputs}}, context()).front())).outputs;
        logits.append_range(must(realsOf(outputs.at("logits"))));
        inputs = must(nextInputs(inputs, outputs));
    }
    return logits;
}

} // namespace

class FixedSizesTest : public QObject {
    Q_OBJECT

private slots:
    void aFixedCacheGivesTheSameAtEachStep_data()
    {
        QTest::addColumn<int>("form");
        QTest::newRow("with a mask and positions")
            << static_cast<int>(DecoderForm::WithMaskAndPositions);
        QTest::newRow("without") << static_cast<int>(DecoderForm::CountsByCache);
        QTest::newRow("merged") << static_cast<int>(DecoderForm::Merged);
    }

    void aFixedCacheGivesTheSameAtEachStep()
    {
        QFETCH(int, form);
        const Model source = smallDecoder(static_cast<DecoderForm>(form));
        const Revision fixed = checkedEdits(source, R"({"op": "fix_cache", "length": 7})");
        QVERIFY2(fixed.checks.at(0)->verdict() == Verdict::Same, fixed.checks[0]->reason.c_str());
        VERIFY_CONTAINS(portsOf(fixed.model), "present.0.key: float32[batch, 1, 7, 8]");
        const std::vector<double> expected = logitsOfSteps(source, 0);
        const std::vector<double> actual = logitsOfSteps(fixed.model, 7);
        QCOMPARE(actual.size(), expected.size());
        for (const auto [own, other] : std::views::zip(actual, expected))
            QVERIFY(std::abs(own - other) < 1e-4);
    }

    void aDecoderThatIgnoresItsMaskIsRefused()
    {
        const Model deaf = edited(
            smallDecoder(DecoderForm::WithMaskAndPositions),
            R"json({"op": "replace", "find": "y = Or (a, isLater)", "with": "f = Xor (a, a)  y = Xor (f, isLater)"})json");
        const Revision fixed = checkedEdits(deaf, R"({"op": "fix_cache", "length": 7})");
        QVERIFY2(fixed.refusal, fixed.checks.at(0)->reason.c_str());
    }

    void badLengthsAreRefused()
    {
        const Model decoder = smallDecoder(DecoderForm::CountsByCache);
        VERIFY_CONTAINS(errorOf(tryEdits(decoder, R"({"op": "fix_cache", "length": 1})")),
                        "longer than a step");
        VERIFY_CONTAINS(errorOf(tryEdits(patchEmbedding(4), R"({"op": "fix_cache", "length": 9})")),
                        "no cache of open length");
    }

    void bindOffersTheFixedCache()
    {
        const auto offers = [](const char* size) {
            const Revision bound =
                must(tryEdits(smallDecoder(DecoderForm::CountsByCache),
                              fmt::format(R"({{"op": "bind", "dims": {{"{}": 3}}}})", size)));
            return std::ranges::any_of(
                bound.notes, [](const std::string& note) { return note.contains("fix_cache"); });
        };
        QVERIFY(offers("past_sequence"));
        QVERIFY(!offers("batch"));
    }

    void attentionBecomesGrouped()
    {
        const Model decoder = smallDecoder(DecoderForm::WithMaskAndPositions);
        const Model single = edited(decoder, R"({"op": "bind", "dims": {"sequence": 1}})");
        const Revision fused = checkedEdits(single, R"({"op": "fuse_grouped_queries"})");
        QVERIFY2(fused.checks.at(0)->verdict() == Verdict::Same, fused.checks[0]->reason.c_str());
        VERIFY_CONTAINS(wiringOf(fused.model), "GroupQueryAttention");
        VERIFY_CONTAINS(errorOf(tryEdits(decoder, R"({"op": "fuse_grouped_queries"})")),
                        "bind the batch or the tokens to 1");
    }

    void pairingEachTokenWithEachPositionIsNoSureFix()
    {
        const Analysis analysis = analyse(modelFrom(R"(g (float[1,6,2] x) => (float[?,?,2] y)
        <float[1,3,2] positions = {1,2,3,4,5,6}> { y = Add (x, positions) })"));
        const Diagnosis diagnosis = diagnose(analysis, analysis.problems().front());
        QVERIFY(!diagnosis.fixes.empty());
        QVERIFY(std::ranges::none_of(diagnosis.fixes, &Fix::isSure));
    }

    void aPositionTableIsInterpolatedOnAGuess()
    {
        const Analysis analysis = analyse(patchEmbedding(6));
        const Diagnosis diagnosis = diagnose(analysis, analysis.problems().front());
        const auto fix = std::ranges::find_if(
            diagnosis.fixes, [](const Fix& each) { return each.title.contains("Interpolate"); });
        QVERIFY(fix != diagnosis.fixes.end() && !fix->isSure);
        QVERIFY(fix->title.ends_with("to 3x3 patches"));
        const Analysis mended = analyse(must(applyTogether(analysis.index(), fix->edits)).model);
        QVERIFY(!mended.hasErrors());
        // From torch.nn.functional.interpolate, with the mode "bicubic".
        const std::vector expected{9.0, -0.2604, 0.3264, 0.9132, 0.9132,
                                   1.5, 2.0868,  2.0868, 2.6736, 3.2604};
        const std::vector<double> table = must(
            realsOf(storedTensor(mended.index(), mended.index().findValue("positions_interpolated"))
                        .value()));
        QCOMPARE(table.size(), expected.size());
        for (const auto [own, other] : std::views::zip(table, expected))
            QVERIFY(std::abs(own - other) < 1e-4);
    }
};

FIXPOINT_SUITE(FixedSizesTest)
#include "fixed_sizes_test.moc"
