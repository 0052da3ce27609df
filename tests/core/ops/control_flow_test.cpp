#include "core/ir/type_text.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ControlFlowTest : public QObject {
    Q_OBJECT

private slots:
    void branches_data()
    {
        addRuleColumns();
        addRule("If joins its branches", 17, "(bool c, float[N,3] a, float[N,6] b)",
                "y = If (c) <then_branch = t () => (p) { p = Identity (a) }, else_branch = e ()"
                " => (q) { q = Identity (b) }>",
                "y: float32[N, y:1]");
        addRule("If takes the live branch", 17, "(float[N,3] a, float[N] b) <bool c = {0}>",
                "y = If (c) <then_branch = t () => (p) { p = Identity (a) }, "
                "else_branch = e () => (q) { q = Identity (b) }>",
                "y: float32[N]");
        addRule("If needs one element type", 17, "(bool c, float[2] a, int64[2] b)",
                "y = If (c) <then_branch = t () => (p) { p = Identity (a) }, "
                "else_branch = e () => (q) { q = Identity (b) }>",
                "error: If with output 'y': the two branches' outputs 0 must have one type, but"
                " are float32[2] and int64[2]");
        const char* const addsInDeadBranch =
            "y = If (c) <then_branch = t () => (p) { p = Add (a, b) }, "
            "else_branch = e () => (q) { q = Identity (b) }>";
        addRule("a dead branch may not fit", 17,
                "(float[\"2*N\"] a, float[3] b, float[N] n) <bool c = {0}>", addsInDeadBranch,
                "y: float32[3]");
        addRule(
            "unless that keeps the model from loading", 17,
            "(float[2] a, float[3] b) <bool c = {0}>", addsInDeadBranch,
            "error: Add with output 'p': axis 0 of input 0 (A) [2] is 2, but must broadcast with "
            "axis 0 of input 1 (B) [3], which is 3; ONNX Runtime refuses that even in a body "
            "that does not run");
        addRule(
            "a branch needs outputs of its own", 17, "(bool c, float[2] a)",
            "y = If (c) <then_branch = t () => (a) {}, else_branch = e () => (q) { q = Neg (a) }>",
            "error: If with output 'y': then_branch returns the outer value 'a' as it is, but "
            "needs an Identity node between");
    }

    void branches() { checkRule(); }

    void loops_data()
    {
        addRuleColumns();
        addRule("a fixed step gives a formula", 17, "(float[N,2] x, float[T] t) <bool c = {1}>",
                "n = Size (t) y = Loop (n, c, x) <body = b (int64 i, bool k, v) => (k, w) { w ="
                " Concat <axis = 1> (v, x) }>",
                "y: float32[N, 2*T + 2]");
        addRule("an unknown trip count leaves it open", 17, "(float[N,2] x, int64 n)",
                "y = Loop (n, , x) <body = b (int64 i, bool k, v) => (k, w) { w = Concat <axis "
                "= 1> (v, x) }>",
                "y: float32[N, y:1]");
        addRule("a few trips are followed one by one", 17, "(float[N] x) <int64 n = {3}>",
                "y = Loop (n, , x) <body = b (int64 i, bool k, v) => (k, w) { w = Concat <axis "
                "= 0> (v, v) }>",
                "y: float32[8*N]");
        addRule("many doublings are not", 17, "(float[N] x) <int64 n = {12}>",
                "y = Loop (n, , x) <body = b (int64 i, bool k, v) => (k, w) { w = Concat <axis "
                "= 0> (v, v) }>",
                "y: float32[y:0]");
        addRule("a body may end the loop early", 17, "(float[N] x, bool c) <int64 n = {3}>",
                R"(y, z = Loop (n, "") <body = b (int64 i, bool k) => (d, v, w) { d = Identity )"
                "(c) v = Neg (x) w = Identity (i) }>",
                "y: float32[y:0, N]; z: int64[y:0]");
        addRule("a loop that never runs", 17, "(float[N] x) <int64 n = {0}>",
                "y = Loop (n, , x) <body = b (int64 i, bool k, v) => (k, w) { w = Concat <axis "
                "= 0> (v, v) }>",
                "y: float32[N]");
        addRule("a counter declared as a vector", 17, "(float[N] x) <int64 n = {3}, bool c = {1}>",
                "y = Loop (n, c) <body = b (int64[1] i, bool k) => (k, w) { w = Identity (i) }>",
                "y: int64[3, 1]");
        addRule("a sequence collects its items", 17, "(float[N,2] x, float[T] t)",
                "n = Size (t) e = SequenceEmpty () s = Loop (n, , e) <body = b (int64 i, bool "
                "k, v) => (k, w) { w = SequenceInsert (v, x) }> y = ConcatFromSequence <axis = "
                "1> (s)",
                "y: float32[N, 2*T]");
        addRule("nested loops grow apart", 17, "(float[2] x) <int64 n = {20}>",
                "y = Loop (n, , x) <body = b (int64 i, bool k, v) => (k, w) { w = Loop (n, , v)"
                " <body = c (int64 j, bool l, p) => (l, q) { q = Concat <axis = 0> (p, x) }> }>",
                "y: float32[802]");
        addRule("a carried value keeps its type", 17, "(float[2] x, int64 n)",
                "y = Loop (n, , x) <body = b (i, k, v) => (k, w) { w = Shape (v) }>",
                "error: Loop with output 'y': the start and the update of carried value 0 must "
                "have one type, but are float32[2] and int64[1]");
        addRule("a body with too few inputs", 17, "(float[2] x, int64 n)",
                "y = Loop (n, , x) <body = b (i, k) => (k, x) {}>",
                "error: Loop with output 'y': body has 2 inputs, but must have 3");
        addRule("a loop with too few inputs", 17, "(int64 n)",
                "y = Loop (n) <body = b (i, k) => (k, i) {}>",
                "error: Loop with output 'y': it has 1 input, but must have at least 2");
        addRule("an item that only single trips tell", 17,
                "(float[5] x) <int64 n = {4}, int64[1] one = {1}>",
                R"(y = Loop (n, "") <body = b (int64 i, bool k) => (k, w) { s = Reshape (i, one) )"
                "e = Add (s, one) w = Slice (x, s, e) }>",
                "y: float32[4, 1]");
        addRule("a loop that may not run keeps its start", 17, "(float[2] x, float[3] u, int64 n)",
                R"(y = Loop (n, "", x) <body = b (int64 i, bool k, v) => (k, w) { w = Neg (u) }>)",
                "y: float32[y:0]");
        addRule("sizes from data differ between trips", 17, "(float[2] x) <int64 n = {20}>",
                R"(y = Loop (n, "") <body = b (int64 i, bool k) => (k, w) { w = NonZero (x) }>)",
                "y: int64[20, 1, y:2]");
        addRule("a fault in the body is reported once", 17,
                "(float[2] x, float[3] u) <int64 n = {2}>",
                R"(y = Loop (n, "", x) <body = b (int64 i, bool k, v) => (k, w) { w = Add (v, u) )"
                "}>",
                "error: Add with output 'w': axis 0 of input 0 (A) [2] is 2, but must broadcast"
                " with axis 0 of input 1 (B) [3], which is 3");
    }

    void loops() { checkRule(); }

    void aLoopRecordsItsRounds()
    {
        using namespace fixpoint;
        const Analysis analysis = analyse(modelFrom(R"(g (float[N,2] x, int64 n) => (y) {
            y = Loop (n, "", x) <body = b (i, k, v) => (k, w) { w = Concat <axis = 1> (v, x) }>
        })"));
        std::string rounds;
        for (const SiteId site : analysis.order()) {
            for (const std::vector<Type>& carried : analysis.at(site).result->outcome.rounds)
                rounds += toString(carried.at(0)) + ";";
        }
        QCOMPARE(rounds, "float32[N, 2];float32[N, ?];");
    }

    void scans_data()
    {
        addRuleColumns();
        addRule("a state has the shape of its first update", 17, "(float[N] s, float[T,3] x)",
                "y = Scan (s, x) <num_scan_inputs = 1, body = b (p, q) => (r) { r = Add (p, q) "
                "}>",
                "y: float32[3]");
        addRule("Scan moves its axis", 17, "(float[N] s, float[N,T] x)",
                "y, z = Scan (s, x) <num_scan_inputs = 1, scan_input_axes = [1], "
                "scan_output_axes = [-1], body = b (p, q) => (r, o) { r = Add (p, q) o = Neg "
                "(r) }>",
                "y: float32[N]; z: float32[N, T]");
        addRule("Scan has a batch in opset 8", 8, "(float[B,2] s, float[B,T,2] x)",
                R"(y, z = Scan ("", s, x) <num_scan_inputs = 1, body = b (p, q) => (r, o) { r = )"
                "Add (p, q) o = Neg (r) }>",
                "y: float32[B, 2]; z: float32[B, T, 2]");
        addRule("scanned inputs have one length", 17, "(float[3] a, float[4] c)",
                "y = Scan (a, c) <num_scan_inputs = 2, body = b (p, q) => (r) { r = Add (p, q) "
                "}>",
                "error: Scan with output 'y': the length of one input is 4, but must equal that"
                " of the others, which is 3");
        addRule("SequenceMap maps each item", 17, "(float[N] a, float[3] c)",
                "s = SequenceConstruct (a, c) m = SequenceMap (s, c) <body = b (float[] p, "
                "float[] q) => (float[] r) { r = Concat <axis = 0> (p, q) }> y = "
                "ConcatFromSequence <axis = 0> (m)",
                "y: float32[N + 9]");
    }

    void scans() { checkRule(); }
};

FIXPOINT_SUITE(ControlFlowTest)
#include "control_flow_test.moc"
