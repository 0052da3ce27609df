#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"
#include "tests/window/user.h"
#include "widgets/document/navigator.h"

#include <QPlainTextEdit>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

const char* const detectorBody = R"(
    pooled = Mul (normal, gain)  rows = Reshape (pooled, by_box)
    boxes = Abs (rows)  scores = Sigmoid (rows) )";

Model detector(std::string_view inputs, std::string_view front, std::string_view outputs = "",
               std::string_view back = "")
{
    return modelFrom(fmt::format(
        R"(g ({}) => (float[1,6,4] boxes, float[1,6,2] chances {})
        <float gain = {{2}}, int64[3] by_box = {{1,6,4}}, int64[2] two = {{0,1}},
         int64[3] rgb = {{2,1,0}}, float[3,1,1] mean = {{127,117,107}}, float spread = {{128}},
         int64[1] most = {{300}}, float[1] overlap = {{0.45}}, float[1] least = {{0.25}}> {{
        {} {} chances = Gather <axis = 2> (scores, two) {} }})",
        inputs, outputs, front, detectorBody, back));
}

Model decoder()
{
    return modelFrom(R"(g (int64[B,S] ids, float[B,P,2] past0, float[B,P,2] past1)
        => (float[B,S,2] y, float[B,T,2] present0, float[B,T,2] present1)
        <float[3,2] table = {1,2,3,4,5,6}, float[2,2] w0 = {1,0,1,1}, float[2,2] w1 = {0,2,1,1}> {
        ["/embed/Gather"] e = Gather (table, ids)  ["/embed/Shape"] size = Shape (e)
        ["/layers.0/MatMul"] k0 = MatMul (e, w0)
        ["/layers.0/Concat"] present0 = Concat <axis = 1> (past0, k0)
        ["/layers.0/Reshape"] h = Reshape (k0, size)
        ["/layers.1/MatMul"] k1 = MatMul (h, w1)
        ["/layers.1/Concat"] present1 = Concat <axis = 1> (past1, k1)
        ["/layers.1/Reshape"] y = Reshape (k1, size) })");
}

const Model& modelOf(User& user)
{
    return user.document().history().current();
}

void extractModules(User& user, const QString& prefix)
{
    const Model& model = modelOf(user);
    Selection selection;
    for (const NodeId node : *model.main().nodes) {
        if (QString::fromStdString(model.nodes[node].name).contains(QRegularExpression(prefix)))
            selection.nodes.push_back(node);
    }
    user.document().navigator().select(selection);
    user.run("Extract");
    user.press(Qt::Key_Return);
    user.press(Qt::Key_Return, Qt::ControlModifier);
}

} // namespace

/// Whole tasks that bring users to the window.
class UsersJobsTest : public QObject {
    Q_OBJECT

private slots:
    void aLargerImageNamesTheConstantsThatHoldTheOldSize()
    {
        User user;
        user.open(user.write("faces.onnx", modelFrom(R"(g (float[1,1,16,24] image) => (float[1,6] y)
            <float[1,1,1,1] w = {1}, float[1,6] anchors = {1,2,3,4,5,6}> {
            [stem] f = Conv <strides = [8,8]> (image, w)  rows = Flatten (f)
            y = Add (rows, anchors) })")));
        user.enter("Type of image", "float32[1, 1, 32, 48]");
        user.click("Verdict button");
        VERIFY_CONTAINS(user.textOf("Size cause"), "'anchors'");
        user.press(Qt::Key_Period, Qt::ControlModifier);
        QCOMPARE(user.document().history().position(), 1U);
        COMPARE_TEXT(user.textOf("Verdict button"), "1 error");
    }

    void aDetectorGainsPreAndPostProcessing()
    {
        User user;
        user.open(user.write("detector.onnx",
                             detector("float[1,3,2,4] image", "normal = Identity (image)")));
        user.run("Pre-process");
        user.click("It comes as uint8");
        user.click("It comes with the channels last (NHWC)");
        user.click("Swap red and blue (BGR to RGB)");
        user.type("Mean", "[127, 117, 107]");
        user.enter("Deviation", "128");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        user.run("NonMaxSuppression");
        user.enter("Boxes per class", "300");
        user.press(Qt::Key_Return, Qt::ControlModifier);

        const Model byHand =
            detector("uint8[1,2,4,3] image",
                     "f = Cast <to = 1> (image)  t = Transpose <perm = [0,3,1,2]> (f) "
                     "c = Gather <axis = 1> (t, rgb)  s = Sub (c, mean)  normal = Div (s, spread)",
                     ", int64[n,3] selected",
                     "by_class = Transpose <perm = [0,2,1]> (chances) "
                     "selected = NonMaxSuppression (boxes, by_class, most, overlap, least)");
        VERIFY_CONTAINS(portsOf(modelOf(user)), "image: uint8[1, 2, 4, 3] -> boxes");
        VERIFY_CONTAINS(portsOf(modelOf(user)), "selected: int64[?, 3]");
        COMPARE_TEXT(comparisonOf(modelOf(user), byHand), "same");
    }

    void aVoiceDetectorLosesItsBranches()
    {
        User user;
        user.open(user.write("voice.onnx", modelFrom(R"(g (float[?,?] x, int64 sr) => (y)
            <int64 wide = {16000}> { is_wide = Equal (sr, wide)
            y = If (is_wide) <then_branch = a () => (p) { p = Abs (x) },
                              else_branch = b () => (q) { q = Neg (x) }> })")));
        QVERIFY(user.document().navigator().revealNamed("sr"));
        user.run("Fix an Input");
        user.enter("Value", "16000");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        user.run("Bind");
        user.type("x:0", "1");
        user.enter("x:1", "512");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        user.run("Simplify");
        user.press(Qt::Key_Return);
        user.press(Qt::Key_Return, Qt::ControlModifier);
        COMPARE_TEXT(wiringOf(modelOf(user)), "y = Abs(x)");
        VERIFY_CONTAINS(portsOf(modelOf(user)), "x: float32[1, 512] ->");
    }

    void everyActivationIsReplacedInOneStep()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(3)));
        const ModelIndex& index = user.document().scene()->index();
        user.document().navigator().select(
            {{index.findNode("/layers.0/Sigmoid"), index.findNode("/layers.0/Mul")}});
        user.run("Find All Like");
        user.press(Qt::Key_Return);
        user.run("Replace the Matches");
        QCOMPARE(user.rowsOf("Matches").count("/Mul"), 3);
        dynamic_cast<QPlainTextEdit&>(user.find("Replace with")).setPlainText("Relu");
        user.enter("Only names like", "");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        QCOMPARE(wiringOf(modelOf(user)).count("Relu"), 3);
        QCOMPARE(user.document().history().position(), 1U);
    }

    void anEditOfOneLayerReachesAllOfALargerModel()
    {
        User user;
        user.open(user.write("layers.onnx", gatedLayers(3)));
        QVERIFY(user.document().navigator().revealNamed("/layers.0/Sigmoid"));
        user.settle();
        user.enter("Operator", "Erf");
        user.run("Apply to the Other Layers");
        user.press(Qt::Key_Return);
        user.press(Qt::Key_Return, Qt::ControlModifier);
        QCOMPARE(wiringOf(modelOf(user)).count("Erf"), 3);
        QCOMPARE(wiringOf(must(replay(gatedLayers(12), user.document().history().lines())).model)
                     .count("Erf"),
                 12);
    }

    void aDecoderIsSplitAndJoined()
    {
        User user;
        const QString whole = user.write("whole.onnx", decoder());
        const QString copy = user.write("copy.onnx", decoder());
        user.open(copy);
        extractModules(user, "layers.1");
        VERIFY_CONTAINS(portsOf(modelOf(user)),
                        "past1: float32[B, P, 2], h: float32[B, S, 2] -> present1");
        const ModelIndex second(modelOf(user));
        QVERIFY(second.findValue("w1") && !second.findValue("w0") && !second.findValue("table"));
        user.canvas().setFocus();
        user.press(Qt::Key_A, Qt::ControlModifier);
        user.press(Qt::Key_C, Qt::ControlModifier);

        user.open(whole);
        extractModules(user, "embed|layers.0");
        VERIFY_CONTAINS(portsOf(modelOf(user)), "ids: int64[B, S], past0: float32[B, P, 2] -> ");
        user.canvas().setFocus();
        user.press(Qt::Key_V, Qt::ControlModifier);
        COMPARE_TEXT(user.textOf("Verdict button"), "No errors");
        COMPARE_TEXT(comparisonOf(modelOf(user), decoder()), "same");
    }
};

FIXPOINT_SUITE(UsersJobsTest)
#include "users_jobs_test.moc"
