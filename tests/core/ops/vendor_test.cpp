#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class VendorTest : public QObject {
    Q_OBJECT

private slots:
    void signatures_data()
    {
        addRuleColumns();
        addRule("an unlisted attribute is accepted", 17, "(float[N] x)",
                "y = com.microsoft.Gelu <newer = 1> (x)", "y: float32[N]");
        addRule("a listed attribute has its type", 17, "(float[N] x)",
                "y = com.microsoft.QuickGelu <alpha = 1> (x)",
                "error: QuickGelu with output 'y': the attribute alpha has type int, but must "
                "have type float");
        addRule("a variable ties element types", 17, "(float[N,4] x, float16[4] b)",
                "y = com.microsoft.BiasGelu (x, b)",
                "error: BiasGelu with output 'y': input 0 (A) is float32 and input 1 (B) is "
                "float16, but they must have one type");
        addRule("newer inputs are accepted", 17,
                "(float[B,S,8] x, int64[B,S] p, float[9,2] c, int32 newer)",
                "y = com.microsoft.RotaryEmbedding (x, p, c, c, newer)", "y: float32[B, S, 8]");
    }

    void signatures() { checkRule(); }

    void layers_data()
    {
        addRuleColumns();
        addRule("a bias of the wrong length", 17, "(float[N,4] x, float[3] b)",
                "y = com.microsoft.FastGelu (x, b)",
                "error: FastGelu with output 'y': the length of the bias is 3, but must equal "
                "the last axis of the input, which is 4");
        addRule("BiasSplitGelu halves", 17, "(float[B,S,8] x, float[8] b)",
                "y = com.microsoft.BiasSplitGelu (x, b)", "y: float32[B, S, 4]");
        addRule("LayerNormalization before opset 17", 12, "(float[B,S,8] x, float[8] g)",
                "y, m, d = LayerNormalization (x, g)",
                "y: float32[B, S, 8]; m: float32[B, S, 1]; d: float32[B, S, 1]");
        addRule("SimplifiedLayerNormalization", 17, "(float[B,S,8] x, float[8] g)",
                "y, d = SimplifiedLayerNormalization (x, g)",
                "y: float32[B, S, 8]; d: float32[B, S, 1]");
        addRule("the skip may lack the batch", 17, "(float[B,S,8] x, float[S,8] k, float[8] g)",
                "y, , , s = com.microsoft.SkipLayerNormalization (x, k, g)",
                "y: float32[B, S, 8]; s: float32[B, S, 8]");
        addRule("gamma of the wrong length", 17, "(float[B,S,8] x, float[4] g)",
                "y = com.microsoft.SkipSimplifiedLayerNormalization (x, x, g)",
                "error: SkipSimplifiedLayerNormalization with output 'y': the length of input 2"
                " (gamma) is 4, but must equal the hidden size, which is 8");
        addRule("groups divide the channels", 17, "(float[N,H,W,6] x, float[6] g)",
                "y = com.microsoft.GroupNorm <groups = 4, activation = 0> (x, g, g)",
                "error: GroupNorm with output 'y': the number of channels is 6, but must be a "
                "multiple of groups, which is 4");
        addRule("EmbedLayerNormalization", 17,
                "(int32[B,S] i, float[9,8] w, float[64,8] p, float[8] g)",
                "y, m, s = com.microsoft.EmbedLayerNormalization (i, , w, p, , g, g, i)",
                "y: float32[B, S, 8]; m: int32[B]; s: float32[B, S, 8]; requires S <= 64");
        addRule("FusedConv", 17, "(float[N,3,8,8] x, float[4,3,3,3] w)",
                R"(y = com.microsoft.FusedConv <activation = "Relu", strides = [2, 2]> (x, w))",
                "y: float32[N, 4, 3, 3]");
        addRule("NhwcConv has its weights' channels last", 17,
                "(float[N,8,8,3] x, float[4,5,5,3] w)", "y = com.microsoft.NhwcConv (x, w)",
                "y: float32[N, 4, 4, 4]");
        addRule("NhwcMaxPool", 17, "(uint8[N,8,6,3] x)",
                "y = com.microsoft.NhwcMaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)",
                "y: uint8[N, 4, 3, 3]");
        addRule("whole blocks of channels", 17, "(float[N,H,W,32] x)",
                "b = com.microsoft.nchwc.ReorderInput <channels_last = 1> (x) y = "
                "com.microsoft.nchwc.Upsample <scales = [1, 1, 2, 2]> (b)",
                "y: float32[N, 32, 2*H, 2*W]");
        addRule("a block's size is unknown", 17, "(float[N,8,H,W] x)",
                "y = com.microsoft.nchwc.ReorderInput (x)", "y: float32[N, y:1, H, W]");
        addRule("CausalConvWithState", 17, "(float[B,4,S] x, float[4,1,3] w)",
                "y, s = com.microsoft.CausalConvWithState (x, w)",
                "y: float32[B, 4, S]; s: float32[B, 4, 2]");
    }

    void layers() { checkRule(); }

    void attention_data()
    {
        addRuleColumns();
        addRule("Attention extends its cache", 17,
                "(float[B,S,8] x, float[8,24] w, float[24] b, float[2,B,2,P,4] p)",
                "y, k = com.microsoft.Attention <num_heads = 2> (x, w, b, , p)",
                "y: float32[B, S, 8]; k: float32[2, B, 2, P + S, 4]");
        addRule("values of another size", 17, "(float[B,S,8] x, float[8,20] w, float[20] b)",
                "y = com.microsoft.Attention <num_heads = 2, qkv_hidden_sizes = [8, 8, 4]> (x, "
                "w, b)",
                "y: float32[B, S, 4]");
        addRule("a head's size is rounded down", 17, "(float[B,S,8] x, float[8,24] w, float[24] b)",
                "y, p = com.microsoft.Attention <num_heads = 3> (x, w, b)",
                "y: float32[B, S, 8]; p: float32[2, B, 3, S, 2]");
        addRule("heads divide listed sizes", 17, "(float[B,S,8] x, float[8,24] w, float[24] b)",
                "y = com.microsoft.Attention <num_heads = 3, qkv_hidden_sizes = [8,8,8]> (x, w, b)",
                "error: Attention with output 'y': the hidden size is 8, but must be a multiple"
                " of the number of heads, which is 3");
        addRule("QAttention", 17, "(uint8[B,S,8] x, int8[8,24] w, float[24] b, float s)",
                "y = com.microsoft.QAttention <num_heads = 2> (x, w, b, s, s)",
                "y: float32[B, S, 8]");
        addRule("MultiHeadAttention with a cache", 17, "(float[B,S,8] q, float[B,2,P,4] p)",
                "y, k, v, a = com.microsoft.MultiHeadAttention <num_heads = 2> (q, q, q, , , , "
                "p, p)",
                "y: float32[B, S, 8]; k: float32[B, 2, P + S, 4]; v: float32[B, 2, P + S, 4]; "
                "a: float32[B, 2, S, P + S]");
        addRule("cross attention", 17, "(float[B,S,8] q, float[B,L,8] k, float[B,L,6] v)",
                "y = com.microsoft.MultiHeadAttention <num_heads = 2> (q, k, v)",
                "y: float32[B, S, 6]");
        addRule("keys that are split into heads", 17, "(float[B,S,8] q, float[B,2,L,4] k)",
                "y, p, r = com.microsoft.MultiHeadAttention <num_heads = 2> (q, k, k)",
                "y: float32[B, S, 8]; p: float32[B, 2, L, 4]; r: float32[B, 2, L, 4]");
        addRule("packed queries, keys and values", 17, "(float[B,S,2,3,4] q)",
                "y = com.microsoft.MultiHeadAttention <num_heads = 2> (q)", "y: float32[B, S, 8]");
        addRule("a grouped cache grows to the total", 17,
                "(float[1,2,32] q, float[1,2,16] k, float[1,2,3,8] p) <int32[1] n = {4}, int32 "
                "t = {5}>",
                "y, a, b = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2> "
                "(q, k, k, p, p, n, t)",
                "y: float32[1, 2, 32]; a: float32[1, 2, 5, 8]; b: float32[1, 2, 5, 8]");
        addRule("a grouped cache in a longer buffer", 17,
                "(float[1,2,64] q, float[1,2,9,8] p) <int32[1] n = {4}, int32 t = {5}>",
                "y, a, b = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2> "
                "(q, , , p, p, n, t)",
                "y: float32[1, 2, 32]; a: float32[1, 2, 9, 8]; b: float32[1, 2, 9, 8]");
        addRule("a total that depends on data", 17, "(float[B,S,64] q, int32[B] n, int32 t)",
                "y, a, b = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2> "
                "(q, , , , , n, t)",
                "y: float32[B, S, 32]; a: float32[B, 2, a:2, 8]; b: float32[B, 2, a:2, 8]");
        addRule("LinearAttention", 17, "(float[B,S,16] q, float[B,S,8] k, float[B,S,6] v)",
                "y, s = com.microsoft.LinearAttention <q_num_heads = 4, kv_num_heads = 2, "
                R"(update_rule = "linear"> (q, k, v))",
                "y: float32[B, S, 12]; s: float32[B, 2, 4, 3]");
    }

    void attention() { checkRule(); }

    void matrices_data()
    {
        addRuleColumns();
        addRule("FusedMatMul transposes", 17, "(float[B,4,S] a, float[B,L,4] b)",
                "y = com.microsoft.FusedMatMul <transA = 1, transB = 1> (a, b)",
                "y: float32[B, S, L]");
        addRule("FusedMatMul moves the batch", 17, "(float[S,B,2,4] a, float[L,B,2,4] b)",
                "y = com.microsoft.FusedMatMul <transBatchA = 1, transBatchB = 1, transB = 1> "
                "(a, b)",
                "y: float32[B, 2, S, L]");
        addRule("FusedGemm", 17, "(float[N,4] a, float[6,4] b)",
                R"(y = com.microsoft.FusedGemm <transB = 1, activation = "Relu"> (a, b))",
                "y: float32[N, 6]");
        addRule("MatMulNBits", 17, "(float[B,S,32] a, uint8[6,1,16] b, float[6] s)",
                "y = com.microsoft.MatMulNBits <K = 32, N = 6, block_size = 32> (a, b, s)",
                "y: float32[B, S, 6]");
        addRule("MatMulNBits needs K columns", 17, "(float[S,16] a, uint8[6,1,16] b, float[6] s)",
                "y = com.microsoft.MatMulNBits <K = 32, N = 6, block_size = 32> (a, b, s)",
                "error: MatMulNBits with output 'y': the last axis of input 0 (A) is 16, but "
                "must equal K, which is 32");
        addRule("MatMulBnb4", 17, "(float[S,16] a, uint8[48] b, float[6] s)",
                "y = com.microsoft.MatMulBnb4 <K = 16, N = 6, block_size = 16, quant_type = 1> "
                "(a, b, s)",
                "y: float32[S, 6]");
        addRule("QGemm without a zero point gives floats", 17,
                "(uint8[N,4] a, uint8[4,6] b, float s, uint8 z)",
                "y = com.microsoft.QGemm (a, s, z, b, s, z)", "y: float32[N, 6]");
        addRule("QGemm with one", 17, "(uint8[N,4] a, uint8[4,6] b, float s, uint8 z)",
                "y = com.microsoft.QGemm (a, s, z, b, s, z, , s, z)", "y: uint8[N, 6]");
        addRule("MatMulIntegerToFloat", 17, "(uint8[B,S,4] a, int8[4,6] b, float s, float[6] c)",
                "y = com.microsoft.MatMulIntegerToFloat (a, b, s, s, , , c)",
                "y: float32[B, S, 6]");
    }

    void matrices() { checkRule(); }

    void quantized_data()
    {
        addRuleColumns();
        addRule("QuantizeLinear gives bytes", 17, "(float[N,3] x, float s)",
                "y = com.microsoft.QuantizeLinear (x, s)", "y: uint8[N, 3]");
        addRule("DequantizeLinear", 17, "(int16[N,3] x, float[3] s)",
                "y = com.microsoft.DequantizeLinear <axis = 1> (x, s)", "y: float32[N, 3]");
        addRule("QLinearAdd broadcasts", 17, "(uint8[N,1] a, uint8[3] b, float s, uint8 z)",
                "y = com.microsoft.QLinearAdd (a, s, z, b, s, z, s, z)", "y: uint8[N, 3]");
        addRule("QLinearConcat", 17, "(uint8[N,2] a, uint8[N,3] b, float s, uint8 z)",
                "y = com.microsoft.QLinearConcat <axis = -1> (s, z, a, s, z, b, s, z)",
                "y: uint8[N, 5]");
        addRule("QLinearConv with channels last", 17,
                "(uint8[N,8,8,3] x, uint8[4,3,3,3] w, float s, uint8 z)",
                "y = com.microsoft.QLinearConv <channels_last = 1> (x, s, z, w, s, z, s, z)",
                "y: uint8[N, 6, 6, 4]");
        addRule("QLinearAveragePool", 17, "(uint8[N,3,7,7] x, float s, uint8 z)",
                "y = com.microsoft.QLinearAveragePool <kernel_shape = [2, 2], strides = [2, 2],"
                " ceil_mode = 1> (x, s, z, s, z)",
                "y: uint8[N, 3, 4, 4]");
        addRule("QLinearGlobalAveragePool", 17, "(uint8[N,H,W,3] x, float s, uint8 z)",
                "y = com.microsoft.QLinearGlobalAveragePool <channels_last = 1> (x, s, z, s, z)",
                "y: uint8[N, 1, 1, 3]");
        addRule("a byte holds two gathered numbers", 17,
                "(uint8[9,16] d, int64[B,S] i, float[9,2] s)",
                "y = com.microsoft.GatherBlockQuantized <block_size = 16> (d, i, s)",
                "y: float32[B, S, 32]");
        addRule("DynamicQuantizeLSTM", 17,
                "(float[S,B,3] x, uint8[1,3,8] w, uint8[1,2,8] r, float[1] s, uint8[1] z)",
                "y, h = com.microsoft.DynamicQuantizeLSTM <hidden_size = 2> (x, w, r, , , , , ,"
                " s, z, s, z)",
                "y: float32[S, 1, B, 2]; h: float32[1, B, 2]");
    }

    void quantized() { checkRule(); }

    void tensors_data()
    {
        addRuleColumns();
        addRule("CDist", 17, "(float[N,3] a, float[M,3] b)", "y = com.microsoft.CDist (a, b)",
                "y: float32[N, M]");
        addRule("ExpandDims", 17, "(float[N,3] x) <int32 a = {-1}>",
                "y = com.microsoft.ExpandDims (x, a)", "y: float32[N, 3, 1]");
        addRule("GatherND follows the standard", 17, "(float[4,3] x, int64[N,1] i)",
                "y = com.microsoft.GatherND (x, i)", "y: float32[N, 3]");
        addRule("MurmurHash3", 17, "(int32[N] x)",
                "y = com.microsoft.MurmurHash3 <positive = 0> (x)", "y: int32[N]");
        addRule("UnfoldTensor", 17, "(float[N,7] x)",
                "y = com.microsoft.UnfoldTensor <size = 3, step = 2> (x)", "y: float32[N, 3, 3]");
        addRule("Crop", 9, "(float[N,3,8,8] x)", "y = Crop <border = [1, 2, 0, 1]> (x)",
                "y: float32[N, 3, 5, 7]");
    }

    void tensors() { checkRule(); }
};

FIXPOINT_SUITE(VendorTest)
#include "vendor_test.moc"
