#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint::test;

class ControlFlowTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("If joins its branches", 17, "(bool c, float[N,3] a, float[N,6] b)",
                "y = If (c) <then_branch = t () => (a) {}, else_branch = e () => (b) {}>",
                "y: float32[N, ?]");
        addRule("If takes the live branch", 17, "(float[N,3] a, float[N] b) <bool c = {0}>",
                "y = If (c) <then_branch = t () => (a) {}, else_branch = e () => (b) {}>",
                "y: float32[N]");
        addRule("If needs one element type", 17, "(bool c, float[2] a, int64[2] b)",
                "y = If (c) <then_branch = t () => (a) {}, else_branch = e () => (b) {}>",
                "error: If with output 'y': the two branches' outputs 0 must have one type, but "
                "are float32[2] and int64[2]");
    }

    void rules() { checkRule(); }
};

FIXPOINT_SUITE(ControlFlowTest)
#include "control_flow_test.moc"
