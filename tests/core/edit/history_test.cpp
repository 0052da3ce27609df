#include "core/edit/script.h"
#include "core/io/model_encoder.h"
#include "core/io/tensor_data.h"
#include "core/layout/layout.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

class RandomEdits {
public:
    explicit RandomEdits(unsigned seed) : random_(seed) {}

    Edit next(const ModelIndex& index)
    {
        std::vector<NodeId> nodes;
        std::vector<ValueId> values;
        for (const GraphId graph : index.graphs()) {
            nodes.append_range(index.graph(graph).order);
            values.append_range(index.graph(graph).values);
        }
        std::erase_if(values, [&](ValueId value) { return !index.contains(value); });
        if (nodes.empty() || values.empty())
            return AddNode{"Relu"};
        const NodeId node = pick(nodes);
        const ValueId value = pick(values);
        const std::string op = pick(
            std::vector<std::string>{"Relu", "Add", "Shape", "Transpose", "Concat", "Identity"});
        const std::string name =
            pick(std::vector<std::string>{"a", "b", "two words", "\xFF<b>", "start"});
        const std::vector<std::int64_t> numbers{number(), number()};
        return pick(std::vector<Edit>{
            SetAttribute{node, Attribute::of("axis", number())},
            SetAttribute{node, Attribute::of("perm", numbers)},
            RemoveAttribute{node, "perm"},
            SetOperator{node, op},
            Connect{node, random_() % 2, value},
            ConnectConstant{node, 1, tensorOfIntegers(DType::Int64, {2}, numbers)},
            RemoveNodeInput{node, 0},
            SetOutputCount{node, random_() % 3},
            Redirect{value, pick(values)},
            SetConstant{value, tensorOfReals(DType::Float32, {}, std::array{0.1})},
            RenameNode{node, name},
            RenameValue{value, name},
            AddNode{.opType = op, .inputs = {value}},
            InsertNode{value, op},
            DeleteNodes{{node}, number() > 0},
            SetType{value, Type::tensor(DType::Float32, Shape{Dim::named("n"), 4})},
            AddInput{name, Type::tensor(DType::Int64, Shape{})},
            AddOutput{value},
            RemovePort{Side::Output, value},
            ConvertPort{Side::Input, value, DType::Float16},
            SetMetadata{name, op},
            RenameSize{"batch", "n"},
            Bind{{{"batch", 2}}},
            Extract{{}, {value}},
            DeleteAfter{value},
            SetOpset{18},
            MakeDynamic{{value}, -1, "last"},
            ConvertToFloat16{},
            RefreshDeclarations{},
            SortNodes{}});
    }

private:
    template <class T>
    T pick(const std::vector<T>& options)
    {
        return options[random_() % options.size()];
    }

    std::int64_t number() { return static_cast<std::int64_t>(random_() % 5) - 1; }

    std::mt19937 random_;
};

bool areSame(const Analysis& a, const Analysis& b)
{
    for (std::size_t slot = 0; slot < a.slotCount(); ++slot) {
        if (a.type(SlotId{slot}) != b.type(SlotId{slot}))
            return false;
    }
    return std::ranges::equal(a.problems(), b.problems()) &&
           std::ranges::equal(a.trace().events(), b.trace().events()) &&
           std::ranges::equal(a.preferences(), b.preferences());
}

} // namespace

class HistoryTest : public QObject {
    Q_OBJECT

private slots:
    void randomEditsUndoReplayAndInferAlike_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<unsigned>("seed");
        for (const char* name :
             {"broken_attention", "decoder_loop", "image_unet", "preference_chain"}) {
            for (unsigned seed = 0; seed < 12; ++seed)
                QTest::addRow("%s %u", name, seed) << name << seed;
        }
    }

    void randomEditsUndoReplayAndInferAlike()
    {
        QFETCH(QString, name);
        QFETCH(unsigned, seed);
        History history(example(name.toStdString()));
        const std::string original = must(modelBytes(history.opened()));
        RandomEdits edits(seed);
        Inferencer live;
        Analysis analysis = live.analyse(history.opened());
        auto diagram = std::make_shared<const Diagram>(*layOut(ModelIndex(history.opened()), {}));
        for (int step = 0; step < 25; ++step) {
            const ModelIndex index(history.current());
            if (Result<Revision> revision = revise(index, std::array{edits.next(index)}))
                history.push(std::move(*revision));
            analysis = live.update(analysis, history.current());
            QVERIFY2(areSame(analysis, analyse(history.current())),
                     joinScript(history.lines()).c_str());
            diagram = patch(diagram, index.model(), analysis.index(), {});
            if (!diagram)
                diagram = std::make_shared<const Diagram>(*layOut(analysis.index(), {}));
        }
        QVERIFY(history.position() > 5);
        const std::string script = joinScript(history.lines());
        const Revision replayed =
            must(replay(example(name.toStdString()), must(splitScript(script))));
        QVERIFY2(must(modelBytes(replayed.model)) == must(modelBytes(history.current())),
                 script.c_str());
        history.moveTo(0);
        QVERIFY(must(modelBytes(history.current())) == original);
    }

    void localUpdatesEqualFreshRuns()
    {
        const Model start = generatedTransformer(80);
        const Analysis first = analyse(start);
        int updates = 0;
        std::size_t errors = 0;
        for (unsigned seed = 0; seed < 60; ++seed) {
            RandomEdits edits(seed);
            Analysis analysis = first;
            for (int step = 0; step < 30; ++step) {
                const Edit edit = edits.next(analysis.index());
                const Result<Edited> next = isWholeModelEdit(edit) ? std::unexpected(Error{})
                                                                   : apply(analysis.index(), edit);
                std::optional<TypedGraph> updated =
                    next ? analysis.updatedFor(next->model) : std::nullopt;
                if (!updated)
                    continue;
                analysis = Analysis(std::move(*updated), analysis);
                QVERIFY2(areSame(analysis, analyse(next->model)),
                         qPrintable(QString::number(seed)));
                ++updates;
                errors += analysis.count(Severity::Error);
            }
        }
        QVERIFY(updates > 100 && errors > 0);
    }

    void anEditRunsOnlyTheRulesThatItAffects()
    {
        const Model model = example("image_unet");
        Inferencer inferencer;
        inferencer.analyse(model);
        const std::size_t before = inferencer.evaluations();
        inferencer.analyse(
            edited(model, R"({"op": "set_operator", "node": "activate", "operator": "Tanh"})"));
        QCOMPARE(inferencer.evaluations() - before, 1U);
    }
};

FIXPOINT_SUITE(HistoryTest)
#include "history_test.moc"
