#include "core/transform/precision/half_precision.h"

#include "core/compare/rounding.h"
#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/node_edits.h"
#include "core/edit/type_attributes.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/constant_inputs.h"
#include "core/transform/inline_functions.h"
#include "core/transform/no_ops.h"
#include "core/transform/opset/opset.h"
#include "core/transform/precision/precision_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr int firstWithCasts = 6;
constexpr int firstWithBFloat16 = 13;

Attribute castTo(DType dtype)
{
    return Attribute::of("to", static_cast<std::int64_t>(dtype));
}

/// Converts the nodes that a plan leaves to float16, and joins the two precisions with Casts. The
/// inputs and outputs of bodies stay float32.
class HalfConverter {
public:
    HalfConverter(Draft& draft, const PrecisionPlan& plan, bool keepPorts)
        : draft_(draft),
          index_(draft.before()),
          model_(index_.model()),
          plan_(plan),
          keepPorts_(keepPorts)
    {
    }

    void convert()
    {
        const TypedGraph& types = draft_.types();
        for (const SiteId site : types.order() | std::views::reverse) {
            const NodeId id = types.nodeIdAt(site);
            const Node& node = model_.nodes[id];
            // A Cast gives at once what its readers want.
            const bool castsForSingle =
                node.is("Cast") && plan_.isFloat32(node.output(0)) && wantsSingle(node.output(0));
            if (plan_.isSingle(id) || node.is("Constant") || castsForSingle ||
                !plan_.operatorAt(id))
                continue;
            halfNodes_.insert(id);
            if (plan_.isFloat32(node.output(0)))
                setResultType(draft_, id, plan_.half().dtype());
        }
        for (const Scope& scope : types.scopes()) {
            for (const ValueId value : index_.graph(scope.graph).values) {
                draft_.checkStop();
                if (index_.definition(value).exists() && plan_.isFloat32(value))
                    convertValue(value);
            }
        }
    }

private:
    GraphId graphOf(ValueId value) const { return model_.values[value].graph; }
    bool keepsPort(ValueId value) const { return keepPorts_ || graphOf(value) != Model::mainGraph; }

    /// A Cast or a Shape reads whichever precision its input has.
    bool takesEither(const Use& use) const
    {
        return model_.nodes[use.node].is("Cast") ||
               traitsOf(plan_.operatorAt(use.node)).data == DataRole::Unread;
    }

    bool takesHalf(const Use& use) const
    {
        return halfNodes_.contains(use.node) && !takesEither(use) &&
               plan_.allowsHalf(formalAt(plan_.operatorAt(use.node)->signature->inputs, use.input));
    }

    bool wantsSingle(ValueId value) const
    {
        return (keepsPort(value) && index_.definition(value).isOutput) ||
               !std::ranges::all_of(index_.uses(value), [&](const Use& use) {
                   return takesHalf(use) || takesEither(use);
               });
    }

    /// `own` is whichever of the two is computed first.
    void connectUses(ValueId value, ValueId half, ValueId single, ValueId own)
    {
        for (const Use& use : index_.uses(value))
            draft_.rewire(use.node).inputs[use.input] = takesEither(use) ? own
                                                        : takesHalf(use) ? half
                                                                         : single;
    }

    /// False where it stays as it is.
    bool convertConstant(ValueId value, const Tensor& tensor, bool needsHalf, bool needsSingle)
    {
        const Definition& source = index_.definition(value);
        const bool savesRoom = plan_.mayBeRounded(value) &&
                               elementCount(tensor) >= fewestRoundedElements && !source.isOutput;
        const bool keepsOwn = !plan_.mayBeRounded(value) || (needsSingle && !savesRoom);
        if (tensor.sparse || (!needsHalf && (keepsOwn || !savesRoom)))
            return false;
        const Tensor half = orRefuse(castTensor(tensor, plan_.half().dtype()));
        if (keepsOwn) {
            connectUses(value, draft_.addConstant(graphOf(value), halfName(value), half), value,
                        value);
        } else {
            SetConstant{value, half}.apply(draft_);
            connectUses(value, value, needsSingle ? addCast(value, DType::Float32) : value, value);
        }
        return true;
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
        const std::optional<Tensor> tensor = storedTensor(index_, value);
        if (tensor && convertConstant(value, *tensor, needsHalf, needsSingle))
            return;
        if (source.isInput() && !source.isInitializer() && !keepsPort(value)) {
            Declaration& input = draft_.graph(Model::mainGraph).inputs.edit()[source.input];
            input.setType(Type::tensor(plan_.half().dtype(), input.type.shape));
            connectUses(value, value, needsSingle ? addCast(value, DType::Float32) : value, value);
        } else if (const bool isHalf = halfNodes_.contains(source.producer);
                   isHalf ? needsSingle : needsHalf || isHalfOutput) {
            // Callers know an output by its name, so that goes to the precision that they get.
            const bool movesName = source.producer && isHalf != isHalfOutput && source.isOutput;
            const DType other = isHalf ? DType::Float32 : plan_.half().dtype();
            const ValueId own =
                movesName ? draft_.addValue(graphOf(value), halfName(value)) : value;
            if (movesName)
                draft_.rewire(source.producer).outputs[source.output] = own;
            const ValueId cast = addCast(own, other, movesName ? value : ValueId{});
            connectUses(value, isHalf ? own : cast, isHalf ? cast : own, own);
        }
    }

    std::string halfName(ValueId value) const { return draft_.nameOf(value) + "_converted"; }

    Draft& draft_;
    const ModelIndex& index_;
    const Model& model_;
    const PrecisionPlan& plan_;
    bool keepPorts_;
    std::unordered_set<NodeId> halfNodes_;
};

/// Where a node makes a large error of a small one in its input; empty for most.
std::string_view steepPlaceOf(const TypedGraph& types, SiteId site)
{
    const Node& node = types.nodeAt(site);
    if (node.is("Log"))
        return "near 0";
    if (traitsOf(types.at(site).op).floats == FloatRole::Rounds)
        return "near a step of its result";
    const NodeId source =
        node.is("Atan") ? types.index().definition(node.input(0)).producer : NodeId{};
    if (source && types.model().nodes[source].is("Div"))
        return "where a divisor near 0 flips the angle";
    return {};
}

/// No precision of such a node itself makes up for what its input has lost.
void warnOfSteepNodes(Draft& draft)
{
    const TypedGraph& types = draft.types();
    std::unordered_set<ValueId> rounded;
    for (const SiteId site : types.order()) {
        const Node& node = types.nodeAt(site);
        const auto isRounded = [&](ValueId value) {
            return value && (rounded.contains(value) ||
                             isHalfFloat(types.type(types.slot(types.scopeOf(site), value))));
        };
        if (traitsOf(types.at(site).op).data == DataRole::Unread ||
            std::ranges::none_of(node.inputs, isRounded))
            continue;
        rounded.insert_range(node.outputs);
        if (const std::string_view place = steepPlaceOf(types, site); !place.empty())
            draft.warn(types.nodeIdAt(site),
                       fmt::format("it magnifies the rounding of its input {}; to spare it that, "
                                   "keep the nodes before it in float32",
                                   place));
    }
}

void tellWhatStaysSingle(Draft& draft, const PrecisionPlan& plan)
{
    constexpr std::size_t mostNamed = 3;
    plan.preferences().record(draft, keepsSingle);
    std::map<std::string, std::vector<std::string>> byReason;
    for (const WidthPreference& preference : plan.preferences().all())
        byReason[preference.reason].push_back(describeNode(draft.model(), preference.node));
    for (const auto& [reason, names] : byReason)
        draft.note(fmt::format(
            "A node stays float32 where it {}: {}{}", reason,
            fmt::join(names | std::views::take(mostNamed), ", "),
            names.size() > mostNamed ? " and " + counted(names.size() - mostNamed, "other") : ""));
}

} // namespace

std::string ConvertToFloat16::describe(const Model& /*before*/) const
{
    return fmt::format("Convert to {}", dtype());
}

void ConvertToFloat16::apply(Draft& draft) const
{
    if (draft.types().hasErrors())
        refuse("Mend the model's errors first: a conversion needs every element type");
    if (!draft.model().functions->empty())
        InlineFunctions::apply(draft);
    if (const int opset = defaultOpset(draft.model(), Model::mainGraph);
        opset > 0 && opset < (usesBFloat16 ? firstWithBFloat16 : firstWithCasts)) {
        const int version = usesBFloat16 ? firstWithBFloat16 : oldestOpset;
        SetOpset{.version = version}.apply(draft);
        draft.settle();
        draft.note(
            fmt::format("The opset rises from {} to {}, since ONNX Runtime has no older Cast.",
                        opset, version));
    }
    // ONNX Runtime 1.26 crashes on a float16 weight that callers may override.
    if (const std::size_t count = makeWeightsConstant(draft, DType::Float32))
        draft.note(fmt::format("The list of inputs loses {}, which callers could override.",
                               counted(count, "stored weight")));
    const PrecisionPlan plan(draft.types(), *this);
    tellWhatStaysSingle(draft, plan);
    HalfConverter(draft, plan, keepPorts).convert();
    draft.settle();
    rewrite(draft, std::array{removeIdleCasts()});
    warnOfSteepNodes(draft);
    draft.model() = withCurrentDeclarations(draft.types());
}

FIXPOINT_EDIT(ConvertToFloat16)

} // namespace fixpoint
