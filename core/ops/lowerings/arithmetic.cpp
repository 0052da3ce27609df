#include "core/ops/lowerings/term.h"

#include <numbers>

namespace fixpoint::lowerings {
namespace {

bool isNamed(const OpsetStep& node, std::string_view name)
{
    return node.signature().name == name;
}

Term signedInput(OpsetStep& node, std::size_t index)
{
    if (isUnsigned(input(node, index).dtype()))
        refuse("its other form needs negative numbers");
    return input(node, index);
}

Term flagAsNumber(OpsetStep& node, std::size_t index)
{
    return input(node, index).as(DType::Float32);
}

void andAsProduct(OpsetStep& node)
{
    node.replaceBy({(flagAsNumber(node, 0) * flagAsNumber(node, 1)).as(DType::Bool)});
}

void orAsSum(OpsetStep& node)
{
    node.replaceBy({(flagAsNumber(node, 0) + flagAsNumber(node, 1)).as(DType::Bool)});
}

void xorAsDifference(OpsetStep& node)
{
    node.replaceBy({(flagAsNumber(node, 0) - flagAsNumber(node, 1)).as(DType::Bool)});
}

void notAsDifference(OpsetStep& node)
{
    node.replaceBy({(1 - flagAsNumber(node, 0)).as(DType::Bool)});
}

void swappedComparison(OpsetStep& node)
{
    node.replaceBy(
        {input(node, 1).into(isNamed(node, "Less") ? "Greater" : "Less", {input(node, 0)})});
}

void looseComparison(OpsetStep& node)
{
    const Term a = input(node, 0);
    const Term b = input(node, 1);
    const bool isAtMost = isNamed(node, "LessOrEqual");
    // A NaN is neither greater nor at most.
    if (isFloat(a.dtype()))
        node.replaceBy({(isAtMost ? a < b : a > b).into("Or", {a.into("Equal", {b})})});
    else
        node.replaceBy({(isAtMost ? a > b : a < b).into("Not")});
}

void equalByOrder(OpsetStep& node)
{
    const Term a = input(node, 0);
    const Term b = input(node, 1);
    if (!isInteger(a.dtype()))
        refuse("its other form serves only for integers");
    node.replaceBy({(a < b).into("Or", {a > b}).into("Not")});
}

void negAsProduct(OpsetStep& node)
{
    node.replaceBy({input(node, 0) * -1});
}

void subAsSum(OpsetStep& node)
{
    node.replaceBy({input(node, 0) + -signedInput(node, 1)});
}

void absAsMax(OpsetStep& node)
{
    const Term x = signedInput(node, 0);
    node.replaceBy({x.into("Max", {-x})});
}

void reciprocalAsDiv(OpsetStep& node)
{
    node.replaceBy({1 / input(node, 0)});
}

void divAsProduct(OpsetStep& node)
{
    node.replaceBy({input(node, 0) * floatInput(node, 1).into("Reciprocal")});
}

void sqrtAsPow(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x.into("Pow", {x.number(0.5)})});
}

void powAsProducts(OpsetStep& node)
{
    constexpr double mostFactors = 8;
    const Term x = floatInput(node, 0);
    const std::vector<double> exponents = node.knownReals(1).value_or(std::vector<double>());
    if (exponents.size() != 1 || node.rank(1) > x.rank())
        refuse("its exponent is not one constant");
    const double size = std::abs(exponents[0]);
    const bool isRoot = size == 0.5;
    if (!isRoot && (size != std::floor(size) || size < 1 || size > mostFactors))
        refuse("its exponent is no small whole number");
    Term power = isRoot ? x.into("Sqrt") : x;
    for (int factors = 1; factors < size; ++factors)
        power = power * x;
    node.replaceBy({exponents[0] < 0 ? 1 / power : power});
}

void sumAsAdds(OpsetStep& node)
{
    Term total = input(node, 0);
    for (std::size_t index = 1; index < node.inputs().size(); ++index)
        total = total + input(node, index);
    node.replaceBy(
        {isNamed(node, "Mean") ? total / static_cast<double>(node.inputs().size()) : total});
}

void extremeAsOpposite(OpsetStep& node)
{
    std::vector<ValueId> negated;
    for (std::size_t index = 0; index < node.inputs().size(); ++index)
        negated.push_back(-floatInput(node, index));
    node.replaceBy({-Term(node, node.add(isNamed(node, "Max") ? "Min" : "Max", negated))});
}

void extremeAsWhere(OpsetStep& node)
{
    Term best = input(node, 0);
    for (std::size_t index = 1; index < node.inputs().size(); ++index) {
        const Term other = input(node, index);
        best = where(isNamed(node, "Max") ? other > best : other < best, other, best);
    }
    node.replaceBy({best});
}

void whereOfFlags(OpsetStep& node)
{
    if (input(node, 1).dtype() != DType::Bool)
        refuse("its other form serves only for bools");
    const Term condition = input(node, 0);
    const Term onFalse = condition.into("Not").into("And", {input(node, 2)});
    node.replaceBy({condition.into("And", {input(node, 1)}).into("Or", {onFalse})});
}

/// Not for floats, of which the side that is not taken may be infinite.
void whereOfIntegers(OpsetStep& node)
{
    const Term onTrue = input(node, 1);
    if (!isInteger(onTrue.dtype()))
        refuse("its other form serves only for integers");
    const Term share = input(node, 0).as(onTrue.dtype());
    node.replaceBy({share * onTrue + (1 - share) * input(node, 2)});
}

void signByComparison(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({(x > 0).as(x.dtype()) - (x < 0).as(x.dtype())});
}

void isNanByComparison(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x.into("Equal", {x}).into("Not")});
}

void isInfByComparison(OpsetStep& node)
{
    const Term x = input(node, 0);
    const double largest = -lowestOf(x.dtype());
    const bool findsPositive = node.integer("detect_positive") != 0;
    const bool findsNegative = node.integer("detect_negative") != 0;
    if (findsPositive == findsNegative)
        node.replaceBy({findsPositive ? x.into("Abs") > largest : x < x});
    else
        node.replaceBy({findsPositive ? x > largest : x < -largest});
}

void floorByCast(OpsetStep& node)
{
    // From here on, every float32 is a whole number.
    constexpr double allWhole = 1 << 23;
    const Term x = input(node, 0);
    if (x.dtype() == DType::Float64)
        refuse("a float64 may not fit an int32");
    const Term wide = x.as(DType::Float32);
    const Term cut = wide.as(DType::Int32).as(DType::Float32);
    const Term floor = cut - (cut > wide).as(DType::Float32);
    node.replaceBy({where(wide.into("Abs") < allWhole, floor, wide).as(x.dtype())});
}

void ceilByFloor(OpsetStep& node)
{
    node.replaceBy({-(-input(node, 0)).into("Floor")});
}

void roundByFloor(OpsetStep& node)
{
    const Term x = input(node, 0);
    const Term below = x.into("Floor");
    const Term rest = x - below;
    const Term isOdd = below - (below * 0.5).into("Floor") * 2;
    const Term isTie = rest.into("Equal", {x.number(0.5)});
    node.replaceBy({below + where(isTie, isOdd, (rest > 0.5).as(x.dtype()))});
}

void modByDiv(OpsetStep& node)
{
    const Term a = input(node, 0);
    const Term b = input(node, 1);
    if (!isInteger(a.dtype()))
        refuse("its other form serves only for integers");
    const Term rest = a - a / b * b;
    if (node.integer("fmod") != 0 || isUnsigned(a.dtype()))
        return node.replaceBy({rest});
    // The result takes the sign of the divisor.
    const Term hasOtherSign = rest * b.into("Sign") < 0;
    node.replaceBy({rest + hasOtherSign.as(a.dtype()) * b});
}

/// Whole turns are taken off the angle first. That is exact up to some ten thousand of them.
void sineAsSeries(OpsetStep& node)
{
    constexpr double turn = 2 * std::numbers::pi;
    /// It has so few digits that its products are exact.
    constexpr double roughTurn = 6.28125;
    /// The next term is below float32's digits for half a turn.
    constexpr int highestPower = 18;
    const Term given = input(node, 0);
    if (given.dtype() == DType::Float64)
        refuse("its series has only the digits of float32");
    const Term x = given.as(DType::Float32);
    const Term turns = (x / turn + 0.5).into("Floor");
    const Term angle = x - turns * roughTurn - turns * (turn - roughTurn);
    const Term square = angle * angle;
    const bool isSine = isNamed(node, "Sin");
    Term series = x.number(1);
    for (int power = isSine ? highestPower - 1 : highestPower; power > 1; power -= 2)
        series = 1 - square * series / (power * (power - 1));
    node.replaceBy({(isSine ? angle * series : series).as(given.dtype())});
}

void tanBySines(OpsetStep& node)
{
    node.replaceBy({input(node, 0).into("Sin") / input(node, 0).into("Cos")});
}

void coshByExp(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x.into("Exp") * 0.5 + (-x).into("Exp") * 0.5});
}

/// A difference of two powers would lose the digits of a small number.
void sinhByTanh(OpsetStep& node)
{
    node.replaceBy({input(node, 0).into("Tanh") * input(node, 0).into("Cosh")});
}

void castLikeAsCast(OpsetStep& node)
{
    if (node.has("saturate") || node.has("round_mode"))
        refuse("it has attributes for floats of 8 bits");
    node.replaceBy({input(node, 0).as(input(node, 1).dtype())});
}

} // namespace

std::vector<Lowering> ofArithmetic()
{
    return {
        {"And", "as a product", andAsProduct},
        {"Or", "as a sum", orAsSum},
        {"Xor", "as a difference", xorAsDifference},
        {"Not", "as a difference", notAsDifference},
        {"Greater Less", "the other way round", swappedComparison},
        {"GreaterOrEqual LessOrEqual", "with strict comparisons", looseComparison},
        {"Equal", "with Less and Greater", equalByOrder},
        {"Neg", "as a product", negAsProduct},
        {"Sub", "as a sum", subAsSum},
        {"Abs", "as a Max", absAsMax},
        {"Reciprocal", "as a Div", reciprocalAsDiv},
        {"Div", "as a product", divAsProduct},
        {"Sqrt", "as a Pow", sqrtAsPow},
        {"Pow", "as products", powAsProducts},
        {"Sum Mean", "as Adds", sumAsAdds},
        {"Max Min", "as its opposite", extremeAsOpposite},
        {"Max Min", "with Where", extremeAsWhere},
        {"Where", "with And and Or", whereOfFlags},
        {"Where", "as products", whereOfIntegers},
        {"Sign", "with comparisons", signByComparison},
        {"IsNaN", "as a comparison", isNanByComparison},
        {"IsInf", "as a comparison", isInfByComparison},
        {"Floor", "with Casts", floorByCast},
        {"Ceil", "with Floor", ceilByFloor},
        {"Round", "with Floor", roundByFloor},
        {"Mod", "with Div", modByDiv},
        {"Sin Cos", "as a series", sineAsSeries},
        {"Tan", "with Sin and Cos", tanBySines},
        {"Cosh", "with Exp", coshByExp},
        {"Sinh", "with Tanh", sinhByTanh},
        {"CastLike", "as a Cast", castLikeAsCast},
    };
}

} // namespace fixpoint::lowerings
