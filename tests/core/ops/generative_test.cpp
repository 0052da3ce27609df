#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

/// The vendors' operators in what onnxruntime-genai and ModelOpt write.
class GenerativeTest : public QObject {
    Q_OBJECT

private slots:
    void caches_data()
    {
        addRuleColumns();
        const char* attend = "y, k = com.microsoft.GroupQueryAttention <num_heads = 2, "
                             "kv_num_heads = 1> (q, x, x, p, p, l, t)";
        addRule(
            "a sliding cache keeps its length", 17,
            "(float[1,1,32] q, float[1,1,16] x, float[1,1,4,16] p, int32[1] l) <int32 t = {10}>",
            "y, k = com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 1, "
            "sliding_window_cache = 1, local_window_size = 4> (q, x, x, p, p, l, t)",
            "y: float32[1, 1, 32]; k: float32[1, 1, 4, 16]");
        addRule("no new keys", 17,
                "(float[1,2,32] q, float[1,0,16] x, float[1,1,5,16] p, int32[1] l) <int32 t = {5}>",
                attend, "y: float32[1, 2, 32]; k: float32[1, 1, 5, 16]");
        addRule(
            "a buffer is longer than the total", 17,
            "(float[1,2,32] q, float[1,2,16] x, float[1,1,64,16] p, int32[1] l) <int32 t = {5}>",
            attend, "y: float32[1, 2, 32]; k: float32[1, 1, 64, 16]");
        addRule("a total beyond all keys", 17,
                "(float[1,3,32] q, float[1,3,16] x, float[1,1,2,16] p, int32[1] l) <int32 t = {6}>",
                attend,
                "error: GroupQueryAttention with output 'y': the number of cached and new keys is "
                "5, but must be at least input 6 (total_sequence_length), which is 6");
        addRule("the mask is tied to the tokens", 17,
                "(float[1,S,32] q, float[1,S,16] x, float[1,1,past,16] p, int32[1] l, int64[total] "
                "mask)",
                "n = Size (mask)  t = Cast <to = 6> (n)  y = com.microsoft.GroupQueryAttention "
                "<num_heads = 2, kv_num_heads = 1> (q, x, x, p, p, l, t)",
                "y: float32[1, S, 32]; requires total == S + past");
        addRule(
            "a latent paged cache", 17,
            "(float16[T,48] q, float16[T,24] k, float16[9,16,1,24] c, int32[2] s, int32[1] l, "
            "int32[1,4] b)",
            R"(y = com.microsoft.PagedAttention <num_heads = 2, kv_num_heads = 1, v_head_size = 16, kv_cache_layout = "LATENT"> (q, k, , c, , s, l, b))",
            "y: float16[T, 32]");
    }

    void caches() { checkRule(); }

    void states_data()
    {
        addRuleColumns();
        addRule("dilation", 17, "(float[1,4,L] x, float[4,1,3] w, float[1,4,4] p)",
                "y, s = com.microsoft.CausalConvWithState <dilation = 2> (x, w, , p)",
                "y: float32[1, 4, L]; s: float32[1, 4, 4]");
        addRule(
            "channels last, with a window of states", 17, "(float[B,L,2,4] x, float[8,1,4] w)",
            "y, s = com.microsoft.CausalConvWithState <channels_last = 1, state_window = 5> (x, w)",
            "y: float32[B, L, 2, 4]; s: float32[5, B, 3, 2, 4]");
        addRule("packed tokens", 17, "(float[T,8] x, float[8,1,4] w, int32[C] c, float[B,8,3] p)",
                "y, s = com.microsoft.VarlenCausalConvWithState (x, w, c, , p)",
                "y: float32[T, 8]; s: float32[B, 8, 3]");
        addRule("LinearAttention with a window of states", 17, "(float[B,T,8] q, float[B,T,6] v)",
                "y, s = com.microsoft.LinearAttention <q_num_heads = 2, kv_num_heads = 2, "
                "state_window = 7> (q, q, v)",
                "y: float32[B, T, 6]; s: float32[7, B, 2, 4, 3]");
        addRule("its gates", 17, "(float16[B,T,4] a, float[4] h)",
                "d, b = com.microsoft.LinearAttentionGate (a, h, h, a)",
                "d: float16[B, T, 4]; b: float16[B, T, 4]");
        addRule("GatedDeltaNet", 17, "(float16[T,2,8] q, float16[T,4,6] v, int32[3] c)",
                "y, s = com.microsoft.GatedDeltaNet (q, q, v, c)",
                "y: float16[T, 4, 6]; s: float32[2, 4, 6, 8]");
        addRule("GatedDeltaNet with one input for all three", 17,
                "(float[B,S,56] q, float[B,4,6,8] p)",
                "y, s = com.microsoft.GatedDeltaNet (q, , , , , , p)",
                "y: float32[B, S, 4, 6]; s: float32[B, 4, 6, 8]");
        addRule("hashes of n-grams", 17, "(int64[B,S] i, int64[3] m, int64[8] v)",
                "y, s = com.microsoft.NGramHashMapping <max_ngram_size = 3, n_head_per_ngram = 4, "
                "pad_id = 0> (i, m, v)",
                "y: int64[B, S, 8]; s: int64[B, 2]");
    }

    void states() { checkRule(); }

    void layers_data()
    {
        addRuleColumns();
        addRule("GatedAdd", 17, "(float[N,4] x, float[N,1] g)",
                "y = com.microsoft.GatedAdd (x, x, g)", "y: float32[N, 4]");
        addRule("GatedRMSNorm", 17, "(float[N,12] x, float[5] s)",
                "y = com.microsoft.GatedRMSNorm (x, s, x)",
                "error: GatedRMSNorm with output 'y': the last axis of input 0 (X) is 12, but must "
                "be a multiple of the length of the scale, which is 5");
        addRule("SwiGLU of both halves", 17, "(float[N,12] x)", "y = com.microsoft.SwiGLU (x)",
                "y: float32[N, 6]");
        addRule("MRotaryEmbedding", 17, "(float[B,S,16] x, int64[3,B,S] p, float[9,4] c)",
                "y = com.microsoft.MRotaryEmbedding <mrope_section = [2,1,1]> (x, p, c, c)",
                "y: float32[B, S, 16]");
        addRule("weights of 4-bit floats", 17,
                "(float16[N,32] x, uint8[6,16] w, uint8[6,2] s, float g)",
                "y = com.microsoft.MatMulBlockQuantizedFp4Weight (x, w, s, g)", "y: float16[N, 6]");
        addRule("three projections", 17,
                "(float[N,32] x, float[32] g, uint8[8,1,16] q, uint8[4,1,16] k, float[8] s, "
                "float[4] t)",
                "a, b, c = com.microsoft.MatMulNBitsQkv <K = 32, Nq = 8, Nkv = 4, block_size = 32> "
                "(x, , g, q, s, , k, t, , k, t)",
                "a: float32[N, 8]; b: float32[N, 4]; c: float32[N, 4]");
        addRule("a projection that is left out", 17, "(float[N,32] x, uint8[0,1,16] w, float[0] s)",
                "y = com.microsoft.MatMulNBits <K = 32, N = 8, block_size = 32> (x, w, s)",
                "y: float32[N, 8]");
        addRule("a table of floats in one block", 21,
                "(float8e4m3fn[8,32] d, int64[3] i, float[1,1] s)",
                "y = com.microsoft.GatherBlockQuantized <block_size = 0> (d, i, s)",
                "y: float32[3, 32]");
        addRule(
            "zero points for each matrix of a stack", 17,
            "(uint8[3,N,4] x, int8[3,4,6] w, int8[3,1,5] z)", "y = MatMulInteger (x, w, , z)",
            "error: MatMulInteger with output 'y': axis 2 of input 3 (b_zero_point) [3, 1, 5] is "
            "5, but must be 1 or equal axis 2 of one row of each matrix [3, 1, 6], which is 6");
    }

    void layers() { checkRule(); }

    void decoding_data()
    {
        addRuleColumns();
        addRule(
            "a beam search", 17,
            "(float[B,80,3000] x, int32[1] most, int32[1] beams) <int32[1] one = {1}>",
            "y = com.microsoft.WhisperBeamSearch <eos_token_id = 1, pad_token_id = 0, decoder = d "
            "(int32[B,S] i) => (float[B,S] l) { l = Cast <to = 1> (i) }> (x, most, , beams, one)",
            "y: int32[B, 1, y:2]");
        addRule(
            "an indexer with a budget", 17,
            "(float[B,S,16] q, float[8] n, float[9,4] c, float[B,P,8] p)",
            R"(y, k = com.microsoft.SparseAttentionIndexer <policy_mode = "qsa", token_budget = 64, compress_ratio = 4> (q, , n, n, c, c, , p))",
            "y: int32[B, S, 67]; k: float32[k:0, k:1, k:2]");
    }

    void decoding() { checkRule(); }

    void modelOptKeepsItsShapes()
    {
        const auto inferred = [](const std::string& graph) {
            return describeInference(fixpoint::analyse(modelFrom(
                R"(<ir_version: 10, opset_import: ["" : 19, "trt" : 1]> g (float16[N,64] x, float16 s) => )" +
                graph)));
        };
        QCOMPARE(inferred("(y) <uint8[N,64] q> { q = trt.TRT_FP8QuantizeLinear (x, s)  y = "
                          "trt.TRT_FP8DequantizeLinear (q, s) }"),
                 "y: float16[N, 64]");
        QCOMPARE(inferred("(y) { q, b = trt.TRT_MXFP8DynamicQuantize (x)  y = Cast <to = 1> (b) }"),
                 "y: float32[N, 2]");
    }
};

FIXPOINT_SUITE(GenerativeTest)
#include "generative_test.moc"
