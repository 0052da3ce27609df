#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace fixpoint {

/// An element type, numbered as TensorProto.DataType is. A newer file may hold other numbers.
enum class DType : std::int32_t {
    Unknown,
    Float32,
    UInt8,
    Int8,
    UInt16,
    Int16,
    Int32,
    Int64,
    String,
    Bool,
    Float16,
    Float64,
    UInt32,
    UInt64,
    Complex64,
    Complex128,
    BFloat16,
    Float8E4M3FN,
    Float8E4M3FNUZ,
    Float8E5M2,
    Float8E5M2FNUZ,
    UInt4,
    Int4,
    Float4E2M1,
    Float8E8M0,
    UInt2,
    Int2,
    Float6E2M3,
    Float6E3M2,
};

/// Every element type but Unknown.
std::span<const DType> allDTypes();
bool isValid(DType dtype);
/// The type with this TensorProto.DataType number, or Unknown.
DType dtypeFromNumber(std::int64_t number);

/// NumPy's name: "float32".
std::string_view toString(DType dtype);
/// For labels: "f32".
std::string_view shortName(DType dtype);
/// Accepts NumPy's, ONNX's and the short name.
std::optional<DType> parseDType(std::string_view name);

/// The bits of one element; 0 for strings.
int bitWidth(DType dtype);
bool isInteger(DType dtype);
bool isUnsigned(DType dtype);
bool isFloat(DType dtype);

inline std::string_view format_as(DType dtype)
{
    return toString(dtype);
}

} // namespace fixpoint
