#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/save.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace fixpoint;
using namespace fixpoint::test;

class TextFormsTest : public QObject {
    Q_OBJECT

private slots:
    void opens_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        QTest::newRow("protobuf's text")
            << "m.textproto" << R"(ir_version: 8 opset_import { version: 17 }
            graph { name: "g" node { input: "w" output: "y" op_type: "Neg" } output { name: "y" }
            initializer { name: "w" data_type: 7 int64_data: 3 } })"
            << "y: int64[] = -3";
        QTest::newRow("JSON") << "m.json"
                              << R"({"ir_version": "8", "opsetImport": [{"version": "17"}],
            "graph": {"name": "g", "node": [{"input": ["w"], "output": ["y"], "op_type": "Neg"}],
            "output": [{"name": "y"}],
            "initializer": [{"name": "w", "data_type": 7, "raw_data": "AwAAAAAAAAA="}]}})"
                              << "y: int64[] = -3";
        QTest::newRow("a mistyped field") << "m.pbtxt" << "ir_version: 8\ngrap {}" << "at line 2";
        QTest::newRow("other JSON")
            << "config.json" << R"({"hidden_size": 8})" << "it is no ONNX model in JSON";
        QTest::newRow("an empty message") << "m.json" << "{}" << "it holds no graph";
    }

    void opens()
    {
        QFETCH(QString, name);
        QFETCH(QString, text);
        QFETCH(QString, expected);
        const std::filesystem::path path = folder_.filePath(name).toStdString();
        must(writeFile(path, text.toStdString()));
        const Result<Model> model = loadModel(path);
        VERIFY_CONTAINS(model ? describeInference(analyse(*model)) : errorOf(model), expected);
    }

    void theLongEndingGetsTextToo()
    {
        const std::filesystem::path path = folder_.filePath("m.onnxtext").toStdString();
        must(saveModel(modelFrom("g (float[2] x) => (float[2] y) { y = Neg (x) }"), path));
        QVERIFY(must(readFile(path, largestModelText)).contains("ir_version"));
        QVERIFY(loadModel(path));
    }

    void subnormalNumbersNeedNotHaveAllDigits()
    {
        const Model model = must(parseModelText(R"(<ir_version: 8, opset_import: ["" : 17]>
            g (float[1] x) => (double[1] y) <float[2] f = {1, -1e-42}, double[2] d = {1e-42, 1e-310}>
            { y = Elu <alpha = 1e-42> (x) })"));
        const auto& stored = *model.main().initializers;
        QVERIFY(must(realsOf(*stored.at(0).tensor)) == (std::vector<double>{1, -1e-42F}));
        QVERIFY(must(realsOf(*stored.at(1).tensor)) == (std::vector{1e-42, 1e-310}));
        QVERIFY(*model.nodes[model.main().nodes->front()].attribute("alpha")->get<float>() ==
                1e-42F);
    }

private:
    QTemporaryDir folder_;
};

FIXPOINT_SUITE(TextFormsTest)
#include "text_forms_test.moc"
