#include "core/infer/kinds/config.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QTest>

#include <fmt/ranges.h>

using namespace fixpoint;

namespace {

Analysis analysed(const QString& text)
{
    return analyse(test::modelFrom(text.toStdString()));
}

const std::string& nameAt(const Analysis& analysis, SlotId slot)
{
    return analysis.model().values[analysis.valueAt(slot)].name;
}

std::vector<SlotId> allSlots(const Analysis& analysis)
{
    std::vector<SlotId> all;
    all.reserve(analysis.slotCount());
    for (std::uint32_t index = 0; index < analysis.slotCount(); ++index)
        all.push_back(SlotId{index});
    return all;
}

QString joined(const auto& parts, std::string_view separator)
{
    return QString::fromStdString(fmt::to_string(fmt::join(parts, separator)));
}

/// The host values by name, a Shape with brackets: "i n s[]".
QString hostValues(const Analysis& analysis)
{
    std::set<std::string> names;
    for (const SlotId slot : allSlots(analysis)) {
        if (isOnHost(analysis.kind(slot)))
            names.insert(nameAt(analysis, slot) + (analysis.kind(slot) == Kind::Shape ? "[]" : ""));
    }
    return joined(names, " ");
}

void addColumns()
{
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("expected");
}

/// Every graph has the input x, whose shape is s. Constants follow the further inputs.
QTestData& addRow(const char* title, const char* inputs, const char* constants, const char* nodes)
{
    return QTest::newRow(title) << QString::fromStdString(
               fmt::format("g (float[B,3,4] x{}{}) => (s) <{}> {{ s = Shape (x) {} }}",
                           *inputs != 0 ? ", " : "", inputs, constants, nodes));
}

/// Each of the constants i, b and c moves one iteration after the one before.
Analysis chainOfThree()
{
    return analysed(R"(g (float[B,3] x) => (u) <int64 i = {0}, int64 b = {2}, int64 c = {3}> {
        s = Shape (x)  n = Gather (s, i)  t = Add (n, b)  u = Mul (t, c) })");
}

SlotId slotNamed(const Analysis& analysis, std::string_view name)
{
    const std::vector<SlotId> all = allSlots(analysis);
    return *std::ranges::find(all, name, [&](SlotId slot) { return nameAt(analysis, slot); });
}

} // namespace

class KindsTest : public QObject {
    Q_OBJECT

private slots:
    void kindsFlow_data()
    {
        addColumns();
        addRow("nothing is asked", "", "float k = {2}", "y = Mul (x, k)") << "s[]; 2";
        addRow("a scalar input is native", "float a, int64[2] v", "", "") << "a s[]; 2";
        addRow("an index into a Shape", "", "int64 i = {0}", "n = Gather (s, i)") << "i n s[]; 3";
        addRow("indices into a Shape", "", "int64[2] i = {0,1}", "n = Gather (s, i)")
            << "i[] n[] s[]; 3";
        addRow("a table of indices stays", "", "int64[1,1] i = {0}", "n = Gather (s, i)")
            << "s[]; 2";
        addRow("a preference causes the next", "", "int64 i = {0}, int64 b = {2}, int64 c = {3}",
               "n = Gather (s, i) t = Add (n, b) u = Mul (t, c)")
            << "b c i n s[] t u; 4";
        addRow("a Constant node moves too", "", "",
               "k = Constant <value_ints = [1]> () c = Concat <axis = 0> (s, k)")
            << "c[] k[] s[]; 3";
        addRow("a request passes an Identity", "", "int64 k = {2}",
               "j = Identity (k) y = Mul (s, j)")
            << "j k s[] y[]; 3";
        addRow("a request passes no other node", "", "int64[3] k = {1,2,3}",
               "j = Abs (k) y = Mul (s, j)")
            << "s[]; 2";
        addRow("an input's default is no constant", "int64[3] k", "int64[3] k = {1,2,3}",
               "y = Mul (s, k)")
            << "s[]; 2";
        addRow("the host wins", "int64[N] v", "int64 k = {2}", "a = Mul (v, k) b = Mul (s, k)")
            << "b[] k s[]; 3";
        addRow("a tensor against a scalar", "", "float k = {0.5}", "y = Greater (x, k)")
            << "k s[]; 3";
        addRow("two Shapes compare", "", "", "y = Equal (s, s)") << "s[] y[]; 2";
        addRow("a Shape against a Tensor", "int64[M,3] b", "", "y = Less (s, b)") << "s[]; 2";
        addRow("no Shape is float", "", "", "f = Cast <to = 1> (s) n = Cast <to = 6> (s)")
            << "n[] s[]; 2";
        addRow("a native casts to anything", "", "", "n = Size (x) f = Cast <to = 1> (n)")
            << "f n s[]; 2";
        addRow("a reduction is on the device", "", "", "n = ReduceProd <keepdims = 0> (s)")
            << "s[]; 2";
        addRow("Unsqueeze of an integer scalar", "int64[N] v", "int64[1] a = {0}",
               "n = ReduceMax <keepdims = 0> (v) y = Unsqueeze (n, a)")
            << "s[] y[]; 2";
        addRow("Squeeze keeps the place", "float[1] v", "", "y = Squeeze (v)") << "s[]; 2";
        addRow("Reshape to a scalar", "float[1] v", "int64[0] e = {}", "y = Reshape (v, e)")
            << "s[] y; 2";
        addRow("a slice of a Shape", "", "int64[1] a = {0}, int64[1] b = {2}",
               "y = Slice (s, a, b)")
            << "s[] y[]; 2";
        addRow("Where between Shapes", "bool[3] c", "", "y = Where (c, s, s)") << "s[] y[]; 2";
        addRow("Where between natives", "bool c", "float a = {1}, float b = {2}",
               "y = Where (c, a, b)")
            << "a b c s[] y; 3";
        addRow("an int64 fill is a Shape", "", "int64[1] n = {5}",
               "y = ConstantOfShape <value = int64[1] {1}> (n) z = ConstantOfShape (n)")
            << "s[] y[]; 2";
        addRow("If is on the host in both branches", "bool c, int64[3] v", "",
               "y, z = If (c) <then_branch = t () => (a, b) { a = Abs (s) b = Abs (s) },"
               " else_branch = e () => (p, q) { p = Neg (s) q = Neg (v) }>")
            << "a[] b[] c p[] s[] y[]; 2";
        addRow("a loop carries on the device", "", "int64 n = {3}",
               "y = Loop (n, , s) <body = b (int64 i, bool c, int64[3] v) => (d, w)"
               " { d = Identity (c) w = Abs (v) }>")
            << "c d i n s[]; 3";
        QTest::newRow("a call acts as its body") << R"(
            <ir_version: 10, opset_import: ["" : 17, "local" : 1]>
            g (float[B,3] x) => (n) <int64 i = {0}> { n = local.SizeAt (x, i) }
            <domain: "local", opset_import: ["" : 17]>
            SizeAt (t, j) => (m) { s = Shape (t) m = Gather (s, j) })"
                                                 << "i j m n s[]; 3";
    }

    /// The host values, and the number of iterations.
    void kindsFlow()
    {
        QFETCH(const QString, graph);
        const Analysis analysis = analysed(graph);
        QVERIFY2(!analysis.hasErrors(), qPrintable(test::describeInference(analysis)));
        QTEST(hostValues(analysis) + "; " + QString::number(analysis.iterations()), "expected");
        for (const SlotId slot : allSlots(analysis)) {
            const Kind kind = analysis.kind(slot);
            QCOMPARE(kind == Kind::ScalarNative || kind == Kind::ScalarTensor,
                     analysis.type(slot).rank() == 0);
        }
    }

    void iterationsHaveNoCap()
    {
        constexpr int links = 40;
        std::string nodes = "t0 = Size (x)";
        for (int link = 1; link <= links; ++link)
            nodes += fmt::format(" k{0} = Constant <value_int = 1> () t{0} = Add (t{1}, k{0})",
                                 link, link - 1);
        const Analysis analysis =
            analyse(test::modelFrom("g (float[B] x) => (t0) {" + nodes + "}"));
        QCOMPARE(analysis.iterations(), links + 2);
        QVERIFY(isOnHost(analysis.kind(slotNamed(analysis, "t40"))));
    }

    void anErrorDoesNotStopTheKinds()
    {
        const Analysis analysis = analysed(R"(g (float[2,3] x) => (n) <int64 i = {0}> {
            y = MatMul (x, x)  s = Shape (y)  n = Gather (s, i) })");
        QCOMPARE(analysis.count(Severity::Error), 1);
        QCOMPARE(hostValues(analysis), "i n s[]");
    }

    void fates_data()
    {
        addColumns();
        addRow("granted", "", "int64 i = {0}", "n = Gather (s, i)")
            << "1: i as ScalarNative, granted: the value ends on the host";
        addRow("lifted", "", "int64[1] k = {-1}", "y = Reshape (x, k)")
            << "1: k as Shape, lifted: the constant went into the node's config";
        addRow("a graph input", "int64[2] k", "", "y = Reshape (x, k)")
            << "1: k as Shape, ignored: it is a graph input";
        addRow("of unknown length", "int64[N] v", "", "k = Abs (v) y = Reshape (x, k)")
            << "1: k as Shape, ignored: its type cannot be a Shape";
        addRow("computed", "int64[2] v", "", "k = Abs (v) y = Reshape (x, k)")
            << "1: k as Shape, ignored: it is computed on the device";
        addRow("a host value is not asked", "", "", "y = Reshape (x, s)") << "";
        addRow("granted through its own input", "", "int64[3] k = {1,1,1}",
               "m = Mul (s, k) y = Reshape (x, m)")
            << "1: k as Shape, granted: the value ends on the host\n"
               "1: m as Shape, granted: the value ends on the host";
        addRow("collected later", "", "int64 a = {1}, int64 b = {2}",
               "n = Size (x) t = Add (n, a) u = Add (t, b)")
            << "1: a as ScalarNative, granted: the value ends on the host\n"
               "2: b as ScalarNative, granted: the value ends on the host";
    }

    void fates()
    {
        QFETCH(const QString, graph);
        const Analysis analysis = analysed(graph);
        std::vector<std::string> lines;
        for (const Preference& asked : analysis.preferences())
            lines.push_back(fmt::format("{}: {} as {}, {}: {}", asked.iteration,
                                        nameAt(analysis, asked.slot), toString(asked.kind),
                                        toString(asked.fate), explanationOf(asked.fate)));
        QTEST(joined(lines, "\n"), "expected");
    }

    void readBacks_data()
    {
        addColumns();
        addRow("a parameter counts once", "int64[3] k", "", "y = Reshape (x, k) z = Tile (x, k)")
            << "k: it is a parameter";
        addRow("a constant or a Shape is none", "", "int64[3] k = {1,1,1}",
               "y = Reshape (x, s) z = Tile (x, k)")
            << "";
        addRow("a weight is none", "float[4] w", "", "y = PRelu (x, w)") << "";
        addRow("a condition", "bool[1] c", "",
               "y = If (c) <then_branch = t () => (a) { a = Abs (x) },"
               " else_branch = e () => (b) { b = Neg (x) }>")
            << "c: it steers control flow";
        addRow("the condition that a body returns", "bool go, bool[1] v", "",
               "y = Loop (, go, x) <body = b (int64 i, bool c, float[B,3,4] t) => (d, w)"
               " { d = Squeeze (v) w = Abs (t) }>")
            << "d: it steers control flow";
        addRow("an input of a host node", "int64[1] v", "", "y = Concat <axis = 0> (s, v)")
            << "v: it feeds a result on the host";
    }

    void readBacks()
    {
        QFETCH(const QString, graph);
        const Analysis analysis = analysed(graph);
        std::vector<std::string> lines;
        for (const ReadBack& readBack : analysis.readBacks())
            lines.push_back(fmt::format("{}: {}", nameAt(analysis, readBack.slot),
                                        explanationOf(readBack.reason)));
        QTEST(joined(lines, "\n"), "expected");
    }

    void configs_data()
    {
        addColumns();
        addRow("constant repeats", "", "int64[3] r = {2,0,1}", "y = Tile (x, r)")
            << "repeats Static [2, 0, 1]";
        addRow("computed repeats", "", "", "y = Tile (x, s)") << "repeats Runtime s";
        addRow("through an Identity", "", "int64[1] k = {3}", "j = Identity (k) y = Expand (s, j)")
            << "shape Static [3]";
        addRow("attributes and defaults", "float[N,4,H,W] v", "",
               "y = DepthToSpace <blocksize = 2> (v)")
            << "blocksize attribute 2; mode default DCR";
        addRow("each bound by itself", "float top", "float low = {0}", "y = Clip (x, low, top)")
            << "min Static 0; max Runtime top";
        addRow("a comparison has none", "", "", "y = Less (x, x)") << "";
    }

    void configs()
    {
        QFETCH(const QString, graph);
        const Analysis analysis = analysed(graph);
        std::vector<std::string> entries;
        for (const ConfigEntry& entry : typedNodeAt(analysis, analysis.order().back()).config)
            entries.push_back(
                fmt::format("{} {} {}", entry.name, toString(entry.source), entry.text));
        QTEST(joined(entries, "; "), "expected");
    }

    void statisticsAreLiftedTogether()
    {
        const auto staticCount = [](const char* variance) {
            const Analysis analysis =
                analysed(QStringLiteral("g (float[N,1] x, float[1] v) => (y) <float[1] k = {1}>"
                                        " { y = BatchNormalization (x, k, k, k, %1) }")
                             .arg(variance));
            return std::ranges::count(typedNodeAt(analysis, analysis.order().back()).config,
                                      ConfigEntry::Source::Static, &ConfigEntry::source);
        };
        QCOMPARE(staticCount("k"), 4);
        QCOMPARE(staticCount("v"), 0);
    }

    void traceShowsEachIteration()
    {
        const Analysis analysis = chainOfThree();
        const Trace& trace = analysis.trace();
        const SlotId c = slotNamed(analysis, "c");
        std::vector<std::string_view> kinds;
        for (Step step = 0; step != trace.end();) {
            step = trace.next(step, Stride::Iteration);
            kinds.push_back(toString(trace.kindAt(c, step).value()));
        }
        QCOMPARE(joined(kinds, " "), "ScalarTensor ScalarTensor ScalarNative ScalarNative");
        QVERIFY(!trace.kindAt(c, 0));
        QCOMPARE(trace.historyOf(c).size(), 2);
        QCOMPARE(trace.iterations().back().changes, 0);

        const Preference& cause = analysis.preferences()[trace.lastChange(c, trace.end())->detail];
        QCOMPARE(analysis.nodeAt(cause.site).opType, "Mul");
    }

    void onlyTheFirstIterationValidates()
    {
        const Analysis analysis = chainOfThree();
        const Trace& trace = analysis.trace();
        std::vector<std::string_view> phases;
        for (Step step = 0; step != trace.iterations()[1].end;) {
            step = trace.next(step, Stride::Phase);
            phases.push_back(toString(trace.events()[step - 1].phase));
        }
        QCOMPARE(joined(phases, ", "),
                 "build preferences, sync, validate, infer, collect, converged?, "
                 "build preferences, sync, infer, collect, converged?");
    }

    void steppingBackUndoesAStep()
    {
        const Analysis analysis = chainOfThree();
        const Trace& trace = analysis.trace();
        for (const Stride stride : {Stride::Node, Stride::Phase, Stride::Iteration}) {
            for (Step step = 0; step != trace.end(); step = trace.next(step, stride))
                QCOMPARE(trace.previous(trace.next(step, stride), stride), step);
            QCOMPARE(trace.previous(0, stride), 0);
            QCOMPARE(trace.next(trace.end(), stride), trace.end());
        }
        QVERIFY(std::ranges::equal(trace.events(), chainOfThree().trace().events()));
    }
};

FIXPOINT_SUITE(KindsTest)
#include "kinds_test.moc"
