#include "core/edit/moved_attributes.h"

#include "core/infer/types/rerun.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

bool correspond(std::string_view attribute, std::string_view input)
{
    return attribute == lowerCase(input) || (attribute == "value" && input == "constant_value");
}

/// Asks the operator's rule, with all else unknown.
bool takesRank(const Operator& op, std::size_t input, std::size_t rank)
{
    const Type unknown;
    const Type given = Type::tensor(DType::Unknown, Shape(rank, 1));
    std::vector<const Type*> inputs(std::max(leastCount(op.signature->inputs), input + 1),
                                    &unknown);
    inputs[input] = &given;
    const Node node{.outputs = std::vector(leastCount(op.signature->outputs), ValueId{0})};
    return !rerun(op, node, inputs).fault;
}

} // namespace

std::optional<std::size_t> inputForAttribute(const Signature& signature, std::string_view name)
{
    for (std::size_t input = 1; input < signature.inputs.size(); ++input) {
        if (correspond(name, signature.inputs[input].name) && !signature.attribute(name))
            return input;
    }
    return std::nullopt;
}

const AttributeSpec* attributeForInput(const Signature& signature, const Formal& input)
{
    const auto found = std::ranges::find_if(signature.attributes, [&](const AttributeSpec& spec) {
        return correspond(spec.name, input.name);
    });
    return found == signature.attributes.end() ? nullptr : &*found;
}

std::optional<Tensor> attributeAsInput(const Attribute& attribute, const Operator& op,
                                       std::size_t input, DType dataType)
{
    const Signature& signature = *op.signature;
    std::optional<Tensor> tensor = attributeAsTensor(attribute);
    if (!tensor)
        return std::nullopt;
    if (tensor->dims.empty() && !takesRank(op, input, 0) && takesRank(op, input, 1))
        tensor->dims = {1};
    if (signature.inputs[input].typeVariable != signature.inputs[0].typeVariable ||
        dataType == DType::Unknown)
        return tensor;
    const Result<Tensor> cast = castTensor(*tensor, dataType);
    return cast ? std::optional(*cast) : std::nullopt;
}

std::optional<Attribute> inputAsAttribute(const Tensor& tensor, const AttributeSpec& spec)
{
    const auto integers = integersOf(tensor);
    const auto reals = realsOf(tensor);
    if (spec.type == AttributeType::Ints && integers)
        return Attribute::of(spec.name, *integers);
    if (spec.type == AttributeType::Int && integers && integers->size() == 1)
        return Attribute::of(spec.name, integers->front());
    const auto isKept = [](double real) {
        return static_cast<float>(real) == real || std::isnan(real);
    };
    if (!reals || !std::ranges::all_of(*reals, isKept))
        return std::nullopt;
    if (spec.type == AttributeType::Floats)
        return Attribute::of(spec.name, std::vector<float>(reals->begin(), reals->end()));
    if (spec.type == AttributeType::Float && reals->size() == 1)
        return Attribute::of(spec.name, static_cast<float>(reals->front()));
    return std::nullopt;
}

} // namespace fixpoint
