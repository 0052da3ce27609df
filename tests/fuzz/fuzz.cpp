#include "core/analysis/cost/profile.h"
#include "core/dim/parser.h"
#include "core/edit/declare.h"
#include "core/infer/analysis.h"
#include "core/io/arrays/image_file.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/sound_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/protobuf_text.h"
#include "core/ops/declared_operators.h"
#include "core/samples/setup_text.h"
#include "core/script/history.h"
#include "core/script/script.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "core/transform/replace.h"
#include "core/transform/target/target.h"

#include <cstdlib>
#include <fstream>
#include <map>
#include <ranges>

// libFuzzer's entry point. FIXPOINT_FUZZ names the parser to feed.

namespace {

using namespace fixpoint;

void check(bool holds)
{
    if (!holds)
        std::abort();
}

const Model& attention()
{
    static const Model model =
        loadModel(FIXPOINT_SOURCE_DIR "/resources/examples/broken_attention.onnxtxt").value();
    return model;
}

void inferAndWrite(const Model& model)
{
    if (const Result<std::string> bytes = modelBytes(withInferredTypes(analyse(model))))
        check(decodeModel(Bytes(*bytes), std::nullopt).has_value() || model.header->opsets.empty());
}

void fuzzModel(const std::string& input)
{
    if (const Result<Model> model = decodeModel(Bytes(input), std::nullopt))
        inferAndWrite(*model);
}

void fuzzSpelled(const std::string& input)
{
    const auto spelling = input.starts_with('{') ? ProtobufSpelling::Json : ProtobufSpelling::Text;
    if (const Result<Model> model = parseSpelledModel(input, spelling))
        inferAndWrite(*model);
}

void fuzzFormula(const std::string& input)
{
    const auto anyName = [](std::string_view name) {
        return std::optional(Dim::named(std::string(name)));
    };
    if (const std::optional<Dim> dim = parseFormula(input, anyName); dim && dim->isKnown())
        check(!toString(substitute(*dim, [](const Symbol&) { return Dim(1); })).empty());
}

void fuzzScript(const std::string& input)
{
    static const Model model =
        loadModel(FIXPOINT_SOURCE_DIR "/resources/examples/decoder_loop.onnxtxt").value();
    if (const auto revision = replayScript(model, input))
        inferAndWrite(revision->model);
}

void fuzzNpy(const std::string& input)
{
    if (const Result<Tensor> tensor = decodeNpy(Bytes(input)))
        check(!faultOf(*tensor) && typeWithContents(*tensor).dtype == tensor->dtype);
}

void fuzzOperators(const std::string& input)
{
    static const Model model = parseModelText(R"(<ir_version: 9, opset_import: ["" : 17, "our" : 1]>
        g (float[B,3,S] x, float[3] w) => (y) { y, m = our.Fold <k = 2> (x, w) })")
                                   .value();
    if (const Result<Registry> operators = withDeclaredOperators(builtInOperators(), input))
        check(analyse(model, {.operators = *operators}).siteCount() == 1);
    if (const Result<Target> target = parseTarget(input))
        check(unsupportedIn(analyse(model), *target).size() <= 4);
}

std::filesystem::path fileWith(std::string_view content, std::string_view name)
{
    static const TemporaryFolder folder;
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
}

/// All that an input can come from.
void fuzzInputs(const std::string& input)
{
    if (const Result<NpzContents> archive = loadNpz(fileWith(input, "in.npz")))
        check(std::ranges::none_of(archive->arrays | std::views::values,
                                   [](const Tensor& each) { return faultOf(each).has_value(); }));
    if (const Result<Image> image = loadImage(fileWith(input, "in.png")))
        check(resized(*image, 2, 2, ResizeFilter::Bicubic).pixels.size() == 12);
    check(loadSound(fileWith(input, "in.wav")).value_or(Sound{.rate = 1}).rate > 0);
    if (const Result<Tensor> typed = parseTensor(input, {DType::Float32, {0}}))
        check(!faultOf(*typed));
}

/// The first line names the file of a model's folder that has the rest.
void fuzzSetup(const std::string& input)
{
    static constexpr std::array names{
        "config.json",           "generation_config.json",   "genai_config.json",
        "tokenizer_config.json", "preprocessor_config.json", "model.fixpoint.json"};
    static const Model model =
        loadModel(fileWith(modelBytes(attention()).value(), "model.onnx")).value();
    const std::size_t end = std::min(input.find('\n'), input.size());
    if (!std::ranges::contains(names, input.substr(0, end)))
        return;
    const std::filesystem::path file = fileWith(input.substr(end), input.substr(0, end));
    if (const Result<Setup> setup = setupOf(model))
        check(!summaryOf(*setup).empty());
    std::filesystem::remove(file);
}

/// A rule is its three texts, with empty lines between them.
void fuzzPattern(const std::string& input)
{
    auto texts = std::ranges::to<std::vector<std::string>>(
        std::views::split(input, std::string_view("\n\n")));
    texts.resize(3);
    const Replace rule{.find = texts[0], .with = texts[1], .where = texts[2]};
    if (const auto applied = apply(ModelIndex(attention()), rule))
        inferAndWrite(applied->model);
}

void fuzzProfile(const std::string& input)
{
    if (const Result<Profile> profile = loadProfile(attention(), fileWith(input, "profile.json")))
        check(!profile->empty());
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    static const auto target =
        std::map<std::string, void (*)(const std::string&)>{
            {"model", fuzzModel},         {"formula", fuzzFormula}, {"script", fuzzScript},
            {"operators", fuzzOperators}, {"inputs", fuzzInputs},   {"pattern", fuzzPattern},
            {"profile", fuzzProfile},     {"npy", fuzzNpy},         {"spelled", fuzzSpelled},
            {"setup", fuzzSetup}}
            // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets the environment
            .at(std::getenv("FIXPOINT_FUZZ"));
    target({data, size});
    return 0;
}
