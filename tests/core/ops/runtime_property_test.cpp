#include "core/analysis/numbers/verify.h"
#include "core/ir/type_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QTest>

#include <fmt/ranges.h>

#include <random>

using namespace fixpoint;
using namespace Qt::StringLiterals;

namespace {

constexpr int opset = 22;
constexpr int piecesPerGraph = 70;
constexpr std::int64_t mostElements = 4000;

/// Each piece makes the float tensor _y from _x and _z. `#(1,3)` is a random number from 1 to 3,
/// `#axis` an axis of _x, and `int(...)` and `ints(...)` are constants.
constexpr auto pieces = std::to_array<const char*>({
    "_y = Add (_x, _z)",
    "_c = Less (_x, _z) _y = Where (_c, _x, _z)",
    "_y = MatMul (_x, _z)",
    "_y = Gemm <transB = 1> (_x, _z)",
    R"(_y = Einsum <equation = "...ij,...kj->...ki"> (_x, _x))",
    R"(_y = Einsum <equation = "bij,jk"> (_x, _z))",
    "_y = Concat <axis = #axis> (_x, _z)",
    "_y = Transpose (_x)",
    "_y = Flatten <axis = #axis> (_x)",
    "_a = ints(#axis) _y = Unsqueeze (_x, _a)",
    "_a = ints(#axis) _y = Squeeze (_x, _a)",
    "_a = ints(#axis) _y = ReduceMax <keepdims = #(0,1)> (_x, _a)",
    "_i = ArgMax <axis = #axis, keepdims = #(0,1)> (_x) _y = Cast <to = 1> (_i)",
    "_s = ints(0, -1) _y = Reshape (_x, _s)",
    "_s = ints(#(1,4), -1, #(0,3)) _y = Reshape (_x, _s)",
    "_h = Shape <end = #axis> (_z) _m = ints(-1) _s = Concat <axis = 0> (_h, _m)"
    " _y = Reshape (_x, _s)",
    "_s = Shape <start = #(-3,2)> (_z) _y = Expand (_x, _s)",
    "_r = ints(#(1,2), #(1,3)) _y = Tile (_x, _r)",
    "_b = ints(#(-9,9)) _e = ints(#(-9,9)) _a = ints(#axis) _t = ints(#(-3,3))"
    " _y = Slice (_x, _b, _e, _a, _t)",
    "_b = ints(#(-4,4)) _e = ints(9223372036854775807) _a = ints(#axis) _t = ints(#(1,3))"
    " _y = Slice (_x, _b, _e, _a, _t)",
    "_n = Shape <start = -1> (_z) _k = ints(#(0,9)) _b = Sub (_k, _n) _a = ints(#axis)"
    " _y = Slice (_x, _b, _n, _a)",
    "_v, _y = Split <axis = #axis, num_outputs = 2> (_x)",
    "_p = ints(#(-1,3), #(0,3)) _a = ints(#axis) _y = Pad (_x, _p, , _a)",
    "_n = Shape <start = -1> (_x) _k = ints(#(2,5)) _m = Neg (_n) _r = Mod (_m, _k)"
    " _p = Concat <axis = 0> (_r, _k) _a = ints(-1) _y = Pad (_x, _p, , _a)",
    "_i = ints(#(-2,2), 0) _y = Gather <axis = #axis> (_x, _i)",
    "_i = int(#(-2,2)) _y = Gather <axis = #axis> (_x, _i)",
    "_k = ints(#(1,3)) _y, _i = TopK <axis = #axis> (_x, _k)",
    "_s = Shape (_x) _i = int(#axis) _n = Gather (_s, _i) _b = int(#(-3,9)) _t = int(#(-2,3))"
    " _r = Range (_b, _n, _t) _y = Cast <to = 1> (_r)",
    "_n = Shape <start = -1> (_x) _k = ints(#(0,12)) _d = Sub (_n, _k) _t = ints(#(-3,3))"
    " _q = Div (_d, _t) _s = Abs (_q) _y = ConstantOfShape (_s)",
    "_n = Shape (_x) _f = Cast <to = 1> (_n) _k = Constant <value_float = #(0,1).#(1,9)> ()"
    " _p = Mul (_f, _k) _r = Floor (_p) _s = Cast <to = 7> (_r) _y = ConstantOfShape (_s)",
    "_n = Shape (_x) _f = Cast <to = 1> (_n) _k = Constant <value_float = #(1,6).0> ()"
    " _p = Div (_f, _k) _r = Ceil (_p) _s = Cast <to = 7> (_r) _y = ConstantOfShape (_s)",
    "_s = Constant <value_floats = [1.0, 1.0, #(0,2).#(1,9), #(1,2).#(0,99)]> ()"
    " _y = Resize (_x, , _s)",
    "_s = Shape (_x) _i = int(#axis) _n = Gather (_s, _i) _b = int(#(-3,9)) _t = int(#(-2,3))"
    " _r = Range (_b, _n, _t) _k = ints(#(-2,3)) _m = Sub (_k, _r) _e = ints(#(-9,9))"
    " _d = ints(#(-2,2)) _a = ints(0) _c = Slice (_m, _k, _e, _a, _d) _g = ReduceMax (_c)"
    " _j = ints(#(-2,1)) _l = Gather (_m, _j) _p = Concat <axis = 0> (_g, _l) _q = Abs (_p)"
    " _y = ConstantOfShape (_q)",
    "_y = DepthToSpace <blocksize = 2> (_x)",
    "_y = SpaceToDepth <blocksize = #(2,3)> (_x)",
    "_y = GlobalAveragePool (_x)",
    "_y = MaxPool <kernel_shape = [#(2,4), #(2,3)], strides = [#(1,3), #(1,3)],"
    " pads = [#(0,1), #(0,1), #(0,1), #(0,1)], dilations = [#(1,2), 1], ceil_mode = #(0,1)> (_x)",
    "_y = AveragePool <kernel_shape = [#(2,5)], strides = [#(1,4)], pads = [#(0,1), #(0,1)],"
    " ceil_mode = #(0,1)> (_x)",
    R"(_y = MaxPool <kernel_shape = [#(2,4)], strides = [#(1,2)], auto_pad = "SAME_UPPER"> (_x))",
    "_c = Shape <start = 1, end = 2> (_x) _f = ints(4) _k = ints(#(1,3), #(1,3))"
    " _s = Concat <axis = 0> (_f, _c, _k) _w = ConstantOfShape (_s)"
    " _y = Conv <strides = [#(1,3), #(1,2)], pads = [#(0,2), 0, #(0,2), 1],"
    " dilations = [1, #(1,2)]> (_x, _w)",
    "_c = Shape <start = 1, end = 2> (_x) _k = ints(2, #(1,4)) _s = Concat <axis = 0> (_c, _k)"
    " _w = ConstantOfShape (_s)"
    " _y = ConvTranspose <strides = [#(2,3)], pads = [#(0,1), 0], output_padding = [#(0,1)]>"
    " (_x, _w)",
});

/// Grows a graph from pieces that are valid at one choice of its input sizes.
class RandomGraph {
public:
    explicit RandomGraph(unsigned seed) : random_(seed)
    {
        for (const char* name : {"N", "H", "W"})
            sizes_[name] = between(1, name[0] == 'N' ? 3 : 12);
        const Dim n = sizes_["N"];
        const Dim h = sizes_["H"];
        const Dim w = sizes_["W"];
        tensors_ = {{u"image"_s, {n, 4, h, w}}, {u"rows"_s, {n, h, w}}, {u"table"_s, {h, w}}};
        while (std::ssize(tensors_) < piecesPerGraph)
            tryPiece(QString::fromUtf8(pieces.at(indexBelow(pieces.size()))));
    }

    const Bindings& sizes() const { return sizes_; }

    std::string text() const
    {
        return u"g (float[N,4,H,W] image, float[N,H,W] rows, float[H,W] table) => (%1) {\n%2}"_s
            .arg(tensors_.back().name, nodes_)
            .toStdString();
    }

private:
    struct Known {
        QString name;
        Shape shape;
    };

    std::size_t indexBelow(std::size_t count) { return random_() % count; }
    int between(int least, int greatest)
    {
        return least + static_cast<int>(indexBelow(static_cast<std::size_t>(greatest - least) + 1));
    }

    QString withNumbers(QString piece, int rank)
    {
        static const QRegularExpression range(uR"(#\((-?\d+),(\d+)\))"_s);
        static const QRegularExpression list(uR"(\bints\(([^)]*)\))"_s);
        static const QRegularExpression single(uR"(\bint\(([^)]*)\))"_s);
        piece.replace("#axis"_L1, u"#(%1,%2)"_s.arg(-rank).arg(rank - 1));
        for (auto match = range.match(piece); match.hasMatch(); match = range.match(piece))
            piece.replace(
                match.capturedStart(), match.capturedLength(),
                QString::number(between(match.captured(1).toInt(), match.captured(2).toInt())));
        return piece.replace(list, uR"(Constant <value_ints = [\1]> ())"_s)
            .replace(single, uR"(Constant <value_int = \1> ())"_s);
    }

    void tryPiece(QString piece)
    {
        const Known x = tensors_[indexBelow(tensors_.size())];
        const Known z = between(0, 2) == 0 ? x : tensors_[indexBelow(tensors_.size())];
        piece = withNumbers(piece, static_cast<int>(x.shape.size()));
        const Analysis alone = analyse(
            test::modelFrom(fmt::format("g (float{} _x, float{} _z) => (_y) {{ {} }}",
                                        toString(x.shape), toString(z.shape), piece.toStdString()),
                            opset));
        const Type& result = alone.type(alone.model().main().outputs->front().value);
        const std::int64_t count = result.elementCount().number().value_or(0);
        if (alone.hasErrors() || result.rank() == 0 || count == 0 || count > mostElements)
            return;
        static const QRegularExpression first(uR"(\b_x\b)"_s);
        static const QRegularExpression second(uR"(\b_z\b)"_s);
        static const QRegularExpression own(uR"(\b_)"_s);
        const QString prefix = u"p%1_"_s.arg(tensors_.size());
        nodes_ += piece.replace(first, x.name).replace(second, z.name).replace(own, prefix) + u'\n';
        tensors_.push_back({prefix + u'y', result.shape.value()});
    }

    std::mt19937 random_;
    Bindings sizes_;
    std::vector<Known> tensors_;
    QString nodes_;
};

/// The values whose formulas promise nothing, as a stated requirement fails on the way to them.
std::set<SlotId> beyondRequirements(const Analysis& analysis, const Substitution& sizes)
{
    std::set<SlotId> beyond;
    for (const SiteId site : analysis.order()) {
        const Node& node = analysis.nodeAt(site);
        bool isBeyond = std::ranges::any_of(
            analysis.at(site).result->outcome.requirements,
            [&](const OpenCondition& open) { return refutes(substitute(open.condition, sizes)); });
        for (std::size_t input = 0; input < node.inputs.size(); ++input)
            isBeyond = isBeyond || beyond.contains(analysis.input(site, input));
        for (std::size_t output = 0; isBeyond && output < node.outputs.size(); ++output)
            beyond.insert(analysis.output(site, output));
    }
    return beyond;
}

} // namespace

/// Random graphs over named sizes, held against ONNX Runtime.
class RuntimePropertyTest : public QObject {
    Q_OBJECT

private slots:
    void typesAgreeWithARun_data()
    {
        QTest::addColumn<unsigned>("seed");
        const int count = qEnvironmentVariableIntValue("FIXPOINT_RANDOM_GRAPHS");
        for (int seed = 0; seed < std::max(count, 12); ++seed)
            QTest::addRow("seed %d", seed) << static_cast<unsigned>(seed);
    }

    void typesAgreeWithARun()
    {
        QFETCH(const unsigned, seed);
        const RandomGraph graph(seed);
        const auto showGraph = qScopeGuard([&] {
            if (QTest::currentTestFailed())
                fmt::print("with {} in\n{}\n", graph.sizes(), graph.text());
        });
        const Model model = test::modelFrom(graph.text(), opset);
        const Analysis symbolic = analyse(model);
        QVERIFY2(!symbolic.hasErrors(), qPrintable(test::describeInference(symbolic)));
        const auto run = verify(model, {.bindings = graph.sizes()}, context());
        QVERIFY2(run, run ? "" : run.error().message.c_str());

        const Substitution sizes = [&](const Symbol& symbol) {
            const auto found = graph.sizes().find(symbol.name);
            return found == graph.sizes().end() ? Dim::unknown() : found->second;
        };
        const auto fits = [&](Dim formula, Dim real) {
            const Dim claim = substitute(formula, sizes);
            return !claim.isKnown() || claim == real;
        };
        const std::set<SlotId> excused = beyondRequirements(symbolic, sizes);
        std::size_t exact = 0;
        for (const ObservedValue& observed : run->values) {
            const Type& formula = symbolic.type(observed.value);
            const bool isClaimed =
                formula.shape && !excused.contains(symbolic.slot(mainScope, observed.value));
            const bool holds =
                observed.agrees && observed.inferred.isComplete() &&
                (!isClaimed || std::ranges::equal(*formula.shape, *observed.real.shape, fits));
            QVERIFY2(holds, fmt::format("{} is {}, but was inferred as {} and {}",
                                        model.values[observed.value].name, observed.real,
                                        observed.inferred, formula)
                                .c_str());
            exact += isClaimed && formula.isComplete() ? 1U : 0U;
        }
        QCOMPARE_GT(exact, run->values.size() * 2 / 3);
    }
};

FIXPOINT_SUITE(RuntimePropertyTest)
#include "runtime_property_test.moc"
