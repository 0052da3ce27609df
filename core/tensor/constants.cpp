#include "core/tensor/constants.h"

#include "core/support/overloaded.h"
#include "core/tensor/float_blocks.h"
#include "core/tensor/tensor_data.h"

#include <cmath>

namespace fixpoint {

std::optional<Tensor> storedTensor(const ModelIndex& index, ValueId value)
{
    if (const Tensor* tensor = index.initializerOf(value))
        return *tensor;
    const NodeId producer = index.definition(value).producer;
    return producer ? constantOf(index.model().nodes[producer]) : std::nullopt;
}

std::optional<Tensor> constantOf(const Node& node)
{
    const bool holdsOne = NodePorts::Traits::of(node).isConstant && node.attributes.size() == 1;
    return holdsOne ? attributeAsTensor(node.attributes[0]) : std::nullopt;
}

Attribute constantAttribute(Tensor tensor)
{
    const char* name = tensor.sparse ? "sparse_value" : "value";
    return Attribute::of(name, Shared(std::move(tensor)));
}

std::optional<Tensor> attributeAsTensor(const Attribute& attribute)
{
    using Maybe = std::optional<Tensor>;
    return std::visit(
        Overloaded{
            [](const Shared<Tensor>& tensor) -> Maybe { return *tensor; },
            [](float real) -> Maybe {
                return tensorOfReals(DType::Float32, {}, std::array{double{real}});
            },
            [](std::int64_t integer) -> Maybe {
                return tensorOfIntegers(DType::Int64, {}, std::array{integer});
            },
            [](const std::string& text) -> Maybe { return tensorOfStrings({}, std::array{text}); },
            [](const std::vector<float>& reals) -> Maybe {
                return tensorOfReals(DType::Float32, {std::ssize(reals)},
                                     std::vector<double>(reals.begin(), reals.end()));
            },
            [](const std::vector<std::int64_t>& integers) -> Maybe {
                return tensorOfIntegers(DType::Int64, {std::ssize(integers)}, integers);
            },
            [](const std::vector<std::string>& texts) -> Maybe {
                return tensorOfStrings({std::ssize(texts)}, texts);
            },
            [](const auto&) -> Maybe { return std::nullopt; },
        },
        attribute.value);
}

Result<Tensor> castTensor(const Tensor& tensor, DType dtype)
{
    constexpr double largestHalf = 65504;
    constexpr double smallestHalf = 0x1p-24;
    if (tensor.dtype == dtype)
        return tensor;
    return attempt([&] {
        if (tensor.sparse || dtype == DType::String)
            throw Refusal{"Only dense tensors of numbers can be converted"};
        if (tensor.dtype == DType::Float32 && dtype == DType::Float16)
            return asFloat16(tensor);
        if (!isFloat(tensor.dtype) && !isFloat(dtype))
            return tensorOfIntegers(dtype, tensor.dims, orRefuse(integersOf(tensor)));
        std::vector<double> reals = orRefuse(realsOf(tensor));
        for (double& real : reals) {
            if (dtype == DType::Float16 && std::isfinite(real) && real != 0)
                real = std::copysign(std::clamp(std::abs(real), smallestHalf, largestHalf), real);
        }
        return tensorOfReals(dtype, tensor.dims, reals);
    });
}

} // namespace fixpoint
