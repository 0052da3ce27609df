#include "core/tensor/sparse_tensor.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::uint64_t mostSpelledOut = 1U << 20U;

std::size_t bytesPerElement(DType dtype)
{
    if (bitWidth(dtype) < 8)
        refuse("A sparse tensor of {} cannot be made from its elements", dtype);
    return static_cast<std::size_t>(bitWidth(dtype) / 8);
}

void checkPositions(const Tensor& values, const std::vector<std::int64_t>& dims,
                    std::span<const std::int64_t> positions)
{
    const std::uint64_t count = elementCount({.dims = dims}).value_or(0);
    if (dims.size() > maxRank || elementCount(values) != positions.size())
        refuse("The sparse tensor has {} for {}", counted(positions.size(), "position"),
               counted(elementCount(values).value_or(0), "value"));
    if (!positions.empty() &&
        (positions.front() < 0 || std::cmp_greater_equal(positions.back(), count) ||
         std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end()))
        refuse("The positions of a sparse tensor must rise, from 0 to below {}", count);
}

Result<Tensor> spelledOut(const Tensor& sparse)
{
    return attempt([&] {
        const std::uint64_t count =
            elementCount({.dims = sparse.sparse->dims}).value_or(UINT64_MAX);
        if (count > mostSpelledOut)
            refuse("The tensor is too large to spell out");
        const std::size_t width = bytesPerElement(sparse.dtype);
        const std::string values = orRefuse(rawData(sparse));
        std::string all(count * width, '\0');
        for (std::size_t value = 0; const std::int64_t position : orRefuse(positionsOf(sparse)))
            values.copy(&all[static_cast<std::size_t>(position) * width], width, width * value++);
        return tensorOfRaw(sparse.dtype, sparse.sparse->dims, std::move(all));
    });
}

} // namespace

Result<Tensor> sparseTensor(Tensor values, std::vector<std::int64_t> dims,
                            std::span<const std::int64_t> positions)
{
    return attempt([&] {
        checkPositions(values, dims, positions);
        values.sparse = std::make_shared<const SparseParts>(
            std::move(dims), tensorOfIntegers(DType::Int64, {std::ssize(positions)}, positions));
        return std::move(values);
    });
}

Result<std::vector<std::int64_t>> positionsOf(const Tensor& sparse)
{
    return attempt([&] {
        const auto& [dims, indices, otherFields] = *sparse.sparse;
        std::vector<std::int64_t> positions =
            indices ? orRefuse(integersOf(*indices)) : std::vector<std::int64_t>{};
        // A matrix of indices has a row of coordinates for each value.
        if (indices && indices->dims.size() == 2) {
            if (indices->dims[1] != std::ssize(dims) || dims.empty() ||
                !elementCount({.dims = dims}))
                refuse("The indices of the sparse tensor do not fit its shape");
            const std::vector<std::int64_t> coordinates = std::exchange(positions, {});
            for (std::size_t entry = 0; entry < coordinates.size(); ++entry) {
                const std::int64_t size = dims[entry % dims.size()];
                if (coordinates[entry] < 0 || coordinates[entry] >= size)
                    refuse("An index of the sparse tensor lies outside its shape");
                if (entry % dims.size() == 0)
                    positions.push_back(0);
                positions.back() = positions.back() * size + coordinates[entry];
            }
        }
        checkPositions(sparse, dims, positions);
        return positions;
    });
}

Result<Tensor> asSparse(const Tensor& dense)
{
    return attempt([&] {
        const std::size_t width = bytesPerElement(dense.dtype);
        const std::string all = orRefuse(rawData(dense));
        std::string values;
        std::vector<std::int64_t> positions;
        for (std::size_t position = 0; position < all.size() / width; ++position) {
            const std::string_view element = std::string_view(all).substr(position * width, width);
            if (element.find_first_not_of('\0') == std::string_view::npos)
                continue;
            values += element;
            positions.push_back(static_cast<std::int64_t>(position));
        }
        return orRefuse(
            sparseTensor(tensorOfRaw(dense.dtype, {std::ssize(positions)}, std::move(values)),
                         dense.dims, positions));
    });
}

Tensor elementsOf(const Tensor& tensor)
{
    Tensor stored = tensor;
    stored.sparse.reset();
    return tensor.sparse ? spelledOut(tensor).value_or(stored) : stored;
}

Result<Tensor> withElements(const Tensor& tensor, Tensor elements)
{
    elements.name = tensor.name;
    if (!tensor.sparse)
        return elements;
    if (elements.dims == tensor.dims && !spelledOut(tensor))
        return positionsOf(tensor).and_then([&](const auto& positions) {
            return sparseTensor(elements, tensor.sparse->dims, positions);
        });
    return asSparse(elements).transform([&](Tensor sparse) {
        sparse.name = tensor.name;
        return sparse;
    });
}

} // namespace fixpoint
