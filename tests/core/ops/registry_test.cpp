#include "core/ops/families/vendor/definition.h"
#include "core/ops/onnx_schemas.h"
#include "core/ops/reference.h"
#include "core/ops/registry.h"
#include "core/ops/rule_context.h"
#include "tests/support/models.h"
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
            const Operator* op = builtInOperators().find(domain, name, since);
            if (!op || !op->processor || !op->processor->infer)
                missing += fmt::format(" {}:{}-{}", domain, name, since);
        }
        QVERIFY2(missing.empty(), missing.c_str());
    }

    void everyProcessorIsReachable()
    {
        for (const Family& family : builtInOperators().families()) {
            for (const Processor& processor : family.processors) {
                const int opset = processor.signature ? 1 : newestOpset(family.domain);
                const Operator* op = builtInOperators().find(family.domain, processor.name, opset);
                QVERIFY2(op && op->processor && op->processor->name == processor.name,
                         std::string(processor.name).c_str());
            }
        }
    }

    void choicesAreThoseOfTheOpset()
    {
        const auto padModes = [](int opset) {
            std::string modes;
            for (const Choice& choice :
                 builtInOperators().find("", "Pad", opset)->processor->choices)
                modes += fmt::format("{}", fmt::join(choice.options, " "));
            return modes;
        };
        QCOMPARE(padModes(18), "constant reflect edge");
        QCOMPARE(padModes(19), "constant reflect edge wrap");
    }

    void aFamilyGivesWhatAProcessorDoesNotState()
    {
        const auto placement = [](const char* name) {
            return builtInOperators().find("", name, 21)->kinds.placement;
        };
        QVERIFY(placement("Relu") == Placement::WithFirstInput);
        QVERIFY(placement("Softmax") == Placement::Never);
        QVERIFY(builtInOperators().find("", "QuantizeLinear", 21)->traits.purity == Purity::Kept);
        QVERIFY(builtInOperators().find("", "DequantizeLinear", 21)->traits.purity ==
                Purity::KeptApart);
    }

    void ownOperatorsJoinARegistry()
    {
        const auto twice = [](RuleContext& node) {
            node.setShape(0, Shape{2 * node.dims<1>(0)[0]});
        };
        const Traits onHost{.kinds = KindRules{.placement = Placement::Always}};
        const Registry own = builtInOperators().with(
            {"Own", Purpose::Math, "own", {define<"Twice(X:Q) -> (Y:Q)">(twice, onHost)}});
        const Model model = test::modelFrom("g (int64[3] x) => (y) { y = own.Twice (x) }");
        const ValueId y = ModelIndex(model).findValue("y");

        Inferencer inferencer;
        const Analysis known = inferencer.analyse(model, {.operators = own});
        QCOMPARE(toString(known.type(y)), "int64[6]");
        QVERIFY(known.kind(known.slot(mainScope, y)) == Kind::Shape);
        QVERIFY(!inferencer.analyse(model).type(y).isComplete());
    }

    void referenceIsCurrent()
    {
        QVERIFY2(test::isCurrent("docs/operators.md", operatorReference()), test::howToRenew);
    }

    void vendorSignaturesAreWellFormed()
    {
        for (const Family& family : builtInOperators().families()) {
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
