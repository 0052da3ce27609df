#include "core/ops/later_schemas.h"

#include "core/ops/families/vendor/definition.h"

#include <algorithm>

namespace fixpoint {
namespace {

using Revision = std::function<void(Signature&)>;
using DTypes = std::vector<DType>;

void forFormalsOf(Signature& signature, std::string_view variable,
                  const std::function<void(Formal&)>& change)
{
    for (std::vector<Formal>* formals : {&signature.inputs, &signature.outputs}) {
        for (Formal& formal : *formals) {
            if (formal.typeVariable == variable)
                change(formal);
        }
    }
}

/// The same kind of container, or a tensor, for other elements.
Type withElements(Type type, DType dtype)
{
    if (type.held)
        type.held = std::make_shared<const Type>(withElements(*type.held, dtype));
    else
        type.dtype = dtype;
    return type;
}

/// Gives the type variables these element types too, in each container that they allow.
Revision allows(std::vector<std::string_view> variables, DTypes dtypes)
{
    const auto widen = [dtypes = std::move(dtypes)](Formal& formal) {
        for (const Type& model : std::vector(formal.allowed)) {
            for (const DType dtype : dtypes) {
                if (Type type = withElements(model, dtype);
                    !std::ranges::contains(formal.allowed, type))
                    formal.allowed.push_back(std::move(type));
            }
        }
    };
    return [variables = std::move(variables), widen](Signature& signature) {
        for (const std::string_view variable : variables)
            forFormalsOf(signature, variable, widen);
    };
}

void forbidIntegers(Signature& signature)
{
    forFormalsOf(signature, "T", [](Formal& formal) {
        std::erase_if(formal.allowed, [](const Type& type) { return isInteger(type.dtype); });
    });
}

void allowNarrowIndices(Signature& signature)
{
    signature.inputs.at(1).allowed.push_back(Type::tensor(DType::Int32));
}

void keepForm(Signature& /*signature*/) {}

/// Appends outputs and attributes, in the form that `parseSignature` reads.
Revision gains(std::string_view additions)
{
    return [additions](Signature& signature) {
        const Signature added = parseSignature(additions);
        signature.outputs.append_range(added.outputs);
        signature.attributes.append_range(added.attributes);
        std::ranges::sort(signature.attributes, {}, &AttributeSpec::name);
    };
}

/// A new operator. F is a float of 16 bits or more, Index an index, and Word holds packed codes.
LaterSchema introduced(int since, std::string_view form, std::string_view doc)
{
    const auto define = [form, doc](Signature& signature) {
        using enum DType;
        signature = parseSignature(form);
        signature.listsAllAttributes = true;
        signature.doc = doc;
        const auto confine = [&](std::string_view variable, const DTypes& dtypes) {
            forFormalsOf(signature, variable, [&](Formal& formal) {
                std::erase_if(formal.allowed, [&](const Type& type) {
                    return !std::ranges::contains(dtypes, type.dtype);
                });
            });
        };
        confine("F", {Float16, BFloat16, Float32, Float64});
        confine("Index", {Int32, Int64});
        confine("Word", {UInt8, UInt32});
    };
    return {{"", form.substr(0, form.find('(')), since}, define};
}

LaterSchema revised(int since, std::string_view name, Revision revise)
{
    return {{"", name, since}, std::move(revise)};
}

} // namespace

std::vector<LaterSchema> laterSchemas()
{
    using enum DType;
    const DTypes sixBits{Float6E2M3, Float6E3M2};
    const DTypes all(std::from_range, allDTypes());
    return {
        revised(28, "BitShift", allows({"T"}, {Int8, Int16, Int32, Int64})),
        revised(28, "Cast", allows({"T1", "T2"}, sixBits)),
        revised(28, "Celu", allows({"T"}, {Float16, BFloat16, Float64})),
        revised(28, "Compress", allows({"T"}, {BFloat16})),
        revised(28, "DepthToSpace", keepForm),
        revised(28, "DequantizeLinear", allows({"T1"}, sixBits)),
        revised(28, "Einsum", allows({"T"}, {BFloat16})),
        revised(28, "Mod", keepForm),
        revised(28, "OneHot", allows({"T3"}, {BFloat16})),
        revised(28, "Optional", allows({"V", "O"}, all)),
        revised(28, "OptionalGetElement", allows({"V", "O"}, all)),
        revised(28, "OptionalHasElement", allows({"O"}, all)),
        revised(28, "QuantizeLinear", allows({"T3"}, sixBits)),
        revised(28, "ReduceLogSum", forbidIntegers),
        revised(28, "ReduceLogSumExp", forbidIntegers),
        revised(28, "ReverseSequence", allows({"T"}, {BFloat16})),
        revised(28, "SpaceToDepth", gains("() -> () mode:string=DCR")),
        revised(28, "Unique", allows({"T"}, {BFloat16})),
        introduced(28, "SwiGLU(A:F B:F) -> (Y:F) alpha:float=1",
                   "Swish of A, times B. Both have one shape."),

        revised(29, "CausalConvWithState", gains("() -> () dilation:int=1")),
        revised(29, "GatherND", allowNarrowIndices),
        revised(29, "Gemm", keepForm),
        revised(29, "HammingWindow", gains("() -> () alpha:float=0.54 beta:float=0.46")),
        revised(29, "LinearAttention", gains("() -> (states:S?) v_num_heads:int=0")),
        revised(29, "MeanVarianceNormalization", gains("() -> () epsilon:float=1e-9")),
        revised(29, "ScatterElements", keepForm),
        revised(29, "ScatterND", allowNarrowIndices),
        introduced(29,
                   "DequantizePacked(x:uint8) -> (y:F) format:string! shape:ints! "
                   "output_dtype:int=1",
                   "Decodes the bytes of a tensor in one of GGUF's block formats."),
        introduced(29, "Expm1(input:F) -> (output:F)",
                   "exp(x) - 1, without losing the digits of a small x."),
        introduced(29, "GeGLU(A:F B:F) -> (Y:F) approximate:string=none",
                   "Gelu of A, times B. Both have one shape."),
        introduced(29,
                   "GroupedMatMul(input:F weights:F group_indices:Index bias:F?) -> (output:F) "
                   "transB:int=0",
                   "Multiplies each row by the matrices that its indices pick from the weights."),
        introduced(29, "Log1p(input:F) -> (output:F)",
                   "log(1 + x), without losing the digits of a small x."),
        introduced(29, "LogCumSumExp(X:F) -> (Y:F) axis:int=0",
                   "The logarithm of the running sum of exp(X) along an axis."),
        introduced(29,
                   "Pack(X:uint8) -> (Y:Word) axis:int=-1 bits:int radix:int group_size:int "
                   "output_type:int=2",
                   "Packs small codes into words along an axis."),
        introduced(29,
                   "Unpack(X:Word count:int64) -> (Y:uint8) axis:int=-1 bits:int radix:int "
                   "group_size:int",
                   "Takes that many codes out of the words along an axis."),
    };
}

} // namespace fixpoint
