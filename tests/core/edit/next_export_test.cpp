#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/script/script.h"
#include "core/support/process.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/restore_weight.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

// A script that was made on one export of a model brings none of its weights into the next.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Model exportWithBias(double bias)
{
    return modelFrom(
        fmt::format("g (float[20] x) => (y) <float[20] w = {{{}}}> {{ [fc] y = Add (x, w) }}",
                    fmt::join(std::vector(20, bias), ", ")));
}

Model quantisedExport(int steps)
{
    return modelFrom(
        fmt::format(R"(g (float[20] x) => (y) <int8[20] q = {{{}}}, float s = {{0.5}}> {{
        d = DequantizeLinear (q, s)  [fc] y = Add (x, d) }})",
                    fmt::join(std::vector(20, steps), ", ")));
}

Tensor biasOf(const Model& model)
{
    const ModelIndex index(model);
    return storedTensor(index, model.nodes[index.findNode("fc")].input(1)).value();
}

} // namespace

class NextExportTest : public QObject {
    Q_OBJECT

private slots:
    void aReshapedWeightIsTheNewOne()
    {
        const ModelIndex first(exportWithBias(1));
        Tensor column = biasOf(first.model());
        column.dims = {20, 1};
        const std::string line =
            must(scriptLine(first, ConnectConstant{first.findNode("fc"), 1, column}));
        const Tensor replayed = biasOf(edited(exportWithBias(2), line));
        QCOMPARE(replayed.dims, column.dims);
        QCOMPARE(must(realsOf(replayed)), std::vector(20, 2.0));
    }

    void oneChangedElementLeavesTheOthersNew()
    {
        const ModelIndex first(exportWithBias(1));
        std::vector reals(20, 1.0);
        reals[7] = -3;
        const std::string line = must(scriptLine(
            first, SetConstant{first.findValue("w"), tensorOfReals(DType::Float32, {20}, reals)}));
        std::ranges::replace(reals, 1, 2);
        QCOMPARE(must(realsOf(biasOf(edited(exportWithBias(2), line)))), reals);
        VERIFY_CONTAINS(errorOf(tryEdits(first.model(), R"({"op": "set_constant", "value": "w",
            "tensor": {"from": "w", "dims": [20], "indices": [20], "values": [0]}})")),
                        "has no element 20");
    }

    void aLayerGoesBackToTheFloatsOfItsOwnExport()
    {
        const TemporaryFolder folder;
        must(saveModel(exportWithBias(1.1), folder / "float.onnx"));
        const ModelIndex floats(must(loadModel(folder / "float.onnx")));
        const ModelIndex first(quantisedExport(2));
        const std::string line =
            must(scriptLine(first, RestoreWeight::of(first, first.findNode("fc"), 1, floats,
                                                     floats.findValue("w"))));
        QCOMPARE(must(realsOf(biasOf(edited(first.model(), line))))[0], double{1.1F});

        VERIFY_CONTAINS(errorOf(tryEdits(quantisedExport(6), line)), "only one has changed");
        must(saveModel(exportWithBias(3.1), folder / "float.onnx"));
        QCOMPARE(must(realsOf(biasOf(edited(quantisedExport(6), line))))[0], double{3.1F});
    }
};

FIXPOINT_SUITE(NextExportTest)
#include "next_export_test.moc"
