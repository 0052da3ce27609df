#include "core/dim/parser.h"
#include "core/edit/declare.h"
#include "core/infer/analysis.h"
#include "core/io/arrays/tensor_file.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/ops/declared_operators.h"
#include "core/script/history.h"
#include "core/script/script.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/target/target.h"

#include <cstdlib>
#include <map>

// libFuzzer's entry point. FIXPOINT_FUZZ names the parser to feed.

namespace {

using namespace fixpoint;

void check(bool holds)
{
    if (!holds)
        std::abort();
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

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    static const auto target = std::map<std::string, void (*)(const std::string&)>{
        {"model", fuzzModel},
        {"formula", fuzzFormula},
        {"script", fuzzScript},
        {"operators", fuzzOperators},
        {"npy", fuzzNpy}}.at(std::getenv("FIXPOINT_FUZZ"));
    target({data, size});
    return 0;
}
