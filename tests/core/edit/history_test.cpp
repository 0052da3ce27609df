#include "core/edit/declare.h"
#include "core/edit/wiring_edits.h"
#include "core/io/model_encoder.h"
#include "core/script/script.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/random_edits.h"
#include "tests/support/suite.h"

#include <ranges>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

bool areLinkedAlike(const ModelIndex& a, const ModelIndex& b)
{
    const auto sameGraph = [&](GraphId x, GraphId y) { return x == y && a.graph(x) == b.graph(y); };
    const auto sameNode = [&](std::size_t node) {
        return a.position(NodeId{node}) == b.position(NodeId{node});
    };
    const auto sameValue = [&](std::size_t value) {
        return a.definition(ValueId{value}) == b.definition(ValueId{value}) &&
               std::ranges::equal(a.uses(ValueId{value}), b.uses(ValueId{value}));
    };
    return std::ranges::equal(a.graphs(), b.graphs(), sameGraph) &&
           std::ranges::all_of(std::views::iota(0UZ, a.model().nodes.size()), sameNode) &&
           std::ranges::all_of(std::views::iota(0UZ, a.model().values.size()), sameValue);
}

bool areSame(const Analysis& a, const Analysis& b)
{
    const auto sameSite = [&](SiteId x, SiteId y) {
        return x == y && a.nodeIdAt(x) == b.nodeIdAt(y) && a.at(x).op == b.at(y).op &&
               a.at(x).health == b.at(y).health;
    };
    const auto sameSlot = [&](std::size_t slot) {
        const SlotId id{slot};
        return a.type(id) == b.type(id) && a.kind(id) == b.kind(id) &&
               a.constantBehind(id) == b.constantBehind(id);
    };
    return areLinkedAlike(a.index(), b.index()) && a.slotCount() == b.slotCount() &&
           std::ranges::all_of(std::views::iota(0UZ, a.slotCount()), sameSlot) &&
           std::ranges::equal(a.order(), b.order(), sameSite) &&
           a.staleDeclarations() == b.staleDeclarations() &&
           std::ranges::equal(a.problems(), b.problems()) &&
           std::ranges::equal(a.trace().events(), b.trace().events()) &&
           std::ranges::equal(a.preferences(), b.preferences()) &&
           std::ranges::equal(a.readBacks(), b.readBacks());
}

Model callsAndBranches()
{
    return modelFrom(R"(<ir_version: 8, opset_import: ["" : 17, "own" : 1]>
        g (float[batch, 4] x, bool c) => (float[batch, 4] y, int64[2, ?] where) {
            a = own.twice (x)
            b = If (c) <then_branch = t () => (float[batch, 4] p) { p = own.twice (a) },
                        else_branch = e () => (float[batch, 4] q) { q = Add (a, x) }>
            y = own.twice (b)
            where = NonZero (y) }
        <domain: "own", opset_import: ["" : 17]>
        twice (u) => (v) { s = Shape (u) r = Reshape (u, s) v = Add (r, u) })");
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
        for (int step = 0; step < 25; ++step) {
            const ModelIndex index(history.current());
            if (Result<Revision> revision = revise(index, std::array{edits.next(index)}))
                history.push(std::move(*revision));
            analysis = live.update(analysis, ModelIndex(history.current(), analysis.index()));
            QVERIFY2(areSame(analysis, analyse(history.current())),
                     joinScript(history.lines()).c_str());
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

    void updatesEqualFreshRuns_data()
    {
        QTest::addColumn<int>("model");
        for (int model = 0; const char* name : {"transformer", "every type declared", "loop",
                                                "calls and branches", "preferences", "attention"})
            QTest::newRow(name) << model++;
    }

    /// Also across undo, and across several edits at once, as when a scene is skipped.
    void updatesEqualFreshRuns()
    {
        QFETCH(int, model);
        const Model start =
            std::array{
                generatedTransformer(60),    withInferredTypes(analyse(generatedTransformer(60))),
                example("decoder_loop"),     callsAndBranches(),
                example("preference_chain"), example("broken_attention")}
                .at(static_cast<std::size_t>(model));
        std::size_t errors = 0;
        for (unsigned seed = 0; seed < 25; ++seed) {
            RandomEdits edits(seed);
            History history(start);
            Inferencer live;
            Analysis analysis = live.analyse(start);
            InferenceOptions options;
            for (std::size_t step = 1; step <= 24; ++step) {
                const ModelIndex index(history.current());
                const Edit edit = edits.next(index);
                if (step % 4 == 0)
                    history.moveTo(history.position() / 2);
                else if (auto revision = edit.info().isWholeModel ? std::unexpected(Error{})
                                                                  : revise(index, std::array{edit}))
                    history.push(std::move(*revision));
                if (step % 8 == 0)
                    continue;
                if (step == 10 && seed % 2 == 0)
                    options.staleBeforeEdits.emplace();
                analysis =
                    live.update(analysis, ModelIndex(history.current(), analysis.index()), options);
                QVERIFY2(areSame(analysis, analyse(history.current(), options)),
                         fmt::format("seed {}: {}", seed, joinScript(history.lines())).c_str());
                errors += analysis.count(Severity::Error);
            }
        }
        QVERIFY(errors > 0);
    }

    void anUpdateLeavesTheRestAlone()
    {
        // A size that depends on data is never cached, so each visit of NonZero would count.
        const Model model = modelFrom("g (float[N] x) => (int64[1,K] a, float[N] y) { a = NonZero "
                                      "(x) b = Neg (x) y = Abs (b) }");
        Inferencer inferencer;
        const Analysis first = inferencer.analyse(model);
        const std::size_t before = inferencer.evaluations();
        inferencer.update(
            first,
            ModelIndex(must(apply(first.index(), InsertNode{first.index().findValue("b"), "Relu"}))
                           .model));
        QCOMPARE(inferencer.evaluations() - before, 1U);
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
