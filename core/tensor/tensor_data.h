#pragma once

#include "core/ir/tensor.h"

// The elements of stored tensors.

namespace fixpoint {

/// Nothing where a dimension is negative or the product overflows.
std::optional<std::uint64_t> elementCount(const Tensor& tensor);
/// How many bytes its elements take; nothing for strings too.
std::optional<std::uint64_t> rawSize(const Tensor& tensor);

/// Why the tensor cannot be used, where that shows without reading large data.
std::optional<std::string> faultOf(const Tensor& tensor);

/// The elements as little-endian bytes, however they are stored.
Result<std::string> rawData(const Tensor& tensor);
/// The same as a tensor, which reads nothing where they are stored so. Throws a Refusal.
Tensor withRawData(const Tensor& tensor);
/// For integers and bools. A uint64 keeps its bits.
Result<std::vector<std::int64_t>> integersOf(const Tensor& tensor);
/// For any real number type. A complex element gives two numbers.
Result<std::vector<double>> realsOf(const Tensor& tensor);
Result<std::vector<std::string>> stringsOf(const Tensor& tensor);

/// The type, with contents where the tensor is small enough for inference to follow them.
Type typeWithContents(const Tensor& tensor);

Tensor tensorOfRaw(DType dtype, std::vector<std::int64_t> dims, std::string bytes);
Tensor tensorOfIntegers(DType dtype, std::vector<std::int64_t> dims,
                        std::span<const std::int64_t> integers);
Tensor tensorOfReals(DType dtype, std::vector<std::int64_t> dims, std::span<const double> reals);
Tensor tensorOfStrings(std::vector<std::int64_t> dims, std::span<const std::string> strings);
/// The tensor that a type describes, where all its contents are numbers.
std::optional<Tensor> tensorOfContents(const Type& type);

} // namespace fixpoint
