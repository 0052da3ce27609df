#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class LayersTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("BatchNormalization in training", 15, "(float[N,3,H] x, float[3] p)",
                "y, m, v = BatchNormalization <training_mode = 1> (x, p, p, p, p)",
                "y: float32[N, 3, H]; m: float32[3]; v: float32[3]");
        addRule("BatchNormalization for other channels", 15, "(float[N,4,H] x, float[3] p)",
                "y = BatchNormalization (x, p, p, p, p)",
                "error: BatchNormalization with output 'y': the length of input 1 (scale) is 3, "
                "but must equal the number of channels, which is 4");
        addRule("InstanceNormalization tells the channels", 17,
                "(seq(float[?,?,?]) s, int64 i, float[3] p)",
                "x = SequenceAt (s, i) y = InstanceNormalization (x, p, p)", "y: float32[?, 3, ?]");
        addRule("LayerNormalization's statistics", 17, "(float16[B,S,8] x, float16[8] p)",
                "y, m, d = LayerNormalization <axis = 1> (x, p)",
                "y: float16[B, S, 8]; m: float32[B, 1, 1]; d: float32[B, 1, 1]");
        addRule("LayerNormalization with a flat scale", 17, "(float[2,3,4] x, float[12] p)",
                "y = LayerNormalization <axis = 1> (x, p)",
                "error: LayerNormalization with output 'y': axis 0 of input 1 (Scale) [12] is 12, "
                "but must be 1 or equal axis 2 of input 0 (X) [2, 3, 4], which is 4");
        addRule("GroupNormalization with uneven groups", 21, "(float[N,6,4] x, float[6] p)",
                "y = GroupNormalization <num_groups = 4> (x, p, p)",
                "error: GroupNormalization with output 'y': the number of channels is 6, but must "
                "be a multiple of num_groups, which is 4");
        addRule("RMSNormalization", 23, "(float[B,S,8] x, float[8] p)",
                "y = RMSNormalization (x, p)", "y: float32[B, S, 8]");
        addRule("LSTM in both directions", 17,
                "(float[S,B,3] x, float[2,16,3] w, float[2,16,4] r, float[2,32] b)",
                "y, h, c = LSTM <hidden_size = 4, direction = \"bidirectional\"> (x, w, r, b)",
                "y: float32[S, 2, B, 4]; h: float32[2, B, 4]; c: float32[2, B, 4]");
        addRule("GRU with the batch first", 17,
                "(float[B,S,3] x, float[1,12,3] w, float[1,12,4] r)",
                "y, h = GRU <layout = 1> (x, w, r)", "y: float32[B, S, 1, 4]; h: float32[B, 1, 4]");
        addRule("LSTM with a wrong hidden_size", 17,
                "(float[S,B,3] x, float[1,16,3] w, float[1,16,4] r)",
                "y = LSTM <hidden_size = 5> (x, w, r)",
                "error: LSTM with output 'y': axis 1 of input 1 (W) is 16, but must equal 4 times "
                "hidden_size, which is 20");
        addRule("RNN with a state for one sample", 17,
                "(float[S,B,3] x, float[1,4,3] w, float[1,4,4] r, float[1,1,4] h)",
                "y = RNN <hidden_size = 4> (x, w, r, , , h)",
                "y: float32[S, 1, B, 4]; requires B == 1");
        addRule("Attention with a cache", 23,
                "(float[B,S,32] q, float[B,S,16] k, float[B,2,P,8] p)",
                "y, a, b, s = Attention <q_num_heads = 4, kv_num_heads = 2> (q, k, k, , p, p)",
                "y: float32[B, S, 32]; a: float32[B, 2, P + S, 8]; b: float32[B, 2, P + S, 8]; s: "
                "float32[B, 4, S, P + S]");
        addRule("Attention with separate heads", 23,
                "(float[B,4,S,8] q, float[B,2,T,8] k, float[B,2,T,6] v, bool[S,T] m)",
                "y = Attention (q, k, v, m)", "y: float32[B, 4, S, 6]");
        addRule("Attention with uneven groups", 23, "(float[1,4,5,8] q, float[1,3,5,8] k)",
                "y = Attention (q, k, k)",
                "error: Attention with output 'y': the query's number of heads is 4, but must be a "
                "multiple of the key's, which is 3");
        addRule("LinearAttention", 27, "(float[B,T,32] q, float[B,T,16] k, float[B,T,12] v)",
                "y, s = LinearAttention <q_num_heads = 4, kv_num_heads = 2, update_rule = "
                "\"linear\"> (q, k, v)",
                "y: float32[B, T, 24]; s: float32[B, 2, 8, 6]");
        addRule("RotaryEmbedding", 23, "(float[B,S,32] x, float[64,4] c, int64[B,S] p)",
                "y = RotaryEmbedding <num_heads = 4> (x, c, c, p)", "y: float32[B, S, 32]");
        addRule("RotaryEmbedding with a wide cache", 23, "(float[1,4,5,8] x, float[1,5,8] c)",
                "y = RotaryEmbedding (x, c, c)",
                "error: RotaryEmbedding with output 'y': axis 2 of input 1 (cos_cache) is 8, but "
                "must equal half of the rotated size, which is 4");
        addRule("A loss without reduction", 17, "(float[N,5,D] x, int64[N,D] t)",
                "y, p = SoftmaxCrossEntropyLoss <reduction = \"none\"> (x, t)",
                "y: float32[N, D]; p: float32[N, 5, D]");
        addRule("A loss is a scalar", 17, "(float[N,5] x, int64[N] t, float[5] w)",
                "y = NegativeLogLikelihoodLoss (x, t, w)", "y: float32[]");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(LayersTest)
#include "layers_test.moc"
