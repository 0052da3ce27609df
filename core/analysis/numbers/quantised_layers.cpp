#include "core/analysis/numbers/quantised_layers.h"

#include "core/compare/ports.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/callee.h"
#include "core/io/model_file.h"
#include "core/repair/fix.h"
#include "core/support/refuse.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/restore_weight.h"

namespace fixpoint {
namespace {

class LayerFinder {
public:
    explicit LayerFinder(const Verification& comparison)
        : drift_(comparison.drift),
          types_(comparison.run->types),
          own_(types_.index()),
          source_(comparison.otherRun->types.index()),
          onDisk_(loadModel(source_.model().header->source.file).transform([](const Model& model) {
              return ModelIndex(model);
          }))
    {
    }

    /// None where the node is no quantised layer.
    std::vector<Edit> editsFor(NodeId id) const
    {
        std::vector<Edit> edits;
        const Node& node = own_.model().nodes[id];
        if (onlyPassesOn(types_, id) || !node.output(0))
            return edits;
        const Node* original = producerOfPartner(node.output(0));
        for (std::size_t input = 0; original && input < node.inputs.size(); ++input) {
            const std::optional<Tensor> weight =
                original->opType == node.opType && original->input(input)
                    ? storedTensor(source_, original->input(input))
                    : std::nullopt;
            if (weight && isDequantised(node.inputs[input]) &&
                weight->type() == types_.type(node.inputs[input]).withoutContents()) {
                edits.push_back(restoring(id, input, original->input(input), *weight));
                if (own_.uses(node.inputs[input]).size() == 1)
                    edits.emplace_back(DeleteNodes{{own_.definition(node.inputs[input]).producer}});
            }
        }
        bypassQuantiser(node.output(0), edits);
        return edits;
    }

private:
    /// Where the float model's file has the weight, a script can name it there.
    Edit restoring(NodeId node, std::size_t input, ValueId value, const Tensor& weight) const
    {
        const ValueId saved =
            onDisk_ ? onDisk_->findValue(source_.model().values[value].name) : ValueId{};
        const std::optional<Tensor> tensor = saved ? storedTensor(*onDisk_, saved) : std::nullopt;
        if (tensor && sameTensor(*tensor, weight))
            return RestoreWeight::of(own_, node, input, *onDisk_, saved);
        return ConnectConstant{node, input, weight};
    }

    bool isDequantised(ValueId value) const
    {
        const NodeId producer = value ? own_.definition(value).producer : NodeId{};
        return producer && requantizes(own_.model().nodes[producer]);
    }

    const Node* producerOfPartner(ValueId value) const
    {
        const ValueDrift* drift = drift_.find(value);
        const ValueId partner = drift ? source_.findValue(drift->partner) : ValueId{};
        const NodeId producer = partner ? source_.definition(partner).producer : NodeId{};
        return producer ? &source_.model().nodes[producer] : nullptr;
    }

    std::vector<NodeId> requantisingReaders(ValueId value) const
    {
        std::vector<NodeId> readers;
        for (const Use& use : own_.uses(value)) {
            if (use.input == 0 && requantizes(own_.model().nodes[use.node]))
                readers.push_back(use.node);
        }
        return readers;
    }

    /// The quantiser's range may have taken the place of a Relu or a Clip, which then comes back.
    void bypassQuantiser(ValueId value, std::vector<Edit>& edits) const
    {
        for (const NodeId quantiser : requantisingReaders(value)) {
            for (const NodeId back : requantisingReaders(own_.model().nodes[quantiser].output(0))) {
                const Node& node = own_.model().nodes[back];
                const Node* last = producerOfPartner(node.output(0));
                const bool isFolded =
                    last && last != producerOfPartner(value) &&
                    builtInOperators().purposeOf(last->domain, last->opType) == Purpose::Activation;
                edits.emplace_back(SetOperator{back, isFolded ? last->opType : "Identity"});
                for (const Attribute& attribute : node.attributes)
                    edits.emplace_back(RemoveAttribute{back, attribute.name});
                for (std::size_t input = node.inputs.size(); input-- > 1;)
                    edits.emplace_back(RemoveNodeInput{back, input});
                edits.emplace_back(Connect{back, 0, value});
                if (isFolded)
                    copyLimits(*last, back, edits);
            }
            edits.emplace_back(DeleteNodes{{quantiser}});
        }
    }

    void copyLimits(const Node& activation, NodeId to, std::vector<Edit>& edits) const
    {
        for (const Attribute& attribute : activation.attributes)
            edits.emplace_back(SetAttribute{to, attribute});
        for (std::size_t input = 1; input < activation.inputs.size(); ++input) {
            const ValueId limit = activation.inputs[input];
            if (const auto tensor = limit ? storedTensor(source_, limit) : std::nullopt)
                edits.emplace_back(ConnectConstant{to, input, *tensor});
        }
    }

    const Drift& drift_;
    const TypedGraph& types_;
    const ModelIndex& own_;
    const ModelIndex& source_;
    Result<ModelIndex> onDisk_;
};

double errorAgainst(const Model& model, const VerifyOptions& options, const Context& context)
{
    const Judgement judgement = judge(model, options, context);
    if (!judgement.hasRun)
        refuse("{}", judgement.reason);
    return judgement.error();
}

/// The float model's outputs, under the names that the quantised one has for them.
NamedTensors expectedOutputs(const KeptRun& run, const KeptRun& other)
{
    NamedTensors others;
    NamedTensors floats;
    for (const auto [own, its] : pairPorts(run.types.index(), other.types.index(), {}).outputs) {
        const std::optional<Tensor> tensor = other.tensorOf(its);
        if (tensor)
            (isFloat(tensor->dtype) ? floats : others)[run.types.model().values[own].name] =
                *tensor;
    }
    // A label moves by leaps, and so ranks layers badly.
    return floats.empty() ? others : floats;
}

} // namespace

Result<LayerRanking> rankQuantisedLayers(const Verification& comparison,
                                         const RunSettings& settings, const Context& context)
{
    return attempt([&] {
        if (!comparison.otherRun)
            refuse("Compare it with the float model first");
        const KeptRun& run = *comparison.run;
        const ModelIndex& index = run.types.index();
        const LayerFinder finder(comparison);
        // With a tolerance, the judge takes no run to look for noise.
        const VerifyOptions options{.inputs = run.inputs,
                                    .tolerance = 0,
                                    .arrays = expectedOutputs(run, *comparison.otherRun),
                                    .settings = settings,
                                    .loadsByDefault = false,
                                    .ports = {.outputsMayChange = true}};
        const Context quiet{context.runner, context.stop};
        LayerRanking ranking{errorAgainst(index.model(), options, quiet), {}, run.result.runtime};
        for (const NodeId node : index.graph(Model::mainGraph).order) {
            if (std::vector<Edit> edits = finder.editsFor(node); !edits.empty())
                ranking.layers.push_back({node, 0, std::move(edits)});
        }
        if (ranking.layers.empty())
            refuse("The model has no layer between Quantize and Dequantize nodes");
        for (double done = 0; LayerHarm& layer : ranking.layers) {
            context.progress(done++ / static_cast<double>(ranking.layers.size()));
            const Model model = orRefuse(applyTogether(index, layer.edits)).model;
            layer.errorWithout = errorAgainst(model, options, quiet);
        }
        std::ranges::stable_sort(ranking.layers, {}, &LayerHarm::errorWithout);
        return ranking;
    });
}

} // namespace fixpoint
