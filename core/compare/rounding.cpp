#include "core/compare/rounding.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/node_edits.h"
#include "core/edit/type_attributes.h"
#include "core/tensor/constants.h"

namespace fixpoint {
namespace {

bool allows(const Formal* formal, DType dtype)
{
    return formal && std::ranges::any_of(formal->allowed, [&](const Type& type) {
               return type.isTensor() && type.dtype == dtype;
           });
}

/// Unknown where the node reads no 16-bit float, or where the runtime cannot drop its rounding.
DType halfTypeReadAt(const TypedGraph& types, SiteId site)
{
    const Operator* op = types.at(site).op;
    const Node& node = types.nodeAt(site);
    if (!op || op->traits.data == DataRole::Unread || op->traits.requantizes ||
        op->kinds.placement == Placement::Cast || hasBodies(node.attributes) || node.is("BitCast"))
        return DType::Unknown;
    // Widening a whole table to pick rows of it would only cost time.
    const bool movesWeights = op->traits.data == DataRole::Moved && node.input(0) &&
                              types.index().isStoredConstant(node.input(0));
    const auto isContainer = [&](SlotId slot) { return slot && types.type(slot).isContainer(); };
    if (movesWeights || isContainer(types.output(site, 0)) || isContainer(types.input(site, 0)))
        return DType::Unknown;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const SlotId slot = types.input(site, input);
        if (slot && isHalfFloat(types.type(slot)))
            return types.type(slot).dtype;
    }
    return DType::Unknown;
}

Type withSingleElements(Type type)
{
    if (isHalfFloat(type))
        type.dtype = DType::Float32;
    if (type.held)
        type.held = std::make_shared<Type>(withSingleElements(*type.held));
    return type;
}

void widenGraph(Draft& draft, GraphId graph)
{
    const TypedGraph& types = draft.types();
    const Graph& before = types.model().graphs[graph];
    for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfo}) {
        for (Declaration& declaration : (draft.graph(graph).*list).edit()) {
            if (Type wider = withSingleElements(declaration.type); wider != declaration.type)
                declaration.setType(std::move(wider));
        }
    }
    for (const ValueId value : types.index().graph(graph).values) {
        draft.checkStop();
        const std::optional<Tensor> tensor = storedTensor(types.index(), value);
        if (tensor && isHalfFloat(tensor->type()))
            SetConstant{value, orRefuse(castTensor(*tensor, DType::Float32))}.apply(draft);
    }
    for (const NodeId id : *before.nodes) {
        const Node& node = types.model().nodes[id];
        const Type result = commonType(types, node.output(0));
        if (node.is("BitCast"))
            draft.warn(id, "it reads or writes bits, which differ in float32");
        else if (withSingleElements(result) != result)
            setResultType(draft, id, DType::Float32);
    }
}

} // namespace

void widenHalves(Draft& draft)
{
    for (const GraphId graph : draft.before().graphs())
        widenGraph(draft, graph);
}

bool computeIn(Draft& draft, const TypedGraph& types, SiteId site, DType from, DType to)
{
    const Node& node = types.nodeAt(site);
    const NodeId id = types.nodeIdAt(site);
    const Signature& signature = *types.at(site).op->signature;
    // A function may be called with several types.
    const auto typeOf = [&](ValueId value) {
        return types.scopeOf(site) == mainScope ? types.type(value) : commonType(types, value);
    };
    const auto cast = [&](ValueId source, DType dtype, ValueId result) {
        return draft.addOperation(node.graph, "Cast", {source},
                                  {Attribute::of("to", static_cast<std::int64_t>(dtype))}, result);
    };
    std::set<std::string_view> widened;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const Formal* formal = formalAt(signature.inputs, input);
        if (node.inputs[input] && typeOf(node.inputs[input]).dtype == from && allows(formal, to)) {
            const ValueId wide = cast(node.inputs[input], to, {});
            draft.rewire(id).inputs[input] = wide;
            widened.insert(formal->typeVariable);
        }
    }
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        const ValueId narrow = node.outputs[output];
        const Formal* formal = formalAt(signature.outputs, output);
        if (narrow && formal && widened.contains(formal->typeVariable)) {
            const ValueId wide = draft.addValue(node.graph, draft.nameOf(narrow) + "_wide");
            draft.rewire(id).outputs[output] = wide;
            cast(wide, from, narrow);
        }
    }
    return !widened.empty();
}

bool isHalfFloat(const Type& type)
{
    return type.dtype == DType::Float16 || type.dtype == DType::BFloat16;
}

Model withRealRounding(const TypedGraph& types)
{
    std::optional<Draft> draft;
    std::unordered_set<NodeId> seen;
    for (const SiteId site : types.order()) {
        const DType half = halfTypeReadAt(types, site);
        if (half == DType::Unknown || !seen.insert(types.nodeIdAt(site)).second)
            continue;
        if (!draft)
            draft.emplace(types.index());
        computeIn(*draft, types, site, half, DType::Float32);
    }
    return draft ? std::move(*draft).finish().model : types.model();
}

Model withNoise(const TypedGraph& types, const std::unordered_set<ValueId>& varying, double share)
{
    Draft draft(types.index());
    const ModelIndex& index = types.index();
    for (const Scope& scope : types.scopes()) {
        for (const ValueId value : index.graph(scope.graph).values) {
            const Definition& source = index.definition(value);
            const ScopeId id{static_cast<std::size_t>(&scope - types.scopes().data())};
            if (!varying.contains(value) || types.firstScopeOf(scope.graph) != id)
                continue;
            const Type& type = types.type(types.slot(id, value));
            const Operator* op =
                source.producer ? types.at(types.site(id, source.producer)).op : nullptr;
            const Purpose purpose = op ? op->purpose : Purpose::Other;
            const bool isRounded =
                source.isInput() || purpose == Purpose::Layer || purpose == Purpose::Normalization;
            if (!isRounded || !type.isTensor() || !isFloat(type.dtype) ||
                bitWidth(type.dtype) < 16 || type.dtype == DType::BFloat16)
                continue;
            const auto bound = [](const char* name, double real) {
                return Attribute::of(name, static_cast<float>(real));
            };
            ValueId factor = draft.addOperation(
                scope.graph, "RandomUniformLike", {value},
                {Attribute::of("dtype", static_cast<std::int64_t>(DType::Float32)),
                 bound("low", 1 - share), bound("high", 1 + share), bound("seed", value.index)});
            if (type.dtype != DType::Float32)
                factor = draft.addOperation(
                    scope.graph, "Cast", {factor},
                    {Attribute::of("to", static_cast<std::int64_t>(type.dtype))});
            const ValueId noisy = draft.addOperation(scope.graph, "Mul", {value, factor});
            for (const Use& use : index.uses(value))
                draft.rewire(use.node).inputs[use.input] = noisy;
        }
    }
    return std::move(draft).finish().model;
}

} // namespace fixpoint
