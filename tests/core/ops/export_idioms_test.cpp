#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

/// The ways in which exporters spell sizes over several nodes.
class ExportIdiomsTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        // The nodes follow those that make the positions p, from P up to P + S.
        const auto addPositionsRule = [](const char* title, const std::string& nodes,
                                         const char* expected) {
            const std::string positions =
                "s = Shape (x) a = Gather (s, zero) n = Gather (s, one) b = Add (a, n)"
                " p = Range (a, b, one) ";
            addRule(title, 17,
                    "(float[P,S] x) <int64 zero = {0}, int64 one = {1}, int64 two = {2},"
                    " int64[1] last = {-1}, int64[1] far = {9223372036854775807}>",
                    (positions + nodes).c_str(), expected);
        };
        addPositionsRule("the first position", "y = Gather (p, zero)", "y: int64[] = P");
        addPositionsRule("the last position gives a length",
                         "l = Gather (p, last) k = Add (l, one) y = ConstantOfShape (k)",
                         "y: float32[P + S]");
        addPositionsRule("a slice of the positions", "y = Slice (p, last, far)",
                         "y: int64[1] = [P + S - 1]");
        addPositionsRule("the greatest position",
                         "u = Unsqueeze (p, last) c = Cast <to = 7> (u)"
                         " y = ReduceMax <keepdims = 0> (c)",
                         "y: int64[] = P + S - 1");
        addPositionsRule("scaled positions",
                         "m = Mul (p, two) d = Sub (one, m) y = ReduceMin <keepdims = 0> (d)",
                         "y: int64[] = 3 - 2*P - 2*S");
        addPositionsRule("a product of positions is not followed",
                         "m = Mul (p, p) y = ReduceMax <keepdims = 0> (m)", "y: int64[]");
        addRule("counting with NonZero", 9, "(float[S] x)",
                "s = Shape (x) o = ConstantOfShape <value = int64[1] {1}> (s) y = NonZero (o)",
                "y: int64[1, S]");
        addRule("splitting by a list of ones", 17, "(float[S,8] x) <int64 i = {0}>",
                "s = Shape <end = 1> (x) o = ConstantOfShape <value = int64[1] {1}> (s)"
                " q = SplitToSequence (x, o) y = ConcatFromSequence <axis = 1> (q)",
                "y: float32[1, 8*S]");
        addRule("roll", 17,
                "(float[S] x) <int64[1] z = {0}, int64[1] k = {-3}, int64[1] far = {9999999999}>",
                "a = Slice (x, k, far) b = Slice (x, z, k) y = Concat <axis = 0> (a, b)",
                "y: float32[S]");
        addRule("a float minimum by Where", 17, "(float[S] x) <float k = {8}>",
                "s = Shape (x) f = Cast <to = 1> (s) c = Greater (f, k) m = Where (c, k, f)"
                " y = Cast <to = 7> (m)",
                "y: int64[1] = [min(S, 8)]");
        addRule("a mask over the new positions", 17,
                "(float[S] x, float[P] past, float[T] all) <int64 one = {1}>",
                "p = Size (past) t = Size (all) r = Range (p, t, one) f = Cast <to = 1> (r)"
                " y = Mul (x, f)",
                "y: float32[max(T - P, S)]; requires S broadcasts with max(T - P, 0); "
                "requires T >= P + 1");
        addRule("an image scaled to a least size", 17,
                "(float[H,W] x) <float k = {800}, int64[2] t = {2,1}>",
                "s = Shape (x) f = Cast <to = 1> (s) m = ReduceMin (f) r = Reciprocal (m)"
                " c = Mul (r, k) p = Mul (f, c) n = Cast <to = 7> (p) z = Resize (x, , , n)"
                " y = Tile (z, t)",
                "y: float32[2*\"z:0\", z:1]");
        addRule("centring audio frames", 17, "(float[B,L] x) <int64[4] p = {0,200,0,200}>",
                R"(y = Pad <mode = "reflect"> (x, p))",
                "y: float32[B, L + 400]; requires L >= 201");
        addRule("no edge to repeat", 17, "(float[0] x) <int64[2] p = {0,1}>",
                R"(y = Pad <mode = "edge"> (x, p))",
                "error: Pad with output 'y': axis 0 of input 0 (data) is empty, so mode edge has "
                "nothing to copy");
        addRule("scatter_reduce before its opset", 16, "(float[N] x, int64[K] i, float[K] u)",
                R"(y = ScatterElements <reduction = "max"> (x, i, u))", "y: float32[N]");
        addRule("Einsum over batches of two ranks", 17, "(float[B,2,3] a, float[N,B,3,4] b)",
                R"(y = Einsum <equation = "...ij,...jk"> (a, b))",
                "error: Einsum with output 'y': '...' stands for [N, B] in input 1 and "
                "for [B] before it, but they must be as many");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(ExportIdiomsTest)
#include "export_idioms_test.moc"
