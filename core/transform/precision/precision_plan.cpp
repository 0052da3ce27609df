#include "core/transform/precision/precision_plan.h"

#include "core/compare/rounding.h"
#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> names)
{
    return std::ranges::any_of(names, [&](std::string_view name) { return node.is(name); });
}

/// Floats that say where, or how many, though their operator takes float16 there.
bool isCoordinate(const Node& node, std::size_t input)
{
    return (node.is("OneHot") && input <= 1) ||
           (isOneOf(node, {"GridSample", "MaxRoiPool", "RoiAlign"}) && input == 1);
}

/// The input that the node magnifies without bound near 0; or no id.
ValueId divisorOf(const ModelIndex& index, const Node& node)
{
    if (isOneOf(node, {"Div", "Mod"}))
        return node.input(1);
    if (node.is("Pow") && node.input(1)) {
        const std::optional<Tensor> stored = storedTensor(index, node.input(1));
        const Result<Statistics> exponents = stored ? statisticsOf(*stored) : failure("");
        return exponents && exponents->least < 1 ? node.input(0) : ValueId{};
    }
    return isOneOf(node, {"Log", "Reciprocal", "Sqrt"}) ? node.input(0) : ValueId{};
}

/// ONNX Runtime 1.26 crashes on loading where it moves its own Cast across such a Transpose.
bool isFusedIntoProduct(const ModelIndex& index, const Node& node)
{
    const Attribute* perm = node.is("Transpose") ? node.attribute("perm") : nullptr;
    const auto* axes = perm ? perm->get<std::vector<std::int64_t>>() : nullptr;
    return axes && axes->size() > 2 && axes->front() != 0 && node.output(0) &&
           std::ranges::any_of(index.uses(node.output(0)), [&](const Use& use) {
               return index.model().nodes[use.node].is("MatMul");
           });
}

std::string toString(SingleReason reason, const HalfRange& half)
{
    static constexpr std::array clauses{"was chosen to",
                                        "has no {0} form that runs",
                                        "lies where the author cast up to float32",
                                        "normalises",
                                        "sums or raises to a power, which may overflow",
                                        "has a constant that {0} cannot hold",
                                        "makes floats of integers, which {0} holds only up to {1}",
                                        "computes a position, a size or an index",
                                        "takes a large offset off its input",
                                        "reads a value that may be outside {0}'s range",
                                        "overflowed {0} in a run",
                                        "cost the outputs too many digits in a run"};
    return fmt::format(fmt::runtime(clauses.at(std::to_underlying(reason))), half.dtype(),
                       half.greatestCount());
}

} // namespace

bool PrecisionPlan::allowsHalf(const Formal* formal) const
{
    return formal && std::ranges::any_of(formal->allowed, [this](const Type& type) {
               return type.isTensor() && type.dtype == half_.dtype();
           });
}

PrecisionPlan::PrecisionPlan(const TypedGraph& types, const ConvertToFloat16& conversion)
    : types_(types),
      index_(types.index()),
      model_(types.model()),
      half_(conversion.dtype()),
      scopeOfGraph_(model_.graphs.size()),
      target_(orRefuse(loadTarget(conversion.target)))
{
    for (std::size_t scope = types.scopes().size(); scope-- > 0;)
        scopeOfGraph_[types.scopes()[scope].graph.index] = ScopeId{scope};
    for (std::size_t slot = 0; slot < types.slotCount(); ++slot) {
        const ValueId value = types.valueAt(SlotId{slot});
        const auto tensor =
            index_.contains(value) && isFloat32(value) ? storedTensor(index_, value) : std::nullopt;
        if (tensor && !half_.fits(*tensor))
            markWide(value);
    }
    // A caller may hide a key with the lowest float32.
    for (const Declaration& input : *model_.main().inputs) {
        if (roleOfPort(model_.values[input.value].name) == PortRole::Mask)
            markWide(input.value);
    }
    seedDivisors();
    seedChosen(conversion.keep, SingleReason::Chosen);
    for (const SiteId site : types.order())
        seed(types.nodeIdAt(site));
    for (const std::string& name : conversion.overflows) {
        const ValueId value = index_.findValue(name);
        if (!value)
            refuse("The model has no value called {}", inQuotes(name));
        if (const NodeId producer = index_.definition(value).producer)
            prefer(producer, SingleReason::Overflow);
        markWide(value);
    }
    seedAuthorsRegions();
    spread();
    protectConstants();
    seedChosen(conversion.widen, SingleReason::Error);
}

const Type& PrecisionPlan::typeOf(ValueId value) const
{
    return types_.type(types_.slot(scopeOfGraph_[model_.values[value].graph.index], value));
}

SiteId PrecisionPlan::siteOf(NodeId id) const
{
    const ScopeId scope = scopeOfGraph_[model_.nodes[id].graph.index];
    return scope ? types_.site(scope, id) : SiteId{};
}

const Operator* PrecisionPlan::operatorAt(NodeId node) const
{
    const SiteId site = siteOf(node);
    return site ? types_.at(site).op : nullptr;
}

FloatRole PrecisionPlan::roleOf(NodeId id) const
{
    const Node& node = model_.nodes[id];
    const Operator* op = operatorAt(id);
    if (op && op->purpose == Purpose::Normalization)
        return FloatRole::Normalizes;
    if (node.is("Mul") && node.input(0) == node.input(1))
        return FloatRole::Accumulates;
    return traitsOf(op).floats;
}

bool PrecisionPlan::hasHalfForm(NodeId id) const
{
    const Node& node = model_.nodes[id];
    const Operator* op = operatorAt(id);
    const auto isContainer = [&](ValueId value) { return value && typeOf(value).isContainer(); };
    if (!op || roleOf(id) == FloatRole::NeedsFull || hasBodies(node.attributes) ||
        std::ranges::any_of(node.inputs, isContainer))
        return false;
    // ONNX Runtime 1.26 cannot add a mask to float16 scores that it also hands out.
    const bool givesScores = node.is("Attention") && node.output(3);
    if (givesScores || isFusedIntoProduct(index_, node) ||
        failsInHalf(types_, siteOf(id), target_, half_.dtype()))
        return false;
    // A runtime that lacks a float16 kernel casts the inputs up, which a generator does not have.
    bool takesHalf = isOneOf(node, {"Cast", "CastLike", "ConstantOfShape"});
    for (std::size_t input = 0; input < node.inputs.size(); ++input)
        takesHalf = takesHalf || (isFloat32(node.inputs[input]) &&
                                  allowsHalf(formalAt(op->signature->inputs, input)));
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        if (isFloat32(node.outputs[output]) &&
            !allowsHalf(formalAt(op->signature->outputs, output)))
            return false;
    }
    return takesHalf;
}

void PrecisionPlan::seedChosen(std::span<const std::string> names, SingleReason reason)
{
    const std::set<std::string_view> wanted(std::from_range, names);
    std::set<std::string_view> missing = wanted;
    for (const SiteId site : types_.order()) {
        const NodeId id = types_.nodeIdAt(site);
        bool isChosen = false;
        for (const std::string_view name : namesOf(model_, id)) {
            isChosen = isChosen || wanted.contains(name);
            missing.erase(name);
        }
        if (!isChosen || !computesFloats(id))
            continue;
        prefer(id, reason);
        for (const ValueId input : model_.nodes[id].inputs) {
            const bool isStored =
                input && (!index_.definition(input).producer || index_.isStoredConstant(input));
            if (isStored && reason == SingleReason::Chosen)
                exact_.insert(input);
        }
    }
    if (!missing.empty())
        refuse("The model has no operator, node or module called {}", inQuotes(*missing.begin()));
}

bool PrecisionPlan::computesFloats(NodeId id) const
{
    const Node& node = model_.nodes[id];
    const auto isSingleFloat = [&](ValueId value) { return isFloat32(value); };
    return !node.is("Constant") && (std::ranges::any_of(node.inputs, isSingleFloat) ||
                                    std::ranges::any_of(node.outputs, isSingleFloat));
}

void PrecisionPlan::seed(NodeId id)
{
    const Node& node = model_.nodes[id];
    if (!computesFloats(id))
        return;
    const FloatRole role = roleOf(id);
    const ValueId result = node.output(0);
    const DType from = node.input(0) ? typeOf(node.input(0)).dtype : DType::Unknown;
    const bool isCast = isOneOf(node, {"Cast", "CastLike"});
    if (!hasHalfForm(id)) {
        prefer(id, SingleReason::NoHalfForm);
    } else if (role == FloatRole::Normalizes) {
        prefer(id, SingleReason::Normalization);
    } else if (role == FloatRole::Accumulates) {
        prefer(id, SingleReason::Accumulation);
        markWide(result);
    } else if (hasUnfitAttribute(id)) {
        prefer(id, SingleReason::UnfitConstant);
        markWide(result);
    }
    if (role == FloatRole::Counts || (isCast && isInteger(from) && bitWidth(from) > 8)) {
        prefer(id, SingleReason::Integers);
        markWide(result);
    }
    seedPositions(id);
    seedOffsets(id);
}

bool PrecisionPlan::hasUnfitAttribute(NodeId id) const
{
    return std::ranges::any_of(model_.nodes[id].attributes, [this](const Attribute& attribute) {
        if (const float* number = attribute.get<float>())
            return !half_.fits(*number);
        return attribute.tensor() && !half_.fits(*attribute.tensor());
    });
}

void PrecisionPlan::seedPositions(NodeId id)
{
    const Node& node = model_.nodes[id];
    const FloatRole role = roleOf(id);
    const bool makesIntegers = isOneOf(node, {"Cast", "CastLike"}) && node.output(0) &&
                               isInteger(typeOf(node.output(0)).dtype);
    if (makesIntegers || role == FloatRole::Periodic || role == FloatRole::Rounds) {
        prefer(id, SingleReason::Position);
        markExact(node.input(0), id);
    }
    const Operator* op = operatorAt(id);
    for (std::size_t input = 0; op && input < node.inputs.size(); ++input) {
        if (isCoordinate(node, input) && isFloat32(node.inputs[input])) {
            prefer(id, SingleReason::Position);
            markExact(node.inputs[input], id);
        }
        // Such as Resize's scales.
        const Lifting& lifting = op->kinds.lifting;
        const bool isParameter = lifting.role == Lifting::Role::Parameter && lifting.covers(input);
        if (isParameter && !allowsHalf(formalAt(op->signature->inputs, input)))
            markExact(node.inputs[input], id);
    }
}

/// Data near 2000, less its mean, has only the digits that float16 would drop.
void PrecisionPlan::seedOffsets(NodeId id)
{
    constexpr std::size_t meanOfBatch = 3;
    const Node& node = model_.nodes[id];
    const auto isOffset = [&](ValueId value) {
        const auto tensor = isFloat32(value) ? storedTensor(index_, value) : std::nullopt;
        return tensor && half_.isLargeOffset(*tensor);
    };
    if (node.is("BatchNormalization") && isOffset(node.input(meanOfBatch))) {
        markExact(node.input(0), id);
    } else if (isOneOf(node, {"Add", "Sub"}) && std::ranges::any_of(node.inputs, isOffset)) {
        prefer(id, SingleReason::Offset);
        for (const ValueId input : node.inputs)
            markExact(input, id);
    }
}

/// Follows each divisor back to its constants, and holds those to float16 element by element.
void PrecisionPlan::seedDivisors()
{
    for (const SiteId site : types_.order() | std::views::reverse) {
        const Node& node = types_.nodeAt(site);
        const FloatRole role = roleOf(types_.nodeIdAt(site));
        if (const ValueId divisor = divisorOf(index_, node); isFloat32(divisor))
            divisors_.insert(divisor);
        const bool handsOn =
            role == FloatRole::Passes || (node.is("Mul") && role == FloatRole::Scales);
        if (!handsOn || !divisors_.contains(node.output(0)))
            continue;
        for (const ValueId input : node.inputs) {
            if (isFloat32(input))
                divisors_.insert(input);
        }
    }
    // Sorted, so that the preferences come in the same order each time.
    for (const ValueId value : std::set(std::from_range, divisors_)) {
        const std::optional<Tensor> tensor = storedTensor(index_, value);
        if (tensor && !half_.eachFits(*tensor))
            markWide(value);
    }
}

/// Whether rounding the input costs the result no more than its own last digits.
bool PrecisionPlan::takesAsWeights(const Use& use) const
{
    const Node& node = model_.nodes[use.node];
    const Operator* op = operatorAt(use.node);
    if (!op)
        return false;
    if (node.is("BatchNormalization"))
        return use.input == 1 || use.input == 2;
    return op->purpose == Purpose::Layer || op->purpose == Purpose::Normalization ||
           op->traits.data != DataRole::Computed || isOneOf(node, {"Add", "Concat", "Mul"}) ||
           std::ranges::contains(op->traits.lookups, use.input, &Lookup::table);
}

/// Of what a float32 node reads, only weights may be stored in float16.
void PrecisionPlan::protectConstants()
{
    for (const WidthPreference& preference : preferences_.all()) {
        const std::vector<ValueId>& inputs = model_.nodes[preference.node].inputs;
        for (std::uint32_t input = 0; input < inputs.size(); ++input) {
            if (isFloat32(inputs[input]) && !takesAsWeights({preference.node, input}))
                exact_.insert(inputs[input]);
        }
    }
}

/// What lies between a Cast up from a narrow float and a Cast down to one.
void PrecisionPlan::seedAuthorsRegions()
{
    const auto castsBetween = [&](const Node& node, ValueId narrow, ValueId wide) {
        return node.is("Cast") && narrow && isHalfFloat(typeOf(narrow)) && isFloat32(wide);
    };
    std::unordered_set<ValueId> afterUp;
    const auto isAfterUp = [&](ValueId value) {
        return isFloat32(value) && afterUp.contains(value);
    };
    for (const SiteId site : types_.order()) {
        const Node& node = types_.nodeAt(site);
        const bool castsUp = castsBetween(node, node.input(0), node.output(0)) &&
                             !index_.isStoredConstant(node.input(0));
        if (castsUp || std::ranges::any_of(node.inputs, isAfterUp))
            afterUp.insert_range(node.outputs);
    }
    std::unordered_set<ValueId> beforeDown;
    const auto isInside = [&](ValueId value) {
        return isAfterUp(value) && beforeDown.contains(value);
    };
    for (const SiteId site : types_.order() | std::views::reverse) {
        const Node& node = types_.nodeAt(site);
        const bool liesInside = std::ranges::any_of(node.outputs, isInside);
        if (liesInside)
            prefer(types_.nodeIdAt(site), SingleReason::AuthorsRegion);
        if (liesInside || castsBetween(node, node.output(0), node.input(0)))
            beforeDown.insert_range(node.inputs);
    }
}

/// A product comes back into range where a computed value meets the computed factor that scales it.
bool PrecisionPlan::carriesRange(NodeId id) const
{
    const Node& node = model_.nodes[id];
    if (!isOneOf(node, {"Mul", "Div"}))
        return roleOf(id) == FloatRole::Passes || roleOf(id) == FloatRole::Rounds;
    const auto isWide = [&](ValueId input) { return wide_.contains(input); };
    const auto isConstant = [&](ValueId input) { return index_.isStoredConstant(input); };
    return std::ranges::any_of(node.inputs, isConstant) || divisors_.contains(node.output(0)) ||
           (node.is("Mul") && std::ranges::all_of(node.inputs, isWide));
}

bool PrecisionPlan::carriesExactness(NodeId id) const
{
    const Node& node = model_.nodes[id];
    const Type& left = node.input(0) ? typeOf(node.input(0)) : typeOf(node.output(0));
    const bool isOuterProduct = node.is("MatMul") && left.rank() > 0 && left.shape->back() == 1;
    using enum FloatRole;
    return isOuterProduct ||
           std::ranges::contains(std::array{Passes, Scales, Accumulates, Rounds}, roleOf(id));
}

void PrecisionPlan::prefer(NodeId id, SingleReason reason, NodeId from)
{
    if (!isSingle(id))
        preferences_.prefer({id, 1, "stays float32", toString(reason, half_), from});
}

void PrecisionPlan::markWide(ValueId value)
{
    if (isFloat32(value) && wide_.insert(value).second)
        newlyWide_.push_back(value);
}

void PrecisionPlan::markExact(ValueId value, NodeId reader)
{
    if (isFloat32(value) && exact_.insert(value).second)
        newlyExact_.emplace_back(value, reader);
}

void PrecisionPlan::spread()
{
    for (; !newlyExact_.empty(); newlyExact_.pop_front()) {
        const auto [value, reader] = newlyExact_.front();
        const NodeId source = index_.definition(value).producer;
        if (!source || index_.isStoredConstant(value) || !carriesExactness(source))
            continue;
        prefer(source, SingleReason::Position, reader);
        for (const ValueId input : model_.nodes[source].inputs)
            markExact(input, source);
    }
    for (; !newlyWide_.empty(); newlyWide_.pop_front()) {
        const ValueId value = newlyWide_.front();
        const bool isConstant = storedTensor(index_, value).has_value();
        for (const Use& use : index_.uses(value)) {
            if (!operatorAt(use.node))
                continue;
            if (isConstant)
                prefer(use.node, SingleReason::UnfitConstant);
            else
                prefer(use.node, SingleReason::WideInput, index_.definition(value).producer);
            if (carriesRange(use.node))
                std::ranges::for_each(model_.nodes[use.node].outputs,
                                      [&](ValueId output) { markWide(output); });
        }
    }
}

} // namespace fixpoint
