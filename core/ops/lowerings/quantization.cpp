#include "core/ops/lowerings/term.h"

namespace fixpoint::lowerings {
namespace {

/// A scale or a zero point, so that it broadcasts along that axis of the data.
Term spreadAlong(OpsetStep& node, Term parameter, Term data, std::int64_t axis)
{
    if (const std::int64_t block = node.integer("block_size"); block > 0)
        return parameter.gathered(axis, data.places(axis) / static_cast<double>(block));
    if (product(parameter.shape()) == 1)
        return parameter.reshaped({});
    if (parameter.rank() != 1)
        refuse("its scale or zero point has several axes");
    return parameter.unsqueezed(integersFrom(1, data.rank() - data.axisOf(axis)));
}

/// An input in that type, less its zero point.
Term centredInput(OpsetStep& node, std::size_t data, std::size_t zero, std::int64_t axis,
                  DType dtype)
{
    const Term numbers = input(node, data).as(dtype);
    return node.input(zero)
               ? numbers - spreadAlong(node, input(node, zero).as(dtype), numbers, axis)
               : numbers;
}

/// For an input that its scale and its zero point follow.
Term dequantisedInput(OpsetStep& node, std::size_t data, std::int64_t axis)
{
    std::vector<ValueId> parameters{input(node, data + 1).as(DType::Float32)};
    if (node.input(data + 2))
        parameters.push_back(node.input(data + 2));
    return input(node, data)
        .into("DequantizeLinear", parameters, {{"axis", input(node, data).axisOf(axis)}});
}

Term quantisedBy(OpsetStep& node, Term x, std::size_t scale)
{
    const ValueId zero = node.input(scale + 1) ? node.input(scale + 1)
                                               : node.scalar(0, Term(node, node.output(0)).dtype());
    return x.into("QuantizeLinear", {input(node, scale).as(DType::Float32), zero});
}

void dequantizeAsProduct(OpsetStep& node)
{
    const std::int64_t axis = node.has("axis") ? node.integer("axis") : 1;
    const Term steps = centredInput(node, 0, 2, axis, DType::Float32);
    const Term scale = spreadAlong(node, input(node, 1).as(DType::Float32), steps, axis);
    node.replaceBy({(steps * scale).as(Term(node, node.output(0)).dtype())});
}

void quantizeByRounding(OpsetStep& node)
{
    const DType stored = Term(node, node.output(0)).dtype();
    if (!isInteger(stored) || bitWidth(stored) > 16)
        refuse("its other form does not serve for {}", stored);
    const std::int64_t axis = node.has("axis") ? node.integer("axis") : 1;
    const Term x = input(node, 0).as(DType::Float32);
    Term steps = (x / spreadAlong(node, input(node, 1).as(DType::Float32), x, axis)).into("Round");
    if (node.input(2))
        steps = steps + spreadAlong(node, input(node, 2).as(DType::Float32), x, axis);
    const double count = std::exp2(bitWidth(stored));
    const double least = isUnsigned(stored) ? 0 : -count / 2;
    node.replaceBy({steps.into("Clip", {x.number(least), x.number(least + count - 1)}).as(stored)});
}

/// The elements, the scale and the zero point, as DynamicQuantizeLinear gives them.
std::array<Term, 3> dynamicallyQuantised(Term x)
{
    constexpr double steps = 255;
    const Term zero = x.number(0);
    const Term low = x.into("ReduceMin", {}, {{"keepdims", 0}}).into("Min", {zero});
    const Term high = x.into("ReduceMax", {}, {{"keepdims", 0}}).into("Max", {zero});
    // As in ONNX Runtime, data that is all 0 gets the scale 1.
    const Term scale = where(high > low, (high - low) / steps, x.number(1));
    const Term zeroPoint = (-low).into("QuantizeLinear", {scale});
    return {x.into("QuantizeLinear", {scale, zeroPoint}), scale, zeroPoint};
}

void dynamicQuantize(OpsetStep& node)
{
    const auto [elements, scale, zeroPoint] = dynamicallyQuantised(input(node, 0));
    node.replaceBy({elements, scale, zeroPoint});
}

void matMulInteger(OpsetStep& node)
{
    node.replaceBy({centredInput(node, 0, 2, -2, DType::Int32)
                        .into("MatMul", {centredInput(node, 1, 3, -1, DType::Int32)})});
}

void matMulIntegerToFloat(OpsetStep& node)
{
    const Term sums = centredInput(node, 0, 4, -2, DType::Int32)
                          .into("MatMul", {centredInput(node, 1, 5, -1, DType::Int32)});
    if (product(input(node, 2).shape()) != 1)
        refuse("its first factor has several scales");
    node.replaceBy(
        {plusInput(node, sums.as(input(node, 2).dtype()) * (input(node, 2) * input(node, 3)), 6)});
}

void dynamicQuantizeMatMul(OpsetStep& node)
{
    const auto [elements, scale, zeroPoint] = dynamicallyQuantised(input(node, 0));
    const Term centred = elements.as(DType::Int32) - zeroPoint.as(DType::Int32);
    const Term sums = centred.into("MatMul", {centredInput(node, 1, 3, -1, DType::Int32)});
    node.replaceBy({plusInput(node, sums.as(DType::Float32) * (scale * input(node, 2)), 4)});
}

void convInteger(OpsetStep& node)
{
    const Term weights = centredInput(node, 1, 3, 0, DType::Float32);
    node.replaceBy({centredInput(node, 0, 2, 1, DType::Float32)
                        .into("Conv", {weights}, windowOf(node))
                        .as(DType::Int32)});
}

void quantisedConv(OpsetStep& node)
{
    enum Input : std::size_t { Data = 0, Weights = 3, Scale = 6, Bias = 8 };
    std::vector<ValueId> weights{dequantisedInput(node, Weights, 0)};
    if (node.input(Bias))
        weights.push_back(input(node, Bias).as(DType::Float32) *
                          (input(node, Data + 1) * input(node, Weights + 1)));
    node.replaceBy({quantisedBy(
        node, dequantisedInput(node, Data, 1).into("Conv", weights, windowOf(node)), Scale)});
}

/// "Add" for "QLinearAdd".
std::string unquantisedName(const OpsetStep& node)
{
    return node.signature().name.substr(std::string_view("QLinear").size());
}

void quantisedPair(OpsetStep& node)
{
    enum Input : std::size_t { First = 0, Second = 3, Scale = 6 };
    if (product(input(node, First + 1).shape()) != 1)
        refuse("its first operand has several scales");
    const Term result = dequantisedInput(node, First, -1)
                            .into(unquantisedName(node), {dequantisedInput(node, Second, -1)});
    node.replaceBy({quantisedBy(node, result, Scale)});
}

void quantisedFunction(OpsetStep& node)
{
    refuseAttributes(node, {"channels_last"});
    OpsetStep::Attributes attributes;
    if (node.has("alpha"))
        attributes.emplace_back("alpha", node.real("alpha"));
    node.replaceBy({quantisedBy(
        node, dequantisedInput(node, 0, -1).into(unquantisedName(node), {}, attributes), 3)});
}

/// Bytes of [rows, n] as int32 of [rows, n * 8 / bits], the low bits first.
Term unpacked(Term bytes, std::int64_t bits)
{
    const Term whole = bytes.as(DType::Int32).unsqueezed({2});
    std::vector<Term> parts;
    for (std::int64_t shift = 0; shift < 8; shift += bits)
        parts.push_back((whole / std::exp2(shift)).into("Mod", {whole.number(std::exp2(bits))}));
    return concat(parts, 2).reshaped({bytes.dim(0), bytes.dim(1) * std::ssize(parts)});
}

void matMulNBits(OpsetStep& node)
{
    enum Input : std::size_t { Data, Packed, Scales, ZeroPoints, Groups, Bias, Later };
    refuseInputsFrom(node, Later);
    refuseAttributes(node, {"weight_prepacked"});
    const std::int64_t bits = node.integer("bits");
    if (node.input(Groups) || input(node, Packed).dtype() != DType::UInt8 || bits < 1 ||
        8 % bits != 0)
        refuse("its weights are packed in an unusual way");
    const std::int64_t columns = node.integer("N");
    const std::int64_t block = node.integer("block_size");
    const std::int64_t blocks = input(node, Packed).size(1);
    const auto byColumn = [&](Term value) {
        return value.reshaped({columns, product(value.shape()) / columns});
    };
    const auto byBlock = [&](Term value, std::int64_t width) {
        return value.as(DType::Float32).reshaped({columns, blocks, width});
    };
    const Term levels = byBlock(unpacked(byColumn(input(node, Packed)), bits), block);
    Term zero = levels.number(std::exp2(bits - 1));
    if (node.input(ZeroPoints)) {
        const Term given = byColumn(input(node, ZeroPoints));
        zero =
            byBlock(isFloat(given.dtype()) ? given : unpacked(given, bits).sliced(1, 0, blocks), 1);
    }
    const Term rows =
        byColumn((levels - zero) * byBlock(input(node, Scales), 1)).sliced(1, 0, node.integer("K"));
    const Term x = input(node, Data);
    node.replaceBy(
        {plusInput(node, x.into("MatMul", {rows.transposed({1, 0}).as(x.dtype())}), Bias)});
}

} // namespace

std::vector<Lowering> ofQuantization()
{
    return {
        {"DequantizeLinear com.microsoft.DequantizeLinear", "as a product", dequantizeAsProduct},
        {"QuantizeLinear com.microsoft.QuantizeLinear", "with Round", quantizeByRounding},
        {"DynamicQuantizeLinear", "with QuantizeLinear", dynamicQuantize},
        {"MatMulInteger", "as a MatMul", matMulInteger},
        {"ConvInteger", "as a Conv", convInteger},
        {"QLinearConv", "between conversions", quantisedConv},
        {"QLinearMatMul com.microsoft.QLinearAdd com.microsoft.QLinearMul", "between conversions",
         quantisedPair},
        {"com.microsoft.QLinearSigmoid com.microsoft.QLinearLeakyRelu "
         "com.microsoft.QLinearGlobalAveragePool",
         "between conversions", quantisedFunction},
        {"com.microsoft.MatMulIntegerToFloat", "in standard operators", matMulIntegerToFloat},
        {"com.microsoft.DynamicQuantizeMatMul", "in standard operators", dynamicQuantizeMatMul},
        {"com.microsoft.MatMulNBits", "as a MatMul of floats", matMulNBits},
    };
}

} // namespace fixpoint::lowerings
