#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/transform/quantise/matrices.h"

namespace fixpoint {

enum class LayerRole { Product, Convolution, Lookup };

/// A node that applies a layer's weights.
struct Reader {
    NodeId node;
    LayerRole role = LayerRole::Product;
    /// Whether it takes the weights through a Transpose, as the head of a tied embedding does.
    bool transposes = false;

    std::size_t weightInput() const { return role == LayerRole::Lookup ? 0 : 1; }
};

/// One tensor of float32 weights, with all the nodes that read it. Mostly there is one.
struct Layer {
    ValueId value;
    Tensor tensor;
    std::vector<Reader> readers;
    /// Whether the tensor's first axis is that of the output channels, or of a table's rows.
    bool isStoredByRow = true;
    /// Of a convolution.
    Index groups = 1;
    Index kernelSize = 1;

    Index rows() const { return tensor.dims[isStoredByRow ? 0 : 1]; }
    Index columns() const { return static_cast<Index>(elementCount(tensor).value()) / rows(); }
    /// The first reader that computes, or else the first. The layer goes by its name.
    const Reader& lead() const;
    bool has(LayerRole role) const { return std::ranges::contains(readers, role, &Reader::role); }

    Matrix weights() const;
    /// In the shape and order of the stored tensor.
    template <class Dense>
    Tensor asStored(DType dtype, const Dense& matrix) const
    {
        using Plain = Eigen::Matrix<typename Dense::Scalar, Eigen::Dynamic, Eigen::Dynamic>;
        return tensorOf(dtype, tensor.dims,
                        isStoredByRow ? Plain(matrix.transpose()) : Plain(matrix));
    }
    /// One factor for each weight, from one for each channel of the input.
    Matrix timesInputChannels(Matrix weights, const Floats& factors) const;
};

/// In the order of inference. Weights that anything else reads too are left out.
std::vector<Layer> layersOf(const TypedGraph& types);

/// Along which the channels of a reader's input and output lie, in a tensor of that rank.
std::size_t channelAxisOf(LayerRole role, std::size_t rank);

} // namespace fixpoint
