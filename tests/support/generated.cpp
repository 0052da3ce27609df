#include "tests/support/generated.h"

#include "tests/support/models.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <ranges>

namespace fixpoint::test {
namespace {

// "#" stands for the layer's number, and "@" for the path of its module.
constexpr std::string_view layer = R"(
    ["@/norm/LayerNormalization"] n# = LayerNormalization (h#, gain)
    ["@/attention/Shape"] s# = Shape (n#)
    ["@/attention/Constant"] i# = Constant <value_ints = [0, 1]> ()
    ["@/attention/Gather"] g# = Gather (s#, i#)
    ["@/attention/Constant_1"] c# = Constant <value_ints = [2, 2]> ()
    ["@/attention/Concat"] t# = Concat <axis = 0> (g#, c#)
    ["@/attention/query/MatMul"] q# = MatMul (n#, weight)
    ["@/attention/query/Add"] qb# = Add (q#, gain)
    ["@/attention/Reshape"] qr# = Reshape (qb#, t#)
    ["@/attention/Transpose"] qt# = Transpose <perm = [0, 2, 1, 3]> (qr#)
    ["@/attention/key/MatMul"] k# = MatMul (n#, weight)
    ["@/attention/key/Add"] kb# = Add (k#, gain)
    ["@/attention/Reshape_1"] kr# = Reshape (kb#, t#)
    ["@/attention/Transpose_1"] kt# = Transpose <perm = [0, 2, 1, 3]> (kr#)
    ["@/attention/Concat_1"] present# = Concat <axis = 2> (past#, kt#)
    ["@/attention/Transpose_2"] kk# = Transpose <perm = [0, 1, 3, 2]> (present#)
    ["@/attention/MatMul"] a# = MatMul (qt#, kk#)
    ["@/attention/Add"] am# = Add (a#, bias)
    ["@/attention/Softmax"] p# = Softmax <axis = -1> (am#)
    ["@/attention/MatMul_1"] o# = MatMul (p#, present#)
    ["@/attention/Transpose_3"] ot# = Transpose <perm = [0, 2, 1, 3]> (o#)
    ["@/attention/Reshape_2"] om# = Reshape (ot#, s#)
    ["@/Add"] r# = Add (h#, om#)
    ["@/mlp/MatMul"] m# = MatMul (r#, weight)
    ["@/mlp/Relu"] ma# = Relu (m#)
    ["@/Add_1"] h$ = Add (r#, ma#))";
constexpr std::size_t nodesPerLayer = 26;

} // namespace

Model generatedTransformer(std::size_t nodes)
{
    const std::size_t layers = std::max<std::size_t>(nodes / nodesPerLayer, 1);
    std::string inputs;
    std::string outputs;
    std::string body;
    for (std::size_t number = 0; number < layers; ++number) {
        inputs += fmt::format(", float[batch, 2, past, 2] past{}", number);
        outputs += fmt::format(R"(, float[batch, 2, "past + sequence", 2] present{})", number);
        body += absl::StrReplaceAll(layer, {{"#", std::to_string(number)},
                                            {"$", std::to_string(number + 1)},
                                            {"@", fmt::format("/model/layers.{}", number)}});
    }
    return modelFrom(fmt::format(
        R"(g (float[batch, sequence, 4] x, float[batch, 1, 1, "past + sequence"] mask{}) => (float[batch, sequence, 4] h{}{})
           <float[4] gain = {{1, 1, 1, 1}}, float[4, 4] weight = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}>
           {{ ["/model/Tanh"] h0 = Tanh (x) ["/model/Neg"] bias = Neg (mask) {} }})",
        inputs, layers, outputs, body));
}

std::string numbered(std::size_t count, std::string_view text)
{
    std::string result;
    for (const auto [position, piece] : std::views::split(text, '|') | std::views::enumerate) {
        const std::string_view part(piece);
        if (position % 2 == 0) {
            result += absl::StrReplaceAll(part, {{"$", std::to_string(count)}});
            continue;
        }
        for (std::size_t number = 0; number < count; ++number) {
            result += ' ' + absl::StrReplaceAll(part, {{"#", std::to_string(number)},
                                                       {"$", std::to_string(number + 1)}});
        }
        if (result.ends_with(','))
            result.pop_back();
    }
    return result;
}

Model gatedLayers(int count)
{
    return modelFrom(numbered(count, R"(g (float[B,2] x0, |float[P,2] past#,|)
        => (float[B,2] y, |float[T,2] present#,|) <|float[2,2] w# = {1, -0.#, 0.5, #},|> {
        |["/layers.#/MatMul"] p# = MatMul (x#, w#)  ["/layers.#/Sigmoid"] s# = Sigmoid (p#)
         ["/layers.#/Mul"] g# = Mul (s#, p#)  ["/layers.#/Concat"] present# = Concat <axis = 0> (past#, g#)
         ["/layers.#/Add"] x$ = Add (x#, g#)|  ["/head/Tanh"] y = Tanh (x$) })"));
}

} // namespace fixpoint::test
