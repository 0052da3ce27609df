#include "tests/support/numbers.h"

#include "tests/support/models.h"

#include <fmt/format.h>

namespace fixpoint::test {

Model twoLayers(bool isQuantised)
{
    if (!isQuantised)
        return modelFrom(R"(g (float[16,2] x) => (float[16,2] y)
            <float[2,2] v = {0.5, -0.25, 0.3, 0.8}, float[2,2] w = {0.4, 0.6, -0.7, 0.2}> {
            [fine] p = MatMul (x, v)  hidden = Relu (p)  [coarse] y = MatMul (hidden, w) })");
    return modelFrom(R"(g (float[16,2] x) => (float[16,2] y)
        <int8[2,2] v8 = {50, -25, 30, 80}, int8[2,2] w8 = {1, 1, -1, 0}, float small = {0.01},
         float step = {0.02}, float large = {0.5}, uint8 zero = {0}> {
        v = DequantizeLinear (v8, small)  w = DequantizeLinear (w8, large)
        [fine] hidden = MatMul (x, v)  q = QuantizeLinear (hidden, step, zero)
        d = DequantizeLinear (q, step, zero)  [coarse] y = MatMul (d, w) })");
}

Model attention(bool usesMask)
{
    return modelFrom(fmt::format(R"(g (float[2,6] scores, int64[2,6] mask) => (float[2,6] y)
        <float one = {{1}}, float low = {{-10000}}> {{
        m = Cast <to = 1> (mask)  hidden = Sub (one, m)  bias = Mul (hidden, low)  t = Tanh (scores)
        masked = Add (t, bias)  [weigh] p = Softmax ({})  y = Sqrt (p) }})",
                                 usesMask ? "masked" : "t"));
}

Model overflowing()
{
    return modelFrom(R"(g (float[64] x) => (float[64] y) <float large = {400}> {
        a = Mul (x, large)  [grow] b = Mul (a, large)  c = Div (b, large)  d = Div (c, large)
        y = Tanh (d) })");
}

Model failingChain(int length, int faulty)
{
    std::string nodes;
    for (int node = 0; node < length; ++node) {
        if (node + 1 == faulty)
            nodes += fmt::format("rows = Cast <to = 7> (x{0})  x{1} = Abs (x{0}) ", node, node + 1);
        else if (node == faulty)
            nodes += fmt::format("[pick] x{} = Gather (x{}, rows) ", node + 1, node);
        else
            nodes += fmt::format("x{} = Add (x{}, one) ", node + 1, node);
    }
    return modelFrom(fmt::format("g (float[3] x0) => (float[3] x{}) <float one = {{1}}> {{ {} }}",
                                 length, nodes));
}

} // namespace fixpoint::test
