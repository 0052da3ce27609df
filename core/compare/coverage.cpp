#include "core/compare/coverage.h"

#include "core/ir/port_roles.h"

#include <ranges>

namespace fixpoint {
namespace {

bool holdsFloats(const Type& type)
{
    const DType dtype = type.isContainer() ? type.heldType().dtype : type.dtype;
    return isFloat(dtype) || dtype == DType::Unknown;
}

} // namespace

Coverage::Coverage(const Pairing& pairing, bool isOnlyRounding)
    : pairing_(pairing),
      types_(pairing.own.types),
      isOnlyRounding_(isOnlyRounding),
      twins_(twinsOf(pairing))
{
    findGates();
}

void Coverage::findGates()
{
    const ModelIndex& index = types_.index();
    for (const ValueId input : requiredInputsOf(index)) {
        if (roleOfPort(pairing_.own.nameOf(input)) == PortRole::Mask)
            gates_.insert(input);
    }
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        bool readsGate = false;
        bool readsData = false;
        for (const ValueId input : index.reads(node)) {
            const bool isGate = gates_.contains(input) || types_.type(input).dtype == DType::Bool;
            readsGate = readsGate || isGate;
            readsData = readsData || (!isGate && pairing_.own.varying.contains(input));
        }
        if (readsGate && !readsData)
            gates_.insert_range(index.ports().outputs(node));
    }
}

bool Coverage::joinsOutput(NodeId id) const
{
    const ModelIndex& index = types_.index();
    ValueId value = types_.model().nodes[id].output(0);
    if (!value)
        return false;
    while (!index.definition(value).isOutput && index.uses(value).size() == 1) {
        const NodeId reader = index.uses(value)[0].node;
        const Node& node = types_.model().nodes[reader];
        if (node.graph != Model::mainGraph || !node.output(0))
            return false;
        const Traits& traits = traitsAt(types_, reader);
        if (traits.data != DataRole::Moved && traits.axis != AxisRole::Joined && !node.is("Cast"))
            return false;
        value = node.output(0);
    }
    // A cache's parts are of one sort, and there are many caches.
    return index.definition(value).isOutput &&
           roleOfPort(pairing_.own.nameOf(value)) != PortRole::Cache;
}

bool Coverage::hides(NodeId id, ValueId input) const
{
    const Node& node = types_.model().nodes[id];
    const auto isFloats = [&](ValueId value) { return value && holdsFloats(types_.type(value)); };
    const bool makesChoice =
        std::ranges::none_of(node.outputs, isFloats) && std::ranges::any_of(node.inputs, isFloats);
    if (makesChoice)
        return true;
    if (hasBodies(node.attributes) || !isFloats(input) || gates_.contains(input))
        return false;
    // A part of an output may be all 0, or too small to count, beside the others.
    if (traitsAt(types_, id).axis == AxisRole::Joined)
        return joinsOutput(id);
    if (isOnlyRounding_)
        return false;
    return std::ranges::any_of(node.inputs, [&](ValueId other) {
        return other && (types_.type(other).dtype == DType::Bool ||
                         (node.is("Mul") && gates_.contains(other)));
    });
}

void Coverage::sweep(ValueSet shown, const std::function<bool(ValueId)>& onUnshown) const
{
    const ModelIndex& index = types_.index();
    ValueSet needed(std::from_range,
                    pairing_.ports.outputs | std::views::transform(&ValuePair::own));
    const auto visit = [&](ValueId value) {
        if (needed.contains(value) && !shown.contains(value) && twins_.of.contains(value) &&
            onUnshown(value))
            shown.insert(value);
    };
    for (const NodeId node : index.graph(Model::mainGraph).order | std::views::reverse) {
        const auto outputs = index.ports().outputs(node);
        std::ranges::for_each(outputs, visit);
        const auto hasOutputIn = [&](const ValueSet& values) {
            return std::ranges::any_of(outputs,
                                       [&](ValueId each) { return values.contains(each); });
        };
        if (!hasOutputIn(needed) || traitsAt(types_, node).data == DataRole::Unread)
            continue;
        const bool isShown = hasOutputIn(shown);
        for (const ValueId input : index.reads(node)) {
            needed.insert(input);
            if (isShown && !hides(node, input))
                shown.insert(input);
        }
    }
    for (const ValueId value : index.graph(Model::mainGraph).values) {
        if (!index.definition(value).producer)
            visit(value);
    }
}

std::vector<ValueId> Coverage::probes() const
{
    std::vector<ValueId> probes;
    sweep({std::from_range, pairing_.ports.outputs | std::views::transform(&ValuePair::own)},
          [&](ValueId value) {
              probes.push_back(value);
              return true;
          });
    return probes;
}

bool Coverage::onlyRounds(const ValuePair& pair) const
{
    const auto isCast = [](const Party& party, ValueId value) {
        const NodeId producer = party.index().definition(value).producer;
        return producer && party.types.model().nodes[producer].is("Cast");
    };
    const bool isRoundedWeight =
        types_.index().isStoredConstant(pair.own) &&
        types_.type(pair.own).dtype != pairing_.other.types.type(pair.other).dtype;
    return isRoundedWeight || isCast(pairing_.own, pair.own) || isCast(pairing_.other, pair.other);
}

std::vector<ValueId> Coverage::fewChanges() const
{
    // Each is kept from every trial.
    constexpr std::size_t most = 8;
    std::vector<ValueId> ends;
    for (const ValueId end : twins_.regionEnds) {
        // Integers such as a Reshape's target have several ways to say the same.
        if (!isOnlyRounding_ && holdsFloats(types_.type(end)) && !onlyRounds(pairOf(end)))
            ends.push_back(end);
    }
    return ends.size() <= most ? ends : std::vector<ValueId>{};
}

std::vector<ValuePair> Coverage::hiddenRewirings() const
{
    std::vector<ValuePair> pairs;
    for (const auto& [reader, pair] : twins_.rewired) {
        if (hides(reader, pair.own))
            pairs.push_back(pair);
    }
    return pairs;
}

std::vector<ValueId> Coverage::unshown(const ValueSet& confirmed) const
{
    std::vector<ValueId> values;
    sweep(confirmed, [&](ValueId value) {
        values.push_back(value);
        return false;
    });
    std::ranges::reverse(values);
    return values;
}

} // namespace fixpoint
