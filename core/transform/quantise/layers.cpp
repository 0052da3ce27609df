#include "core/transform/quantise/layers.h"

#include "core/ir/attribute_lookup.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <unordered_set>

namespace fixpoint {
namespace {

/// The nodes and scales for fewer take more room than they save.
constexpr std::uint64_t fewestWeights = 256;

bool isPlainGemm(const Node& node)
{
    return node.is("Gemm") && attributeOr<std::int64_t>(node.attributes, "transA", 0) == 0 &&
           attributeOr(node.attributes, "alpha", 1.0F) == 1 &&
           attributeOr(node.attributes, "beta", 1.0F) == 1;
}

bool swapsAxes(const Node& node)
{
    using Axes = std::vector<std::int64_t>;
    return node.is("Transpose") && attributeOr(node.attributes, "perm", Axes{1, 0}) == Axes{1, 0};
}

class LayerReaders {
public:
    LayerReaders(const ModelIndex& index, Layer& layer) : index_(index), layer_(layer) {}

    /// False where one of the value's uses is not that of a layer.
    bool addAllOf(ValueId value, bool transposes)
    {
        return !index_.definition(value).isOutput &&
               std::ranges::all_of(index_.uses(value),
                                   [&](const Use& use) { return add(use, transposes); });
    }

private:
    bool add(const Use& use, bool transposes)
    {
        const Node& node = index_.model().nodes[use.node];
        const bool isMatrix = layer_.tensor.dims.size() == 2;
        if (!node.output(0))
            return false;
        if (isMatrix && !transposes && swapsAxes(node))
            return addAllOf(node.output(0), true);
        if (isMatrix && !transposes && node.is("Gather") && use.input == 0 &&
            attributeOr<std::int64_t>(node.attributes, "axis", 0) == 0)
            return add({use.node, LayerRole::Lookup}, true);
        if (use.input != 1 || index_.isStoredConstant(node.input(0)))
            return false;
        if (isMatrix && (node.is("MatMul") || isPlainGemm(node)))
            return add({use.node, LayerRole::Product, transposes},
                       transposes !=
                           (attributeOr<std::int64_t>(node.attributes, "transB", 0) != 0));
        if (!node.is("Conv"))
            return false;
        const std::int64_t groups = attributeOr<std::int64_t>(node.attributes, "group", 1);
        if (!layer_.readers.empty() && groups != layer_.groups)
            return false;
        layer_.groups = groups;
        layer_.kernelSize = layer_.columns() / layer_.tensor.dims[1];
        return add({use.node, LayerRole::Convolution}, true);
    }

    bool add(Reader reader, bool isStoredByRow)
    {
        if (!layer_.readers.empty() && isStoredByRow != layer_.isStoredByRow)
            return false;
        layer_.isStoredByRow = isStoredByRow;
        layer_.readers.push_back(reader);
        return true;
    }

    const ModelIndex& index_;
    Layer& layer_;
};

} // namespace

const Reader& Layer::lead() const
{
    const auto computing = std::ranges::find_if(
        readers, [](const Reader& each) { return each.role != LayerRole::Lookup; });
    return computing == readers.end() ? readers.front() : *computing;
}

Matrix Layer::weights() const
{
    const Floats floats = floatsOf(tensor);
    if (isStoredByRow)
        return floats.matrix().reshaped(columns(), rows()).transpose();
    return floats.matrix().reshaped(rows(), columns());
}

Matrix Layer::timesInputChannels(Matrix weights, const Floats& factors) const
{
    const Index rowsOfGroup = rows() / groups;
    const Index channelsOfGroup = columns() / kernelSize;
    for (Index channel = 0; channel < factors.size(); ++channel)
        weights.block(channel / channelsOfGroup * rowsOfGroup,
                      channel % channelsOfGroup * kernelSize, rowsOfGroup, kernelSize) *=
            factors[channel];
    return weights;
}

std::vector<Layer> layersOf(const TypedGraph& types)
{
    const ModelIndex& index = types.index();
    std::vector<Layer> layers;
    std::unordered_set<ValueId> seen;
    for (const SiteId site : types.order()) {
        for (const ValueId value : types.nodeAt(site).inputs) {
            if (!value || !index.isStoredConstant(value) || !seen.insert(value).second)
                continue;
            const std::optional<Tensor> tensor = storedTensor(index, value);
            if (!tensor || tensor->dtype != DType::Float32 || tensor->sparse ||
                tensor->dims.size() < 2 || elementCount(*tensor) < fewestWeights ||
                faultOf(*tensor))
                continue;
            Layer layer{value, *tensor};
            if (LayerReaders(index, layer).addAllOf(value, false) && !layer.readers.empty() &&
                floatsOf(*tensor).allFinite())
                layers.push_back(std::move(layer));
        }
    }
    return layers;
}

std::size_t channelAxisOf(LayerRole role, std::size_t rank)
{
    return role == LayerRole::Convolution ? 1 : rank - 1;
}

} // namespace fixpoint
