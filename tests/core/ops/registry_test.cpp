#include "core/ops/onnx_schemas.h"
#include "core/ops/registry.h"
#include "tests/support/suite.h"

#include <QTest>

#include <fmt/format.h>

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
                QVERIFY2(op && op->processor == &processor, std::string(processor.name).c_str());
            }
        }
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
