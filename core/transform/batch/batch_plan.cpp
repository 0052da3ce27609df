#include "core/transform/batch/batch_plan.h"

#include "core/infer/types/rerun.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

bool hasEqualSlices(const Tensor& tensor, std::size_t axis)
{
    const Result<std::string> data = rawData(tensor);
    if (!data || data->empty() || bitWidth(tensor.dtype) < 8)
        return false;
    std::size_t block = data->size();
    for (const std::int64_t dim : tensor.dims | std::views::take(axis))
        block /= static_cast<std::size_t>(dim);
    const std::size_t slice = block / static_cast<std::size_t>(tensor.dims[axis]);
    const std::string_view bytes = *data;
    for (std::size_t start = 0; start < bytes.size(); start += slice) {
        if (bytes.substr(start, slice) != bytes.substr(start - start % block, slice))
            return false;
    }
    return true;
}

class BatchPlanner {
public:
    BatchPlanner(const TypedGraph& types, const BatchInputs& batch, std::int64_t unit)
        : types_(types), batch_(batch), plan_{.unit = unit}
    {
    }

    /// Nothing where the unit is above 1, and its samples cannot be followed one by one.
    std::optional<BatchPlan> plan() &&
    {
        for (const auto& [input, axis] : batch_.inputs)
            plan_.placements[input] = {axis};
        for (const Declaration& input : *types_.model().main().inputs)
            noteSharedSizes(input.value);
        for (const NodeId id : types_.index().graph(Model::mainGraph).order) {
            if (!visit(id))
                return std::nullopt;
        }
        for (const Declaration& output : *types_.model().main().outputs) {
            if (!placeOutput(output.value))
                return std::nullopt;
        }
        return std::move(plan_);
    }

private:
    const Node& node(NodeId id) const { return types_.model().nodes[id]; }
    SiteId site(NodeId id) const { return types_.site(mainScope, id); }
    const Shape& shape(ValueId value) const { return *types_.type(value).shape; }
    bool isBatched(ValueId value) const { return plan_.placements.contains(value); }
    bool mayMove() const { return plan_.unit == 1; }

    void noteSharedSizes(ValueId value)
    {
        for (const Dim dim : types_.type(value).shape.value_or(Shape{}))
            sharedSizes_.insert_range(symbolsOf(dim) | std::views::transform(&Symbol::name));
    }

    bool isAlikeInAllSamples(Dim dim) const
    {
        return dim.isKnown() && std::ranges::all_of(symbolsOf(dim), [&](const Symbol* symbol) {
                   return sharedSizes_.contains(symbol->name);
               });
    }

    bool isStackable(ValueId value) const
    {
        const Type& type = types_.type(value);
        return type.isTensor() && type.isComplete() &&
               std::ranges::all_of(*type.shape, [&](Dim dim) { return isAlikeInAllSamples(dim); });
    }

    /// Each sample draws random numbers of its own, also in a body.
    bool isRandom(SiteId at) const
    {
        if (const Node& dropout = types_.nodeAt(at); dropout.is("Dropout"))
            return dropout.input(2) && !allElementsAre(types_.type(types_.input(at, 2)), 0);
        if (traitsOf(types_.at(at).op).purity == Purity::Random)
            return true;
        return std::ranges::any_of(types_.scopesInside(at), [&](ScopeId scope) {
            return std::ranges::any_of(types_.index().graph(types_.scope(scope).graph).order,
                                       [&](NodeId id) { return isRandom(types_.site(scope, id)); });
        });
    }

    bool visit(NodeId id)
    {
        const std::vector<ValueId> reads = types_.index().reads(id);
        if (std::ranges::none_of(reads, [&](ValueId read) { return isBatched(read); }) &&
            !isRandom(site(id))) {
            for (const ValueId output : node(id).outputs) {
                if (output)
                    noteSharedSizes(output);
            }
            return true;
        }
        // A ragged value cannot leave its loop, which so stays open until the last reader.
        if (raggedReaders_.empty() && (planMeasuring(id) || planReshape(id) || planLane(id)))
            return true;
        if (!mayMove())
            return false;
        addToLoop(id);
        return true;
    }

    void addToLoop(NodeId id)
    {
        if (plan_.steps.empty() || !std::holds_alternative<SampleLoop>(plan_.steps.back()))
            plan_.steps.emplace_back(SampleLoop{});
        std::get<SampleLoop>(plan_.steps.back()).nodes.push_back(id);
        raggedReaders_.erase(id);
        for (const ValueId output : node(id).outputs) {
            if (!output)
                continue;
            plan_.placements[output] = {};
            if (isStackable(output))
                continue;
            plan_.ragged.insert(output);
            for (const Use& use : types_.index().uses(output))
                raggedReaders_.insert(outermost(use.node));
        }
    }

    /// The node of the main graph that is this one, or holds it.
    NodeId outermost(NodeId id) const
    {
        while (node(id).graph != Model::mainGraph)
            id = types_.index().graph(node(id).graph).owner;
        return id;
    }

    bool planMeasuring(NodeId id)
    {
        if ((!node(id).is("Shape") && !node(id).is("Size")) || !isStackable(node(id).input(0)))
            return false;
        plan_.steps.emplace_back(Measuring{id});
        return true;
    }

    /// Whether the node's rule can be asked: it has one, and all ranks are known.
    bool isPlain(NodeId id) const
    {
        return types_.at(site(id)).op && !hasBodies(node(id).attributes) &&
               std::ranges::all_of(node(id).inputs, [&](ValueId input) {
                   // A scalar has no axis for the samples.
                   return !input || types_.type(input).rank() >= (isBatched(input) ? 1U : 0U);
               });
    }

    bool planReshape(NodeId id)
    {
        const ValueId data = node(id).input(0);
        const bool othersAreShared = std::ranges::none_of(
            node(id).inputs | std::views::drop(1), [&](ValueId input) { return isBatched(input); });
        if (!isPlain(id) || !isBatched(data) || !othersAreShared || !node(id).output(0) ||
            !isStackable(node(id).output(0)) || !onlyReshapes(types_, site(id)))
            return false;
        auto step = planReshaping(types_, site(id), plan_.placements.at(data), plan_.unit);
        if (!step && mayMove())
            step = planReshaping(types_, site(id), {}, plan_.unit);
        if (!step)
            return false;
        plan_.placements[node(id).output(0)] = step->output;
        plan_.steps.emplace_back(std::move(*step));
        return true;
    }

    std::vector<Lane> lanesAt(NodeId id) const
    {
        if (!isPlain(id))
            return {};
        const Operator& op = *types_.at(site(id)).op;
        const std::vector<const Type*> inputs = inputTypesAt(types_, site(id));
        const ValueId first = node(id).output(0);
        return lanesOf(op, {op.opset, node(id).attributes, inputs, node(id).outputs},
                       first ? types_.type(first).rank().value_or(0) : 0);
    }

    bool planLane(NodeId id)
    {
        const bool hasRanks = std::ranges::all_of(node(id).outputs, [&](ValueId output) {
            // Such as the sequence of a ZipMap, which has one item for each row.
            const bool isFinal =
                output && types_.type(output).isContainer() && types_.index().uses(output).empty();
            return !output || isFinal || isStackable(output);
        });
        if (!hasRanks)
            return false;
        std::vector<AlongLane> usable;
        for (const Lane& lane : lanesAt(id)) {
            if (std::optional<AlongLane> step = along(id, lane))
                usable.push_back(std::move(*step));
        }
        if (usable.empty())
            return false;
        const AlongLane best =
            std::ranges::min(usable, {}, [&](const AlongLane& each) { return movesOf(each); });
        if (movesOf(best) > 0 && !mayMove())
            return false;
        for (std::size_t output = 0; output < node(id).outputs.size(); ++output) {
            if (const ValueId value = node(id).outputs[output])
                plan_.placements[value] = {best.lane.outputAxis(output), best.outer};
        }
        plan_.steps.emplace_back(best);
        return true;
    }

    /// How many inputs must first get their samples into the lane.
    std::ptrdiff_t movesOf(const AlongLane& step) const
    {
        return std::ranges::count_if(step.lane.inputs, [&](const auto& each) {
            const auto found = plan_.placements.find(node(step.node).inputs[each.first]);
            return found != plan_.placements.end() &&
                   found->second != SampleAxis{each.second, step.outer};
        });
    }

    std::optional<AlongLane> along(NodeId id, const Lane& lane) const
    {
        const Node& at = node(id);
        AlongLane step{id, lane};
        std::optional<Dim> length;
        for (std::size_t input = 0; input < at.inputs.size(); ++input) {
            if (!isBatched(at.inputs[input]))
                continue;
            if (!lane.inputs.contains(input))
                return std::nullopt;
            const SampleAxis placement = plan_.placements.at(at.inputs[input]);
            if (!length && placement.axis == lane.inputs.at(input))
                step.outer = placement.outer;
            length = length.value_or(shape(at.inputs[input])[lane.inputs.at(input)]);
        }
        if (!length || !outputsHaveLength(at, lane, *length))
            return std::nullopt;
        for (const auto& [input, axis] : lane.inputs) {
            const ValueId value = at.inputs[input];
            if (!isBatched(value) && input >= lane.firstBroadcast && shape(value)[axis] == 1)
                continue;
            if (shape(value)[axis] != *length)
                return std::nullopt;
            if (isBatched(value))
                continue;
            if (!isStackable(value) ||
                (!mayMove() && (*length != plan_.unit || !isUniform(value, axis))))
                return std::nullopt;
            step.repeated.insert(input);
        }
        return step;
    }

    bool outputsHaveLength(const Node& at, const Lane& lane, Dim length) const
    {
        for (std::size_t output = 0; output < at.outputs.size(); ++output) {
            if (!at.outputs[output])
                continue;
            const std::optional<Shape>& dims = types_.type(at.outputs[output]).shape;
            const std::size_t axis = lane.outputAxis(output);
            if (dims ? axis >= dims->size() || (*dims)[axis] != length : length != plan_.unit)
                return false;
        }
        return true;
    }

    /// Whether all slices of a shared value along an axis are known to be the same.
    bool isUniform(ValueId value, std::size_t axis) const
    {
        if (shape(value)[axis] == 1)
            return true;
        const SiteId source = types_.producer(types_.slot(mainScope, value));
        if (!source)
            return types_.index().isStoredConstant(value) &&
                   hasEqualSlices(*types_.index().initializerOf(value), axis);
        const Node& producer = types_.nodeAt(source);
        if (producer.is("ConstantOfShape"))
            return true;
        if (const Attribute* stored = producer.attribute("value"); producer.is("Constant"))
            return stored && stored->tensor() && hasEqualSlices(*stored->tensor(), axis);
        const auto [known, isNew] = uniform_.try_emplace({value, axis}, false);
        if (isNew && !isRandom(source) && value == producer.output(0))
            known->second =
                std::ranges::any_of(lanesAt(types_.nodeIdAt(source)), [&](const Lane& lane) {
                    return lane.outputAxis(0) == axis && lane.baked != Lane::Baked::IndexColumn &&
                           std::ranges::all_of(lane.inputs, [&](const auto& each) {
                               return isUniform(producer.inputs[each.first], each.second);
                           });
                });
        return known->second;
    }

    /// The samples go where the inputs have them, unless they have an axis of their own elsewhere.
    bool placeOutput(ValueId value)
    {
        if (plan_.ragged.contains(value))
            return placeRaggedOutput(value);
        if (!isBatched(value) || !isStackable(value) || shape(value).empty())
            return true;
        const Shape& dims = shape(value);
        std::size_t axis = batch_.inputs.begin()->second;
        if (axis >= dims.size())
            axis = 0;
        const SampleAxis now = plan_.placements.at(value);
        const bool hasOwnAxis = dims[now.axis] == batch_.fixed && now.outer == 1;
        const bool stays = batch_.inputs.contains(value) ||
                           (hasOwnAxis && (dims[axis] != batch_.fixed || !mayMove()));
        plan_.outputs[value] = stays ? now : SampleAxis{axis};
        return mayMove() || plan_.outputs[value] == now;
    }

    /// The samples' results follow each other along the one axis that varies.
    bool placeRaggedOutput(ValueId value)
    {
        const Shape dims = types_.type(value).shape.value_or(Shape{});
        const auto varies = [&](Dim dim) { return !isAlikeInAllSamples(dim); };
        if (std::ranges::count_if(dims, varies) != 1)
            refuse("The output {} cannot hold several samples, since its shape may differ between "
                   "them",
                   inQuotes(types_.model().values[value].name));
        const auto axis = std::ranges::find_if(dims, varies) - dims.begin();
        plan_.outputs[value] = plan_.placements[value] = {static_cast<std::size_t>(axis)};
        return true;
    }

    const TypedGraph& types_;
    const BatchInputs& batch_;
    BatchPlan plan_;
    /// The names of the sizes that do not depend on a sample's data.
    std::set<std::string> sharedSizes_;
    std::set<NodeId> raggedReaders_;
    mutable std::map<std::pair<ValueId, std::size_t>, bool> uniform_;
};

} // namespace

BatchPlan planBatch(const TypedGraph& types, const BatchInputs& batch)
{
    if (std::optional<BatchPlan> plan = BatchPlanner(types, batch, batch.fixed).plan())
        return std::move(*plan);
    return BatchPlanner(types, batch, 1).plan().value();
}

} // namespace fixpoint
