#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ElementwiseTest : public QObject {
    Q_OBJECT

private slots:
    void functions_data()
    {
        addRuleColumns();
        addRule("a function keeps the shape", 17, "(float[N,3] x)", "y = Tanh (x)",
                "y: float32[N, 3]");
        addRule("IsNaN gives bools", 17, "(float[N] x)", "y = IsNaN (x)", "y: bool[N]");
        addRule("Dropout has a mask", 17, "(float[N,3] x)", "y, m = Dropout (x)",
                "y: float32[N, 3]; m: bool[N, 3]");
        addRule("an early mask has the data's type", 7, "(float[N] x)", "y, m = Dropout (x)",
                "y: float32[N]; m: float32[N]");
        addRule("Softmax checks its axis", 13, "(float[N,3] x)", "y = Softmax <axis = 2> (x)",
                "error: Softmax with output 'y': axis is 2, but must be from -2 to 1 for rank 2");
        addRule("PRelu broadcasts", 16, "(float[N,1] x, float[3] a)", "y = PRelu (x, a)",
                "y: float32[N, 3]");
        addRule("Clip takes single bounds", 13, "(float[N] x, float[2] a)", "y = Clip (x, a)",
                "error: Clip with output 'y': the number of elements of input 1 (min) is 2, but "
                "must equal 1");
        addRule("Cast names its type up to opset 5", 5, "(float[N] x)",
                "y = Cast <to = \"INT32\"> (x)", "y: int32[N]");
        addRule("CastLike takes the other's type", 15, "(float[N] x, double[7] t)",
                "y = CastLike (x, t)", "y: float64[N]");
        addRule("BitCast keeps the width", 26, "(float[N] x)", "y = BitCast <to = 7> (x)",
                "error: BitCast with output 'y': float32 has 32 bits and int64 has 64, but they "
                "must have one width");
    }

    void functions() { checkRule(); }

    void broadcasting_data()
    {
        addRuleColumns();
        addRule("three inputs", 17, "(float[N,1,1] a, float[M,1] b, float[4] c)",
                "y = Sum (a, b, c)", "y: float32[N, M, 4]");
        addRule("two names", 17, "(float[N] a, float[M] b)", "y = Less (a, b)",
                "y: bool[broadcast(M, N)]; requires N broadcasts with M");
        addRule("a mismatch", 17, "(float[3] a, float[4] b)", "y = Mul (a, b)",
                "error: Mul with output 'y': axis 0 of input 0 (A) [3] is 3, but must broadcast "
                "with axis 0 of input 1 (B) [4], which is 4");
        addRule("from an axis, up to opset 6", 6, "(float[N,3,5] a, float[3] b)",
                "y = Add <broadcast = 1, axis = 1> (a, b)", "y: float32[N, 3, 5]");
    }

    void broadcasting() { checkRule(); }

    void integers_data()
    {
        addRuleColumns();
        addRule("Div rounds towards zero", 17, "() <int64[2] a = {-7, 7}, int64 b = {2}>",
                "y = Div (a, b)", "y: int64[2] = [-3, 3]");
        addRule("Mod has the divisor's sign", 17, "() <int64[2] a = {-7, 7}, int64 b = {3}>",
                "y = Mod (a, b)", "y: int64[2] = [2, 1]");
        addRule("fmod has the dividend's", 17, "() <int64[2] a = {-7, 7}, int64 b = {3}>",
                "y = Mod <fmod = 1> (a, b)", "y: int64[2] = [-1, 1]");
        addRule("floats need fmod", 17, "(float[N] x)", "y = Mod (x, x)",
                "error: Mod with output 'y': fmod is 0, but must be 1 for float32");
        addRule("a division by zero fails", 17, "() <int64 a = {7}, int64 b = {0}>",
                "y = Div (a, b)",
                "error: Div with output 'y': the divisor is 0, but must be at least 1");
        addRule("an overflow is unknown", 17, "() <int32 a = {2000000000}>", "y = Add (a, a)",
                "y: int32[]");
        addRule("Pow of a size", 17, "(float[N] x) <int64 k = {2}>", "s = Shape (x) y = Pow (s, k)",
                "y: int64[1] = [N*N]");
        addRule("BitShift", 17, "() <uint32 a = {5}, uint32 b = {3}>",
                "y = BitShift <direction = \"LEFT\"> (a, b)", "y: uint32[] = 40");
        addRule("a size is never -1", 17, "(float[N,3] x) <int64 m = {-1}, int64 one = {1}>",
                "s = Shape (x) e = Equal (s, m) y = Where (e, one, s)", "y: int64[2] = [N, 3]");
        addRule("nor is a shortened one", 17, "(float[N] x) <int64[2] p = {-4, 0}, int64 m = {-1}>",
                "c = Pad (x, p) s = Shape (c) e = Equal (s, m) y = Where (e, m, s)",
                "y: int64[1] = [N - 4]; requires N >= 4");
        addRule("Where spells min", 17, "(float[N] x) <int64 k = {8}>",
                "s = Shape (x) c = Less (s, k) y = Where (c, s, k)", "y: int64[1] = [min(N, 8)]");
        addRule("a narrow type loses a size", 17, "(float[N] x)",
                "s = Shape (x) y = Cast <to = 3> (s)", "y: int8[1]");
    }

    void integers() { checkRule(); }

    void floats_data()
    {
        addRuleColumns();
        addRule(
            "Ceil of a quotient", 17, "(float[N] x) <float k = {7}>",
            "s = Shape (x) f = Cast <to = 1> (s) q = Div (f, k) c = Ceil (q) y = Cast <to = 7> (c)",
            "y: int64[1] = [(N + 6)//7]");
        addRule("a factor near a fraction", 17, "(float[N] x) <float k = {0.7}>",
                "s = Shape (x) f = Cast <to = 1> (s) p = Mul (f, k) y = Cast <to = 7> (p)",
                "y: int64[1] = [7*N//10]");
        addRule("a factor above its fraction has a floor", 17, "(float[N] x) <float k = {0.3}>",
                "s = Shape (x) f = Cast <to = 1> (s) p = Mul (f, k) y = Cast <to = 7> (p)",
                "y: int64[1] = [3*N//10]");
        addRule(
            "but no ceiling", 17, "(float[N] x) <float k = {0.3}>",
            "s = Shape (x) f = Cast <to = 1> (s) p = Mul (f, k) c = Ceil (p) y = Cast <to = 7> (c)",
            "y: int64[1]");
        addRule("numbers round as float32", 17, "(float[10] x) <float k = {0.7}>",
                "s = Shape (x) f = Cast <to = 1> (s) p = Mul (f, k) y = Cast <to = 7> (p)",
                "y: int64[1] = [7]");
        addRule("two roundings have no formula", 17, "(float[N] x)",
                "s = Shape (x) f = Cast <to = 1> (s) r = Reciprocal (f) p = Mul (r, f) y = Cast "
                "<to = 7> (p)",
                "y: int64[1]");
        addRule("Clip", 17, "(float[N] x) <float a = {2}, float b = {3e38}>",
                "s = Shape (x) f = Cast <to = 1> (s) c = Clip (f, a, b) y = Cast <to = 7> (c)",
                "y: int64[1] = [max(N, 2)]");
        addRule("Sqrt of a square", 17, "(float[N,N] x)",
                "s = Size (x) f = Cast <to = 1> (s) r = Sqrt (f) y = Cast <to = 7> (r)",
                "y: int64[] = N");
        addRule("float16 loses a size", 17, "(float[N] x)",
                "s = Shape (x) f = Cast <to = 10> (s) y = Cast <to = 7> (f)", "y: int64[1]");
    }

    void floats() { checkRule(); }

    void generators_data()
    {
        addRuleColumns();
        addRule("Constant of ints", 17, "()", "y = Constant <value_ints = [2, 3]> ()",
                "y: int64[2] = [2, 3]");
        addRule("Constant of strings", 17, "()", "y = Constant <value_strings = [\"a\", \"b\"]> ()",
                "y: string[2]");
        addRule("Constant has one value", 17, "()",
                "y = Constant <value_int = 1, value_float = 1.0> ()",
                "error: Constant with output 'y': it must have one attribute that gives its value, "
                "but has value_int, value_float");
        addRule("ConstantOfShape fills", 17, "() <int64[1] s = {2}>",
                "y = ConstantOfShape <value = int64[1] {7}> (s)", "y: int64[2] = [7, 7]");
        addRule("a huge fill has no contents", 17, "() <int64[2] s = {4000000000, 4000000000}>",
                "y = ConstantOfShape (s)", "y: float32[4000000000, 4000000000]");
        addRule("a negative size", 17, "() <int64[2] s = {2, -3}>", "y = ConstantOfShape (s)",
                "error: ConstantOfShape with output 'y': entry 1 of the input is -3, but must be "
                "at least 0");
        addRule("Range over a size", 17, "(float[N] x) <int64 a = {0}, int64 d = {2}>",
                "n = Size (x) y = Range (a, n, d)", "y: int64[(N + 1)//2]");
        addRule("Range downwards", 17, "() <int64 a = {10}, int64 b = {4}, int64 d = {-2}>",
                "y = Range (a, b, d)", "y: int64[3] = [10, 8, 6]");
        addRule("Range subtracts in float32", 17,
                "() <float a = {0.1}, float b = {1.1}, float d = {0.5}>",
                "r = Range (a, b, d) y = Shape (r)", "y: int64[1] = [2]");
        addRule("Range needs a step", 17, "(int64 a) <int64 d = {0}>", "y = Range (a, a, d)",
                "error: Range with output 'y': input 2 (delta) is 0, so the range never ends");
        addRule("EyeLike", 17, "(float[N,M] x)", "y = EyeLike <dtype = 6> (x)", "y: int32[N, M]");
        addRule("RandomNormal", 17, "()", "y = RandomNormal <shape = [2, 3]> ()",
                "y: float32[2, 3]");
        addRule("Multinomial", 17, "(float[N,5] x)", "y = Multinomial <sample_size = 3> (x)",
                "y: int32[N, 3]");
    }

    void generators() { checkRule(); }
};

FIXPOINT_SUITE(ElementwiseTest)
#include "elementwise_test.moc"
