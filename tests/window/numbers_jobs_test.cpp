#include "core/io/save.h"
#include "core/ops/declared_operators.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/numbers.h"
#include "tests/support/quantisable.h"
#include "tests/support/suite.h"
#include "tests/window/user.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/costing.h"
#include "widgets/findings/verifier.h"
#include "widgets/window/workspace.h"

#include <QComboBox>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

void compare(User& user, const Model& model, const Model& other)
{
    user.open(user.write("model.onnx", model));
    user.write("other.onnx", other);
    user.document().finding<Verifier>().options().against = user.read("other.onnx");
    user.press(Qt::Key_R, Qt::ControlModifier);
}

void showPanel(User& user, const QString& id)
{
    user.window().current()->showPanel(id);
    user.settle();
}

} // namespace

class NumbersJobsTest : public QObject {
    Q_OBJECT

private slots:
    void anOverflowIsFoundAndKeptInFloat32()
    {
        User user;
        user.open(user.write("model.onnx", overflowing()));
        user.run("Smallest Float32");
        user.enter("Tolerance in %", "1");
        user.press(Qt::Key_F10);
        COMPARE_TEXT(user.textOf("Step"),
                     "Mul 'grow' stays float32: it overflowed float16 in a run");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        user.press(Qt::Key_R, Qt::ControlModifier);
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "same");
    }

    void aQuarterOfTheSize()
    {
        User user;
        const Model source = perceptronWithOutliers();
        writeRandomSamples(toPath(user.pathOf("samples")), source);
        user.open(user.write("model.onnx", source));
        user.run("Quantise");
        user.type("Samples", user.pathOf("samples"));
        user.choose("Form", "weights");
        user.enter("Megabytes", "0.011");
        showPanel(user, "bits");
        QVERIFY(user.rowsOf("Bits of the layers")
                    .section('\n', 0, 0)
                    .contains("takes 8 bits in blocks: it takes the error from"));
        QVERIFY(user.find("Error by size").isVisible());

        user.clickRow("Bits of the layers", 0);
        user.click("Pin to 4 bits");
        VERIFY_CONTAINS(user.rowsOf("Bits of the layers"), "takes 4 bits in blocks: it was pinned");
        user.press(Qt::Key_Return, Qt::ControlModifier);
        const std::vector<std::string> script = user.document().history().lines();
        const Model next = perceptronWithOutliers(7);
        const Model replayed = must(replay(next, script, context())).model;
        QCOMPARE_LE(savedSizeOf(replayed), 11'000U);
        QCOMPARE_LT(judge(replayed, {.against = next, .tolerance = 1}, context()).error(),
                    judge(replayed, {.against = source, .tolerance = 1}, context()).error() / 2);
    }

    void theWorstInt8LayerGoesBackToFloat()
    {
        User user;
        compare(user, twoLayers(true), twoLayers(false));
        showPanel(user, "errors");
        QVERIFY(user.rowsOf("Drift").startsWith("MatMul 'coarse'"));
        const auto errorOfOutput = [&] {
            return user.document().finding<Verifier>().verification()->drift.values.back().error;
        };
        const double before = errorOfOutput();
        showPanel(user, "int8");
        user.click("Rank the layers");
        QVERIFY(user.rowsOf("Quantised layers").startsWith("MatMul 'coarse'"));
        user.click("Take the selected back to float");
        const QString script = QString::fromStdString(user.document().history().lines().at(1));
        VERIFY_CONTAINS(script, R"("op":"restore_weight","node":"coarse")");
        VERIFY_CONTAINS(user.textOf("Note on the ranking"), "edited since. The inputs were random");
        QCOMPARE(user.rowsOf("Quantised layers").count('\n'), 2);
        user.press(Qt::Key_R, Qt::ControlModifier);
        QVERIFY(errorOfOutput() < before / 5);
    }

    void anIgnoredMaskIsMarkedAndStepsBreakThere()
    {
        User user;
        compare(user, attention(false), attention(true));
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "The numbers first part at Softmax 'weigh'.");
        user.run("Step Through the Run");
        user.press(Qt::Key_F5);
        VERIFY_CONTAINS(user.textOf("Step"), "Softmax 'weigh' gives f32[2, 6], from ");
        showPanel(user, "tensor");
        user.enter("Slice", "1, 4:");
        COMPARE_TEXT(user.textOf("Tensor 2"), "p of the other: f32[2], from 0 to 0, mean 0");
        dynamic_cast<QComboBox&>(user.find("Show as")).setCurrentText("Heat map");
        user.settle();
        QVERIFY(user.find("Heat map").height() > 0);
    }

    void aNodeWithoutAFirstOutputIsSteppedThrough()
    {
        User user;
        user.open(user.write("lstm.onnx", modelFrom(R"(g (float[3,1,2] x, float[1,8,2] w)
            => (float[1,1,2] h) { [cell] "", h = LSTM <hidden_size = 2> (x, w, w) })")));
        user.press(Qt::Key_R, Qt::ControlModifier);
        user.run("Step Through the Run");
        user.press(Qt::Key_F10);
        const NodeId stepped = user.document().stepper().doneRewrites().back().node;
        QCOMPARE(stepped, user.document().scene()->index().findNode("cell"));
    }

    void ownOperatorsHoldAtATriedSizeAndInAnExport()
    {
        User user;
        user.open(
            user.write("own.onnx", modelFrom(R"(<ir_version: 9, opset_import: ["" : 17, "our" : 1]>
            g (float[N] x) => (float[?,4] y) <int64[2] rows = {-1, 4}> {
            t = our.Twice (x)  y = Reshape (t, rows) })")));
        Document& document = user.document();
        document.setOperators(
            must(withDeclaredOperators(builtInOperators(), "our.Twice(X: T[N]) -> (Y: T[2*N])")));
        user.settle();
        must(document.trySize("N", 6));
        showPanel(user, "requirements");
        VERIFY_CONTAINS(user.rowsOf("Requirements"), "N is a multiple of 2");
        document.storage().exportTo(user.pathOf("out.onnx"), WeightPlacement::AsSource);
        user.settle();
        VERIFY_CONTAINS(portsOf(user.read("out.onnx")), "y: float32[N//2, 4]");
    }

    void typedInputsAreRun()
    {
        User user;
        compare(user, attention(false), attention(true));
        user.click("Inputs…");
        user.enter("mask", "ones");
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "same");
        user.click("Inputs…");
        user.enter("mask", "none.npy");
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "The input 'mask' cannot come from 'none.npy'");
    }

    void theCostFollowsTheToolbar()
    {
        User user;
        user.open(user.write("model.onnx", gatedLayers(3)));
        showPanel(user, "cost");
        VERIFY_CONTAINS(user.textOf("Total"), "MACs: linear in B: 12*B");
        user.enter("Size B", "4096");
        VERIFY_CONTAINS(user.textOf("Total"), "MACs: 49.2 k");
        VERIFY_CONTAINS(user.rowsOf("Costs"), "layers.0 | 16.4 k | 33.3%");
        showPanel(user, "time");
        user.click("Profile");
        VERIFY_CONTAINS(user.rowsOf("Kernels"), "/layers.0/MatMul");
    }

    void theColoursDoNotWaitForInference()
    {
        User user;
        user.open(user.write("model.onnx", gatedLayers(1)));
        showPanel(user, "cost");
        user.enter("Size B", "4096");
        const Coster& coster = user.document().finding<Coster>();
        const auto macs = [&] {
            double sum = 0;
            for (const NodeId node : *user.document().scene()->model().main().nodes)
                sum += coster.amountOf(node);
            return sum;
        };
        must(user.document().trySize("B", 10));
        QVERIFY(!user.document().isUpToDate());
        QCOMPARE(macs(), 40);
        user.settle();
        QCOMPARE(macs(), 40);
    }

    void whatATargetLacksIsAProblem()
    {
        User user;
        user.open(user.write("model.onnx", gatedLayers(1)));
        showPanel(user, "target");
        dynamic_cast<QComboBox&>(user.find("Target")).setCurrentText("tensorrt");
        QVERIFY(user.document().navigator().revealNamed("/head/Tanh"));
        user.settle();
        user.enter("Operator", "Det");
        showPanel(user, "problems");
        VERIFY_CONTAINS(user.rowsOf("Problems"),
                        "Det '/head/Tanh': TensorRT 10.15 lacks the operator");
    }

    void aFailureIsReduced()
    {
        User user;
        user.open(user.write("model.onnx", failingChain(30, 20)));
        user.write("taken.npz", failingChain(3, 2));
        user.run("Reduce a Failure");
        user.enter("File", user.pathOf("taken.onnx"));
        VERIFY_CONTAINS(user.textOf("refusal"), "Its inputs would replace taken.npz");
        user.enter("File", user.pathOf("small.onnx"));
        COMPARE_TEXT(wiringOf(user.read("small.onnx")), "x21 = Gather(x20, rows)");
        QVERIFY(QFile::exists(user.pathOf("small.npz")));
        QCOMPARE(user.document().storage().path(), user.pathOf("small.onnx"));
        VERIFY_CONTAINS(user.textOf("Step"), "Wrote small.onnx");
    }
};

FIXPOINT_SUITE(NumbersJobsTest)
#include "numbers_jobs_test.moc"
