#include "core/edit/changes.h"
#include "core/edit/constants.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/transform/inline_functions.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

Attribute castTo(DType dtype)
{
    return Attribute::of("to", static_cast<std::int64_t>(dtype));
}

bool allowsHalf(const Formal* formal)
{
    return formal && std::ranges::any_of(formal->allowed, [](const Type& type) {
               return type.isTensor() && type.dtype == DType::Float16;
           });
}

/// Decides for each node whether it computes in float16, then joins the two precisions with Casts.
/// The inputs and outputs of bodies stay float32.
class HalfConverter {
public:
    HalfConverter(Draft& draft, bool keepPorts)
        : draft_(draft),
          index_(draft.before()),
          model_(index_.model()),
          types_(draft.types()),
          keepPorts_(keepPorts),
          scopeOfGraph_(model_.graphs.size())
    {
        for (std::size_t scope = types_.scopes().size(); scope-- > 0;)
            scopeOfGraph_[types_.scopes()[scope].graph.index] = ScopeId{scope};
    }

    void convert()
    {
        for (const Scope& scope : types_.scopes() | std::views::reverse) {
            for (const NodeId node : index_.graph(scope.graph).order | std::views::reverse) {
                if (canBeHalf(node) && !computesSizes(node)) {
                    halfNodes_.insert(node);
                    convertAttributes(node);
                }
            }
        }
        for (const Scope& scope : types_.scopes()) {
            for (const ValueId value : index_.graph(scope.graph).values) {
                draft_.checkStop();
                if (index_.definition(value).exists() && isSingle(value))
                    convertValue(value);
            }
        }
    }

private:
    GraphId graphOf(ValueId value) const { return model_.values[value].graph; }
    const Type& typeOf(ValueId value) const
    {
        return types_.type(types_.slot(scopeOfGraph_[graphOf(value).index], value));
    }
    bool keepsPort(ValueId value) const { return keepPorts_ || graphOf(value) != Model::mainGraph; }

    bool isSingle(ValueId value) const
    {
        return value && typeOf(value).isTensor() && typeOf(value).dtype == DType::Float32;
    }

    const Signature* signatureAt(NodeId node) const
    {
        const Operator* op =
            types_.at(types_.site(scopeOfGraph_[model_.nodes[node].graph.index], node)).op;
        return op ? op->signature : nullptr;
    }

    bool canBeHalf(NodeId id) const
    {
        const Node& node = model_.nodes[id];
        const Signature* signature = signatureAt(id);
        if (!signature || node.is("Constant") || !node.bodies().empty() || node.is("BitCast") ||
            std::ranges::any_of(index_.reads(id),
                                [&](ValueId input) { return typeOf(input).isContainer(); }))
            return false;
        for (std::size_t output = 0; output < node.outputs.size(); ++output) {
            if (isSingle(node.outputs[output]) && !allowsHalf(formalAt(signature->outputs, output)))
                return false;
        }
        return true;
    }

    /// Float16 cannot count past 2048, so sizes that pass through floats keep their precision.
    bool computesSizes(NodeId id) const
    {
        const Node& node = model_.nodes[id];
        const auto isExact = [&](ValueId value) { return value && typeOf(value).contents; };
        return std::ranges::any_of(node.outputs, [&](ValueId output) {
            return isExact(output) && (!isSingle(output) || wantsSingle(output));
        });
    }

    bool takesHalf(const Use& use) const
    {
        return halfNodes_.contains(use.node) &&
               allowsHalf(formalAt(signatureAt(use.node)->inputs, use.input));
    }

    bool wantsSingle(ValueId value) const
    {
        return (keepsPort(value) && index_.definition(value).isOutput) ||
               !std::ranges::all_of(index_.uses(value),
                                    [&](const Use& use) { return takesHalf(use); });
    }

    void convertAttributes(NodeId id)
    {
        const Node& node = model_.nodes[id];
        if (!isSingle(node.output(0)))
            return;
        const auto half = static_cast<std::int64_t>(DType::Float16);
        if (node.is("ConstantOfShape")) {
            const Attribute* fill = node.attribute("value");
            const Tensor zero = *attributeAsTensor(Attribute::of({}, std::vector{0.0F}));
            const Tensor& single = fill && fill->tensor() ? *fill->tensor() : zero;
            change(draft_, SetAttribute{id, Attribute::of("value", Shared(orRefuse(castTensor(
                                                                       single, DType::Float16))))});
        }
        for (const char* name : {"to", "dtype", "output_datatype", "output_dtype"}) {
            if (signatureAt(id)->attribute(name))
                change(draft_, SetAttribute{id, Attribute::of(name, half)});
        }
    }

    void connectUses(ValueId value, ValueId half, ValueId single)
    {
        for (const Use& use : index_.uses(value))
            draft_.rewire(use.node).inputs[use.input] = takesHalf(use) ? half : single;
    }

    ValueId addCast(ValueId from, DType dtype, ValueId to = {})
    {
        return draft_.addOperation(draft_.model().values[from].graph, "Cast", {from},
                                   {castTo(dtype)}, to);
    }

    void convertValue(ValueId value)
    {
        const Definition& source = index_.definition(value);
        const bool needsSingle = wantsSingle(value);
        const bool needsHalf =
            std::ranges::any_of(index_.uses(value), [&](const Use& use) { return takesHalf(use); });
        const bool isHalfOutput = source.isOutput && !keepsPort(value);
        if (const auto tensor = needsHalf ? storedTensor(index_, value) : std::nullopt;
            tensor && !tensor->sparse) {
            Tensor half = orRefuse(castTensor(*tensor, DType::Float16));
            half.external = tensor->external;
            if (needsSingle)
                connectUses(value, draft_.addConstant(graphOf(value), halfName(value), half),
                            value);
            else
                change(draft_, SetConstant{value, half});
        } else if (source.isInput() && !source.isInitializer() && !keepsPort(value)) {
            Declaration& input = draft_.graph(Model::mainGraph).inputs.edit()[source.input];
            input.setType(Type::tensor(DType::Float16, input.type.shape));
            connectUses(value, value, needsSingle ? addCast(value, DType::Float32) : value);
        } else if (const bool isHalf = halfNodes_.contains(source.producer);
                   isHalf ? needsSingle : needsHalf || isHalfOutput) {
            // Callers know an output by its name, so that goes to the precision that they get.
            const bool movesName = source.producer && isHalf != isHalfOutput && source.isOutput;
            const DType other = isHalf ? DType::Float32 : DType::Float16;
            const ValueId own =
                movesName ? draft_.addValue(graphOf(value), halfName(value)) : value;
            if (movesName)
                draft_.rewire(source.producer).outputs[source.output] = own;
            const ValueId cast = addCast(own, other, movesName ? value : ValueId{});
            connectUses(value, isHalf ? own : cast, isHalf ? cast : own);
        }
    }

    std::string halfName(ValueId value) const { return draft_.nameOf(value) + "_converted"; }

    Draft& draft_;
    const ModelIndex& index_;
    const Model& model_;
    const TypedGraph& types_;
    bool keepPorts_;
    /// `firstScopeOf` for each graph, which would search all scopes for every value.
    std::vector<ScopeId> scopeOfGraph_;
    std::unordered_set<NodeId> halfNodes_;
};

} // namespace

struct ConvertToFloat16 : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "convert_to_float16",
        .title = "Convert to Float16",
        .purpose = "Halves the weights. What needs float32, such as Resize's scales, keeps it. "
                   "Functions are inlined first.",
        .example = "--keep-ports false"};

    bool keepPorts = true;

    std::vector<Parameter> parameters()
    {
        return {{"keep_ports", "Keep the inputs and outputs in float32", &keepPorts,
                 Parameter::Need::Optional}};
    }

    static std::string describe(const Model& /*before*/) { return "Convert to float16"; }

    void apply(Draft& draft) const
    {
        if (draft.types().hasErrors())
            refuse("Mend the model's errors first: a conversion needs every element type");
        if (!draft.model().functions->empty())
            InlineFunctions::apply(draft);
        HalfConverter(draft, keepPorts).convert();
        draft.settle();
        draft.model() = withCurrentDeclarations(draft.types());
    }
};

FIXPOINT_TRANSFORM(ConvertToFloat16)

} // namespace fixpoint
