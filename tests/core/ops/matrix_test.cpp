#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class MatrixTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("MatMul broadcasts its batch", 17, "(float[B,1,S,8] a, float[4,8,T] b)",
                "y = MatMul (a, b)", "y: float32[B, 4, S, T]");
        addRule("MatMul with a vector on the left", 17, "(float[8] a, float[B,8,3] b)",
                "y = MatMul (a, b)", "y: float32[B, 3]");
        addRule("MatMul of two vectors", 17, "(float[K] a, float[8] b)", "y = MatMul (a, b)",
                "y: float32[]; requires K == 8");
        addRule("MatMul with different inner sizes", 17, "(float[2,3] a, float[4,5] b)",
                "y = MatMul (a, b)",
                "error: MatMul with output 'y': the last axis of input 0 (A) [2, 3] is 3, but must "
                "equal the row count of input 1 (B) [4, 5], which is 4");
        addRule("MatMulInteger", 17, "(uint8[M,3] a, uint8[3,4] b, uint8 z, uint8[4] w)",
                "y = MatMulInteger (a, b, z, w)", "y: int32[M, 4]");
        addRule("Gemm transposes", 17, "(float[3,M] a, float[4,3] b, float[4] c)",
                "y = Gemm <transA = 1, transB = 1> (a, b, c)", "y: float32[M, 4]");
        addRule("Gemm with a wrong bias", 17, "(float[2,3] a, float[3,4] b, float[2] c)",
                "y = Gemm (a, b, c)",
                "error: Gemm with output 'y': axis 0 of input 2 (C) [2] is 2, but must be 1 or "
                "equal axis 1 of the product [2, 4], which is 4");
        addRule("Einsum with an ellipsis", 17, "(float[B,2,S,8] a, float[B,2,T,8] b)",
                "y = Einsum <equation = \"...id, ...jd -> ...ij\"> (a, b)",
                "y: float32[B, 2, S, T]");
        addRule("Einsum sorts an implicit result", 17, "(float[2,3] a, float[3,4] b)",
                "y = Einsum <equation = \"kj,ji\"> (a, b)", "y: float32[4, 2]");
        addRule("Einsum takes a diagonal", 17, "(float[N,N] a)",
                "y = Einsum <equation = \"ii->i\"> (a)", "y: float32[N]");
        addRule("Einsum with a clash", 17, "(float[2,3] a, float[4,5] b)",
                "y = Einsum <equation = \"ij,jk->ik\"> (a, b)",
                "error: Einsum with output 'y': 'j' in input 1 is 4, but must broadcast with 'j' "
                "in the inputs before it, which is 3");
        addRule("Einsum with a stray letter", 17, "(float[2,3] a)",
                "y = Einsum <equation = \"ij->k\"> (a)",
                "error: Einsum with output 'y': the equation 'ij->k' has 'k' in its result, but in "
                "no input");
        addRule("Det", 17, "(float[B,3,3] x)", "y = Det (x)", "y: float32[B]");
        addRule("QuantizeLinear defaults to uint8", 17, "(float[N] x, float s)",
                "y = QuantizeLinear (x, s)", "y: uint8[N]");
        addRule("QuantizeLinear in blocks", 21, "(float[4,5] x, float[4,3] s)",
                "y = QuantizeLinear <block_size = 2, output_dtype = 3> (x, s)", "y: int8[4, 5]");
        addRule("DequantizeLinear has its scale's type", 19, "(int8[N,3] x, float16[3] s)",
                "y = DequantizeLinear (x, s)", "y: float16[N, 3]");
        addRule("DequantizeLinear along the wrong axis", 17, "(int8[4,3] x, float[4] s)",
                "y = DequantizeLinear (x, s)",
                "error: DequantizeLinear with output 'y': the length of input 1 (x_scale) is 4, "
                "but must be 1 or equal axis 1 of input 0 (x), which is 3");
        addRule("DynamicQuantizeLinear", 17, "(float[N,3] x)",
                "y, s, z = DynamicQuantizeLinear (x)", "y: uint8[N, 3]; s: float32[]; z: uint8[]");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(MatrixTest)
#include "matrix_test.moc"
