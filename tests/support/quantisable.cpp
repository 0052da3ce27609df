#include "tests/support/quantisable.h"

#include "core/infer/analysis.h"
#include "core/io/arrays/npz_file.h"
#include "core/run/sample_inputs.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"

#include <fmt/ranges.h>

#include <random>

namespace fixpoint::test {
namespace {

std::vector<float> seededWeights(std::size_t count, unsigned seed, float deviation)
{
    std::mt19937 random(seed);
    std::normal_distribution<float> normal(0, deviation);
    std::vector<float> numbers(count);
    std::ranges::generate(numbers, [&] { return normal(random); });
    return numbers;
}

std::string listed(const std::vector<float>& numbers)
{
    return fmt::format("{{{:.6f}}}", fmt::join(numbers, ", "));
}

std::string weightsText(std::size_t count, unsigned seed, float deviation = 0.15F)
{
    return listed(seededWeights(count, seed, deviation));
}

} // namespace

Model perceptronWithOutliers(unsigned seed)
{
    constexpr std::size_t width = 64;
    std::vector<float> gains(width, 1);
    std::vector<float> second = seededWeights(width * width, seed + 1, 0.15F);
    for (const std::size_t channel : {3, 17, 40}) {
        gains[channel] = 60;
        for (float& weight : std::span(second).subspan(channel * width, width))
            weight /= 30;
    }
    return modelFrom(fmt::format(R"(g (float[32,64] x) => (float[32,32] y)
        <float[64,64] u = {}, float[64] gains = {}, float[64,64] v = {}, float[32,64] w = {}, float[32] b = {}> {{
        [first] p = MatMul (x, u)  t = Tanh (p)  s = Mul (t, gains)  [second] q = MatMul (s, v)  r = Relu (q)
        [head] y = Gemm <transB = 1> (r, w, b) }})",
                                 weightsText(width * width, seed), listed(gains), listed(second),
                                 weightsText(32 * width, seed + 2), weightsText(32, seed + 3)));
}

Model residualNet()
{
    return modelFrom(fmt::format(R"(g (float[1,4,12,12] x) => (float[1,16] y)
        <float[16,4,3,3] a = {}, float[16] bias = {}, float[16,4,3,3] b = {}, float[16,16,1,1] c = {}, float[16,16,3,3] d = {}, float[16,16] w = {}> {{
        [stem] p = Conv <pads = [1,1,1,1]> (x, a, bias)  r = Relu (p)  m = MaxPool <kernel_shape = [2,2], strides = [2,2]> (r)
        [grouped] g = Conv <pads = [1,1,1,1], group = 4> (m, b)  h = Relu (g)  [point] k = Conv (h, c, bias)
        sum = Add (k, m)  s = Relu (sum)  [last] l = Conv (s, d)  mean = GlobalAveragePool (l)  f = Flatten (mean)
        [head] y = MatMul (f, w) }})",
                                 weightsText(576, 1), weightsText(16, 2), weightsText(576, 3),
                                 weightsText(256, 4), weightsText(2304, 5), weightsText(256, 6)));
}

Model tiedDecoder()
{
    constexpr std::size_t tokens = 96;
    constexpr std::size_t width = 64;
    const std::vector<float> table = seededWeights(tokens * width, 1, 0.3F);
    std::vector<float> turned(table.size());
    for (std::size_t place = 0; place < table.size(); ++place)
        turned[place % width * tokens + place / width] = table[place];
    return modelFrom(fmt::format(
        R"(g (int64[1,S] input_ids, float[1,P,64] "past_key_values.0.key") => (float[1,S,96] logits, float[1,T,64] "present.0.key")
        <float[96,64] table = {}, float[64,64] v = {}, float[64,96] turned = {}> {{
        [embed] e = Gather (table, input_ids)  [mix] k = MatMul (e, v)  "present.0.key" = Concat <axis = 1> ("past_key_values.0.key", k)
        t = Tanh (k)  [head] logits = MatMul (t, turned) }})",
        listed(table), weightsText(width * width, 2, 0.3F), listed(turned)));
}

std::filesystem::path writeRandomSamples(const std::filesystem::path& folder, const Model& model)
{
    constexpr SampleStyle style{SampleStyle::Sizes::Long, SampleStyle::Fill::Plain};
    std::filesystem::create_directories(folder);
    const TypedGraph types =
        Inferencer().types(model, {.bindings = must(sampleSizes(model, {}, {}, style))});
    for (std::uint64_t seed = 0; seed < 12; ++seed)
        must(saveNpz(must(sampleInputs(types, {}, seed, style)),
                     folder / fmt::format("{:02}.npz", seed), {}));
    return folder;
}

} // namespace fixpoint::test
