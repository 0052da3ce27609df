#include "core/infer/types/load_failures.h"

#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/ops/runtime_loading.h"
#include "core/support/text.h"

#include <algorithm>
#include <unordered_map>

namespace fixpoint {
namespace {

/// How many nodes upstream of one fault are followed. Beyond them only declarations count.
constexpr int mostFollowedNodes = 200;

Type withNumbersOnly(const Type& type)
{
    return mapDims(Type::tensor(type.dtype, type.shape),
                   [](Dim dim) { return dim.isNumber() ? dim : Dim::unknown(); });
}

/// The types as a loader sees them, or less: it has no formulas, and no contents but constants'.
class LoaderView {
public:
    explicit LoaderView(const TypedGraph& types) : types_(types), index_(types.index()) {}

    std::optional<Fault> faultAt(SiteId site)
    {
        nodesLeft_ = mostFollowedNodes;
        const std::optional<Outcome> outcome = outcomeAt(site);
        return outcome ? outcome->fault : std::nullopt;
    }

private:
    std::optional<Outcome> outcomeAt(SiteId site)
    {
        if (--nodesLeft_ < 0 || !canRerun(types_, site) || !types_.nodeAt(site).domain.empty())
            return std::nullopt;
        std::vector<const Type*> inputs;
        for (std::size_t index = 0; index < types_.nodeAt(site).inputs.size(); ++index) {
            const SlotId slot = types_.input(site, index);
            const Type* type = slot ? &typeOf(slot) : nullptr;
            if (type && (!type->shape || (index > 0 && isComputedParameter(*type))))
                return std::nullopt;
            inputs.push_back(type);
        }
        return rerun(*types_.at(site).op, types_.nodeAt(site), inputs);
    }

    /// From the mere length of such a list, the rules conclude more than a loader does.
    static bool isComputedParameter(const Type& type)
    {
        return type.dtype == DType::Int64 && type.rank() <= 1 && !type.contents;
    }

    const Type& typeOf(SlotId slot)
    {
        const ValueId value = types_.valueAt(slot);
        if (index_.isStoredConstant(value) && !isInFunction(value))
            return types_.type(slot);
        if (const auto known = seen_.find(slot); known != seen_.end())
            return known->second;
        Type type = Type::tensor(types_.type(slot).dtype, declaredShape(value));
        if (const SiteId producer = types_.producer(slot)) {
            const std::optional<Outcome> outcome = outcomeAt(producer);
            if (outcome && !outcome->fault)
                addTo(type, outcome->outputs.at(index_.definition(value).output));
        }
        return seen_.try_emplace(slot, withNumbersOnly(type)).first->second;
    }

    static void addTo(Type& declared, const Type& inferred)
    {
        if (!inferred.shape)
            return;
        Shape shape = *inferred.shape;
        for (std::size_t axis = 0; declared.rank() == shape.size() && axis < shape.size(); ++axis) {
            if (!shape[axis].isNumber())
                shape[axis] = (*declared.shape)[axis];
        }
        declared.shape = std::move(shape);
    }

    bool isInFunction(ValueId value) const
    {
        return types_.model().functionAround(types_.model().values[value].graph) != nullptr;
    }

    std::optional<Shape> declaredShape(ValueId value)
    {
        const GraphId id = types_.model().values[value].graph;
        const Graph& graph = types_.model().graphs[id];
        const Definition& source = index_.definition(value);
        if (types_.staleDeclarations().contains(value) || isInFunction(value))
            return std::nullopt;
        if (source.isInput())
            return id == Model::mainGraph ? (*graph.inputs)[source.input].type.shape : std::nullopt;
        if (indexed_.insert(id).second) {
            for (const Declaration& declaration : *graph.valueInfo)
                declared_.try_emplace(declaration.value, &declaration.type);
        }
        const auto found = declared_.find(value);
        return found == declared_.end() ? std::nullopt : found->second->shape;
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    int nodesLeft_ = 0;
    std::unordered_map<SlotId, Type> seen_;
    std::set<GraphId> indexed_;
    std::unordered_map<ValueId, const Type*> declared_;
};

} // namespace

std::vector<Problem> loadFailures(const TypedGraph& types)
{
    std::vector<Problem> problems;
    LoaderView loader(types);
    for (std::size_t position = 0; position < types.scopes().size(); ++position) {
        const ScopeId scope{position};
        if (types.scope(scope).reach < Reach::Sometimes)
            continue;
        for (const NodeId node : types.index().graph(types.scope(scope).graph).order) {
            const SiteId site = types.site(scope, node);
            const SiteTypes& found = types.at(site);
            if (found.health != Health::Silenced || !found.result || !found.result->outcome.fault)
                continue;
            const std::optional<Fault> fault = loader.faultAt(site);
            if (!fault || fault->subject != Fault::Subject::Size ||
                !isFoundOnLoading(*found.op, *fault))
                continue;
            const Fault& inferred = *found.result->outcome.fault;
            problems.push_back({.message = fmt::format(
                                    "{}: {}; ONNX Runtime refuses that even in a body that "
                                    "does not run",
                                    describeNode(types.model(), node), printable(inferred.message)),
                                .node = node,
                                .condition = inferred.refuted,
                                .scope = scope});
        }
    }
    return problems;
}

} // namespace fixpoint
