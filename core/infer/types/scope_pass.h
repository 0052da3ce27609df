#pragma once

#include "core/infer/types/callee.h"
#include "core/infer/types/type_pass.h"

// The inside of the type pass.

namespace fixpoint {

/// What all scopes of one pass share.
struct Pass {
    /// Loops inside loops, and functions that call others many times, multiply the work.
    static constexpr std::size_t spareVisits = 2'000'000;

    const ModelIndex& index;
    const InputSizes& sizes;
    const InferenceOptions& options;
    OutcomeCache& cache;
    const std::stop_token& stop;
    const TakenBranches& taken;
    const Type* unknown = cache.intern({});
    std::size_t visitsLeft = spareVisits + 8 * index.model().nodes.size();
    FunctionLookup functions{index.model()};
    std::map<const OpsetImport*, CalleeLookup> callees;
    std::map<GraphId, std::vector<Problem>> wiringProblems;
    std::vector<const Symbol*> introduced;
};

/// The call of a function that a scope lies in.
struct Call {
    const Function* function = nullptr;
    std::span<const Attribute> attributes;
    /// Keeps the data-dependent sizes of different calls, and of different nodes' bodies, apart.
    std::string namePrefix;
};

/// Types one instance of a graph, node by node.
class ScopePass final : RuleHost {
public:
    ScopePass(Pass& pass, const ScopePass* outer, const Call& call, ScopeTypes& scope);

    /// A null input is an optional one that the caller of a function left out.
    void run(std::span<const Type* const> inputs, bool inputsAreSilenced);

    // The steps of `run`, in order, for a pass that leaves some out.
    void noteWiringProblems();
    void typeInitializer(const Initializer& initializer);
    void typeInput(const Declaration& input, const Type* given, bool isSilenced);
    /// False once the pass has to end.
    bool visit(NodeId id);

private:
    std::uint32_t slotOf(ValueId value) const { return pass_.index.definition(value).slot; }
    const ScopeTypes& scopeOf(ValueId value) const;
    const Type* typeOf(ValueId value) const { return scopeOf(value).types[slotOf(value)]; }
    bool isUnsound(ValueId value) const
    {
        return scopeOf(value).health[slotOf(value)] != Health::Sound;
    }
    SiteTypes& site() { return scope_.sites[pass_.index.position(current_)]; }

    void indexDeclarations();
    void typeNode(const Node& node);
    void applyRule(const Operator& op, std::span<const Attribute> attributes);
    void giveUpOnRule(const Fault& fault);
    const NodeResult* withSizesNamed(const NodeResult* result);
    Outcome evaluateWithBodies(const Operator& op, const NodeView& view);
    void typeOutput(ValueId value, const Type* type, bool knowsRule, bool followsStale);
    void checkDeclared(ValueId value, const Type& declared, const Type& inferred, bool isOutput);
    void reportFault(const Fault& fault);
    void report(Severity severity, ProblemKind kind, std::string_view clause,
                std::optional<Condition> condition = std::nullopt, ValueId value = {});

    // inner_scopes.cpp
    std::span<const Attribute> attributesOf(const Node& node,
                                            std::vector<Attribute>& resolved) const;
    std::vector<const Type*> inferCall(const Function& function, const Node& node,
                                       std::span<const Attribute> attributes);
    std::vector<const Type*> runChild(ScopeTypes& child, const Call& call,
                                      std::span<const Type* const> inputs);
    void checkForm(GraphId inner, std::string_view name);
    void checkBodyInputs(ScopeTypes& body, std::span<const Type> inputs, std::string_view name);
    void inheritHealth(const ScopeTypes& child);
    std::string qualifiedOutputName(std::size_t output) const;
    std::string sizeName(std::size_t output, std::size_t axis) override;
    std::size_t inputCount(GraphId body) const override;
    std::optional<std::size_t> declaredRank(GraphId body, std::size_t input) const override;
    BodyTypes inferBody(GraphId body, std::span<const Type> inputs, Reach reach) override;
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
    NodeId current_;
    std::vector<const Type*> inputs_;
};

} // namespace fixpoint
