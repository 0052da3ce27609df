#include "core/infer/types/declarations.h"
#include "core/infer/types/graph_checks.h"
#include "core/infer/types/scope_pass.h"
#include "core/ops/evaluate.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

// How the type pass enters bodies and calls.

namespace fixpoint {
namespace {

constexpr int maxScopeDepth = 128;

} // namespace

/// Inside a function, a reference takes the caller's attribute, the default, or nothing.
std::span<const Attribute> ScopePass::attributesOf(const Node& node,
                                                   std::vector<Attribute>& resolved) const
{
    if (!call_.function || !hasReferences(node.attributes))
        return node.attributes;
    for (const Attribute& attribute : node.attributes) {
        const Attribute* source = &attribute;
        if (!attribute.reference.empty())
            source = findAttribute(call_.attributes, attribute.reference);
        if (!source)
            source = findAttribute(call_.function->defaults, attribute.reference);
        if (source)
            resolved.push_back({attribute.name, source->type, source->value});
    }
    return resolved;
}

std::vector<const Type*> ScopePass::inferCall(const Function& function, const Node& node,
                                              std::span<const Attribute> attributes)
{
    const Graph& body = model_.graphs[function.body];
    if (node.inputs.size() > body.inputs->size() || node.outputs.size() > body.outputs->size()) {
        report(Severity::Error, ProblemKind::Signature,
               fmt::format("it has {} and {}, but the function has {} and {}",
                           counted(node.inputs.size(), "input"),
                           counted(node.outputs.size(), "output"), body.inputs->size(),
                           body.outputs->size()));
        return {};
    }
    for (const ScopePass* around = this; around; around = around->outer_) {
        if (around->call_.function == &function || depth_ > maxScopeDepth) {
            report(Severity::Error, ProblemKind::Limit,
                   depth_ > maxScopeDepth ? "calls are nested deeper than the limit"
                                          : "the function calls itself, which ONNX forbids");
            return {};
        }
    }
    checkForm(function.body, "the function");
    const Call call{&function, attributes, sizeName(0, 0) + "/"};
    ScopeTypes& child = scope_.children.emplace_back(function.body, current_, true, scope_.reach);
    auto outputs = runChild(child, call, inputs_);
    inheritHealth(child);
    return outputs;
}

std::vector<const Type*> ScopePass::runChild(ScopeTypes& child, const Call& call,
                                             std::span<const Type* const> inputs)
{
    ScopePass inner(pass_, this, call, child);
    inner.run(inputs, site().health != Health::Sound);
    std::vector<const Type*> outputs;
    for (const Declaration& output : *inner.graph_.outputs) {
        const Type* type = inner.typeOf(output.value);
        outputs.push_back(type ? type : pass_.unknown);
        child.failed = child.failed || inner.isUnsound(output.value);
    }
    return outputs;
}

Outcome ScopePass::evaluateWithBodies(const Operator& op, const NodeView& view)
{
    const auto taken = pass_.taken.find(current_);
    if (taken == pass_.taken.end())
        return evaluate(op, view, *this);
    const Dim truth = taken->second ? 1 : 0;
    const Type assumed = Type::scalar(DType::Bool, Element::ofInteger(truth));
    const std::array inputs{&assumed};
    Outcome outcome = evaluate(op, {view.opset, view.attributes, inputs, view.outputs}, *this);
    if (const auto& real = view.input(0).contents; real && real->at(0).value.isKnown())
        outcome.requirements.push_back(
            {normalized(equal(real->at(0).value, truth)),
             fmt::format("the nodes after it fail with the rank that {} gives",
                         taken->second ? "else_branch" : "then_branch")});
    return outcome;
}

void ScopePass::checkForm(GraphId inner, std::string_view name)
{
    if (site().health == Health::Failed)
        return;
    if (const std::optional<std::string> fault = faultOfInnerGraph(pass_.index, inner))
        report(Severity::Error, ProblemKind::Malformed, fmt::format("{} {}", name, *fault));
}

/// Only element types count: ONNX Runtime does not hold a Loop's body to its declared shapes.
void ScopePass::checkBodyInputs(ScopeTypes& body, std::span<const Type> inputs,
                                std::string_view name)
{
    if (site().health != Health::Sound)
        return;
    const auto& staleBefore = pass_.options.staleBeforeEdits;
    for (const auto& [input, given] : std::views::zip(*model_.graphs[body.graph].inputs, inputs)) {
        if (compareDeclared(input.type, given, pass_.sizes) != Agreement::WrongType)
            continue;
        body.stale.push_back(input.value);
        if (site().health == Health::Sound && (!staleBefore || staleBefore->contains(input.value)))
            report(Severity::Error, ProblemKind::DeclaredType,
                   fmt::format("{} declares its input {} as {}, but gets {}", name,
                               inQuotes(model_.values[input.value].name), input.type, given),
                   {}, input.value);
    }
}

void ScopePass::inheritHealth(const ScopeTypes& child)
{
    const bool hasError =
        std::ranges::contains(child.problems, Severity::Error, &Problem::severity);
    if (!child.failed || (child.reach > std::max(scope_.reach, Reach::Repeatedly) && !hasError))
        return;
    scope_.failed = true;
    if (site().health == Health::Sound)
        site().health = Health::Silenced;
}

std::string ScopePass::sizeName(std::size_t output, std::size_t axis)
{
    return fmt::format("{}:{}", qualifiedOutputName(output), axis);
}

std::string ScopePass::qualifiedOutputName(std::size_t output) const
{
    const std::vector<ValueId>& outputs = model_.nodes[current_].outputs;
    ValueId value = model_.nodes[current_].output(output);
    if (const auto named = std::ranges::find_if(outputs, [](ValueId id) { return bool(id); });
        !value && named != outputs.end())
        value = *named;
    return call_.namePrefix + (value ? model_.values[value].name : "");
}

std::size_t ScopePass::inputCount(GraphId body) const
{
    // Up to IR version 3, a body lists its initializers after its real inputs.
    return static_cast<std::size_t>(
        std::ranges::count_if(*model_.graphs[body].inputs, [&](const Declaration& input) {
            return !pass_.index.isStoredConstant(input.value);
        }));
}

std::optional<std::size_t> ScopePass::declaredRank(GraphId body, std::size_t input) const
{
    return model_.graphs[body].inputs->at(input).type.rank();
}

BodyTypes ScopePass::inferBody(GraphId body, std::span<const Type> inputs, Reach reach)
{
    std::vector<ScopeTypes>& children = scope_.children;
    if (model_.graphs[body].parent != scope_.graph)
        return {std::vector<Type>(model_.graphs[body].outputs->size())};
    if (!children.empty() && children.back().graph == body)
        children.pop_back();
    std::vector<const Type*> interned;
    for (const Type& input : inputs)
        interned.push_back(pass_.cache.intern(input));
    const std::size_t firstSymbol = pass_.introduced.size();
    ScopeTypes& child = children.emplace_back(body, current_, false, std::max(reach, scope_.reach));
    const Attribute* holder = model_.nodes[current_].attributeHolding(body);
    const std::string_view name = holder ? std::string_view(holder->name) : "its body";
    checkForm(body, name);
    checkBodyInputs(child, inputs, name);

    // The branches of one If may share a prefix, since only one of them runs.
    const Call inside{call_.function, call_.attributes, qualifiedOutputName(0) + "/"};
    BodyTypes result;
    for (const Type* output : runChild(child, inside, interned)) {
        const auto local = std::span(pass_.introduced).subspan(firstSymbol);
        result.outputs.push_back(mapDims(*output, [&](Dim dim) {
            const bool isLocal = std::ranges::any_of(symbolsOf(dim), [&](const Symbol* symbol) {
                return std::ranges::contains(local, symbol);
            });
            return isLocal && reach == Reach::Repeatedly ? Dim::unknown() : dim;
        }));
    }
    result.failed = child.failed;
    return result;
}

} // namespace fixpoint
