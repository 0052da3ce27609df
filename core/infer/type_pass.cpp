#include "core/infer/type_pass.h"

#include "core/infer/callee.h"
#include "core/infer/declarations.h"
#include "core/infer/graph_checks.h"
#include "core/io/tensor_data.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

/// Loops inside loops, and functions that call others many times, multiply the work.
constexpr std::size_t spareVisits = 2'000'000;
constexpr int maxScopeDepth = 128;

/// What all scopes of one pass share.
struct Pass {
    const ModelIndex& index;
    const InputSizes& sizes;
    const InferenceOptions& options;
    OutcomeCache& cache;
    const std::stop_token& stop;
    const Type* unknown;
    std::size_t visitsLeft;
    std::map<const OpsetImport*, CalleeLookup> callees;
    std::map<GraphId, std::vector<Problem>> wiringProblems;
    std::vector<const Symbol*> introduced;
};

/// The call of a function that a scope lies in.
struct Call {
    const Function* function = nullptr;
    std::span<const Attribute> attributes;
    /// Keeps the data-dependent sizes of different calls apart.
    std::string namePrefix;
};

ProblemKind kindOf(const Fault& fault)
{
    if (fault.subject == Fault::Subject::Signature)
        return ProblemKind::Signature;
    return fault.subject == Fault::Subject::Size ? ProblemKind::Size : ProblemKind::ElementType;
}

class ScopePass final : RuleHost {
public:
    ScopePass(Pass& pass, const ScopePass* outer, const Call& call, ScopeTypes& scope)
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
        callees_ = &pass.callees.try_emplace(opsets.data(), model_, opsets).first->second;
        scope.types.resize(wiring_.values.size(), pass.unknown);
        scope.health.resize(wiring_.values.size(), Health::Sound);
        scope.sites.resize(wiring_.order.size());
        indexDeclarations();
    }

    /// A null input is an optional one that the caller of a function left out.
    void run(std::span<const Type* const> inputs, bool inputsAreSilenced)
    {
        noteWiringProblems();
        typeInitializers();
        for (std::size_t position = 0; position < graph_.inputs->size(); ++position)
            typeInput((*graph_.inputs)[position],
                      position < inputs.size() ? inputs[position] : nullptr, inputsAreSilenced);
        for (const NodeId node : wiring_.order) {
            if (pass_.visitsLeft == 0 || pass_.stop.stop_requested())
                break;
            current_ = node;
            if (--pass_.visitsLeft == 0)
                report(Severity::Error, ProblemKind::Limit,
                       "inference stops here: its loops and calls unfold to more nodes than the "
                       "limit");
            visit();
        }
        std::ranges::replace(scope_.types, nullptr, pass_.unknown);
    }

    /// For the main graph, whose types are those of an earlier snapshot. False where it gives up.
    bool update(const Model& earlier)
    {
        const auto isLocal = [](const Problem& problem) {
            using enum ProblemKind;
            return problem.kind == Signature || problem.kind == ElementType || problem.kind == Size;
        };
        if (!scope_.stale.empty() || !std::ranges::all_of(scope_.problems, isLocal))
            return false;
        std::set<std::uint32_t> pending;
        bool staysInGraph = true;
        const auto reachReaders = [&](ValueId value) {
            for (const Use& use : pass_.index.uses(value)) {
                staysInGraph = staysInGraph && model_.nodes[use.node].graph == scope_.graph;
                pending.insert(pass_.index.position(use.node));
            }
            // A body may return a captured value without any node that reads it.
            staysInGraph = staysInGraph &&
                           (scope_.children.empty() || !pass_.index.definition(value).isOutput);
        };
        for (const auto& [was, is] :
             std::views::zip(*earlier.main().initializers, *graph_.initializers)) {
            if (was.tensor.sharesWith(is.tensor))
                continue;
            if (faultOf(*is.tensor) || pass_.index.definition(is.value).isInput())
                return false;
            scope_.types[slotOf(is.value)] = pass_.cache.intern(typeWithContents(*is.tensor));
            reachReaders(is.value);
        }
        for (const NodeId node : perhapsEditedNodes(earlier, model_)) {
            if (pass_.index.contains(node))
                pending.insert(pass_.index.position(node));
        }
        while (staysInGraph && !pending.empty()) {
            current_ = wiring_.order[pending.extract(pending.begin()).value()];
            const std::optional<std::vector<ValueId>> changed = revisit();
            if (!changed)
                return false;
            std::ranges::for_each(*changed, reachReaders);
        }
        return staysInGraph;
    }

private:
    /// The outputs whose type or health changed; nothing where the node needs a whole pass.
    std::optional<std::vector<ValueId>> revisit()
    {
        const Node& node = model_.nodes[current_];
        const Callee& callee = callees_->find(node);
        if (!site().op || !callee.op || !node.bodies().empty())
            return std::nullopt;
        std::erase_if(scope_.problems,
                      [&](const Problem& problem) { return problem.node == current_; });
        std::vector<std::tuple<ValueId, const Type*, Health>> before;
        for (const ValueId output : node.outputs) {
            if (output)
                before.emplace_back(output, typeOf(output),
                                    std::exchange(scope_.health[slotOf(output)], Health::Sound));
        }
        site() = {};
        visit();
        std::vector<ValueId> changed;
        for (const auto& [output, type, health] : before) {
            if (typeOf(output) != type || scope_.health[slotOf(output)] != health)
                changed.push_back(output);
        }
        return scope_.stale.empty() ? std::optional(changed) : std::nullopt;
    }

    std::uint32_t slotOf(ValueId value) const { return pass_.index.definition(value).slot; }

    const ScopeTypes& scopeOf(ValueId value) const
    {
        const ScopePass* owner = this;
        while (outer_ && owner->outer_ && owner->scope_.graph != model_.values[value].graph)
            owner = owner->outer_;
        return owner->scope_;
    }

    const Type* typeOf(ValueId value) const { return scopeOf(value).types[slotOf(value)]; }

    bool isUnsound(ValueId value) const
    {
        return scopeOf(value).health[slotOf(value)] != Health::Sound;
    }

    SiteTypes& site() { return scope_.sites[pass_.index.position(current_)]; }

    void indexDeclarations()
    {
        declared_.resize(wiring_.values.size());
        followsStale_.resize(wiring_.values.size());
        for (const auto* list : {&*graph_.valueInfo, &*graph_.outputs}) {
            for (const Declaration& declaration : *list) {
                if (model_.values[declaration.value].graph == scope_.graph &&
                    declaration.type.category != Type::Category::Unknown)
                    declared_[slotOf(declaration.value)][list == &*graph_.outputs] =
                        &declaration.type;
            }
        }
    }

    void noteWiringProblems()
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

    void typeInitializers()
    {
        for (const auto& [value, tensor] : *graph_.initializers) {
            Type type = typeWithContents(*tensor);
            if (!elementCount(*tensor) ||
                (type.shape &&
                 std::ranges::any_of(*type.shape, [](Dim d) { return d.number() < 0; })))
                type.shape.reset();
            scope_.types[slotOf(value)] = pass_.cache.intern(std::move(type));
        }
    }

    void typeInput(const Declaration& input, const Type* given, bool isSilenced)
    {
        const std::uint32_t slot = slotOf(input.value);
        const Type*& type = scope_.types[slot];
        if (pass_.index.isStoredConstant(input.value))
            return;
        if (outer_) {
            const bool needsDeclared = given && given->category == Type::Category::Unknown;
            type = needsDeclared ? pass_.cache.intern(Type{.category = input.type.category,
                                                           .dtype = input.type.dtype})
                                 : given;
            scope_.health[slot] = isSilenced ? Health::Silenced : Health::Sound;
        } else {
            type = pass_.cache.intern(
                completedBy(pass_.sizes.resolve(input.type), Type::tensor(type->dtype)));
        }
    }

    void visit()
    {
        const Node& node = model_.nodes[current_];
        const Callee& callee = callees_->find(node);
        site().op = callee.op;
        inputs_.clear();
        bool followsStale = false;
        for (const ValueId input : node.inputs) {
            inputs_.push_back(input ? typeOf(input) : nullptr);
            if (input && isUnsound(input) && site().health == Health::Sound)
                site().health = Health::Silenced;
            if (input && !scope_.stale.empty() && &scopeOf(input) == &scope_)
                followsStale = followsStale || followsStale_[slotOf(input)];
        }
        if (!callee.complaint.empty())
            report(callee.severity,
                   callee.op || callee.severity == Severity::Error ? ProblemKind::Signature
                                                                   : ProblemKind::UnknownOperator,
                   callee.complaint);

        std::vector<Attribute> resolved;
        const std::span<const Attribute> attributes = attributesOf(node, resolved);
        std::vector<const Type*> callOutputs;
        if (callee.op)
            applyRule(*callee.op, node, attributes);
        else if (callee.function)
            callOutputs = inferCall(*callee.function, node, attributes);
        const auto& outputs = site().result ? site().result->outputs : callOutputs;
        const bool knowsRule = callee.function || (callee.op && callee.op->processor);
        for (std::size_t index = 0; index < node.outputs.size(); ++index)
            typeOutput(node.outputs[index], index < outputs.size() ? outputs[index] : pass_.unknown,
                       knowsRule, followsStale);
        for (const ValueId output : node.outputs) {
            if (output && site().health != Health::Sound)
                scope_.health[slotOf(output)] = site().health;
        }
    }

    /// Inside a function, a reference takes the caller's attribute, the default, or nothing.
    std::span<const Attribute> attributesOf(const Node& node,
                                            std::vector<Attribute>& resolved) const
    {
        const auto isReference = [](const Attribute& a) { return !a.reference.empty(); };
        if (!call_.function || std::ranges::none_of(node.attributes, isReference))
            return node.attributes;
        for (const Attribute& attribute : node.attributes) {
            const Attribute* source = &attribute;
            if (isReference(attribute))
                source = findAttribute(call_.attributes, attribute.reference);
            if (!source)
                source = findAttribute(call_.function->defaults, attribute.reference);
            if (source)
                resolved.push_back({attribute.name, source->type, source->value});
        }
        return resolved;
    }

    void applyRule(const Operator& op, const Node& node, std::span<const Attribute> attributes)
    {
        const NodeView view{op.opset, attributes, inputs_, node.outputs};
        const std::size_t firstChild = scope_.children.size();
        const bool hasBodies =
            std::ranges::any_of(attributes, [](const Attribute& a) { return bool(a.graph()); });
        const NodeResult* result = hasBodies ? pass_.cache.keep(evaluate(op, view, *this))
                                             : pass_.cache.evaluate(op, view, *this);
        site().result = result;
        pass_.introduced.append_range(result->outcome.introduced);
        for (std::size_t child = firstChild; child < scope_.children.size(); ++child)
            inheritHealth(scope_.children[child]);
        if (const std::optional<Fault>& fault = result->outcome.fault)
            reportFault(*fault);
    }

    void reportFault(const Fault& fault)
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

    void report(Severity severity, ProblemKind kind, std::string_view clause,
                std::optional<Condition> condition = std::nullopt, ValueId value = {})
    {
        scope_.problems.push_back({severity, kind,
                                   describeNode(model_, current_) + ": " + printable(clause),
                                   current_, value, condition});
        if (severity == Severity::Error) {
            site().health = Health::Failed;
            scope_.failed = true;
        }
    }

    void typeOutput(ValueId value, const Type* type, bool knowsRule, bool followsStale)
    {
        if (!value || pass_.index.definition(value).producer != current_)
            return;
        const std::uint32_t slot = slotOf(value);
        followsStale_[slot] = followsStale;
        for (const bool isOutput : {true, false}) {
            const Type* declared = declared_[slot][isOutput];
            if (declared && !knowsRule)
                type = pass_.cache.intern(completedBy(*type, pass_.sizes.resolve(*declared)));
            if (declared)
                checkDeclared(value, *declared, *type, isOutput);
        }
        scope_.types[slot] = type;
    }

    void checkDeclared(ValueId value, const Type& declared, const Type& inferred, bool isOutput)
    {
        const Agreement agreement = compareDeclared(declared, inferred, pass_.sizes);
        if (agreement == Agreement::Agrees || site().health != Health::Sound ||
            (agreement == Agreement::StaleShape && scope_.reach == Reach::Never))
            return;
        scope_.stale.push_back(value);
        const std::string clause =
            fmt::format("{} is declared as {}, but is {}", inQuotes(model_.values[value].name),
                        declared, inferred);
        const auto& staleBefore = pass_.options.staleBeforeEdits;
        const ProblemKind kind =
            agreement == Agreement::WrongType ? ProblemKind::DeclaredType : ProblemKind::StaleShape;
        if (staleBefore && !staleBefore->contains(value)) {
            if (isOutput && !outer_)
                report(Severity::Note, kind, clause + "; saving rewrites the declaration", {},
                       value);
        } else if (agreement == Agreement::WrongType) {
            report(Severity::Error, kind, clause, {}, value);
        } else if (!followsStale_[slotOf(value)]) {
            followsStale_[slotOf(value)] = true;
            report(Severity::Warning, kind, clause, {}, value);
        }
    }

    std::vector<const Type*> inferCall(const Function& function, const Node& node,
                                       std::span<const Attribute> attributes)
    {
        const Graph& body = model_.graphs[function.body];
        if (node.inputs.size() > body.inputs->size() ||
            node.outputs.size() > body.outputs->size()) {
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
        const Call call{&function, attributes, sizeName(0, 0) + "/"};
        ScopeTypes& child =
            scope_.children.emplace_back(function.body, current_, true, scope_.reach);
        auto outputs = runChild(child, call, inputs_);
        inheritHealth(child);
        return outputs;
    }

    std::vector<const Type*> runChild(ScopeTypes& child, const Call& call,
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

    void inheritHealth(const ScopeTypes& child)
    {
        const bool hasError =
            std::ranges::contains(child.problems, Severity::Error, &Problem::severity);
        if (!child.failed || (child.reach > std::max(scope_.reach, Reach::Repeatedly) && !hasError))
            return;
        scope_.failed = true;
        if (site().health == Health::Sound)
            site().health = Health::Silenced;
    }

    std::string sizeName(std::size_t output, std::size_t axis) override
    {
        const std::vector<ValueId>& outputs = model_.nodes[current_].outputs;
        ValueId value = model_.nodes[current_].output(output);
        if (const auto named = std::ranges::find_if(outputs, [](ValueId id) { return bool(id); });
            !value && named != outputs.end())
            value = *named;
        return fmt::format("{}{}:{}", call_.namePrefix, value ? model_.values[value].name : "",
                           axis);
    }

    std::size_t inputCount(GraphId body) const override
    {
        // Up to IR version 3, a body lists its initializers after its real inputs.
        return static_cast<std::size_t>(
            std::ranges::count_if(*model_.graphs[body].inputs, [&](const Declaration& input) {
                return !pass_.index.isStoredConstant(input.value);
            }));
    }

    std::optional<std::size_t> declaredRank(GraphId body, std::size_t input) const override
    {
        return model_.graphs[body].inputs->at(input).type.rank();
    }

    BodyTypes inferBody(GraphId body, std::span<const Type> inputs, Reach reach) override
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
        ScopeTypes& child =
            children.emplace_back(body, current_, false, std::max(reach, scope_.reach));

        BodyTypes result;
        for (const Type* output : runChild(child, call_, interned)) {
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

    bool imitatesOnnx() const override { return pass_.options.imitateOnnx; }

    Pass& pass_;
    const Model& model_;
    const ScopePass* outer_;
    const Call& call_;
    ScopeTypes& scope_;
    const Graph& graph_;
    const GraphIndex& wiring_;
    int depth_;
    CalleeLookup* callees_;
    /// By slot: what value_info says, and what the graph's outputs say.
    std::vector<std::array<const Type*, 2>> declared_;
    /// By slot: whether a stale shape was already reported here or upstream.
    std::vector<bool> followsStale_;
    NodeId current_;
    std::vector<const Type*> inputs_;
};

} // namespace

ScopeTypes inferTypes(const ModelIndex& index, const InputSizes& sizes,
                      const InferenceOptions& options, OutcomeCache& cache,
                      const std::stop_token& stop)
{
    Pass pass{index,
              sizes,
              options,
              cache,
              stop,
              cache.intern({}),
              spareVisits + 8 * index.model().nodes.size()};
    ScopeTypes main{.graph = Model::mainGraph};
    const Call none;
    ScopePass(pass, nullptr, none, main).run({}, false);
    return main;
}

std::optional<ScopeTypes> updateTypes(const ModelIndex& index, const InputSizes& sizes,
                                      const InferenceOptions& options, OutcomeCache& cache,
                                      const Model& earlier, ScopeTypes types)
{
    const std::stop_token never;
    Pass pass{index, sizes, options, cache, never, cache.intern({}), spareVisits};
    const Call none;
    return ScopePass(pass, nullptr, none, types).update(earlier) ? std::optional(std::move(types))
                                                                 : std::nullopt;
}

} // namespace fixpoint
