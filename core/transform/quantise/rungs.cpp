#include "core/transform/quantise/rungs.h"

#include "core/tensor/constants.h"
#include "core/transform/quantise/equalising.h"

namespace fixpoint {
namespace {

/// More tell little more of how a layer's inputs go together.
constexpr Index mostFittingVectors = 6144;
constexpr Index mostChoosingVectors = 160;

class LayerFitter {
public:
    LayerFitter(const Layer& layer, const ModelIndex& index, const Calibration& calibration,
                const Activations& activations, const Recipe& recipe)
        : layer_(layer),
          index_(index),
          activations_(activations),
          recipe_(recipe),
          weights_(layer.weights()),
          importance_(Floats::Ones(layer.columns()))
    {
        const std::vector<Tensor> inputs = calibration.inputsOf(layer, calibration.sets().choosing);
        ranges_ = rangesOf(inputs, layer.lead().role);
        probes_ = vectorsOf(layer, inputs, mostChoosingVectors);
        signal_ = std::max(powerOfResult(weights_), std::numeric_limits<double>::min());
        // A table's rows must each be right by themselves.
        if (!calibration.sets().areReal() || layer.groups > 1 || layer.has(LayerRole::Lookup))
            return;
        const Matrix fitting = vectorsOf(
            layer, calibration.inputsOf(layer, calibration.sets().fitting), mostFittingVectors);
        if (fitting.cols() == 0)
            return;
        importance_ = fitting.array().square().rowwise().mean();
        importance_ += quantileOf(importance_, 0.5);
        if (recipe.methods.contains(Method::Rounding))
            feedback_.emplace(fitting);
    }

    /// Whether the samples have reached all that the scheme needs a scale for.
    bool canTake(Scheme scheme) const
    {
        return scheme != Scheme::Static8 ||
               std::ranges::all_of(layer_.readers, [&](const Reader& reader) {
                   return activations_.scaleOf(index_.model().nodes[reader.node].input(0));
               });
    }

    Rung fit(Scheme scheme) const
    {
        Rung rung{scheme};
        if (scheme == Scheme::Float) {
            rung.bytes = static_cast<double>(weights_.size()) * sizeof(float);
            return rung;
        }
        const double ofActivations = activationError(scheme);
        // Each method's result replaces the one before, if it is better on samples that it has not
        // seen.
        const auto tryOut = [&](std::optional<Method> method, Grid grid, Codes codes) {
            const double error =
                ofActivations + powerOfResult(grid.weightsOf(codes) - weights_) / signal_;
            if (method)
                rung.errorBefore[*method] = rung.error;
            if (method && error > rung.error && method != Method::Channels)
                return;
            rung.grid = std::move(grid);
            rung.codes = std::move(codes);
            rung.error = error;
        };
        const auto tryGrid = [&](std::optional<Method> method, Grid grid) {
            makeStorable(grid, scheme);
            Codes codes = roundToNearest(weights_, grid);
            tryOut(method, std::move(grid), std::move(codes));
        };
        const Grid plain = plainGrid(scheme);
        if (isInBlocks(scheme)) {
            tryGrid(std::nullopt, plain);
        } else {
            Grid ofTensor = plain;
            ofTensor.scales.setConstant(plain.scales.maxCoeff());
            tryGrid(std::nullopt, std::move(ofTensor));
            if (recipe_.methods.contains(Method::Channels))
                tryGrid(Method::Channels, plain);
        }
        if (scheme == Scheme::Blocks4 && recipe_.methods.contains(Method::Ranges))
            tryGrid(Method::Ranges, searchedFourBitGrid(weights_, smallestBlock, importance_));
        if (feedback_)
            tryOut(Method::Rounding, rung.grid, feedback_->round(weights_, rung.grid));
        const double bytesOfScale =
            (rung.grid.hasHalfScales ? 2 : 4) + (scheme == Scheme::Blocks4 ? 0.5 : 0);
        rung.bytes = static_cast<double>(weights_.size()) * bitsOf(scheme) / 8 +
                     static_cast<double>(rung.grid.scales.size()) * bytesOfScale;
        return rung;
    }

private:
    static bool isInBlocks(Scheme scheme)
    {
        return scheme == Scheme::Blocks4 || scheme == Scheme::Blocks8;
    }

    Index blockSizeOf(Scheme scheme) const
    {
        if (!isInBlocks(scheme))
            return layer_.columns();
        // Larger blocks are quicker and need fewer scales, which 8 bits can afford.
        for (const Index size : {4 * smallestBlock, 2 * smallestBlock}) {
            if (scheme == Scheme::Blocks8 && layer_.columns() % size == 0)
                return size;
        }
        return smallestBlock;
    }

    Grid plainGrid(Scheme scheme) const
    {
        if (scheme == Scheme::Blocks4)
            return fourBitGrid(weights_, smallestBlock);
        return symmetricGrid(weights_, blockSizeOf(scheme),
                             recipe_.avoidsSaturation && scalesWholeTensor(scheme) ? 63 : 127);
    }

    void makeStorable(Grid& grid, Scheme scheme) const
    {
        // ONNX Runtime gives wrong products where the scales of packed weights are not stored as
        // they are.
        if (isInBlocks(scheme))
            return;
        // Other runtimes want the scales of a DequantizeLinear as they are.
        if (scheme != Scheme::Static8)
            return grid.halveScales();
        // A channel of tiny weights would take its bias past int32.
        constexpr float greatestBias = 0x1p30F;
        for (const Reader& reader : layer_.readers) {
            const Node& node = index_.model().nodes[reader.node];
            if (const std::optional<Floats> bias = integerBiasOf(layer_, node, index_))
                grid.scales = grid.scales.col(0).max(
                    bias->abs() / (greatestBias * activations_.scaleOf(node.input(0))->scale));
        }
    }

    /// The mean square of a result, summed over its channels. Without inputs, as for a table, all
    /// weights count alike.
    double powerOfResult(const Matrix& weights) const
    {
        if (probes_.cols() == 0)
            return weights.squaredNorm();
        const Index rows = layer_.rows() / layer_.groups;
        double sum = 0;
        for (Index group = 0; group < layer_.groups; ++group)
            sum += (weights.middleRows(group * rows, rows) *
                    probes_.middleRows(group * layer_.columns(), layer_.columns()))
                       .squaredNorm();
        return sum / static_cast<double>(probes_.cols());
    }

    double activationError(Scheme scheme) const
    {
        if (scheme == Scheme::Stored8 || probes_.cols() == 0)
            return 0;
        const Floats readerPower = powerOfReaders(layer_, weights_);
        if (scalesWholeTensor(scheme))
            return roundingPowerOf(ranges_, Floats::Ones(readerPower.size()), recipe_) *
                   readerPower.sum() / signal_;
        const Index size = blockSizeOf(scheme);
        const Floats squaredSteps =
            symmetricGrid(probes_.transpose(), size, 127).scales.square().colwise().mean();
        double sum = 0;
        for (Index column = 0; column < readerPower.size(); ++column)
            sum += squaredSteps[column / size] / 12 * readerPower[column];
        return sum / signal_;
    }

    const Layer& layer_;
    const ModelIndex& index_;
    const Activations& activations_;
    const Recipe& recipe_;
    Matrix weights_;
    /// Of each column: the power of its input.
    Floats importance_;
    /// Both are of the samples that choose.
    ChannelRanges ranges_;
    Matrix probes_;
    double signal_ = 1;
    std::optional<ErrorFeedback> feedback_;
};

} // namespace

const ActivationScale* Activations::scaleOf(ValueId value) const
{
    const auto found = scales.find(chain.originOf(value));
    return found == scales.end() ? nullptr : &found->second;
}

std::vector<Rung> rungsOf(const Layer& layer, const ModelIndex& index,
                          const Calibration& calibration, const Activations& activations,
                          const Recipe& recipe)
{
    const LayerFitter fitter(layer, index, calibration, activations, recipe);
    std::vector<Rung> rungs;
    for (const Scheme scheme : recipe.schemesFor(layer)) {
        if (fitter.canTake(scheme))
            rungs.push_back(fitter.fit(scheme));
    }
    return rungs;
}

std::optional<Floats> integerBiasOf(const Layer& layer, const Node& reader, const ModelIndex& index)
{
    const ValueId value = reader.input(2);
    const auto bias =
        value && index.isStoredConstant(value) ? storedTensor(index, value) : std::nullopt;
    if (!bias || bias->sparse || bias->dims != std::vector<std::int64_t>{layer.rows()} ||
        !floatsOf(*bias).allFinite())
        return std::nullopt;
    return floatsOf(*bias);
}

} // namespace fixpoint
