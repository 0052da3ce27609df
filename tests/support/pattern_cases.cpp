#include "tests/support/pattern_cases.h"

#include "tests/support/models.h"

#include <fmt/ranges.h>

namespace fixpoint::test {
namespace {

const char* const someConstants = R"(
    float[2,2,1,1] w = {1,-2,3,0.5}, float[2] a = {2,3}, float[2] b = {-1,0.5}, float[2,1,1] c = {4,-3},
    float[2,2] m = {1,-2,3,0.5}, float half = {0.5}, float one = {1}, float two = {2},
    float root = {1.4142135}, float tiny = {0.001}, int64 first = {0}, int64[1] at0 = {0},
    int64[1] at1 = {1}, int64[1] at2 = {2}, int64[1] last = {-1}, int64[8] pads = {0,0,1,0,0,0,2,1},
    bool yes = {1})";

std::string tiedEmbeddingNodes()
{
    std::vector<int> byRow;
    std::vector<int> byColumn;
    for (int place = 0; place < 7 * 40; ++place) {
        byRow.push_back(place);
        byColumn.push_back(place % 7 * 40 + place / 7);
    }
    return fmt::format("e = Constant <value = float[7,40] {{{}}}> () g = Gather (e, x) "
                       "t = Constant <value = float[40,7] {{{}}}> () y = MatMul (g, t)",
                       fmt::join(byRow, ","), fmt::join(byColumn, ","));
}

} // namespace

std::vector<PatternCase> patternCases()
{
    static const std::string tiedEmbedding = tiedEmbeddingNodes();
    const char* image = "float[N,2,3,3] x";
    const char* rows = "float[N,2] x";
    const char* cube = "float[N,S,2] x";
    return {
        {"remove unused", rows, "u = Abs (x) y = Neg (x)", "Neg"},
        {"push transpose", image,
         "t = Transpose <perm = [0,2,3,1]> (x) s = Add (t, a) r = Relu (s) j = Concat <axis = 3> "
         "(r, t) p = Pad (j, pads) y = Transpose <perm = [0,3,1,2]> (p)",
         "Add Relu Concat Pad"},
        {"dissolve sequence", rows,
         "n = Neg (x) s = SequenceConstruct (x, n) i = SequenceInsert (s, x, first) y = "
         "ConcatFromSequence <axis = 1> (i)",
         "Neg Concat"},
        {"evaluate constants", rows, "e = Erf (m) y = MatMul (x, e)", "MatMul"},
        {"inline decided branch", rows,
         "y = If (yes) <then_branch = t () => (p) { p = Abs (x) }, else_branch = e () => (q) { q = "
         "Neg (x) }>",
         "Abs"},
        {"fold known values", "float[3,2] x", "s = Size (x) f = Cast <to = 1> (s) y = Pow (x, f)",
         "Pow"},
        {"remove no-op", rows, "i = Identity (x) y = Neg (i)", "Neg"},
        {"fold reshape target", "float[N,2,S] x",
         "n = Shape <end = 1> (x) t = Concat <axis = 0> (n, last) y = Reshape (x, t)", "Reshape"},
        {"merge constants", rows,
         "k = Constant <value = float {2}> () p = Pow (x, two) y = Max (p, k)", "Pow Max"},
        {"merge duplicates", rows, "p = Abs (x) q = Abs (x) y = Mul (p, q)", "Abs Mul"},
        {"fold expand target", "float[N,1] x",
         "n = Shape <end = 1> (x) t = Concat <axis = 0> (n, at2) y = Expand (x, t)", "Expand"},
        {"share sizes", cube,
         "s = Shape (x) p = ConstantOfShape (s) r = Relu (x) t = Shape (r) q = Expand (one, t) y = "
         "Add (p, q)",
         "Shape ConstantOfShape Expand Add"},
        {"merge transposes", cube,
         "t = Transpose <perm = [1,0,2]> (x) y = Transpose <perm = [0,2,1]> (t)", "Transpose"},
        {"merge reshapes", cube, "u = Unsqueeze (x, at0) y = Unsqueeze (u, last)", "Unsqueeze"},
        {"merge casts", rows, "d = Cast <to = 11> (x) f = Cast <to = 1> (d) y = Neg (f)", "Neg"},
        {"merge slices", cube, "s = Slice (x, at0, at1, at1) y = Slice (s, at1, at2, last)",
         "Slice"},
        {"merge concats", rows,
         "p = Concat <axis = 1> (x, x) n = Neg (x) y = Concat <axis = -1> (n, p)", "Neg Concat"},
        {"pick one row", cube, "s = Slice (x, at1, at2, at2) y = Squeeze (s, at2)", "Gather"},
        {"drop decided where", rows, "n = Neg (x) y = Where (yes, n, x)", "Neg"},
        {"fuse layer normalization", cube,
         "u = ReduceMean <axes = [-1]> (x) d = Sub (x, u) p = Pow (d, two) v = ReduceMean <axes = "
         "[-1]> (p) "
         "e = Add (v, tiny) r = Sqrt (e) n = Div (d, r) y = Mul (n, a)",
         "LayerNormalization"},
        {"fuse normalization bias", cube, "n = LayerNormalization (x, a) y = Add (b, n)",
         "LayerNormalization"},
        {"fuse gelu", rows,
         "d = Div (x, root) e = Erf (d) s = Add (e, one) p = Mul (x, s) y = Mul (p, half)", "Gelu",
         20},
        {"fuse rms normalization", cube,
         "p = Mul (x, x) v = ReduceMean (p, last) e = Add (v, tiny) r = Sqrt (e) i = Reciprocal "
         "(r) "
         "n = Mul (x, i) y = Mul (a, n)",
         "RMSNormalization", 23},
        {"fuse attention", "float[N,2,S,4] x, float[N,2,S,4] k, float[N,1,S,S] bias",
         "t = Transpose <perm = [0,1,3,2]> (k) p = MatMul (x, t) d = Div (p, root) s = Add (d, "
         "bias) "
         "n = Softmax (s) y = MatMul (n, k)",
         "Attention", 23},
        {"fuse attention", "float[N,2,S,4] x, float[N,2,4,S] k, float[N,1,S,S] bias",
         "q = Mul (half, x) t = Mul (k, half) p = MatMul (q, t) s = Add (bias, p) n = Softmax (s) "
         "i = IsNaN (n) z = Sub (one, one) g = Where (i, z, n) y = MatMul (g, x)",
         "Transpose Attention ReduceMax Equal Where", 23},
        {"group heads", "float[1,4,S,4] x, float[1,2,S,4] k",
         "u = Unsqueeze (k, at2) twice = Constant <value_ints = [2,1,1]> () e = Expand (u, twice) "
         "all = Constant <value_ints = [1,4,-1,4]> () r = Reshape (e, all) "
         "t = Transpose <perm = [0,1,3,2]> (r) p = MatMul (x, t) n = Softmax (p) y = MatMul (n, r)",
         "Attention", 23},
        {"unfold transpose", "float[2,3,4,5] x",
         "three = Constant <value_ints = [6,4,5]> () four = Constant <value_ints = [2,3,5,4]> () "
         "f = Reshape (x, three) t = Transpose <perm = [0,2,1]> (f) r = Reshape (t, four) y = "
         "Softmax (r)",
         "Transpose Softmax"},
        {"fuse rotary embedding", "float[N,2,S,4] x, float[N,S,2] angles",
         "t = Concat <axis = -1> (angles, angles) co = Cos (t) si = Sin (t) cu = Unsqueeze (co, "
         "at1) "
         "su = Unsqueeze (si, at1) end = Constant <value_ints = [9]> () l = Slice (x, at0, at2, "
         "last) "
         "h = Slice (x, at2, end, last) n = Neg (h) r = Concat <axis = 3> (n, l) p = Mul (x, cu) "
         "q = Mul (su, r) s = Add (p, q) y = Softmax (s)",
         "Cos Sin RotaryEmbedding Softmax", 23},
        {"remove neutral operation", rows,
         "n = Neg (x) z = Sub (one, one) s = Add (z, n) p = Mul (one, s) y = Pow (p, one)", "Neg"},
        {"merge weights", "int64[N] x", tiedEmbedding.c_str(), "Gather Transpose MatMul"},
        {"fold batch normalization", image,
         "v = Conv (x, w) y = BatchNormalization (v, a, b, b, a)", "Conv"},
        {"fold batch normalization", "float[N,2,3,3] x",
         "v = ConvTranspose <group = 2> (x, w) k = Concat <axis = 0> (a, b) s = Abs (k) "
         "y = BatchNormalization (v, k, k, k, s)",
         "ConvTranspose"},
        {"fold scale or bias", image, "v = Conv (x, w, a) s = Mul (c, v) y = Sub (s, c)", "Conv"},
        {"fold factor", cube, "p = MatMul (x, m) s = Add (p, b) t = Transpose (s) y = Div (t, two)",
         "MatMul Add Transpose"},
        {"fold padding", image, "p = Pad (x, pads) y = Conv (p, w)", "Conv"},
        {"make gemm", rows, "p = MatMul (x, m) s = Add (b, p) y = Mul (s, a)", "Gemm"},
        // What only looks like a match.
        {"", rows, "z = Sub (one, one) s = Add (x, z) t = Tanh (s) y = Div (two, t)",
         "Add Tanh Div"},
        {"", rows, "z = Sub (one, one) s = Add (x, z) y = Reciprocal (s)", "Add Reciprocal"},
        {"", "float[2,3,4,5] x",
         "three = Constant <value_ints = [2,12,5]> () four = Constant <value_ints = [2,3,5,4]> () "
         "f = Reshape (x, three) t = Transpose <perm = [0,2,1]> (f) r = Reshape (t, four) y = "
         "Softmax (r)",
         "Reshape Transpose Reshape Softmax"},
        {"", "float[1,4,3,4] x, float[1,2,3,4] k",
         "u = Unsqueeze (k, at1) twice = Constant <value_ints = [2,1,1,1]> () e = Expand (u, "
         "twice) "
         "all = Constant <value_ints = [1,4,3,4]> () r = Reshape (e, all) "
         "y = Attention <scale = 0.5> (x, r, r)",
         "Unsqueeze Expand Reshape Attention", 23},
        {"", image, "v = Conv (x, w) s = Mul (v, c) y = Max (s, v)", "Conv Mul Max"},
        {"", "float[N,2,2,2] x", "v = Conv (x, w) y = Mul (v, a)", "Conv Mul"},
        {"", image, "v = Conv (x, w) y = Div (c, v)", "Conv Div"},
        {"", image, "p = Pad (x, pads, one) y = Conv (p, w)", "Pad Conv"},
        {"", rows, "i = Cast <to = 6> (x) y = Cast <to = 1> (i)", "Cast Cast"},
        {"", "float[N,2,2] x",
         "u = ReduceMean <axes = [1]> (x) d = Sub (x, u) p = Pow (d, two) "
         "v = ReduceMean <axes = [1]> (p) e = Add (v, tiny) r = Sqrt (e) n = Div (d, r) y = Mul "
         "(n, a)",
         "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul"},
    };
}

std::string graphOfCase(const PatternCase& each)
{
    return fmt::format("g ({}) => (y) <{}> {{ {} }}", each.inputs, someConstants, each.nodes);
}

Model modelOfCase(const PatternCase& each)
{
    return modelFrom(graphOfCase(each), each.opset);
}

} // namespace fixpoint::test
