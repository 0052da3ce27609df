#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/simplify/patterns.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fixpoint {
namespace {

/// Weights that look alike and are not equal are rare, and each costs a comparison.
constexpr std::size_t mostLookalikes = 8;

/// Equal for equal tensors, and for a matrix and its transpose. It reads only a few elements.
std::string likenessOf(const Tensor& tensor)
{
    constexpr std::uint64_t samples = 4;
    std::vector<std::int64_t> dims = tensor.dims;
    std::uint64_t length = elementCount(tensor).value();
    std::uint64_t stride = 1;
    if (dims.size() == 2) {
        stride = static_cast<std::uint64_t>(dims[1]) + 1;
        std::ranges::sort(dims);
        length = static_cast<std::uint64_t>(dims[0]);
    }
    std::string likeness = fmt::format("{}{}", tensor.dtype, dims);
    for (std::uint64_t sample = 1; sample <= samples; ++sample) {
        const std::uint64_t place = (length - 1) * sample / samples * stride;
        likeness += fmt::format("{}", realsOf(tensor, place, 1).value_or(std::vector<double>{}));
    }
    return likeness;
}

bool isTransposeOf(const Tensor& turned, const Tensor& matrix)
{
    if (matrix.dims.size() != 2 || turned.dims != std::vector{matrix.dims[1], matrix.dims[0]} ||
        bitWidth(matrix.dtype) < 8)
        return false;
    const Result<std::string> byColumn = rawData(turned);
    const Result<std::string> byRow = rawData(matrix);
    if (!byColumn || !byRow)
        return false;
    const auto rows = static_cast<std::size_t>(matrix.dims[0]);
    const auto columns = static_cast<std::size_t>(matrix.dims[1]);
    const std::size_t width = byRow->size() / (rows * columns);
    const auto elementOf = [&](std::string_view bytes, std::size_t place) {
        return bytes.substr(place * width, width);
    };
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            if (elementOf(*byRow, row * columns + column) !=
                elementOf(*byColumn, column * rows + row))
                return false;
        }
    }
    return true;
}

class WeightMerger {
public:
    bool operator()(Rewriter& rewriter, NodeId id)
    {
        bool merged = false;
        for (const ValueId input : std::vector(rewriter.node(id).inputs)) {
            if (input && !rewriter.producer(input) && seen_.insert(input).second)
                merged = merge(rewriter, id, input) || merged;
        }
        return merged;
    }

private:
    bool merge(Rewriter& rewriter, NodeId reader, ValueId value)
    {
        const std::optional<Tensor> tensor = rewriter.constant(value);
        if (!tensor || tensor->sparse || !rawSize(*tensor) || faultOf(*tensor) ||
            rawSize(*tensor) <= largestSmallConstant)
            return false;
        const GraphId graph = rewriter.model().values[value].graph;
        std::vector<ValueId>& lookalikes = earlier_[graph][likenessOf(*tensor)];
        std::erase_if(lookalikes, [&](ValueId each) { return !rewriter.isNeeded(each); });
        // Runtimes fold a Transpose of weights when they load them.
        const bool mayTurn = rewriter.node(reader).is("MatMul") && rewriter.hasOneReader(value);
        for (const ValueId earlier : lookalikes) {
            const Tensor other = rewriter.constant(earlier).value();
            if (sameTensor(*tensor, other)) {
                rewriter.replaceUses(value, earlier);
                return true;
            }
            if (mayTurn && isTransposeOf(*tensor, other)) {
                rewriter.replaceUses(value, rewriter.add([&](Draft& draft) {
                    return draft.addOperation(graph, "Transpose", {earlier});
                }));
                return true;
            }
        }
        if (lookalikes.size() < mostLookalikes)
            lookalikes.push_back(value);
        return false;
    }

    std::unordered_set<ValueId> seen_;
    std::map<GraphId, TextMap<std::vector<ValueId>>> earlier_;
};

} // namespace

Pattern mergeEqualWeights()
{
    return {"merge weights", "shares weights, or their transpose, with an earlier node",
            WeightMerger()};
}

} // namespace fixpoint
