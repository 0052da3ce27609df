#include "core/tensor/tensor_parts.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::int64_t mostElements = 1 << 25;

/// One axis of a result, and how it runs through the source.
struct Walk {
    std::int64_t count = 0;
    std::int64_t stride = 1;
};

std::vector<Walk> walksOf(const Tensor& tensor)
{
    std::vector<Walk> walks(tensor.dims.size());
    for (std::int64_t stride = 1;
         const auto [walk, dim] : std::views::zip(walks, tensor.dims) | std::views::reverse)
        walk = {dim, std::exchange(stride, stride * dim)};
    return walks;
}

/// `read` appends the elements of one walk along the last axis.
Tensor gathered(std::span<const Walk> walks, std::int64_t first,
                const std::function<void(std::int64_t, Walk, std::vector<double>&)>& read)
{
    std::vector<double> reals;
    const auto visit = [&](this const auto& self, std::size_t axis, std::int64_t offset) -> void {
        if (axis + 1 >= walks.size())
            return read(offset, walks.empty() ? Walk{1} : walks.back(), reals);
        for (std::int64_t step = 0; step < walks[axis].count; ++step)
            self(axis + 1, offset + step * walks[axis].stride);
    };
    visit(0, first);
    return tensorOfReals(DType::Float64,
                         {std::from_range, walks | std::views::transform(&Walk::count)}, reals);
}

std::int64_t positionOn(std::int64_t length, std::string_view text, std::int64_t fallback)
{
    std::int64_t number = fallback;
    if (!trimmed(text).empty() && !absl::SimpleAtoi(text, &number))
        refuse("{} is not a whole number", inQuotes(trimmed(text)));
    return number < 0 ? number + length : number;
}

} // namespace

Result<Tensor> sliceOf(const Tensor& tensor, std::string_view slice)
{
    return attempt([&] {
        const std::vector<std::string_view> parts =
            absl::StrSplit(slice, absl::ByAnyChar(",[]"), absl::SkipWhitespace());
        if (parts.size() > tensor.dims.size())
            refuse("The slice has more axes than the tensor's {}", tensor.dims.size());
        std::vector<Walk> walks;
        std::int64_t first = 0;
        std::int64_t count = 1;
        for (std::size_t axis = 0; const auto [length, stride] : walksOf(tensor)) {
            const std::string_view part = axis < parts.size() ? parts[axis] : ":";
            const std::size_t colon = part.find(':');
            const std::int64_t start = positionOn(length, part.substr(0, colon), 0);
            if (colon == std::string_view::npos && (start < 0 || start >= length))
                refuse("Axis {} has {} elements, so it has no {}", axis, length, trimmed(part));
            const std::int64_t from = std::clamp<std::int64_t>(start, 0, length);
            first += from * stride;
            if (colon != std::string_view::npos) {
                const std::int64_t end = positionOn(length, part.substr(colon + 1), length);
                count *= walks.emplace_back(std::clamp(end, from, length) - from, stride).count;
            }
            ++axis;
        }
        if (count > mostElements)
            refuse("That has more than {} elements; give a slice of it", mostElements);
        const Tensor raw = tensor.encoding == Tensor::Encoding::Raw
                               ? tensor
                               : tensorOfRaw(tensor.dtype, tensor.dims, orRefuse(rawData(tensor)));
        return gathered(walks, first, [&](std::int64_t offset, Walk walk, auto& reals) {
            // A column spans the whole tensor, so it is read in blocks.
            constexpr std::int64_t blockElements = 1 << 14;
            const std::int64_t stride = std::max<std::int64_t>(walk.stride, 1);
            const std::int64_t perBlock = std::max<std::int64_t>(blockElements / stride, 1);
            for (std::int64_t done = 0; done < walk.count; done += perBlock) {
                const auto start = static_cast<std::uint64_t>(offset + done * stride);
                const std::int64_t taken = std::min(perBlock, walk.count - done);
                const auto span = static_cast<std::uint64_t>((taken - 1) * stride + 1);
                reals.append_range(orRefuse(realsOf(raw, start, span)) |
                                   std::views::stride(stride));
            }
        });
    });
}

Result<Tensor> transposed(const Tensor& tensor, std::span<const std::size_t> perm)
{
    return realsOf(tensor).transform([&](const std::vector<double>& source) {
        const std::vector<Walk> own = walksOf(tensor);
        std::vector<Walk> walks;
        for (const std::size_t axis : perm)
            walks.push_back(own[axis]);
        return gathered(walks, 0, [&](std::int64_t offset, Walk walk, auto& reals) {
            for (std::int64_t step = 0; step < walk.count; ++step)
                reals.push_back(source[static_cast<std::size_t>(offset + step * walk.stride)]);
        });
    });
}

Result<Tensor> subtracted(const Tensor& a, const Tensor& b)
{
    return attempt([&] {
        if (elementCount(a) != elementCount(b))
            refuse("{} and {} differ in size", a.type().elementCount(), b.type().elementCount());
        std::vector<double> reals = orRefuse(realsOf(a));
        std::ranges::transform(reals, orRefuse(realsOf(b)), reals.begin(), std::minus{});
        return tensorOfReals(DType::Float64, a.dims, reals);
    });
}

} // namespace fixpoint
