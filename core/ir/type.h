#pragma once

#include "core/ir/dtype.h"
#include "core/ir/element.h"

#include <memory>

namespace fixpoint {

using Shape = std::vector<Dim>;

/// Ranks above this are refused; NumPy stops at the same number.
inline constexpr std::size_t maxRank = 64;

/// The integers first, first + step and so on, in row-major order.
struct Progression {
    Dim first;
    Dim step = 0;

    Dim at(Dim offset) const { return first + step * offset; }
    bool operator==(const Progression&) const = default;
};

/// What is declared or inferred about a value. Any part may be unknown.
struct Type {
    enum class Category : std::uint8_t { Unknown, Tensor, SparseTensor, Sequence, Map, Optional };

    Category category = Category::Unknown;
    /// Of a tensor's elements, or of a map's keys.
    DType dtype = DType::Unknown;
    /// Absent where the rank is unknown.
    std::optional<Shape> shape;
    /// Only with a shape of numbers, whose product is their count.
    std::optional<Contents> contents;
    /// In place of contents, for int64 elements whose count is a formula or too great.
    std::optional<Progression> progression;
    /// What a sequence, map or optional holds; for a sequence, what all its items have in common.
    std::shared_ptr<const Type> held;
    /// How many items a sequence has; for an optional, 0 or 1.
    Dim length;
    /// The type of each item of a sequence, where they are known one by one.
    std::vector<Type> items;

    static Type tensor(DType dtype, std::optional<Shape> shape = std::nullopt);
    /// A rank-1 tensor with these integers as its contents.
    static Type vector(DType dtype, std::span<const Dim> integers);
    static Type scalar(DType dtype, Element element);
    static Type sequence(Type item, Dim length = Dim::unknown());
    /// `items` must not be empty.
    static Type sequenceOf(std::vector<Type> items);
    static Type map(DType key, Type value);
    static Type optional(Type held, Dim length = Dim::unknown());

    bool isTensor() const { return category == Category::Tensor; }
    bool isContainer() const { return category >= Category::Sequence; }
    std::optional<std::size_t> rank() const
    {
        return shape ? std::optional(shape->size()) : std::nullopt;
    }
    /// The number of elements of a tensor.
    Dim elementCount() const;
    /// Whether the element type and every dimension are known.
    bool isComplete() const;
    /// What a container holds; unknown for other types.
    const Type& heldType() const;
    Type withoutContents() const;

    bool operator==(const Type& other) const;
    std::size_t hash() const;
};

/// What is true of a value that has either type.
Type join(const Type& a, const Type& b);

/// The type with `change` applied to each dimension, length and known integer.
Type mapDims(const Type& type, const std::function<Dim(Dim)>& change);

/// The dimensions as numbers, where all are.
std::optional<std::vector<std::int64_t>> numbersOf(std::span<const Dim> dims);

} // namespace fixpoint
