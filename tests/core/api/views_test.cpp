#include "core/io/model_encoder.h"
#include "fixpoint/edits.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

api::Model layer()
{
    const Model model = modelFrom(R"(g (float[n, 2] x) => (float[n, 2] y) <float[2] w = {1, 2}>
        { [scale] h = Mul (x, w)  [gate] y = LeakyRelu <alpha = 0.5> (h) })");
    return api::Model::fromBytes(must(modelBytes(model)), {}).value();
}

} // namespace

class ViewsTest : public QObject {
    Q_OBJECT

private slots:
    void aViewOutlivesItsModel()
    {
        const api::ValueView h = layer().value("h").value();
        QCOMPARE(h.type().text, "float32[n, 2]");
        QCOMPARE(h.producer().value().opType(), "Mul");
        QCOMPARE(std::get<double>(h.readers().at(0).attributes().at(0).value), 0.5);
        const api::TensorView weight = h.producer().value().inputs().at(1).value().tensor().value();
        QCOMPARE(weight.loaded().value().bytes().value(),
                 std::string_view("\0\0\x80\x3f\0\0\0\x40", 8));
    }

    void typedEditsApplyAsOne()
    {
        const api::Model model = layer();
        const api::NodeView gate = model.node("gate").value();
        const api::Array ones{"int8", {2}, "\1\1"};
        const api::Model edited =
            model
                .applied({api::edits::RenameNode{gate, "last"},
                          api::edits::SetAttribute{gate, {"alpha", 0.25}},
                          api::edits::AddOutput{.value = "h"}, api::edits::SetConstant{"w", ones}})
                .value();
        QCOMPARE(std::get<double>(edited.node("last").value().attributes().at(0).value), 0.25);
        QCOMPARE(edited.outputs(), (std::vector<std::string>{"y", "h"}));
        QCOMPARE(edited.value("w").value().tensor().value().dtype(), "int8");
        QCOMPARE(edited.outcome().verdict, api::Outcome::Verdict::Undecided);
    }

    void anArrayThatIsCutShortIsRefused()
    {
        const api::Array cut{"float32", {2}, "\1\1"};
        VERIFY_CONTAINS(
            QString::fromStdString(layer().applied({api::edits::SetConstant{"w", cut}}).error()),
            "needs 8 bytes");
    }
};

FIXPOINT_SUITE(ViewsTest)
#include "views_test.moc"
