#include "core/ops/evaluate.h"

#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <map>

namespace fixpoint {
namespace {

using Subject = Fault::Subject;

/// A type without shapes: "float32", "sequence<int64>".
std::string typeName(const Type& type)
{
    if (type.isTensor())
        return std::string(toString(type.dtype));
    std::string text = toString(type);
    for (std::size_t open = 0; (open = text.find('[')) != std::string::npos;)
        text.erase(open, text.rfind(']') - open + 1);
    return text;
}

std::string describeAllowed(const Formal& formal)
{
    constexpr std::size_t mostListed = 14;
    std::vector<std::string> names;
    for (const Type& type : formal.allowed) {
        if (names.size() < mostListed)
            names.push_back(typeName(type));
    }
    if (names.size() == 1)
        return names[0];
    return fmt::format("one of {}{}", fmt::join(names, ", "),
                       formal.allowed.size() > mostListed ? " and others" : "");
}

bool allows(const Formal& formal, const Type& type)
{
    return formal.allowed.empty() || std::ranges::any_of(formal.allowed, [&](const Type& allowed) {
               return couldBeSameType(allowed, type);
           });
}

Type withoutSizes(const Type& type)
{
    Type bare{.category = type.category, .dtype = type.dtype};
    if (type.held)
        bare.held = std::make_shared<const Type>(withoutSizes(*type.held));
    return bare;
}

class SignatureCheck {
public:
    SignatureCheck(const Operator& op, const NodeView& view, RuleContext& node)
        : op_(op), signature_(*op.signature), view_(view), node_(node)
    {
    }

    void checkBeforeRule()
    {
        bindTypeVariables();
        presetOutputs();
        checkCount("input", signature_.inputs, node_.inputCount());
        checkCount("output", signature_.outputs, node_.outputCount());
        checkPresence();
        checkAttributes();
        checkChoices();
        checkInputTypes();
    }

    void checkOutputTypes()
    {
        for (std::size_t index = 0; index < node_.outputCount(); ++index) {
            const Formal& formal = *formalAt(signature_.outputs, index);
            if (node_.hasOutput(index) && !allows(formal, node_.output(index)))
                node_.report({Subject::ElementType,
                              fmt::format("output {} would be {}, but in opset {} it must be {}",
                                          index, typeName(node_.output(index)), op_.opset,
                                          describeAllowed(formal))});
        }
    }

private:
    void bindTypeVariables()
    {
        for (std::size_t index = 0; index < node_.inputCount(); ++index) {
            const Formal* formal = formalAt(signature_.inputs, index);
            const Type& type = node_.input(index);
            if (formal && !formal->typeVariable.empty() && allows(*formal, type) &&
                (type.dtype != DType::Unknown || type.isContainer()))
                boundBy_.try_emplace(formal->typeVariable, index);
        }
    }

    void presetOutputs()
    {
        for (std::size_t index = 0; index < node_.outputCount(); ++index) {
            const Formal* formal = formalAt(signature_.outputs, index);
            if (!formal || formal->allowed.empty())
                continue;
            if (const auto bound = boundBy_.find(formal->typeVariable); bound != boundBy_.end())
                node_.setOutput(index, withoutSizes(node_.input(bound->second)));
            else if (formal->allowed.size() == 1)
                node_.setOutput(index, formal->allowed[0]);
            else if (std::ranges::all_of(formal->allowed, &Type::isTensor))
                node_.setOutput(index, Type::tensor(DType::Unknown));
        }
    }

    void checkCount(std::string_view noun, std::span<const Formal> formals, std::size_t count)
    {
        const std::size_t least = leastCount(formals);
        const std::size_t greatest = greatestCount(formals).value_or(SIZE_MAX);
        if (count >= least && count <= greatest)
            return;
        const char* bound = least == greatest ? "" : count < least ? "at least " : "at most ";
        node_.stop({Subject::Signature, fmt::format("it has {}, but in opset {} it must have {}{}",
                                                    counted(count, noun), op_.opset, bound,
                                                    count < least ? least : greatest)});
    }

    void checkPresence()
    {
        for (std::size_t index = 0; index < node_.inputCount(); ++index) {
            if (!node_.hasInput(index) &&
                formalAt(signature_.inputs, index)->option == Formal::Option::Required)
                node_.stop({Subject::Signature,
                            node_.inputName(index) + " is required, but not connected"});
        }
        for (std::size_t index = 0; index < node_.outputCount(); ++index) {
            if (!node_.hasOutput(index) &&
                formalAt(signature_.outputs, index)->option == Formal::Option::Required)
                node_.stop({Subject::Signature,
                            fmt::format("output {} is required, but has no name", index)});
        }
    }

    void checkAttributes()
    {
        for (const Attribute& attribute : view_.attributes) {
            const AttributeSpec* spec = signature_.attribute(attribute.name);
            if (!spec && signature_.listsAllAttributes && !attribute.name.starts_with("__"))
                node_.stop({Subject::Signature, describeUnknownAttribute(attribute.name)});
            if (node_.attribute(attribute.name) != &attribute)
                node_.stop({Subject::Signature,
                            "it has two attributes called " + inQuotes(attribute.name)});
            if (spec && spec->type != attribute.type)
                node_.stop(
                    {Subject::Signature,
                     fmt::format("the attribute {} has type {}, but must have "
                                 "type {}",
                                 spec->name, toString(attribute.type), toString(spec->type))});
            checkData(attribute);
        }
        for (const AttributeSpec& spec : signature_.attributes) {
            if (spec.required && !node_.hasAttribute(spec.name))
                node_.stop(
                    {Subject::Signature, fmt::format("it needs the attribute {}", spec.name)});
        }
    }

    /// A missing data file is left to the graph's checks, which report it once.
    void checkData(const Attribute& attribute)
    {
        const Tensor* tensor = attribute.tensor();
        if (const auto fault = tensor && !tensor->external ? faultOf(*tensor) : std::nullopt)
            node_.report({Subject::Signature, fmt::format("the attribute {} cannot be read. {}",
                                                          attribute.name, *fault)});
    }

    std::string describeUnknownAttribute(const std::string& name) const
    {
        std::string fact =
            fmt::format("in opset {} it has no attribute {}", op_.opset, inQuotes(name));
        if (std::ranges::contains(signature_.inputs, name, &Formal::name))
            return fact + ", but takes that as an input";
        for (const SchemaVersion& version : versionsOf(signature_.domain, signature_.name)) {
            if (version.since > op_.opset && signatureOf(version).attribute(name))
                return fmt::format("{}, which came in opset {}", fact, version.since);
        }
        return fact;
    }

    void checkChoices()
    {
        if (!op_.processor)
            return;
        for (const auto& [name, options, since, tolerated] : op_.processor->choices) {
            const Attribute* attribute = node_.attribute(name);
            const auto* chosen = attribute ? attribute->get<std::string>() : nullptr;
            // Some exporters write an empty string for the default.
            if (chosen && !chosen->empty() && !std::ranges::contains(options, *chosen) &&
                !std::ranges::contains(tolerated, *chosen))
                node_.report(
                    {Subject::Signature, fmt::format("{} is {}, but must be one of {}", name,
                                                     inQuotes(*chosen), fmt::join(options, ", "))});
        }
    }

    /// A wrong element type leaves the shapes to be inferred; a wrong category does not.
    void checkInputTypes()
    {
        for (std::size_t index = 0; index < node_.inputCount(); ++index) {
            const Formal& formal = *formalAt(signature_.inputs, index);
            const Type& type = node_.input(index);
            if (!allows(formal, type)) {
                node_.report({Subject::ElementType,
                              fmt::format("{} is {}, but must be {}", node_.inputName(index),
                                          typeName(type), describeAllowed(formal))});
                if (!std::ranges::contains(formal.allowed, type.category, &Type::category))
                    throw RuleStopped{};
            }
            const auto bound = boundBy_.find(formal.typeVariable);
            if (bound != boundBy_.end() && !couldBeSameType(type, node_.input(bound->second)))
                node_.report({Subject::ElementType,
                              fmt::format("{} is {} and {} is {}, but they must have one type",
                                          node_.inputName(bound->second),
                                          typeName(node_.input(bound->second)),
                                          node_.inputName(index), typeName(type))});
        }
    }

    const Operator& op_;
    const Signature& signature_;
    const NodeView& view_;
    RuleContext& node_;
    /// The first input that gives each type variable its type.
    std::map<std::string_view, std::size_t> boundBy_;
};

} // namespace

Outcome evaluate(const Operator& op, const NodeView& node, RuleHost& host)
{
    Outcome outcome;
    RuleContext context(*op.signature, node, host, outcome);
    SignatureCheck check(op, node, context);
    try {
        check.checkBeforeRule();
        if (op.processor)
            op.processor->infer(context);
        check.checkOutputTypes();
    } catch (const RuleStopped&) {
        outcome.requirements.clear();
    }
    if (outcome.fault) {
        for (Type& output : outcome.outputs)
            output = output.withoutContents();
    }
    return outcome;
}

} // namespace fixpoint
