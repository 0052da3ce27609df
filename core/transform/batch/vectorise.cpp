#include "core/transform/batch/vectorise.h"

#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/batch/batch_plan.h"
#include "core/transform/batch/sample_loop.h"
#include "core/transform/dead_parts.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

/// Carries out a plan, one step after the other.
class Vectoriser {
public:
    Vectoriser(Draft& draft, const TypedGraph& source, const BatchInputs& batch)
        : draft_(draft),
          source_(source),
          batch_(batch),
          plan_(planBatch(source, batch)),
          build_(draft, batch, plan_.unit)
    {
    }

    void run()
    {
        for (const auto& [output, placement] : plan_.outputs) {
            if (placement != plan_.placements.at(output))
                unplaced_[output] =
                    draft_.addValue(Model::mainGraph, draft_.nameOf(output) + "_unordered");
        }
        draft_.startRound();
        for (const BatchStep& step : plan_.steps) {
            draft_.checkStop();
            std::visit([&](const auto& each) { carryOut(each); }, step);
        }
        for (const ValueId output : unplaced_ | std::views::keys)
            build_.moved(batched(output), plan_.outputs.at(output), output);
        declareBatch();
        draft_.settle();
        removeLeftovers(draft_, std::move(replaced_));
        if (plan_.unit != batch_.fixed)
            draft_.note(fmt::format(
                "The source does not treat its {0} samples alike and apart, so they stay "
                "together, and {1} must be a multiple of {0}",
                batch_.fixed, inQuotes(batch_.name)));
    }

private:
    const Node& node(NodeId id) const { return source_.model().nodes[id]; }
    const Shape& shape(ValueId value) const { return *source_.type(value).shape; }

    /// What stands for a value of the source: itself, unless it is an output that has yet to move.
    ValueId current(ValueId value) const
    {
        const auto found = unplaced_.find(value);
        return found == unplaced_.end() ? value : found->second;
    }

    Batched batched(ValueId value) const
    {
        return {current(value), shape(value), plan_.placements.at(value)};
    }

    ValueId movedTo(ValueId value, SampleAxis placement)
    {
        ValueId& moved = moved_[{value, placement}];
        if (!moved)
            moved = plan_.placements.contains(value)
                        ? build_.moved(batched(value), placement)
                        : build_.repeated(value, shape(value), placement);
        return moved;
    }

    void setInput(NodeId id, std::size_t input, ValueId value)
    {
        const ValueId old = draft_.model().nodes[id].inputs[input];
        if (old == value)
            return;
        replaced_.push_back(old);
        draft_.rewire(id).inputs[input] = value;
    }

    void keepOutputs(NodeId id)
    {
        for (std::size_t output = 0; output < node(id).outputs.size(); ++output) {
            if (unplaced_.contains(node(id).outputs[output]))
                draft_.rewire(id).outputs[output] = current(node(id).outputs[output]);
        }
    }

    void remove(NodeId id)
    {
        replaced_.append_range(node(id).inputs);
        draft_.removeNode(id);
    }

    void record(NodeId id, std::string_view pattern, std::string_view did)
    {
        draft_.record({std::string(pattern), id,
                       fmt::format("{} {}", describeNode(source_.model(), id), did)});
    }

    /// Inference cannot renew a declaration that follows an unknown operator.
    void declareBatch()
    {
        const Dim count = Dim::named(batch_.name) / (batch_.fixed / plan_.unit);
        for (const auto list : {&Graph::outputs, &Graph::valueInfo}) {
            for (Declaration& entry : (draft_.graph(Model::mainGraph).*list).edit()) {
                const ValueId value = entry.value;
                if (!plan_.placements.contains(value) || !entry.type.shape ||
                    !source_.type(value).shape)
                    continue;
                const std::size_t axis =
                    (plan_.outputs.contains(value) ? plan_.outputs.at(value)
                                                   : plan_.placements.at(value))
                        .axis;
                const Dim old = shape(value).empty() ? Dim(1) : shape(value)[axis];
                Type type = entry.type;
                type.shape->resize(std::max(type.shape->size(), axis + 1));
                (*type.shape)[axis] = plan_.ragged.contains(value)
                                          ? Dim::unknown()
                                          : asDimParam(old / plan_.unit * count);
                entry.setType(std::move(type));
            }
        }
    }

    void carryOut(const AlongLane& step)
    {
        const NodeId id = step.node;
        for (const auto& [input, axis] : step.lane.inputs) {
            const ValueId value = node(id).inputs[input];
            if (plan_.placements.contains(value) || step.repeated.contains(input))
                setInput(id, input, movedTo(value, {axis, step.outer}));
        }
        keepOutputs(id);
        openBakedLength(step);
        if (draft_.model().nodes[id].inputs != node(id).inputs)
            record(id, "batch inputs", "gets inputs that follow the batch");
    }

    void openBakedLength(const AlongLane& step)
    {
        const NodeId id = step.node;
        const std::size_t entry = step.lane.entry;
        switch (step.lane.baked) {
        case Lane::Baked::Nothing:
            break;
        case Lane::Baked::SliceBounds: {
            const bool isNarrow =
                node(id).input(2) && source_.type(node(id).input(2)).dtype == DType::Int32;
            setEntry(id, 1, "starts", entry, 0);
            setEntry(id, 2, "ends", entry, isNarrow ? INT32_MAX : INT64_MAX);
            break;
        }
        case Lane::Baked::Broadcast:
            setEntry(id, 1, "shape", entry, 1);
            break;
        case Lane::Baked::TargetSize:
            setInput(id, 3,
                     build_.withGrownEntry(node(id).input(3), length(node(id).input(3)), entry));
            break;
        case Lane::Baked::IndexColumn:
            setInput(id, 1,
                     build_.withSampleColumn(draft_.model().nodes[id].input(1),
                                             shape(node(id).input(1))));
            break;
        }
    }

    std::size_t length(ValueId vector) const
    {
        return static_cast<std::size_t>(source_.type(vector).elementCount().number().value_or(0));
    }

    /// In an input or, in older opsets, an attribute.
    void setEntry(NodeId id, std::size_t input, const std::string& name, std::size_t entry,
                  std::int64_t number)
    {
        const ValueId vector = node(id).input(input);
        if (!vector) {
            auto entries = *node(id).attribute(name)->get<std::vector<std::int64_t>>();
            entries[entry] = number;
            *std::ranges::find(draft_.node(id).attributes, name, &Attribute::name) =
                Attribute::of(name, std::move(entries));
            return;
        }
        const Type& type = source_.type(vector);
        Shape known(length(vector));
        if (type.contents)
            std::ranges::transform(*type.contents, known.begin(), &Element::value);
        if (known[entry] == number)
            return;
        known[entry] = number;
        if (const auto numbers = numbersOf(known)) {
            setInput(id, input, build_.integers(*numbers, type.dtype));
            return;
        }
        std::vector<std::int64_t> kept(known.size(), 1);
        std::vector<std::int64_t> added(known.size(), 0);
        kept[entry] = 0;
        added[entry] = number;
        const ValueId others = build_.add("Mul", {vector, build_.integers(kept, type.dtype)});
        setInput(id, input, build_.add("Add", {others, build_.integers(added, type.dtype)}));
    }

    void carryOut(const AsReshape& step)
    {
        const NodeId id = step.node;
        setInput(id, 0, movedTo(node(id).input(0), step.input));
        keepOutputs(id);
        if (step.target.empty())
            return;
        record(id, "open reshape target", "gets a target that follows the batch");
        const ValueId target = targetOf(step);
        replaced_.append_range(node(id).inputs | std::views::drop(1));
        Node& reshape = draft_.rewire(id);
        reshape.opType = "Reshape";
        reshape.inputs = {reshape.input(0), target};
        reshape.attributes.clear();
        const bool hasAllLengths =
            !constantTarget(step) &&
            !std::ranges::contains(step.target, TargetEntry::Source::Remainder,
                                   &TargetEntry::source);
        if (hasAllLengths && defaultOpset(draft_.model(), Model::mainGraph) >= 14)
            reshape.attributes.push_back(Attribute::of("allowzero", std::int64_t{1}));
    }

    /// The shape of the output, with -1 for the axis of the samples, if that is all that varies.
    std::optional<std::vector<std::int64_t>> constantTarget(const AsReshape& step) const
    {
        Shape dims = shape(node(step.node).output(0));
        dims[step.output.axis] = -1;
        return std::ranges::contains(dims, Dim(0)) ? std::nullopt : numbersOf(dims);
    }

    ValueId targetOf(const AsReshape& step)
    {
        if (const auto numbers = constantTarget(step))
            return build_.integers(*numbers);
        std::vector<ValueId> lengths;
        for (std::size_t axis = 0; axis < step.target.size(); ++axis) {
            const ValueId length = targetLength(step, axis);
            const bool grows = axis == step.output.axis &&
                               step.target[axis].source != TargetEntry::Source::Remainder;
            lengths.push_back(grows ? build_.grown(length) : length);
        }
        return build_.joined(std::move(lengths));
    }

    ValueId targetLength(const AsReshape& step, std::size_t axis)
    {
        const Node& old = node(step.node);
        switch (step.target[axis].source) {
        case TargetEntry::Source::Number:
            return build_.integers({*shape(old.output(0))[axis].number()});
        case TargetEntry::Source::InputAxis:
            return build_.sourceLength(batched(old.input(0)), step.target[axis].inputAxis);
        case TargetEntry::Source::OldTarget:
            return build_.add("Gather",
                              {old.input(1), build_.integers({static_cast<std::int64_t>(axis)})});
        case TargetEntry::Source::Remainder:
            return build_.integers({-1});
        }
        std::unreachable();
    }

    void carryOut(const Measuring& step)
    {
        const Node& old = node(step.node);
        const Batched input = batched(old.input(0));
        record(step.node, "measure the source", "gives what it gave for the old size");
        remove(step.node);
        const auto rank = std::ssize(input.shape);
        const auto bound = [&](std::string_view name, std::int64_t fallback) {
            const Attribute* given = old.attribute(name);
            const std::int64_t axis = given ? *given->get<std::int64_t>() : fallback;
            return static_cast<std::size_t>(
                std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
        };
        const std::size_t start = bound("start", 0);
        const std::size_t end = std::max(start, bound("end", rank));
        const auto numbers = numbersOf(std::span(input.shape).subspan(start, end - start));
        if (numbers && old.is("Shape")) {
            draft_.defineConstant(old.output(0), integerVector(*numbers));
            return;
        }
        std::vector<ValueId> lengths;
        for (std::size_t axis = start; axis < end; ++axis)
            lengths.push_back(build_.sourceLength(input, axis));
        if (old.is("Shape")) {
            build_.joined(std::move(lengths), old.output(0));
            return;
        }
        ValueId size = build_.integers({1});
        for (const ValueId length : lengths)
            size = build_.add("Mul", {size, length});
        build_.add("Gather", {size, build_.scalar(0)}, {}, old.output(0));
    }

    void carryOut(const SampleLoop& step)
    {
        std::set<ValueId> inner;
        LoopPorts ports;
        for (const NodeId id : step.nodes) {
            for (const ValueId read : source_.index().reads(id)) {
                if (plan_.placements.contains(read) && !inner.contains(read))
                    ports.inputs[read] = batched(read);
            }
            inner.insert_range(node(id).outputs);
        }
        const std::set<NodeId> nodes(step.nodes.begin(), step.nodes.end());
        for (const ValueId value : inner) {
            if (!value)
                continue;
            const bool isRagged = plan_.ragged.contains(value);
            const bool isReadLater =
                !isRagged && std::ranges::any_of(source_.index().uses(value), [&](const Use& use) {
                    return !nodes.contains(use.node);
                });
            if (!isReadLater && !draft_.isOutput(value))
                continue;
            ports.outputs[value] = batched(value);
            if (isRagged)
                ports.ragged.insert(value);
        }
        if (ports.outputs.empty()) {
            for (const NodeId id : step.nodes)
                remove(id);
            return;
        }
        const NodeId loop = loopOverSamples(draft_, build_, source_, step.nodes, ports);
        record(step.nodes.front(), "loop over samples", "now runs once for each sample");
        draft_.warn(
            loop,
            fmt::format(
                "it runs {} once for each sample, which is slower, since {} cannot take a batch",
                counted(step.nodes.size(), "node"),
                describeNode(source_.model(), step.nodes.front())));
    }

    Draft& draft_;
    const TypedGraph& source_;
    const BatchInputs& batch_;
    BatchPlan plan_;
    BatchBuilder build_;
    std::map<ValueId, ValueId> unplaced_;
    std::map<std::pair<ValueId, SampleAxis>, ValueId> moved_;
    /// Values that lost a reader.
    std::vector<ValueId> replaced_;
};

} // namespace

void vectorise(Draft& draft, const TypedGraph& source, const BatchInputs& batch)
{
    Vectoriser(draft, source, batch).run();
}

} // namespace fixpoint
