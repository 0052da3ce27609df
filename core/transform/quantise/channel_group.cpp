#include "core/transform/quantise/channel_group.h"

#include "core/tensor/constants.h"

#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

/// By node, the layers of the main graph that have no other reader.
using SoleReaders = std::unordered_map<NodeId, std::size_t>;

class GroupTracer {
public:
    GroupTracer(const TypedGraph& types, std::span<const Layer> layers, const SoleReaders& readers,
                ValueId start, LayerRole role)
        : types_(types), index_(types.index()), layers_(layers), readers_(readers), open_{start}
    {
        const Shape& shape = types.type(start).shape.value();
        axis_ = channelAxisOf(role, shape.size());
        channels_ = shape[axis_];
    }

    /// Nothing where some node would show the factors.
    std::optional<ChannelGroup> trace() &&
    {
        while (!open_.empty()) {
            const ValueId value = open_.back();
            open_.pop_back();
            if (!group_.values.insert(value).second)
                continue;
            const Definition& source = index_.definition(value);
            const auto takesFactors = [&](const Use& use) { return follows(use); };
            if (!hasChannels(value) || source.isOutput || !source.producer ||
                !leadsBack(source.producer) ||
                !std::ranges::all_of(index_.uses(value), takesFactors))
                return std::nullopt;
        }
        return std::move(group_);
    }

private:
    std::size_t rankOf(ValueId value) const { return types_.type(value).rank().value_or(0); }

    bool hasChannels(ValueId value) const
    {
        return rankOf(value) > axis_ && (*types_.type(value).shape)[axis_] == channels_;
    }

    std::optional<std::size_t> layerAlongChannels(NodeId node, ValueId value) const
    {
        const auto found = readers_.find(node);
        if (found == readers_.end() ||
            channelAxisOf(layers_[found->second].lead().role, rankOf(value)) != axis_)
            return std::nullopt;
        return found->second;
    }

    /// Whether the input is a constant with one number for each channel, followed by so many axes
    /// of 1.
    bool isVector(Use use, std::size_t laterAxes) const
    {
        const ValueId value = index_.model().nodes[use.node].input(use.input);
        const auto tensor =
            value && index_.isStoredConstant(value) ? storedTensor(index_, value) : std::nullopt;
        return tensor && tensor->dtype == DType::Float32 && !tensor->sparse &&
               tensor->dims.size() > laterAxes &&
               channels_ == tensor->dims[tensor->dims.size() - 1 - laterAxes] &&
               channels_ == static_cast<std::int64_t>(elementCount(*tensor).value_or(0));
    }

    /// True also where the input is left empty.
    bool takeVector(Use use)
    {
        if (!index_.model().nodes[use.node].input(use.input))
            return true;
        group_.constants.insert(use);
        return isVector(use, 0);
    }

    /// Whether a positive factor on each channel passes through the node as it is.
    bool passes(const Node& node) const
    {
        const auto isOneOf = [&](std::initializer_list<std::string_view> names) {
            return std::ranges::any_of(names, [&](std::string_view name) { return node.is(name); });
        };
        if (node.outputs.size() != 1 || !node.input(0) || !hasChannels(node.input(0)) ||
            !hasChannels(node.output(0)))
            return false;
        if (isOneOf({"MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool"}))
            return axis_ == 1;
        if (isOneOf({"Flatten", "Reshape", "Squeeze"}))
            return axis_ == 1 && types_.type(node.input(0)).shape->front() ==
                                     types_.type(node.output(0)).shape->front();
        return isOneOf({"Relu", "LeakyRelu"});
    }

    bool takeSum(NodeId id)
    {
        const Node& node = index_.model().nodes[id];
        const std::size_t rank = rankOf(node.output(0));
        open_.push_back(node.output(0));
        for (const std::uint32_t input : {0U, 1U}) {
            if (rank > axis_ && isVector({id, input}, rank - 1 - axis_))
                group_.constants.insert({id, input});
            else if (rankOf(node.input(input)) == rank)
                open_.push_back(node.input(input));
            else
                return false;
        }
        return true;
    }

    bool leadsBack(NodeId id)
    {
        const Node& node = index_.model().nodes[id];
        const std::size_t laterAxes = rankOf(node.output(0)) - 1 - axis_;
        if (const auto layer = layerAlongChannels(id, node.output(0))) {
            group_.sources.insert(*layer);
            return takeVector({id, 2});
        }
        if (node.is("LayerNormalization") || node.is("RMSNormalization"))
            return node.outputs.size() == 1 && laterAxes == 0 && takeVector({id, 1}) &&
                   takeVector({id, 2});
        for (const std::uint32_t input : {0U, 1U}) {
            if (node.is("Mul") && isVector({id, input}, laterAxes)) {
                group_.constants.insert({id, input});
                return true;
            }
        }
        if (!passes(node))
            return node.is("Add") && takeSum(id);
        open_.push_back(node.input(0));
        return true;
    }

    bool follows(const Use& use)
    {
        const Node& node = index_.model().nodes[use.node];
        if (node.graph != Model::mainGraph)
            return false;
        if (const auto layer =
                use.input == 0 ? layerAlongChannels(use.node, node.input(0)) : std::nullopt) {
            group_.sinks.insert(*layer);
            return true;
        }
        if (use.input == 0 && passes(node)) {
            open_.push_back(node.output(0));
            return true;
        }
        return node.is("Shape") || (node.is("Add") && takeSum(use.node));
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    std::span<const Layer> layers_;
    const SoleReaders& readers_;
    std::vector<ValueId> open_;
    std::size_t axis_ = 0;
    Dim channels_;
    ChannelGroup group_;
};

} // namespace

std::vector<ChannelGroup> channelGroupsOf(const TypedGraph& types, std::span<const Layer> layers)
{
    const Model& model = types.model();
    SoleReaders readers;
    for (const auto [position, layer] : std::views::enumerate(layers)) {
        const Reader& reader = layer.lead();
        if (layer.readers.size() == 1 && reader.role != LayerRole::Lookup &&
            model.nodes[reader.node].graph == Model::mainGraph)
            readers[reader.node] = static_cast<std::size_t>(position);
    }
    std::vector<ChannelGroup> groups;
    std::unordered_set<ValueId> seen;
    for (const Layer& layer : layers) {
        const Reader& reader = layer.lead();
        const ValueId input = model.nodes[reader.node].input(0);
        if (!readers.contains(reader.node) || !seen.insert(input).second ||
            types.type(input).rank().value_or(0) < 2)
            continue;
        if (std::optional<ChannelGroup> closed =
                GroupTracer(types, layers, readers, input, reader.role).trace()) {
            seen.insert_range(closed->values);
            groups.push_back(std::move(*closed));
        } else if (reader.role == LayerRole::Product) {
            // Between convolutions, a Mul would break a chain of integer operators.
            ChannelGroup& group =
                groups.emplace_back(ChannelGroup{.values = {input}, .needsNode = true});
            for (const Use& use : types.index().uses(input)) {
                const auto sink = readers.find(use.node);
                if (use.input == 0 && sink != readers.end() &&
                    layers[sink->second].has(LayerRole::Product))
                    group.sinks.insert(sink->second);
            }
        }
    }
    return groups;
}

} // namespace fixpoint
