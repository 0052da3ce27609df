#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class IndexingTest : public QObject {
    Q_OBJECT

private slots:
    void gathering_data()
    {
        addRuleColumns();
        addRule("Gather", 17, "(float[V,8] x, int64[B,S] i)", "y = Gather (x, i)",
                "y: float32[B, S, 8]");
        addRule("Gather from a shape", 17, "(float[A,B,C] x) <int64 i = {-1}>",
                "s = Shape (x) y = Gather (s, i)", "y: int64[] = C");
        addRule("an index past the end", 17, "(float[3] x) <int64[2] i = {0, 3}>",
                "y = Gather (x, i)",
                "error: Gather with output 'y': axis 0 of input 0 (data) is 3, but must be at "
                "least the size that index 3 needs, which is 4");
        addRule("GatherElements", 17, "(float[N,9] x, int64[N,2] i)",
                "y = GatherElements <axis = 1> (x, i)", "y: float32[N, 2]");
        addRule("GatherND with a batch", 17, "(float[B,S,8] x, int64[B,K,1] i)",
                "y = GatherND <batch_dims = 1> (x, i)", "y: float32[B, K, 8]");
        addRule("the batches differ", 17, "(float[3,4] x, int64[2,1] i)",
                "y = GatherND <batch_dims = 1> (x, i)",
                "error: GatherND with output 'y': axis 0 of input 0 (data) is 3, but must be 1 or "
                "equal axis 0 of input 1 (indices), which is 2");
        addRule("a tuple that is too long", 17, "(float[4,8] x, int64[K,3] i)",
                "y = GatherND (x, i)",
                "error: GatherND with output 'y': the number of axes that can be indexed is 2, but "
                "must be at least the last axis of input 1 (indices), which is 3");
        addRule("ScatterElements into a shape", 17,
                "(float[A,B] x) <int64[1] i = {-1}, int64[1] u = {5}>",
                "s = Shape (x) y = ScatterElements (s, i, u)", "y: int64[2] = [A, 5]");
        addRule("ScatterND adds", 17, "(float[A,B] x) <int64[1,1] i = {0}, int64[1] u = {5}>",
                "s = Shape (x) y = ScatterND <reduction = \"add\"> (s, i, u)",
                "y: int64[2] = [A + 5, B]");
        addRule("an unknown index may hit any element", 17,
                "(float[A,B] x, int64[1] i) <int64[1] u = {5}>",
                "s = Shape (x) y = ScatterElements (s, i, u)", "y: int64[2]");
        addRule("ScatterND checks the updates", 17, "(float[4,8] x, int64[K,1] i, float[K,7] u)",
                "y = ScatterND (x, i, u)",
                "error: ScatterND with output 'y': axis 1 of input 2 (updates) is 7, but must "
                "equal that of the indexed slices [K, 8], which is 8");
        addRule("TensorScatter", 24, "(float[B,64,8] c, float[B,S,8] u)",
                "y = TensorScatter (c, u)", "y: float32[B, 64, 8]; requires S <= 64");
        addRule("OneHot with a float depth", 17, "(int64[N] i, float[2] v) <float d = {5.5}>",
                "y = OneHot <axis = 0> (i, d, v)", "y: float32[5, N]");
    }

    void gathering() { checkRule(); }

    void reducing_data()
    {
        addRuleColumns();
        addRule("axes as an attribute", 17, "(float[N,3,W] x)", "y = ReduceMean <axes = [-1]> (x)",
                "y: float32[N, 3, 1]");
        addRule("axes as an input", 18, "(float[N,3,W] x) <int64[2] a = {0, 2}>",
                "y = ReduceL2 <keepdims = 0> (x, a)", "y: float32[3]");
        addRule("no axes and no work", 18, "(float[N,3] x)",
                "y = ReduceSum <noop_with_empty_axes = 1> (x)", "y: float32[N, 3]");
        addRule("unknown axes", 18, "(float[N,1] x, int64[1] a)", "y = ReduceMax (x, a)",
                "y: float32[y:0, 1]");
        addRule("the product of a shape", 17, "(float[N,3,W] x)",
                "s = Shape (x) y = ReduceProd <keepdims = 0> (s)", "y: int64[] = 3*N*W");
        addRule("ArgMax", 17, "(float[N,3] x)", "y = ArgMax <axis = 1, keepdims = 0> (x)",
                "y: int64[N]");
        addRule("TopK", 17, "(float[N,M] x) <int64[1] k = {5}>", "v, i = TopK (x, k)",
                "v: float32[N, 5]; i: int64[N, 5]; requires M >= 5");
        addRule("TopK of too few", 9, "(float[3] x)", "v, i = TopK <k = 5> (x)",
                "error: TopK with output 'v': axis 0 of the input is 3, but must be at least k, "
                "which is 5");
        addRule("CumSum of a shape", 17, "(float[A,B,C] x) <int64 a = {0}>",
                "s = Shape (x) y = CumSum <exclusive = 1> (s, a)", "y: int64[3] = [0, A, A + B]");
    }

    void reducing() { checkRule(); }

    void dependingOnData_data()
    {
        addRuleColumns();
        addRule("the count of NonZero carries on", 17, "(float[N,3] x)",
                "i = NonZero (x) t = Transpose (i) y = GatherND (x, t)", "y: float32[i:1]");
        addRule("NonZero of a constant", 17, "() <int64[3] x = {0, 4, 5}>", "y = NonZero (x)",
                "y: int64[1, 2] = [1, 2]");
        addRule("Compress", 17, "(float[N,3] x, bool[N] c)", "y = Compress <axis = 0> (x, c)",
                "y: float32[y:0, 3]");
        addRule("Compress by a constant", 17, "(float[N,3] x) <bool[3] c = {1, 0, 1}>",
                "y = Compress <axis = 1> (x, c)", "y: float32[N, 2]");
        addRule("Unique", 17, "(float[N,3] x)", "y, i, r, c = Unique (x)",
                "y: float32[y:0]; i: int64[y:0]; r: int64[3*N]; c: int64[y:0]");
        addRule("NonMaxSuppression", 17, "(float[1,K,4] b, float[1,C,K] s)",
                "y = NonMaxSuppression (b, s)", "y: int64[y:0, 3]");
    }

    void dependingOnData() { checkRule(); }
};

FIXPOINT_SUITE(IndexingTest)
#include "indexing_test.moc"
