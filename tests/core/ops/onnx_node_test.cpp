#include "core/infer/analysis.h"
#include "core/io/arrays/tensor_file.h"
#include "core/io/model_file.h"
#include "core/ir/type_text.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/suite.h"

#include <QTest>

#include <fmt/ranges.h>

using namespace fixpoint;

namespace {

using Path = std::filesystem::path;

/// How a case's inputs are given to inference.
enum class Form {
    Inputs,    ///< as the model declares them
    Constants, ///< with parameters, such as axes or pads, as initializers
    Symbolic,  ///< the same, and every other size above 1 is a name
};

Result<Tensor> storedTensor(const Path& folder, std::string_view role, std::size_t index)
{
    return loadTensor(folder / "test_data_set_0" / fmt::format("{}_{}.pb", role, index));
}

bool isParameter(const Tensor& tensor)
{
    return tensor.dims.empty() || (tensor.dims.size() == 1 && tensor.dims[0] <= 16);
}

Dim nameFor(Dim size)
{
    return size.number() > 1 ? Dim::named(fmt::format("n{}", size)) : size;
}

/// The value of a formula over the names that `nameFor` gives; unknown with any other name.
Dim valueOf(Dim dim)
{
    return substitute(dim, [](const Symbol& symbol) {
        bool isNumber = false;
        const std::int64_t size = QString::fromStdString(symbol.name).mid(1).toLongLong(&isNumber);
        return isNumber ? size : Dim::unknown();
    });
}

void prepare(Model& model, const Path& folder, Form form)
{
    Graph& graph = model.graphs.edit(Model::mainGraph);
    graph.valueInfo.edit().clear();
    for (Declaration& output : graph.outputs.edit())
        output.setType({});
    if (form == Form::Inputs)
        return;
    std::size_t index = 0;
    for (Declaration& input : std::exchange(graph.inputs.edit(), {})) {
        const std::size_t position = index++;
        if (input.type.isTensor()) {
            const Tensor tensor = storedTensor(folder, "input", position).value();
            if (isParameter(tensor)) {
                graph.initializers.edit().push_back({input.value, Shared<Tensor>(tensor)});
                continue;
            }
            input.setType(form == Form::Symbolic ? mapDims(tensor.type(), nameFor) : tensor.type());
        }
        graph.inputs.edit().push_back(std::move(input));
    }
}

bool contradicts(const Type& inferred, const Type& real)
{
    const auto fits = [](Dim claim, Dim fact) {
        return !claim.isKnown() || !fact.isKnown() || claim == fact;
    };
    if (inferred.dtype != DType::Unknown && inferred.dtype != real.dtype)
        return true;
    if (inferred.shape && !std::ranges::equal(*inferred.shape, real.shape.value(), fits))
        return true;
    return inferred.contents && real.contents && !isFloat(real.dtype) &&
           !std::ranges::equal(*inferred.contents, *real.contents, fits, &Element::value,
                               &Element::value);
}

struct Score {
    std::size_t outputs = 0;
    std::vector<std::string> open;
    std::vector<std::string> wrong;
};

void grade(const Path& folder, Form form, Score& score)
{
    const std::string name = folder.filename().string();
    const Model original = loadModel(folder / "model.onnx").value();
    Model model = original;
    prepare(model, folder, form);
    const Analysis analysis = analyse(model);
    for (const Problem& problem : analysis.problems()) {
        if (problem.severity == Severity::Error)
            score.wrong.push_back(fmt::format("{}: {}", name, problem.message));
    }
    for (std::size_t index = 0; index < original.main().outputs->size(); ++index) {
        const Declaration& output = (*original.main().outputs)[index];
        if (!output.type.isTensor())
            continue;
        Type real = typeWithContents(storedTensor(folder, "output", index).value());
        // Some cases store a narrow type's bits in an integer type.
        real.dtype = output.type.dtype;
        const Type& inferred = analysis.type(output.value);
        const std::string line = fmt::format("{}: {} for {}", name, inferred, real);
        ++score.outputs;
        if (contradicts(mapDims(inferred, valueOf), real))
            score.wrong.push_back(line);
        else if (!inferred.isComplete())
            score.open.push_back(line);
    }
}

QByteArray listed(const std::vector<std::string>& lines)
{
    return QByteArray::fromStdString(fmt::format("\n{}", fmt::join(lines, "\n")));
}

} // namespace

/// The operator tests that come with ONNX, without the types that they declare for outputs.
class OnnxNodeTest : public QObject {
    Q_OBJECT

private slots:
    void outputsHaveTheStoredTypes_data()
    {
        QTest::addColumn<Form>("form");
        QTest::addColumn<double>("leastExact");
        // A size that depends on data counts as exact where it has a name.
        QTest::newRow("parameters as inputs") << Form::Inputs << 0.85;
        QTest::newRow("parameters as constants") << Form::Constants << 0.99;
        QTest::newRow("named sizes") << Form::Symbolic << 0.98;
    }

    void outputsHaveTheStoredTypes()
    {
        QFETCH(const Form, form);
        QFETCH(const double, leastExact);
        Score score;
        for (const auto& entry : std::filesystem::directory_iterator(FIXPOINT_ONNX_NODE_TESTS))
            grade(entry.path(), form, score);
        QVERIFY(score.outputs > 1000);
        QVERIFY2(score.wrong.empty(), listed(score.wrong).constData());
        const double exact = 1 - double(score.open.size()) / double(score.outputs);
        qInfo("%.2f%% of %zu outputs are exact", 100 * exact, score.outputs);
        QVERIFY2(exact >= leastExact, listed(score.open).constData());
    }
};

FIXPOINT_SUITE(OnnxNodeTest)
#include "onnx_node_test.moc"
