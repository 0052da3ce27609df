#include "core/repair/evidence/symptoms.h"

#include "core/infer/types/rerun.h"
#include "core/repair/evidence/twins.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

bool isOrphan(const ModelIndex& index, GraphId graph, ValueId value)
{
    constexpr std::uint64_t mostInParameter = 4;
    const auto isRead = [&](ValueId each) {
        return each && (!index.uses(each).empty() || index.definition(each).isOutput);
    };
    const Definition& source = index.definition(value);
    if (isRead(value))
        return false;
    if (source.producer)
        return source.output == 0 && !index.ports().traits(source.producer).isConstant &&
               std::ranges::none_of(index.ports().outputs(source.producer), isRead);
    if (const Tensor* weight = index.initializerOf(value))
        return elementCount(*weight) > mostInParameter;
    return source.isInput() && !index.model().graphs[graph].parent;
}

bool cutsAcrossAxes(const Shape& from, const Shape& to)
{
    const auto nests = [](Dim a, Dim b) {
        return !a.isKnown() || !b.isKnown() || a == b || a % b == 0 || b % a == 0;
    };
    for (std::size_t left = 1; left < from.size(); ++left) {
        const Dim leading = product(std::span(from).first(left));
        for (std::size_t right = 1; right < to.size(); ++right) {
            if (!nests(leading, product(std::span(to).first(right))))
                return true;
        }
    }
    return false;
}

class Fingerprinter {
public:
    explicit Fingerprinter(const TypedGraph& types) : types_(types), prints_(types.slotCount()) {}

    std::size_t run()
    {
        for (const SiteId site : types_.order())
            visit(site);
        return printOfResults(mainScope);
    }

private:
    using Order = std::vector<std::int64_t>;

    /// The elements of a value in their order, whatever its shape.
    std::size_t printOf(SlotId slot) const
    {
        const Type& type = types_.type(slot);
        if (type.contents && std::ranges::all_of(*type.contents, &Element::isKnown))
            return type.hash();
        std::size_t print = prints_[slot.index];
        if (print == 0)
            print = printOfSource(slot);
        if (const auto found = transposed_.find(slot); found != transposed_.end())
            print = std::ranges::fold_left(found->second, print, mixHash);
        return print;
    }

    std::size_t printOfSource(SlotId slot) const
    {
        std::size_t print = TextHash{}(types_.model().values[types_.valueAt(slot)].name);
        for (const Dim dim : types_.type(slot).shape.value_or(Shape{}))
            print = dim == 1 ? print : mixHash(print, dim.hash());
        return print;
    }

    std::size_t printWithType(SlotId slot) const
    {
        return slot ? mixHash(printOf(slot), types_.type(slot).hash()) : 0;
    }

    std::size_t printOfResults(ScopeId scope) const
    {
        std::size_t print = 0;
        for (const Declaration& output : *types_.model().graphs[types_.scope(scope).graph].outputs)
            print = mixHash(print, printWithType(types_.slot(scope, output.value)));
        return print;
    }

    /// Transposes in a row count as one, and one that only moves axes of size 1 as none.
    void transpose(SlotId input, SlotId output, const Order& perm)
    {
        Order order = perm;
        prints_[output.index] =
            prints_[input.index] != 0 ? prints_[input.index] : printOfSource(input);
        if (const auto earlier = transposed_.find(input); earlier != transposed_.end()) {
            for (std::int64_t& axis : order)
                axis = earlier->second[static_cast<std::size_t>(axis)];
        }
        Order moved;
        for (const auto [axis, dim] : std::views::zip(order, *types_.type(output).shape)) {
            if (dim != 1)
                moved.push_back(axis);
        }
        if (!std::ranges::is_sorted(moved))
            transposed_[output] = std::move(order);
    }

    void visit(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        const SiteTypes& found = types_.at(site);
        const SlotId input = types_.input(site, 0);
        const SlotId output = types_.output(site, 0);
        if (types_.index().ports().traits(types_.nodeIdAt(site)).isConstant)
            return;
        const Traits& traits = traitsOf(found.op);
        if (input && output && found.health == Health::Sound && types_.type(output).isComplete() &&
            types_.type(input).shape) {
            const Attribute* perm =
                traits.data == DataRole::Moved ? node.attribute("perm") : nullptr;
            const std::vector<const Type*> inputs = inputTypesAt(types_, site);
            if (perm && perm->get<Order>())
                return transpose(input, output, *perm->get<Order>());
            if (traits.reshapes ||
                (traits.isNoOp &&
                 traits.isNoOp({found.op->opset, node.attributes, inputs, node.outputs},
                               types_.type(output)))) {
                prints_[output.index] = printOf(input);
                return;
            }
        }
        if (const auto order = transposed_.find(input);
            order != transposed_.end() && isElementWise(site)) {
            transposed_[output] = Order(order->second);
            prints_[output.index] = printOfNode(site, prints_[input.index]);
            return;
        }
        const std::size_t print =
            printOfNode(site, isElementWise(site) ? printOf(input) : printWithType(input));
        for (std::size_t position = 0; position < node.outputs.size(); ++position) {
            if (node.outputs[position])
                prints_[types_.output(site, position).index] = print + position;
        }
    }

    /// Of one tensor, so that it does not matter how its axes are arranged.
    bool isElementWise(SiteId site) const
    {
        const Operator* op = types_.at(site).op;
        const SlotId input = types_.input(site, 0);
        const SlotId output = types_.output(site, 0);
        if (!op || !input || !output || types_.type(input).shape != types_.type(output).shape ||
            op->signature->attribute("axis") || op->traits.floats == FloatRole::Accumulates ||
            (op->purpose != Purpose::Activation && op->purpose != Purpose::Math))
            return false;
        return std::ranges::all_of(
            inputTypesAt(types_, site) | std::views::drop(1),
            [](const Type* other) { return !other || other->elementCount() == 1; });
    }

    std::size_t printOfNode(SiteId site, std::size_t firstOperand) const
    {
        const Node& node = types_.nodeAt(site);
        const Operator* op = types_.at(site).op;
        std::size_t operands = firstOperand;
        for (std::size_t position = 1; position < node.inputs.size(); ++position) {
            const std::size_t operand = printWithType(types_.input(site, position));
            operands = traitsOf(op).commutes ? operands + operand : mixHash(operands, operand);
        }
        for (const ScopeId inner : types_.scopesInside(site))
            operands = mixHash(operands, printOfResults(inner));
        return mixHash(mixHash(TextHash{}(node.opType), hashOfAttributes(node, op)), operands);
    }

    const TypedGraph& types_;
    /// By slot; 0 for one that no node computes.
    std::vector<std::size_t> prints_;
    std::unordered_map<SlotId, Order> transposed_;
};

} // namespace

std::vector<ValueId> orphansOf(const ModelIndex& index)
{
    std::vector<ValueId> orphans;
    for (const GraphId graph : index.graphs()) {
        for (const ValueId value : index.graph(graph).values) {
            if (isOrphan(index, graph, value))
                orphans.push_back(value);
        }
    }
    return orphans;
}

Confinement::Confinement(const TypedGraph& unbound) : errors(unbound.count(Severity::Error))
{
    std::set<std::size_t> distinct;
    // Nodes that are alike share their result.
    std::unordered_map<const NodeResult*, bool> isTangled;
    for (const SiteId site : unbound.order()) {
        const SiteTypes& found = unbound.at(site);
        if (!found.result)
            continue;
        const auto [known, isNew] = isTangled.try_emplace(found.result, false);
        if (isNew && traitsOf(found.op).reshapes && unbound.input(site, 0) &&
            unbound.output(site, 0))
            known->second =
                cutsAcrossAxes(unbound.type(unbound.input(site, 0)).shape.value_or(Shape{}),
                               unbound.type(unbound.output(site, 0)).shape.value_or(Shape{}));
        tangles += known->second ? 1 : 0;
        if (!isNew)
            continue;
        for (const auto& [condition, reason] : found.result->outcome.requirements) {
            const auto [relation, left, right] = condition;
            distinct.insert(mixHash(left.hash(), right.hash()));
            const auto [number, other] =
                left.isNumber() ? std::pair(left, right) : std::pair(right, left);
            if (relation != Condition::Relation::AtLeast &&
                relation != Condition::Relation::Divisible && number.isNumber() && other.symbol())
                pins.emplace(other.symbol(), number.number().value_or(0));
        }
    }
    conditions = distinct.size();
}

std::size_t fingerprintOf(const TypedGraph& types)
{
    return Fingerprinter(types).run();
}

} // namespace fixpoint
