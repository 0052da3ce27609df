#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ShapesTest : public QObject {
    Q_OBJECT

private slots:
    void reshaping_data()
    {
        addRuleColumns();
        addRule("Shape clamps its range", 15, "(float[N,3,W] x)",
                "y = Shape <start = -2, end = 9> (x)", "y: int64[2] = [3, W]");
        addRule("0 copies and -1 takes the rest", 17, "(float[B,S,12] x) <int64[3] t = {0, -1, 4}>",
                "y = Reshape (x, t)", "y: float32[B, 3*S, 4]");
        addRule("an axis without a name cancels", 17, "(float[?,12] x) <int64[3] t = {0, -1, 4}>",
                "y = Reshape (x, t)", "y: float32[x:0, 3, 4]");
        addRule("-1 must divide", 17, "(float[N] x) <int64[2] t = {-1, 4}>", "y = Reshape (x, t)",
                "y: float32[N//4, 4]; requires N % 4 == 0");
        addRule("one unknown entry follows from the rest", 17,
                "(float[N,8] x, int64[1] u) <int64[1] k = {4}>",
                "t = Concat <axis = 0> (u, k) y = Reshape (x, t)", "y: float32[2*N, 4]");
        addRule("an empty cache copies a size", 17, "(float[2,past] x) <int64[2] i = {1, 0}>",
                "s = Shape (x) t = Gather (s, i) y = Reshape (x, t)", "y: float32[past, 2]");
        addRule("allowzero", 17, "(float[0,3] x) <int64[2] t = {3, 0}>",
                "y = Reshape <allowzero = 1> (x, t)", "y: float32[3, 0]");
        addRule("the target as an attribute", 4, "(float[2,3] x)",
                "y = Reshape <shape = [3, -1]> (x)", "y: float32[3, 2]");
        addRule("the counts differ", 17, "(float[4,6] x) <int64[2] t = {1, 6}>",
                "y = Reshape (x, t)",
                "error: Reshape with output 'y': the number of elements of the input [4, 6] is 24, "
                "but must equal that of the target shape [1, 6], which is 6");
        addRule("a scalar is no target", 17, "(float[4] x) <int64 t = {4}>", "y = Reshape (x, t)",
                "error: Reshape with output 'y': input 1 (shape) has rank 0, as int64[], but must "
                "have rank 1");
        addRule("-1 beside an empty axis", 17, "(float[0,4] x) <int64[2] t = {0, -1}>",
                "y = Reshape (x, t)",
                "error: Reshape with output 'y': the target shape [0, -1] has a -1 beside an empty "
                "axis, so any size would fit");
        addRule("two -1", 17, "(float[4,6] x) <int64[2] t = {-1, -1}>", "y = Reshape (x, t)",
                "error: Reshape with output 'y': the target shape [-1, -1] has more than one -1");
        addRule("Flatten", 17, "(float[N,3,W] x)", "y = Flatten <axis = -1> (x)",
                "y: float32[3*N, W]");
        addRule("Squeeze of all ones", 17, "(float[1,3,1] x)", "y = Squeeze (x)", "y: float32[3]");
        addRule("a name may be 1", 17, "(float[N,1] x)", "y = Squeeze (x)", "y: float32[...]");
        addRule(
            "Squeeze needs a 1", 11, "(float[N,3] x)", "y = Squeeze <axes = [1]> (x)",
            "error: Squeeze with output 'y': the squeezed axis 1 of [N, 3] is 3, but must equal 1");
        addRule("Unsqueeze counts in the output", 17, "(float[N,3] x) <int64[2] a = {-1, 0}>",
                "y = Unsqueeze (x, a)", "y: float32[1, N, 3, 1]");
        addRule("Unsqueeze takes a scalar axis", 17, "(float[N] x) <int64 a = {0}>",
                "y = Unsqueeze (x, a)", "y: float32[1, N]");
    }

    void reshaping() { checkRule(); }

    void slicing_data()
    {
        addRuleColumns();
        addRule("a head", 9, "(float[S] x)", "y = Slice <starts = [0], ends = [10]> (x)",
                "y: float32[min(S, 10)]");
        addRule("a tail", 17,
                "(float[S] x) <int64[1] a = {-3}, int64[1] b = {9223372036854775807}>",
                "y = Slice (x, a, b)", "y: float32[min(S, 3)]");
        addRule("every second", 17,
                "(float[S] x) <int64[1] a = {1}, int64[1] b = {9223372036854775807}, int64[1] c = "
                "{0}, int64[1] d = {2}>",
                "y = Slice (x, a, b, c, d)", "y: float32[S//2]");
        addRule("backwards", 17,
                "(float[A,B,C] x) <int64[1] a = {-1}, int64[1] b = {-9223372036854775807}, "
                "int64[1] c = {0}, int64[1] d = {-1}>",
                "s = Shape (x) y = Slice (s, a, b, c, d)", "y: int64[3] = [C, B, A]");
        addRule("unknown bounds keep other axes", 17,
                "(float[N,S] x, int64[1] a) <int64[1] c = {1}>", "y = Slice (x, a, a, c)",
                "y: float32[N, y:1]");
        addRule("a step of 0", 17, "(float[S] x) <int64[1] a = {0}>", "y = Slice (x, a, a, a, a)",
                "error: Slice with output 'y': a step is 0, but must be positive or negative");
        addRule("too few ends", 17, "(float[N,S] x) <int64[2] a = {0, 0}, int64[1] b = {1}>",
                "y = Slice (x, a, b)",
                "error: Slice with output 'y': ends has length 1, but must have length 2: that of "
                "starts");
        addRule("Split in halves", 13, "(float[N] x)", "a, b = Split (x)",
                "a: float32[N//2]; b: float32[N//2]; requires N % 2 == 0");
        addRule("Split with a short last part", 18, "(float[N] x)",
                "a, b = Split <num_outputs = 2> (x)", "a: float32[(N + 1)//2]; b: float32[N//2]");
        addRule("Split of a shape", 11, "(float[A,B,C] x)",
                "s = Shape (x) a, b = Split <split = [1, 2]> (s)",
                "a: int64[1] = [A]; b: int64[2] = [B, C]");
        addRule("Split must add up", 13, "(float[7] x) <int64[2] p = {2, 4}>",
                "a, b = Split (x, p)",
                "error: Split with output 'a': the sum of split [2, 4] is 6, but must equal axis 0 "
                "of input 0 (input), which is 7");
        addRule("Concat adds", 17, "(float[B,P] a, float[B,S] b)", "y = Concat <axis = -1> (a, b)",
                "y: float32[B, P + S]");
        addRule("Concat needs equal sides", 17, "(float[2,13] a, float[2,14] b)",
                "y = Concat <axis = 0> (a, b)",
                "error: Concat with output 'y': axis 1 of input 0 is 13, but must equal axis 1 of "
                "input 1, which is 14");
        addRule("Pad of some axes", 18, "(float[N,H] x) <int64[2] p = {1, 2}, int64[1] a = {-1}>",
                "y = Pad (x, p, , a)", "y: float32[N, H + 3]");
        addRule("Pad of a shape", 17, "(float[N] x) <int64[2] p = {1, 0}>",
                "s = Shape (x) y = Pad (s, p)", "y: int64[2] = [0, N]");
        addRule("Pad crops too much", 2, "(float[3] x)", "y = Pad <pads = [-2, -2]> (x)",
                "error: Pad with output 'y': the padded axis 0 is -1, but must be at least 0");
        addRule("CenterCropPad", 18, "(float[H,W,3] x) <int64[1] s = {8}>",
                "y = CenterCropPad <axes = [1]> (x, s)", "y: float32[H, 8, 3]");
    }

    void slicing() { checkRule(); }

    void rearranging_data()
    {
        addRuleColumns();
        addRule("Transpose of a table", 17,
                "(float[A,B,C,D] x) <int64[2] t = {2, 2}, int64[1] f = {-1}>",
                "s = Shape (x) m = Reshape (s, t) p = Transpose (m) y = Reshape (p, f)",
                "y: int64[4] = [A, C, B, D]");
        addRule("perm names each axis once", 17, "(float[2,3] x)",
                "y = Transpose <perm = [1, 1]> (x)",
                "error: Transpose with output 'y': the axes [1, 1] name axis 1 twice");
        addRule("Expand goes both ways", 17, "(float[N,1] x) <int64[3] t = {2, 1, 4}>",
                "y = Expand (x, t)", "y: float32[2, N, 4]");
        addRule("Tile", 17, "(float[N,3] x) <int64[2] r = {2, 0}>", "y = Tile (x, r)",
                "y: float32[2*N, 0]");
        addRule("Tile of a shape", 17, "(float[A,B] x) <int64[1] r = {2}>",
                "s = Shape (x) y = Tile (s, r)", "y: int64[4] = [A, B, A, B]");
        addRule("DepthToSpace", 17, "(float[N,C,H,W] x)", "y = DepthToSpace <blocksize = 2> (x)",
                "y: float32[N, C//4, 2*H, 2*W]; requires C % 4 == 0");
        addRule("SpaceToDepth must divide", 17, "(float[1,3,7,8] x)",
                "y = SpaceToDepth <blocksize = 2> (x)",
                "error: SpaceToDepth with output 'y': the height is 7, but must be a multiple of "
                "blocksize, which is 2");
        addRule("Trilu", 17, "(float[N,N] x)", "y = Trilu (x)", "y: float32[N, N]");
        addRule("ReverseSequence", 17, "(float[T,4] x, int64[B] n)", "y = ReverseSequence (x, n)",
                "y: float32[T, 4]; requires B == 4");
    }

    void rearranging() { checkRule(); }
};

FIXPOINT_SUITE(ShapesTest)
#include "shapes_test.moc"
