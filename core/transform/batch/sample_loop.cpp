#include "core/transform/batch/sample_loop.h"

#include "core/edit/graph_copy.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

/// From here on there are sequences, and a Loop may carry nothing.
constexpr int opsetOfSequences = 11;

/// The type of one sample, without the names of its sizes.
Type typeInBody(const Type& type)
{
    return mapDims(type.withoutContents(),
                   [](Dim dim) { return dim.isNumber() ? dim : Dim::unknown(); });
}

} // namespace

NodeId loopOverSamples(Draft& draft, BatchBuilder& build, const TypedGraph& source,
                       std::span<const NodeId> nodes, const LoopPorts& ports)
{
    constexpr GraphId main = Model::mainGraph;
    const bool hasSequences = defaultOpset(draft.model(), main) >= opsetOfSequences;
    const GraphId body = draft.model().graphs.add({.name = "one_sample", .parent = main});
    Node loop{.name = "for_each_sample",
              .opType = "Loop",
              .inputs = {build.scalarCount(), {}},
              .attributes = {Attribute::of("body", body)},
              .graph = main};
    const auto take = [&](std::string_view name, const Type& type) {
        const ValueId value = draft.addValue(body, name);
        draft.graph(body).inputs.edit().push_back({value, type});
        return value;
    };
    const auto give = [&](std::string_view opType, std::vector<ValueId> inputs, const Type& type) {
        const ValueId value = draft.addOperation(body, opType, std::move(inputs));
        draft.graph(body).outputs.edit().push_back({value, type});
    };
    const auto result = [&](const std::string& name) {
        return loop.outputs.emplace_back(draft.addValue(main, name));
    };

    const Type integer = Type::tensor(DType::Int64, Shape{});
    const Type truth = Type::tensor(DType::Bool, Shape{});
    const ValueId sample = take("sample", integer);
    give("Identity", {take("goes_on", truth)}, truth);
    if (!hasSequences) {
        loop.inputs.push_back(build.scalar(0));
        give("Identity", {take("carried", integer)}, integer);
        result("carried");
    }

    GraphCopy copy(source.model(), draft, "sample/");
    for (const auto& [value, batched] : ports.inputs)
        copy.map(value, draft.addOperation(body, "Gather", {build.stacked(batched), sample}));
    for (const NodeId id : nodes) {
        for (const ValueId read : source.index().reads(id)) {
            if (read && !copy.isMapped(read))
                copy.map(read, read);
        }
        copy.node(id, body);
        draft.removeNode(id);
    }

    for (const ValueId value : ports.ragged) {
        if (!hasSequences)
            refuse("The length of the output {} differs between samples, which needs opset {}",
                   inQuotes(draft.nameOf(value)), opsetOfSequences);
        const DType dtype = source.type(value).dtype;
        const Type list = Type::sequence(Type::tensor(dtype));
        loop.inputs.push_back(build.add("SequenceEmpty", {},
                                        {Attribute::of("dtype", static_cast<std::int64_t>(dtype))},
                                        draft.addValue(main, "no_samples")));
        give("SequenceInsert", {take("earlier_samples", list), copy.value(value, body)}, list);
        result(draft.nameOf(value) + "_samples");
    }
    std::size_t next = hasSequences ? 0 : 1;
    for (const auto& [value, batched] : ports.outputs) {
        if (ports.ragged.contains(value)) {
            build.add("ConcatFromSequence", {loop.outputs[next++]},
                      {Attribute::of("axis", static_cast<std::int64_t>(batched.placement.axis))},
                      batched.value);
            continue;
        }
        give("Identity", {copy.value(value, body)}, typeInBody(source.type(value)));
        build.unstack(result(draft.nameOf(value) + "_samples"), batched);
    }
    return draft.addNode(std::move(loop));
}

} // namespace fixpoint
