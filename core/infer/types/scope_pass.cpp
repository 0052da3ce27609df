#include "core/infer/types/scope_pass.h"

#include "core/infer/types/declarations.h"
#include "core/infer/types/graph_checks.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

ProblemKind kindOf(const Fault& fault)
{
    if (fault.subject == Fault::Subject::Signature)
        return ProblemKind::Signature;
    return fault.subject == Fault::Subject::Size ? ProblemKind::Size : ProblemKind::ElementType;
}

bool isBeyondKnownOpsets(const Operator& op)
{
    const int newest = newestOpset(op.signature->domain);
    return newest > 0 && op.opset > newest;
}

bool hasUnknownSize(const Type* type)
{
    return type->shape && !std::ranges::all_of(*type->shape, &Dim::isKnown);
}

} // namespace

ScopePass::ScopePass(Pass& pass, const ScopePass* outer, const Call& call, ScopeTypes& scope)
    : pass_(pass),
      model_(pass.index.model()),
      outer_(outer),
      call_(call),
      scope_(scope),
      graph_(model_.graphs[scope.graph]),
      wiring_(pass.index.graph(scope.graph)),
      depth_(outer ? outer->depth_ + 1 : 0)
{
    const auto opsets =
        call.function ? std::span(call.function->opsets) : std::span(model_.header->opsets);
    callees_ =
        &pass.callees
             .try_emplace(opsets.data(), model_, opsets, pass.options.operators, pass.functions)
             .first->second;
    scope.types.resize(wiring_.values.size(), pass.unknown);
    scope.health.resize(wiring_.values.size(), Health::Sound);
    scope.followsStale.resize(wiring_.values.size());
    scope.sites.resize(wiring_.order.size());
    indexDeclarations();
}

void ScopePass::run(std::span<const Type* const> inputs, bool inputsAreSilenced)
{
    noteWiringProblems();
    for (const Initializer& initializer : *graph_.initializers)
        typeInitializer(initializer);
    for (std::size_t position = 0; position < graph_.inputs->size(); ++position)
        typeInput((*graph_.inputs)[position], position < inputs.size() ? inputs[position] : nullptr,
                  inputsAreSilenced);
    for (const NodeId node : wiring_.order) {
        if (!visit(node))
            break;
    }
    std::ranges::replace(scope_.types, nullptr, pass_.unknown);
}

const ScopeTypes& ScopePass::scopeOf(ValueId value) const
{
    const ScopePass* owner = this;
    while (outer_ && owner->outer_ && owner->scope_.graph != model_.values[value].graph)
        owner = owner->outer_;
    return owner->scope_;
}

void ScopePass::indexDeclarations()
{
    declared_.resize(wiring_.values.size());
    for (const auto* list : {&*graph_.valueInfo, &*graph_.outputs}) {
        for (const Declaration& declaration : *list) {
            if (model_.values[declaration.value].graph == scope_.graph &&
                declaration.type.category != Type::Category::Unknown)
                declared_[slotOf(declaration.value)][list == &*graph_.outputs] = &declaration.type;
        }
    }
}

void ScopePass::noteWiringProblems()
{
    const auto [known, isNew] = pass_.wiringProblems.try_emplace(scope_.graph);
    if (isNew)
        known->second = checkGraph(pass_.index, scope_.graph);
    scope_.problems = known->second;
    for (const Problem& problem : scope_.problems) {
        if (problem.severity != Severity::Error)
            continue;
        scope_.failed = true;
        if (problem.node)
            scope_.sites[pass_.index.position(problem.node)].health = Health::Failed;
    }
    for (const ValueId value : wiring_.values) {
        if (!pass_.index.definition(value).exists())
            scope_.health[slotOf(value)] = Health::Failed;
    }
}

void ScopePass::typeInitializer(const Initializer& initializer)
{
    Type type = typeWithContents(*initializer.tensor);
    if (!elementCount(*initializer.tensor) ||
        (type.shape && std::ranges::any_of(*type.shape, [](Dim d) { return d.number() < 0; })))
        type.shape.reset();
    scope_.types[slotOf(initializer.value)] = pass_.cache.intern(std::move(type));
}

void ScopePass::typeInput(const Declaration& input, const Type* given, bool isSilenced)
{
    const std::uint32_t slot = slotOf(input.value);
    const Type*& type = scope_.types[slot];
    if (pass_.index.isStoredConstant(input.value))
        return;
    const Surroundings* around = pass_.options.surroundings.get();
    if (around && around->types.contains(input.value)) {
        type = pass_.cache.intern(around->types.at(input.value));
    } else if (outer_) {
        const bool needsDeclared = given && given->category == Type::Category::Unknown;
        type = needsDeclared ? pass_.cache.intern(
                                   Type{.category = input.type.category, .dtype = input.type.dtype})
                             : given;
        scope_.health[slot] = isSilenced ? Health::Silenced : Health::Sound;
    } else {
        type = pass_.cache.intern(completedBy(
            pass_.sizes.resolve(withAxesNamed(pass_.index, input)), Type::tensor(type->dtype)));
    }
}

bool ScopePass::visit(NodeId id)
{
    if (pass_.visitsLeft == 0 || pass_.stop.stop_requested())
        return false;
    current_ = id;
    if (--pass_.visitsLeft == 0)
        report(Severity::Error, ProblemKind::Limit,
               "inference stops here: its loops and calls unfold to more nodes than the limit");
    typeNode(model_.nodes[id]);
    return true;
}

void ScopePass::typeNode(const Node& node)
{
    const Callee& callee = callees_->find(node);
    site().op = callee.op;
    inputs_.clear();
    bool followsStale = false;
    for (const ValueId input : pass_.index.ports().inputs(current_)) {
        inputs_.push_back(input ? typeOf(input) : nullptr);
        if (input && isUnsound(input) && site().health == Health::Sound)
            site().health = Health::Silenced;
        if (input && &scopeOf(input) == &scope_)
            followsStale = followsStale || scope_.followsStale[slotOf(input)];
    }
    if (importsNoOpset(model_))
        site().health = Health::Silenced;
    else if (!callee.complaint.empty())
        report(callee.severity,
               callee.op || callee.severity == Severity::Error ? ProblemKind::Signature
                                                               : ProblemKind::UnknownOperator,
               callee.complaint);

    std::vector<Attribute> resolved;
    const std::span<const Attribute> attributes = attributesOf(node, resolved);
    std::vector<const Type*> callOutputs;
    if (callee.op)
        applyRule(*callee.op, attributes);
    else if (callee.function)
        callOutputs = inferCall(*callee.function, node, attributes);
    const auto& outputs = site().result ? site().result->outputs : callOutputs;
    const bool knowsRule = callee.function || (site().op && site().op->processor);
    const std::span<const ValueId> values = pass_.index.ports().outputs(current_);
    for (std::size_t index = 0; index < values.size(); ++index)
        typeOutput(values[index], index < outputs.size() ? outputs[index] : pass_.unknown,
                   knowsRule, followsStale);
    for (const ValueId output : values) {
        if (output && site().health != Health::Sound)
            scope_.health[slotOf(output)] = site().health;
    }
}

void ScopePass::applyRule(const Operator& op, std::span<const Attribute> attributes)
{
    const NodeView view{op.opset, attributes, inputs_, pass_.index.ports().outputs(current_)};
    const std::size_t firstChild = scope_.children.size();
    const NodeResult* result = hasBodies(attributes)
                                   ? pass_.cache.keep(evaluateWithBodies(op, view))
                                   : pass_.cache.evaluate(op, view, *this);
    const std::optional<Fault>& fault = result->outcome.fault;
    if (fault && isBeyondKnownOpsets(op)) {
        scope_.children.resize(firstChild);
        giveUpOnRule(*fault);
        return;
    }
    for (std::size_t child = firstChild; child < scope_.children.size(); ++child)
        inheritHealth(scope_.children[child]);
    site().result = fault || site().health != Health::Sound ? result : withSizesNamed(result);
    pass_.introduced.append_range(site().result->outcome.introduced);
    if (fault)
        reportFault(*fault);
}

/// The node then counts as one of an unknown operator.
void ScopePass::giveUpOnRule(const Fault& fault)
{
    const Operator& op = *std::exchange(site().op, nullptr);
    site().result = nullptr;
    if (site().health == Health::Sound)
        report(Severity::Warning, ProblemKind::UnknownOpset,
               fmt::format("{}; that is the rule of opset {}, and opset {} may have another",
                           fault.message, newestOpset(op.signature->domain), op.opset));
}

/// A size that the whole shapes of the inputs do not settle comes from their elements.
const NodeResult* ScopePass::withSizesNamed(const NodeResult* result)
{
    const auto isSettled = [](const Type* input) { return !input || input->isComplete(); };
    if (std::ranges::none_of(result->outputs, hasUnknownSize) ||
        !std::ranges::all_of(inputs_, isSettled))
        return result;
    Outcome named = result->outcome;
    for (std::size_t output = 0; output < result->outputs.size(); ++output) {
        Type& type = named.outputs.emplace_back(*result->outputs[output]);
        if (!type.shape || !model_.nodes[current_].output(output))
            continue;
        for (std::size_t axis = 0; axis < type.shape->size(); ++axis) {
            Dim& size = (*type.shape)[axis];
            if (size.isKnown())
                continue;
            size = Dim(Symbol{.name = sizeName(output, axis), .mayBeEmpty = true});
            named.introduced.push_back(size.symbol());
        }
    }
    return pass_.cache.keep(std::move(named));
}

void ScopePass::reportFault(const Fault& fault)
{
    if (site().health == Health::Failed ||
        (site().health == Health::Silenced && fault.subject != Fault::Subject::Signature))
        return;
    // A runtime checks types when it loads a model, but sizes only in what it runs.
    if (fault.subject != Fault::Subject::Size || scope_.reach < Reach::Sometimes) {
        report(Severity::Error, kindOf(fault), fault.message, fault.refuted);
        return;
    }
    scope_.failed = true;
    site().health = Health::Silenced;
    if (scope_.reach == Reach::Sometimes)
        report(Severity::Warning, ProblemKind::Size, "if this branch runs, " + fault.message,
               fault.refuted);
}

void ScopePass::report(Severity severity, ProblemKind kind, std::string_view clause,
                       std::optional<Condition> condition, ValueId value)
{
    scope_.problems.push_back({severity, kind,
                               describeNode(model_, current_) + ": " + printable(clause), current_,
                               value, condition});
    if (severity == Severity::Error) {
        site().health = Health::Failed;
        scope_.failed = true;
    }
}

void ScopePass::typeOutput(ValueId value, const Type* type, bool knowsRule, bool followsStale)
{
    if (!value || pass_.index.definition(value).producer != current_)
        return;
    const std::uint32_t slot = slotOf(value);
    scope_.followsStale[slot] = followsStale;
    for (const bool isOutput : {true, false}) {
        const Type* declared = declared_[slot][isOutput];
        if (declared && !knowsRule)
            type = pass_.cache.intern(completedBy(*type, pass_.sizes.resolve(*declared)));
        if (declared)
            checkDeclared(value, *declared, *type, isOutput);
    }
    scope_.types[slot] = type;
}

void ScopePass::checkDeclared(ValueId value, const Type& declared, const Type& inferred,
                              bool isOutput)
{
    const Agreement agreement = compareDeclared(declared, inferred, pass_.sizes);
    if (agreement == Agreement::Agrees || site().health != Health::Sound ||
        (agreement == Agreement::StaleShape && scope_.reach == Reach::Never))
        return;
    scope_.stale.push_back(value);
    const auto clause = [&] {
        return fmt::format("{} is declared as {}, but is {}", inQuotes(model_.values[value].name),
                           declared, inferred);
    };
    const auto& staleBefore = pass_.options.staleBeforeEdits;
    const ProblemKind kind =
        agreement == Agreement::WrongType ? ProblemKind::DeclaredType : ProblemKind::StaleShape;
    if (staleBefore && !staleBefore->contains(value)) {
        if (isOutput && !outer_)
            report(Severity::Note, kind, clause() + "; saving rewrites the declaration", {}, value);
    } else if (agreement == Agreement::WrongType) {
        report(Severity::Error, kind, clause(), {}, value);
    } else if (!scope_.followsStale[slotOf(value)]) {
        scope_.followsStale[slotOf(value)] = true;
        report(Severity::Warning, kind, clause(), {}, value);
    }
}

} // namespace fixpoint
