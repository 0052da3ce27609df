#include "core/diff/diff.h"
#include "core/io/model_encoder.h"
#include "core/io/onnx_text.h"
#include "core/run/runner.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Nearly every value is a float[4], so that most mutants still run.
constexpr std::string_view everyFeature = R"(
<ir_version: 10, opset_import: ["" : 18, "d" : 1]>
g (float[4] x, float[4] u, bool flag) => (float[4] y, float[4] z, float[4] fixed, float[4] looped)
  <float[4] w = {1, 2, 3, 4}, int64 trips = {2}>
{
    fixed = Constant <value = float[4] {5, 6, 7, 8}> ()
    [shift] a = Sub (x, w)
    [call] p, q = d.Pair:plus <slope = 0.3> (a, u)
    r, s = d.Pair:minus (q, p)
    [choose] y, z = If (flag) <
        then_branch = t () => (float[4] t1, float[4] t2) {
            t1 = Constant <value = float[4] {9, 8, 7, 6}> ()
            t2 = Mul (r, w) },
        else_branch = e () => (float[4] e1, float[4] e2) <float[4] own = {2, 2, 3, 3}> {
            e1 = Sub (s, own)
            e2 = Elu <alpha = 0.5> (a) }>
    looped, other = Loop (trips, "", r, s) <
        body = b (int64 i, bool go, float[4] m, float[4] n) => (bool on, float[4] m2, float[4] n2) {
            on = Identity (go)
            m2 = Sub (m, n)
            n2 = Mul (n, u) }>
}
<domain: "d", overload: "plus", opset_import: ["" : 18]>
Pair <slope: float = 0.1, gain: float = 2.0, spare: float = 3.0> (first, second) => (one, two) {
    k = Constant <value_float: float = @gain> ()
    one = LeakyRelu <alpha: float = @slope> (first)
    two = Mul (second, k)
}
<domain: "d", overload: "minus", opset_import: ["" : 18]>
Pair <slope: float = 0.2> (first, second) => (one, two) {
    one = Sub (first, second)
    two = Elu <alpha: float = @slope> (second)
})";

QString listOf(const Model& before, const Model& after, bool withNames = true)
{
    QStringList found;
    for (const Difference& difference : diff(analyse(before), analyse(after))) {
        if (difference.what != Difference::What::Type &&
            (withNames || difference.what != Difference::What::Name))
            found << QString::fromStdString(difference.text);
    }
    return found.join("; ");
}

/// Changes a model in one random place, below the level of edits.
class Mutator {
public:
    explicit Mutator(unsigned seed) : random_(seed) {}

    Model mutated(Model model)
    {
        const GraphId graphId{below(model.graphs.size())};
        Graph& graph = model.graphs.edit(graphId);
        Node& node = model.nodes.edit(NodeId{below(model.nodes.size())});
        Function& function = anyOf(model.functions.edit());
        const ValueId value{below(model.values.size())};
        const std::vector<std::function<void()>> mutations{
            [&] { swapTwo(graph.inputs.edit()); },
            [&] { swapTwo(graph.outputs.edit()); },
            [&] { swapTwo(node.inputs); },
            [&] { swapTwo(node.outputs); },
            [&] {
                anyOf(graph.outputs.edit()).value = model.nodes[graph.nodes->front()].output(0);
            },
            [&] { changeOne(node.inputs, [&](ValueId& input) { input = value; }); },
            [&] { changeOne(node.attributes, [](Attribute& each) { alter(each); }); },
            [&] { changeOne(function.defaults, [](Attribute& each) { alter(each); }); },
            [&] { changeOne(graph.initializers.edit(), [](auto& each) { alter(each.tensor); }); },
            [&] { node.opType = node.inputs.size() == 2 ? "Div" : "Abs"; },
            [&] { node.overload = node.overload == "plus" ? "minus" : "plus"; },
            [&] { std::swap(function.overload, model.functions.edit().front().overload); },
            [&] { function.opsets.front().version = 5; },
            [&] { model.header.edit().opsets.front().version = 10; },
            [&] { swapBodies(node); },
            [&] { node.attributes.clear(); },
        };
        mutations[below(mutations.size())]();
        if (below(2) == 0)
            renameInside(model);
        return model;
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }

    template <class T>
    T& anyOf(std::vector<T>& list)
    {
        return list[below(list.size())];
    }

    template <class T, class Change>
    void changeOne(std::vector<T>& list, const Change& change)
    {
        if (!list.empty())
            change(anyOf(list));
    }

    template <class T>
    void swapTwo(std::vector<T>& list)
    {
        if (list.size() > 1)
            std::swap(list[below(list.size() - 1)], list.back());
    }

    static void alter(Shared<Tensor>& tensor)
    {
        std::vector<double> reals = must(realsOf(*tensor));
        reals.back() += 1;
        tensor = tensorOfReals(tensor->dtype, tensor->dims, reals);
    }

    static void alter(Attribute& attribute)
    {
        attribute.stored.clear();
        if (!attribute.reference.empty())
            attribute.reference = "spare";
        else if (auto* real = std::get_if<float>(&attribute.value))
            *real += 1;
        else if (auto* tensor = std::get_if<Shared<Tensor>>(&attribute.value))
            alter(*tensor);
    }

    static void swapBodies(Node& node)
    {
        if (node.bodies().size() == 2)
            std::swap(node.attributes[0].value, node.attributes[1].value);
    }

    /// Leaves the matching nothing but the structure to go by.
    static void renameInside(Model& model)
    {
        const ModelIndex index(model);
        for (std::size_t row = 0; row < model.nodes.size(); ++row)
            model.nodes.edit(NodeId{row}).name = fmt::format("node{}", row);
        for (std::size_t row = 0; row < model.values.size(); ++row) {
            const Definition& definition = index.definition(ValueId{row});
            Value& value = model.values.edit(ValueId{row});
            if (value.graph != Model::mainGraph || !(definition.isInput() || definition.isOutput))
                value.name = fmt::format("value{}", row);
        }
    }

    std::mt19937 random_;
};

bool runAlike(const Model& a, const Model& b)
{
    const auto sameEntry = [](const auto& x, const auto& y) {
        return x.first == y.first && sameTensor(x.second, y.second);
    };
    return std::ranges::all_of(std::array{0.0, 1.0}, [&](double flag) {
        const NamedTensors inputs{
            {"x", tensorOfReals(DType::Float32, {4}, std::array{-1.0, 5.0, 0.5, -3.0})},
            {"u", tensorOfReals(DType::Float32, {4}, std::array{2.0, -7.0, 1.5, -0.25})},
            {"flag", tensorOfReals(DType::Bool, {}, std::array{flag})}};
        const auto results = runModel(b, inputs, context());
        return results &&
               std::ranges::equal(must(runModel(a, inputs, context())), *results, sameEntry);
    });
}

} // namespace

class DiffTest : public QObject {
    Q_OBJECT

private slots:
    void modelsThatRunDifferentlyDiffer()
    {
        const Model model = modelFrom(everyFeature);
        Mutator mutator(1);
        // A run is slow, so each mutant that seems to be the same model is run only once.
        std::set<std::string> alike;
        int listed = 0;
        for (int round = 0; round < 1000; ++round) {
            const Model mutant = mutator.mutated(model);
            if (!listOf(model, mutant, false).isEmpty())
                ++listed;
            else if (alike.insert(must(modelBytes(mutant))).second)
                QVERIFY2(runAlike(model, mutant), modelText(mutant).value_or("").c_str());
        }
        QVERIFY(listed > 500);
        QVERIFY(alike.size() >= 2);
    }

    void differences_data()
    {
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::addColumn<QString>("expected");
        QTest::newRow("nothing") << "Sub" << "Sub" << "";
        QTest::newRow("a constant output")
            << "5, 6, 7, 8" << "5, 6, 7, 0"
            << "The constant 'fixed' was f32[4] = [5, 6, 7, 8], and is f32[4] = [5, 6, 7, 0]";
        QTest::newRow("a branch's constant")
            << "9, 8, 7, 6" << "0, 8, 7, 6"
            << "The constant 't1' was f32[4] = [9, 8, 7, 6], and is f32[4] = [0, 8, 7, 6]";
        QTest::newRow("a body's outputs")
            << "e1, float[4] e2" << "e2, float[4] e1"
            << "Output 0 of the else_branch of If 'choose' was 'e1', and is 'e2'; "
               "Output 1 of the else_branch of If 'choose' was 'e2', and is 'e1'";
        QTest::newRow("a function's inputs")
            << "0.2> (first, second)" << "0.2> (second, first)"
            << "The inputs of 'Pair' were 'first', 'second', and are 'second', 'first'";
        QTest::newRow("a default")
            << "gain: float = 2.0" << "gain: float = 2.5"
            << "The defaults of the function 'd.Pair:plus': gain was 2, and is 2.5";
        QTest::newRow("a Constant's reference")
            << "@gain" << "@spare"
            << "Constant with output 'k': value_float was @gain, and is @spare";
        QTest::newRow("an overload") << "d.Pair:plus" << "d.Pair:minus"
                                     << "Pair 'call' was d.Pair:plus, and is d.Pair:minus";
        QTest::newRow("a function's opset")
            << R"("minus", opset_import: ["" : 18])" << R"("minus", opset_import: ["" : 17])"
            << "The opset of ai.onnx in the function 'd.Pair:minus' was 18, and is 17";
        QTest::newRow("an input's default") << "float[4] u," << "float[4] u = {0, 0, 0, 0},"
                                            << "The input 'u' has gained its default; The number "
                                               "of initializers was 2, and is 3";
        QTest::newRow("a constant that is gone")
            << "<float[4] own = {2, 2, 3, 3}>" << ""
            << "Sub with output 'e1': input 1 is another value called 'own'; The number of "
               "initializers of the else_branch of If 'choose' was 1, and is 0";
    }

    void differences()
    {
        QFETCH(QString, from);
        QFETCH(QString, to);
        QFETCH(QString, expected);
        const QString text = QString::fromUtf8(everyFeature);
        QVERIFY(text.contains(from));
        COMPARE_TEXT(listOf(modelFrom(everyFeature),
                            modelFrom(QString(text).replace(from, to).toStdString())),
                     expected);
    }

    void weightsWhoseDataIsMissingAreNotCalledEqual()
    {
        const auto missing = [](const char* file) {
            Model model =
                modelFrom("g (float[2] x) => (y) <float[2] w = {1, 2}> { y = Add (x, w) }");
            Tensor& weight =
                model.graphs.edit(Model::mainGraph).initializers.edit()[0].tensor.edit();
            weight.data = {};
            weight.external = std::make_shared<Tensor::External>(file, "it is missing");
            return model;
        };
        const Model model = missing("a.data");
        COMPARE_TEXT(listOf(model, model), "");
        VERIFY_CONTAINS(listOf(model, missing("b.data")), "'w' cannot be compared");
    }

    void unreadOutputsCount()
    {
        VERIFY_CONTAINS(listOf(modelFrom("g (float[6] x) => (y) { y, a = Split (x) }"),
                               modelFrom("g (float[6] x) => (y) { y, a, b = Split (x) }")),
                        "its outputs were 'y', 'a', and are 'y', 'a', 'b'");
    }

    void aSimplifyThatOnlyTidiesConstantsShows()
    {
        const Model model = modelFrom(R"(g (float[2] x) => (y) <float[2] unread = {0, 0}> {
            j = Constant <value = float[2] {1, 2}> () a = Add (x, j)
            k = Constant <value = float[2] {1, 2}> () y = Mul (a, k) })");
        VERIFY_CONTAINS(listOf(model, edited(model, R"({"op": "simplify"})")),
                        "The number of Constant nodes was 2, and is 0");
    }

    void repeatedAndChangedNamesStillMatch()
    {
        const auto fan = [](std::string_view prefix, std::string_view name) {
            std::string nodes;
            for (int number = 0; number < 100; ++number)
                nodes += fmt::format("[{}] {}{} = {} (x) ", name, prefix, number,
                                     number % 2 == 0 ? "Neg" : "Abs");
            return modelFrom("g (float[2] x) => () { " + nodes + "}");
        };
        COMPARE_TEXT(listOf(fan("a", "same"), fan("a", "same")), "");
        COMPARE_TEXT(listOf(fan("a", "one"), fan("b", "other"), false), "");
    }
};

FIXPOINT_SUITE(DiffTest)
#include "diff_test.moc"
