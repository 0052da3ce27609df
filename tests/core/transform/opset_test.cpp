#include "core/transform/opset/opset.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

constexpr const char* sameInBothOpsets = "same";

std::string setOpset(int opset)
{
    return fmt::format(R"({{"op": "set_opset", "version": {}}})", opset);
}

Model imageModel(const std::string& nodes, int opset)
{
    return modelFrom(fmt::format(R"(<ir_version: 10, opset_import: ["" : {}]>
        g (float[N,4,5,6] x) => (y)
        <int64[1] zero = {{0}}, int64[1] one = {{1}}, int64[1] last = {{-1}}, float ten = {{10}},
         float[4] four = {{1, -2, 3, 0.5}}, float[6] six = {{1, 2, 3, -4, 5, 6}},
         float[2] two = {{2, -3}}, float[4] grow = {{1, 1, 1.5, 3}}, float[4] twice = {{1, 1, 2, 2}},
         float[4] mixed = {{1, 1, 0.7, 1.5}}> {{ {} }})",
                                 opset, nodes));
}

QString notesOf(const Model& model, int opset)
{
    QString all;
    const Edited result = must(apply(ModelIndex(model), SetOpset{.version = opset}, context()));
    for (const Warning& warning : result.warnings)
        all += QString::fromStdString(warning.text);
    for (const std::string& note : result.notes)
        all += QString::fromStdString(note);
    return all;
}

/// Nodes that take a float tensor of rank 4 from `in` to `out`, in the opsets from first to last.
struct OpsetLayer {
    int first;
    int last;
    const char* text;
};

constexpr std::array opsetLayers = std::to_array<OpsetLayer>({
    {7, 23, "$out = Softmax <axis = $axis> ($in)"},
    {11, 23, "$out = LogSoftmax <axis = $back> ($in)"},
    {7, 23, "$out = Hardmax <axis = $axis> ($in)"},
    {7, 17, "$out_m = ReduceMean <axes = [$axis]> ($in) $out = Sub ($in, $out_m)"},
    {18, 23, "$out_a = Constant <value_ints = [$back]> () $out = ReduceL2 ($in, $out_a)"},
    {7, 10, "$out = Clip <min = -0.5> ($in)"},
    {7, 10, "$out = Pad <pads = [0,0,1,0,0,0,0,2], value = 2.0> ($in)"},
    {7, 9, "$out = Slice <starts = [0], ends = [3], axes = [$axis]> ($in)"},
    {10, 23,
     "$out_e = Constant <value = int64[1] {-99}> () $out = Slice ($in, last, $out_e, one, last)"},
    {11, 23, "$out = Concat <axis = $back> ($in, $in)"},
    {9, 9, "$out = Upsample <mode = \"linear\"> ($in, grow)"},
    {10, 10, "$out = Resize ($in, grow)"},
    {13, 23, "$out = Resize ($in, , twice)"},
    {14, 23, "$out = Trilu <upper = 0> ($in, one)"},
    {14, 23, "$out = HardSwish ($in)"},
    {20, 23, "$out = Gelu ($in)"},
    {12, 23,
     "$out_i = ArgMax <axis = $back, select_last_index = 1> ($in) "
     "$out_f = Cast <to = 1> ($out_i) $out = Add ($in, $out_f)"},
    {15, 23,
     "$out_s = Shape <start = $back> ($in) $out_e = ConstantOfShape ($out_s) "
     "$out = Max ($in, $out_e)"},
    {7, 23, "$out = Dropout ($in)"},
    {7, 23, "$out = Selu ($in)"},
});

std::string randomLayers(std::mt19937& random, int opset)
{
    constexpr int count = 4;
    QString nodes = "v0 = Identity (x) ";
    for (int placed = 0; placed < count;) {
        const OpsetLayer& layer = opsetLayers[random() % opsetLayers.size()];
        if (opset < layer.first || opset > layer.last)
            continue;
        const int axis = static_cast<int>(random() % 4);
        nodes += QString(layer.text)
                     .replace("$in", QString("v%1").arg(placed))
                     .replace("$out", QString("v%1").arg(placed + 1))
                     .replace("$axis", QString::number(axis))
                     .replace("$back", QString::number(axis - 4)) +
                 ' ';
        ++placed;
    }
    return fmt::format("{} y = Identity (v{})", nodes.toStdString(), count);
}

} // namespace

class OpsetTest : public QObject {
    Q_OBJECT

private slots:
    void keepsResults_data()
    {
        QTest::addColumn<int>("from");
        QTest::addColumn<int>("to");
        QTest::addColumn<QString>("nodes");
        const auto row = [](const char* title, int from, int to, const char* nodes) {
            QTest::newRow(title) << from << to << nodes;
        };
        row("axes become an input", 17, 18, "y = ReduceMean <axes = [1]> (x)");
        row("and an attribute again", 18, 10, "y = ReduceMean (x, last)");
        row("no axes at all", 18, 13, "y = ReduceSum <noop_with_empty_axes = 1> (x)");
        row("no axes, lower", 18, 11, "y = ReduceSum <noop_with_empty_axes = 1> (x)");
        row("Softmax flattened", 11, 13, "y = Softmax (x)");
        row("Softmax keeps its axis", 13, 9, "y = Softmax (x)");
        row("Softmax over channels", 13, 11, "y = Softmax <axis = 1> (x)");
        row("Hardmax flattened", 11, 17, "y = Hardmax <axis = 2> (x)");
        row("Split counts its outputs", 13, 18, "y, z = Split <axis = 1> (x)");
        row("an uneven Split", 18, 11, "z, y = Split <axis = 2, num_outputs = 2> (x)");
        row("a Split of a named size", 18, 11, "y, z = Split <num_outputs = 2> (x)");
        row("Clip and Pad", 9, 21,
            "c = Clip <min = 0.0> (x) y = Pad <pads = [0,1,0,0,0,1,0,0], value = 2.0> (c)");
        row("a computed bound", 13, 10, "m = ReduceMean <keepdims = 0> (x) y = Clip (x, m)");
        row("crossed bounds", 13, 10, "m = Constant <value_float = 1.0> () y = Clip (x, ten, m)");
        row("Pad's axes", 18, 10, "p = Concat <axis = 0> (one, zero) y = Pad (x, p, ten, last)");
        row("wrapping", 19, 13,
            R"(p = Concat <axis = 0> (one, one) y = Pad <mode = "wrap"> (x, p, , last))");
        row("k becomes a vector", 9, 11, "y, i = TopK <k = 2> (x)");
        row("the smallest", 11, 9, "y, i = TopK <largest = 0, axis = -2> (x, one)");
        row("Shape's start", 15, 9, "y = Shape <start = -3, end = -1> (x)");
        row("a step", 13, 9,
            "e = Constant <value_ints = [-9]> () y = Slice (x, last, e, last, last)");
        row("a negative index", 13, 10, "y = Gather (x, last)");
        row("Trilu", 14, 11, "y = Trilu (x, last)");
        row("CRD", 13, 9, R"(y = DepthToSpace <blocksize = 2, mode = "CRD"> (x))");
        row("ceil_mode", 12, 8,
            "y = MaxPool <kernel_shape = [2,3], strides = [2,2], ceil_mode = 1> (x)");
        row("padding that counts", 19, 17,
            "y = AveragePool <kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1], "
            "ceil_mode = 1, count_include_pad = 1> (x)");
        row("Upsample", 7, 18, "y = Upsample <scales = [1.0, 1.0, 3.0, 2.0]> (x)");
        row("growing and shrinking", 10, 13, "y = Resize (x, mixed)");
        row("a linear Resize", 10, 19, R"(y = Resize <mode = "linear"> (x, grow))");
        row("back to Upsample", 13, 7, "y = Resize (x, , twice)");
        row("Resize's axes", 18, 11,
            "s = Constant <value_floats = [2.0, 0.5]> () y = Resize <axes = [3, 2]> (x, , s)");
        row("LayerNormalization", 17, 7, "y = LayerNormalization (x, six, six)");
        row("RMSNormalization", 23, 13, "y = RMSNormalization (x, six)");
        row("scales for groups", 18, 21, "y = GroupNormalization <num_groups = 2> (x, two, two)");
        row("scales for channels", 21, 11,
            "y = GroupNormalization <num_groups = 2> (x, four, four)");
        row("a scale for each channel", 13, 11,
            "s = Abs (four) q = QuantizeLinear (x, s) y = DequantizeLinear (q, s)");
        row("equal floats", 13, 7, "r = Relu (x) y = Equal (x, r)");
        row("integers", 14, 9, "m = Mul (x, ten) i = Cast <to = 7> (m) y = Max (i, one)");
        row("by its definition", 20, 9, "y = Gelu (x)");
        row("Attention", 23, 11, "y = Attention <is_causal = 1> (x, x, x)");
        row("Attention in float16", 23, 13, "h = Cast <to = 10> (x) y = Attention (h, h, h)");
        row("Einsum of two", 12, 11, R"(y = Einsum <equation = "bhqd,bhkd->bkhq"> (x, x))");
        row("Einsum of three", 12, 9, R"(y = Einsum <equation = "...cij,j,c"> (x, six, four))");
        row("ImageScaler", 8, 13, "y = ImageScaler <scale = 0.5, bias = [1.0, 2.0, 3.0, 4.0]> (x)");
        row("Affine and Crop", 8, 11,
            "a = Affine <alpha = 2.0, beta = 1.0> (x) y = Crop <border = [1, 2, 0, 1]> (a)");
        row("in a body", 13, 11, R"(c = Constant <value = bool {1}> ()
            y = If (c) <then_branch = t () => (float[N,4,5,6] p) { p = Softmax <axis = 1> (x) },
                        else_branch = e () => (float[N,4,5,6] q) { q = Softmax <axis = 2> (x) }>)");
    }

    void keepsResults()
    {
        QFETCH(int, from);
        QFETCH(int, to);
        QFETCH(QString, nodes);
        const Model source = imageModel(nodes.toStdString(), from);
        const Model converted = edited(source, setOpset(to));
        QCOMPARE(opsetVersion(converted.header->opsets, ""), to);
        QVERIFY(!analyse(converted).hasErrors());
        COMPARE_TEXT(comparisonOf(converted, source, {{"N", 3}}), sameInBothOpsets);
    }

    // ONNX Runtime does not run these, so the same in a newer opset is the reference.
    void raisesTheFirstOpsets_data()
    {
        QTest::addColumn<QString>("old");
        QTest::addColumn<QString>("reference");
        const char* column = "a = Constant <value_ints = [1, 2]> () c = Unsqueeze (four, a) ";
        QTest::newRow("broadcast along an axis")
            << "y = Add <broadcast = 1, axis = 1, consumed_inputs = [0]> (x, four)"
            << QString(column) + "y = Add (x, c)";
        QTest::newRow("a slope for each channel")
            << "y = PRelu (x, four)" << QString(column) + "y = PRelu (x, c)";
        QTest::newRow("Concat's axis") << "y = Concat (x, x)" << "y = Concat <axis = 1> (x, x)";
        QTest::newRow("Cast and Reshape")
            << R"(c = Cast <to = "DOUBLE"> (x) y = Reshape <shape = [0, -1]> (c))"
            << "c = Cast <to = 11> (x) y = Flatten (c)";
        QTest::newRow("Upsample") << "y = Upsample <height_scale = 2.0, width_scale = 2.0> (x)"
                                  << "y = Resize (x, , twice)";
    }

    void raisesTheFirstOpsets()
    {
        QFETCH(QString, old);
        QFETCH(QString, reference);
        COMPARE_TEXT(comparisonOf(edited(imageModel(old.toStdString(), 1), setOpset(13)),
                                  imageModel(reference.toStdString(), 13)),
                     sameInBothOpsets);
    }

    void leavesNothingBehind()
    {
        const Model source =
            imageModel("a = Concat <axis = 0> (one, last) y = ReduceSum (x, a)", 13);
        COMPARE_TEXT(wiringOf(edited(source, setOpset(11))), "y = ReduceSum(x)");
    }

    void convertsFunctionsOrInlinesThem()
    {
        const auto calling = [](const char* nodes) {
            return modelFrom(fmt::format(R"(<ir_version: 8, opset_import: ["" : 17, "own" : 1]>
                g (float[N,3] x) => (y) {{ y = own.Mean <keep = 0, along = [1]> (x) }}
                <domain: "own", opset_import: ["" : 17]>
                Mean <keep, along> (a) => (b) {{ {} }})",
                                         nodes));
        };
        const Model fixed = calling("b = ReduceMean <axes = [1], keepdims: int = @keep> (a)");
        const Model converted = edited(fixed, setOpset(18));
        COMPARE_TEXT(wiringOf(converted), wiringOf(fixed));
        COMPARE_TEXT(comparisonOf(converted, fixed), sameInBothOpsets);

        const Model open = calling("b = ReduceMean <axes: ints = @along> (a)");
        VERIFY_CONTAINS(notesOf(open, 18), "The functions are inlined");
        COMPARE_TEXT(comparisonOf(edited(open, setOpset(18)), open), sameInBothOpsets);
    }

    void namesWhatItCannot()
    {
        const auto refusal = [](const char* graph, int from, int to) {
            return errorOf(tryEdits(modelFrom(graph, from), setOpset(to)));
        };
        COMPARE_TEXT(refusal("g (float[3,3] x) => (y) { [d] y = Det (x) }", 17, 10),
                     "edit 1 of 1 fails: 1 node cannot be written in opset 10: Det 'd' (there is "
                     "no Det before opset 11)");
        VERIFY_CONTAINS(
            refusal("g (float[1,3] x, int64[1] k) => (y) { y = Squeeze (x, k) }", 17, 11),
            "its input 'axes' would have to become an attribute");
        VERIFY_CONTAINS(refusal("g (float[3] x) => (y) { [act] y = Gelu (x) }", 20, 8),
                        "Gelu 'act' (the Erf in its definition");
        VERIFY_CONTAINS(refusal(R"(g (float[3] x, int64[1,1] i, float[1] u) => (y) {
                                       y = ScatterND <reduction = "max"> (x, i, u) })",
                                18, 17),
                        "its reduction cannot be 'max'");
    }

    void warnsWhereAZeroMayBeCopied()
    {
        const auto reshaping = [](const char* target) {
            return modelFrom(fmt::format("g (float[N,M] x) => (y) {{ n = Shape <end = 1> (x) "
                                         "m = Shape <start = 1> (x) s = Concat <axis = 0> ({}) "
                                         "[r] y = Reshape <allowzero = 1> (x, s) }}",
                                         target));
        };
        COMPARE_TEXT(notesOf(reshaping("n, m"), 13), "");
        VERIFY_CONTAINS(notesOf(reshaping("m, n"), 13), "Reshape 'r': it has lost allowzero");
    }

    void irVersionFollows()
    {
        const Model source = imageModel("y = Mul (x, six)", 17);
        QCOMPARE(edited(source, setOpset(11)).header->irVersion, 6);
        QCOMPARE(edited(source, setOpset(18)).header->irVersion, 10);
        QCOMPARE(edited(source, setOpset(23)).header->irVersion, 11);

        const Model oldest = edited(source, setOpset(8));
        QCOMPARE(oldest.header->irVersion, 3);
        QCOMPARE(oldest.main().inputs->size(), 1 + oldest.main().initializers->size());
        QCOMPARE(edited(oldest, setOpset(9)).main().inputs->size(), 1U);

        const auto given = [&](int version) {
            return tryEdits(
                source,
                fmt::format(R"({{"op": "set_opset", "version": 17, "ir_version": {}}})", version));
        };
        QCOMPARE(edited(source, R"({"op": "set_opset", "version": 17, "ir_version": 8})")
                     .header->irVersion,
                 8);
        VERIFY_CONTAINS(errorOf(given(7)), "needs IR version 8 for opset 17");
        VERIFY_CONTAINS(errorOf(given(99)), "must be from 3 to 14");
    }

    void randomGraphsKeepTheirResults()
    {
        constexpr unsigned rounds = 40;
        unsigned converted = 0;
        for (unsigned seed = 0; seed < rounds; ++seed) {
            std::mt19937 random(seed);
            const int from = 7 + static_cast<int>(random() % 17);
            const int to = 7 + static_cast<int>(random() % 17);
            const std::string nodes = randomLayers(random, from);
            const Model source = imageModel(nodes, from);
            const QString story = QString("%1 to %2: %3\n").arg(from).arg(to).arg(nodes.c_str());
            const Result<Edited> result =
                apply(ModelIndex(source), SetOpset{.version = to}, context());
            if (!result) {
                VERIFY_CONTAINS(story + errorOf(result), "cannot be written in opset");
                continue;
            }
            ++converted;
            COMPARE_TEXT(story + comparisonOf(result->model, source, {{"N", 2}}),
                         story + sameInBothOpsets);
        }
        QCOMPARE_GE(converted, rounds * 3 / 4);
    }
};

FIXPOINT_SUITE(OpsetTest)
#include "opset_test.moc"
