#include "core/ir/dtype.h"

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

enum class Class { Other, Signed, Unsigned, Float };

struct DTypeFacts {
    std::string_view name;
    std::string_view shortName;
    std::string_view onnxName;
    int bits;
    Class numberClass;
};

constexpr auto table = std::to_array<DTypeFacts>({
    {"unknown", "?", "undefined", 0, Class::Other},
    {"float32", "f32", "float", 32, Class::Float},
    {"uint8", "u8", "uint8", 8, Class::Unsigned},
    {"int8", "i8", "int8", 8, Class::Signed},
    {"uint16", "u16", "uint16", 16, Class::Unsigned},
    {"int16", "i16", "int16", 16, Class::Signed},
    {"int32", "i32", "int32", 32, Class::Signed},
    {"int64", "i64", "int64", 64, Class::Signed},
    {"string", "str", "string", 0, Class::Other},
    {"bool", "bool", "bool", 8, Class::Other},
    {"float16", "f16", "float16", 16, Class::Float},
    {"float64", "f64", "double", 64, Class::Float},
    {"uint32", "u32", "uint32", 32, Class::Unsigned},
    {"uint64", "u64", "uint64", 64, Class::Unsigned},
    {"complex64", "c64", "complex64", 64, Class::Other},
    {"complex128", "c128", "complex128", 128, Class::Other},
    {"bfloat16", "bf16", "bfloat16", 16, Class::Float},
    {"float8_e4m3fn", "f8e4m3fn", "float8e4m3fn", 8, Class::Float},
    {"float8_e4m3fnuz", "f8e4m3fnuz", "float8e4m3fnuz", 8, Class::Float},
    {"float8_e5m2", "f8e5m2", "float8e5m2", 8, Class::Float},
    {"float8_e5m2fnuz", "f8e5m2fnuz", "float8e5m2fnuz", 8, Class::Float},
    {"uint4", "u4", "uint4", 4, Class::Unsigned},
    {"int4", "i4", "int4", 4, Class::Signed},
    {"float4_e2m1fn", "f4e2m1", "float4e2m1", 4, Class::Float},
    {"float8_e8m0fnu", "f8e8m0", "float8e8m0", 8, Class::Float},
    {"uint2", "u2", "uint2", 2, Class::Unsigned},
    {"int2", "i2", "int2", 2, Class::Signed},
    {"float6_e2m3fn", "f6e2m3", "float6e2m3", 6, Class::Float},
    {"float6_e3m2fn", "f6e3m2", "float6e3m2", 6, Class::Float},
});

const DTypeFacts& traits(DType dtype)
{
    return table[isValid(dtype) ? static_cast<std::size_t>(dtype) : 0];
}

} // namespace

std::span<const DType> allDTypes()
{
    static constexpr auto all = [] {
        std::array<DType, table.size() - 1> dtypes{};
        std::ranges::generate(dtypes, [number = 0]() mutable { return DType{++number}; });
        return dtypes;
    }();
    return all;
}

bool isValid(DType dtype)
{
    return dtype > DType::Unknown && static_cast<std::size_t>(dtype) < table.size();
}

DType dtypeFromNumber(std::int64_t number)
{
    return static_cast<std::size_t>(number) < table.size() ? static_cast<DType>(number)
                                                           : DType::Unknown;
}

std::string_view toString(DType dtype)
{
    return traits(dtype).name;
}

std::string_view shortName(DType dtype)
{
    return traits(dtype).shortName;
}

std::optional<DType> parseDType(std::string_view name)
{
    for (const DType dtype : allDTypes()) {
        const DTypeFacts& row = traits(dtype);
        if (name == row.name || name == row.shortName || name == row.onnxName)
            return dtype;
    }
    return std::nullopt;
}

int bitWidth(DType dtype)
{
    return traits(dtype).bits;
}

bool isInteger(DType dtype)
{
    return traits(dtype).numberClass == Class::Signed || isUnsigned(dtype);
}

bool isUnsigned(DType dtype)
{
    return traits(dtype).numberClass == Class::Unsigned;
}

bool isFloat(DType dtype)
{
    return traits(dtype).numberClass == Class::Float;
}

} // namespace fixpoint
