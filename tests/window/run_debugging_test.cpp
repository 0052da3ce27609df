#include "core/compare/kept_run.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/models.h"
#include "tests/window/user.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/picking.h"
#include "widgets/common/text.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model twoAttentions(const char* secondScale)
{
    return modelFrom(fmt::format(R"(g (float[3,2] x) => (float[3,2] y)
        <float[2,2] w0 = {{1,0.5,-1,2}}, float[2,2] w1 = {{0.3,1,2,-1}}, float s0 = {{0.5}},
         float s1 = {{{}}}> {{
        ["/layers.0/attn/MatMul"] p0 = MatMul (x, w0)  ["/layers.0/attn/Mul"] a0 = Mul (p0, s0)
        ["/layers.0/Add"] h = Add (x, a0)
        ["/layers.1/attn/MatMul"] p1 = MatMul (h, w1)  ["/layers.1/attn/Mul"] a1 = Mul (p1, s1)
        ["/layers.1/Add"] r = Add (h, a1)  ["/head/Neg"] y = Neg (r) }})",
                                 secondScale));
}

/// Opens and runs a chain whose numbers are 1 and 2, 100 and 200, and so on.
void runChain(User& user)
{
    user.open(user.write("chain.onnx", modelFrom(R"(g (float[2] x) => (float[2] y)
        <float hundred = {100}> { [grow] a = Mul (x, hundred)  [again] b = Mul (a, hundred)
        [shift] c = Add (b, x)  [flip] y = Neg (c) })")));
    user.run("Verify Panel");
    user.click("Inputs…");
    user.enter("x", "1, 2");
}

/// All that the overlays write beside a value's label.
QString notesOn(User& user, const std::string& name)
{
    const Scene& scene = *user.document().scene();
    const Port& port = (*scene.diagram)[scene.diagram->portOf(scene.index().findValue(name))];
    QString text;
    for (const auto& noteOn : Marks(user.document()).noters)
        text += noteOn(port).text;
    return text;
}

} // namespace

class RunDebuggingTest : public QObject {
    Q_OBJECT

private slots:
    void anExportThatDiffersIsRightWithTheReferencesNumbers()
    {
        User user;
        const KeptRun right = keptRunOf(twoAttentions("0.5"), {}, {}, 7, {}, context());
        NamedTensors hooks;
        // A module and its last child give equal arrays, and none has an output's name.
        for (const auto& [module, value] :
             {std::pair("layers.0.attn", "a0"), std::pair("layers.0.attn.scale", "a0"),
              std::pair("layers.0", "h"), std::pair("layers.1.attn", "a1"),
              std::pair("layers.1.attn.scale", "a1"), std::pair("layers.1", "r"),
              std::pair("head", "y")})
            hooks[module] = right.tensorOf(right.types.index().findValue(value)).value();
        must(saveNpz(hooks, toPath(user.pathOf("hooks.npz")), {}));
        must(saveNpz(right.inputs, toPath(user.pathOf("inputs.npz")), {}));

        user.open(user.write("export.onnx", twoAttentions("0.51")));
        user.click("Numbers group");
        user.click("Inputs…");
        user.enter("Set of inputs", user.pathOf("inputs.npz"));
        user.chooseFile(user.pathOf("hooks.npz"), [&] { user.choose("Compare with", "arrays"); });
        COMPARE_TEXT(user.textOf("Verdict button"), "Outputs differ");
        VERIFY_CONTAINS(user.rowsOf("Verdict"), "in the module 'layers.1.attn");

        user.click("Try the other side's numbers there");
        const QStringList rows = user.rowsOf("Watched").split('\n');
        QVERIFY(rows[0].startsWith("a1 | ") && rows[1].startsWith("y | "));
        VERIFY_CONTAINS(rows[0], "changed to the other side's numbers");
        VERIFY_CONTAINS(rows[1], "same as the other side");
        COMPARE_TEXT(user.textOf("State of the run"), "Ran 2 of 7 nodes again.");

        user.click("Restore");
        VERIFY_CONTAINS(user.rowsOf("Watched"), "off the other side");
    }

    void edgesHaveTheirNumbersOnceTheRunHasReachedThem()
    {
        User user;
        runChain(user);
        COMPARE_TEXT(notesOn(user, "a"), "100 … 200");
        const Hit onLabel{.value = user.document().scene()->index().findValue("a")};
        VERIFY_CONTAINS(toolTipAt(user.document(), onLabel), "100, 200");
        user.choose("Subject", "Run");
        COMPARE_TEXT(notesOn(user, "a"), "100 … 200");
        COMPARE_TEXT(notesOn(user, "b"), "");
        user.click("next");
        COMPARE_TEXT(notesOn(user, "b"), "1e+04 … 2e+04");
    }

    void aConditionStopsTheRunWhereItFirstHolds()
    {
        User user;
        runChain(user);
        user.run("Break on a Condition");
        user.enter("Condition", "max > lots");
        COMPARE_TEXT(user.textOf("refusal"), "'lots' is not a number");
        user.enter("Condition", "max > 1e4");
        user.click("continue");
        VERIFY_CONTAINS(user.textOf("Step"), "Mul 'again' gives");
        VERIFY_CONTAINS(user.textOf("Step"), "It meets the condition max > 1e4");
        user.click("continue");
        VERIFY_CONTAINS(user.textOf("Step"), "Neg 'flip' gives");
        user.click("Remove the breakpoint max > 1e4");
        QVERIFY(user.document().finding<Debugger>().breakpoints().empty());
    }

    void aValueIsWatchedAndChanged()
    {
        User user;
        runChain(user);
        user.clickNode("shift");
        user.click("Watch");
        VERIFY_CONTAINS(user.rowsOf("Watched"), "c | from 1e+04 to 2e+04");
        user.clickNode("again");
        user.click("Set to zeros");
        VERIFY_CONTAINS(user.rowsOf("Watched"), "c | from 1 to 2");

        const auto setFrom = [&](const std::vector<double>& numbers) {
            const QString path = user.pathOf(QString("numbers%1.npy").arg(numbers.size()));
            must(saveNpy(tensorOfReals(DType::Float64, {std::ssize(numbers)}, numbers),
                         toPath(path), {}));
            user.chooseFile(path, [&] { user.click("Set from a file…"); });
        };
        setFrom({1, 2, 3});
        VERIFY_CONTAINS(user.answer("OK"), "holds f64[3], but 'b' is f32[2] in this run");
        VERIFY_CONTAINS(user.rowsOf("Watched"), "changed to zeros");
        setFrom({10, 20});
        VERIFY_CONTAINS(user.rowsOf("Watched"), "y | from -22 to -11");
        QVERIFY(!user.window().isWindowModified());
    }

    void numbersFollowAnEditAndItsUndo()
    {
        User user;
        runChain(user);
        user.clickNode("flip");
        user.enter("Operator", "Sqrt");
        COMPARE_TEXT(notesOn(user, "c"), "1e+04 … 2e+04");
        VERIFY_CONTAINS(notesOn(user, "y"), "100 … 141");
        QCOMPARE(user.document().finding<Debugger>().run()->nodesRun, 1U);
        user.run("Undo");
        COMPARE_TEXT(notesOn(user, "y"), "-2e+04 … -1e+04");
    }
};

FIXPOINT_SUITE(RunDebuggingTest)

#include "run_debugging_test.moc"
