#include "core/ops/onnx_schemas.h"
#include "core/ops/reference.h"
#include "core/ops/registry.h"
#include "core/support/file.h"
#include "tests/support/suite.h"

#include <QTest>

#include <fmt/ranges.h>

using namespace fixpoint;

class RegistryTest : public QObject {
    Q_OBJECT

private slots:
    void everyStandardOperatorHasAProcessor()
    {
        std::string missing;
        for (const auto& [domain, name, since] : standardSchemas()) {
            const Operator* op = findOperator(domain, name, since);
            if (!op || !op->processor || !op->processor->infer)
                missing += fmt::format(" {}:{}-{}", domain, name, since);
        }
        QVERIFY2(missing.empty(), missing.c_str());
    }

    void everyProcessorIsReachable()
    {
        for (const Family& family : families()) {
            for (const Processor& processor : family.processors) {
                const int opset = processor.signature ? 1 : newestOpset(family.domain);
                const Operator* op = findOperator(family.domain, processor.name, opset);
                QVERIFY2(op && op->processor && op->processor->infer == processor.infer,
                         std::string(processor.name).c_str());
            }
        }
    }

    void choicesAreThoseOfTheOpset()
    {
        const auto padModes = [](int opset) {
            std::string modes;
            for (const Choice& choice : findOperator("", "Pad", opset)->processor->choices)
                modes += fmt::format("{}", fmt::join(choice.options, " "));
            return modes;
        };
        QCOMPARE(padModes(18), "constant reflect edge");
        QCOMPARE(padModes(19), "constant reflect edge wrap");
    }

    void referenceIsCurrent()
    {
        const std::filesystem::path path = test::sourcePath("docs/operators.md");
        const std::string reference = operatorReference();
        if (qEnvironmentVariableIntValue("FIXPOINT_UPDATE_DOCS") == 1)
            QVERIFY(writeFile(path, reference));
        QVERIFY2(readFile(path, reference.size()).value_or("") == reference,
                 "docs/operators.md is out of date. Run this test with FIXPOINT_UPDATE_DOCS=1.");
    }

    void vendorSignaturesAreWellFormed()
    {
        for (const Family& family : families()) {
            for (const Processor& processor : family.processors) {
                if (!processor.signature)
                    continue;
                const Signature signature = processor.signature();
                const std::string name(processor.name);
                QVERIFY2(!signature.inputs.empty() && !signature.outputs.empty(), name.c_str());
                for (const AttributeSpec& attribute : signature.attributes)
                    QVERIFY2(attribute.type != AttributeType::Undefined, name.c_str());
            }
        }
    }
};

FIXPOINT_SUITE(RegistryTest)
#include "registry_test.moc"
