#include "core/transform/quantise/fitted_model.h"

#include "core/compare/harm.h"
#include "core/edit/declare.h"
#include "core/edit/node_edits.h"
#include "core/run/session.h"
#include "core/tensor/constants.h"
#include "core/transform/dead_parts.h"
#include "core/transform/precision/half_range.h"
#include "core/transform/quantise/layer_writer.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Runtimes fold the Casts when they load them.
void halveVectors(Draft& draft)
{
    constexpr std::uint64_t fewestElements = 256;
    const ModelIndex& index = draft.before();
    const HalfRange half(DType::Float16);
    for (const auto& [value, tensor] : *index.model().main().initializers) {
        const auto scalesOrShifts = [&](const Use& use) {
            const Node& reader = index.model().nodes[use.node];
            return reader.is("Add") || reader.is("LayerNormalization") ||
                   reader.is("RMSNormalization") || reader.is("Mul");
        };
        if (tensor->dtype != DType::Float32 || tensor->sparse ||
            elementCount(*tensor) < fewestElements || !half.fits(*tensor) ||
            !index.isStoredConstant(value) || index.definition(value).isOutput ||
            !std::ranges::all_of(index.uses(value), scalesOrShifts))
            continue;
        SetConstant{value, orRefuse(castTensor(*tensor, DType::Float16))}.apply(draft);
        const ValueId wide = draft.addValue(Model::mainGraph, draft.nameOf(value) + "32");
        draft.addNode(
            {.opType = "Cast",
             .inputs = {value},
             .outputs = {wide},
             .attributes = {Attribute::of("to", static_cast<std::int64_t>(DType::Float32))},
             .graph = Model::mainGraph});
        for (const Use& use : index.uses(value))
            draft.rewire(use.node).inputs[use.input] = wide;
    }
    draft.settle();
}

void shortenNames(Draft& draft)
{
    const ModelIndex& index = draft.before();
    std::size_t number = 0;
    for (const ValueId value : index.graph(Model::mainGraph).values) {
        const Definition& source = index.definition(value);
        // A node without a name goes by that of its output.
        if (!source.producer || source.isOutput ||
            index.model().nodes[source.producer].name.empty())
            continue;
        std::string name;
        while (name.empty() || index.findValue(name))
            name = fmt::format("v{}", number++);
        draft.model().values.edit(value).name = name;
    }
}

/// A body that holds a copy of one node.
NodeId copyIntoBody(Draft& draft, Node node)
{
    node.graph = draft.model().graphs.add({.name = "trial", .parent = node.graph});
    node.outputs = {draft.addValue(node.graph, "trial")};
    draft.graph(node.graph)
        .outputs.edit()
        .push_back({node.outputs[0], Type::tensor(DType::Float32, std::nullopt)});
    return draft.addNode(std::move(node));
}

/// Makes the node an If between two copies of it, and returns the one for true.
NodeId makeSwitchable(Draft& draft, NodeId id, ValueId condition)
{
    const Node old = draft.model().nodes[id];
    const NodeId onTrue = copyIntoBody(draft, old);
    const NodeId onFalse = copyIntoBody(draft, old);
    draft.rewire(id) = {
        .name = old.name,
        .opType = "If",
        .inputs = {condition},
        .outputs = old.outputs,
        .attributes = {Attribute::of("then_branch", draft.model().nodes[onTrue].graph),
                       Attribute::of("else_branch", draft.model().nodes[onFalse].graph)},
        .graph = old.graph};
    return onTrue;
}

Tensor layerNumber(std::int64_t number)
{
    return tensorOfIntegers(DType::Int64, {}, std::array{number});
}

/// With an input, whose name is returned too, for the number of the one layer that is narrow.
std::pair<Model, std::string> switchableModelOf(const FittedModel& fitted, const Context& context)
{
    constexpr GraphId main = Model::mainGraph;
    const Activations& activations = fitted.activations;
    Draft draft(fitted.index, context);
    LayerWriter writer(draft, activations);
    const ValueId narrow = draft.addValue(main, "narrow_layer");
    draft.graph(main).inputs.edit().push_back({narrow, Type::tensor(DType::Int64, Shape{})});
    for (std::int64_t number = 0;
         const auto& [layer, rungs] : std::views::zip(fitted.layers, fitted.rungs)) {
        const ValueId isNarrow = draft.addOperation(
            main, "Equal", {narrow, draft.addConstant(main, "layer", layerNumber(number++))});
        std::vector<Reader> copies = layer.readers;
        for (Reader& reader : copies) {
            // Such an input is rounded whether or not this layer is.
            if (const ValueId input = draft.model().nodes[reader.node].input(0);
                activations.chain.contains(input))
                writer.leaveAsItIs(input);
            const bool roundsResult =
                rungs[0].scheme == Scheme::Static8 && reader.role == LayerRole::Convolution;
            const ActivationScale* ofResult =
                roundsResult ? activations.scaleOf(activations.chain.resultOf(reader.node))
                             : nullptr;
            reader.node = makeSwitchable(draft, reader.node, isNarrow);
            if (const Node copy = draft.model().nodes[reader.node]; ofResult) {
                const ValueId result = writer.requantised(copy.output(0), *ofResult, copy.graph);
                draft.graph(copy.graph).outputs.edit()[0].value = result;
            }
        }
        writer.write(layer, rungs[0], copies);
    }
    draft.settle();
    return {withSortedNodes(draft.before()), draft.nameOf(narrow)};
}

} // namespace

Model FittedModel::at(const Widths& widths, bool isCompact, const Context& context) const
{
    Draft draft(index, context);
    LayerWriter writer(draft, activations);
    std::unordered_set<NodeId> inIntegers;
    for (const auto& [layer, ladder, width] : std::views::zip(layers, rungs, widths)) {
        if (ladder[width].scheme == Scheme::Static8 && layer.has(LayerRole::Convolution))
            inIntegers.insert_range(layer.readers | std::views::transform(&Reader::node));
    }
    std::vector<ValueId> chain = activations.chain.usedBy(inIntegers);
    std::erase_if(chain, [&](ValueId value) { return !activations.scaleOf(value); });
    for (const ValueId value : chain)
        writer.leaveAsItIs(value);
    for (const auto& [layer, ladder, width] : std::views::zip(layers, rungs, widths))
        writer.write(layer, ladder[width], layer.readers);
    for (const ValueId value : chain) {
        const ValueId rounded = writer.requantised(value, *activations.scaleOf(value),
                                                   index.model().values[value].graph);
        for (const Use& use : index.uses(value))
            draft.rewire(use.node).inputs[use.input] = rounded;
    }
    draft.settle();
    removeDeadParts(draft);
    if (isCompact) {
        halveVectors(draft);
        shortenNames(draft);
    }
    return std::move(draft).finish().model;
}

std::vector<double> FittedModel::measureHarms(const Calibration& calibration,
                                              double multiplications, const Context& context) const
{
    // Some ten seconds on two cores.
    constexpr double mostMultiplications = 1e12;
    constexpr double mostSamples = 8;
    const SampleSets& sets = calibration.sets();
    std::vector<std::size_t> samples = sets.choosing;
    samples.append_range(sets.fitting);
    const double affordable =
        mostMultiplications / (multiplications * static_cast<double>(layers.size()) + 1);
    samples.resize(std::min(samples.size(),
                            static_cast<std::size_t>(std::clamp(affordable, 1.0, mostSamples))));

    const auto [model, narrowLayer] = switchableModelOf(*this, context);
    Session session(model, settingsIn(context, Optimisation::Basic), context);
    std::vector<double> harms(layers.size());
    double runs = 0;
    for (const std::size_t sample : samples) {
        NamedTensors inputs = sets.inputs[sample];
        inputs[narrowLayer] = layerNumber(-1);
        const NamedTensors expected = orRefuse(session.run(inputs)).outputs;
        for (auto [number, harm] : std::views::enumerate(harms)) {
            context.progress(runs++ / static_cast<double>(samples.size() * harms.size()));
            inputs[narrowLayer] = layerNumber(number);
            harm += harmOf(orRefuse(session.run(inputs)).outputs, expected) /
                    static_cast<double>(samples.size());
        }
    }
    return harms;
}

} // namespace fixpoint
