#pragma once

#include "core/ops/traits.h"

// A lowering writes a node in other operators, which compute the same. An operator may have
// several, and they may lead in a circle: a target decides which are of use. Each file of this
// folder has those of one family, and ends in their table.

namespace fixpoint {

struct Lowering {
    /// The full names of those that it is for, with spaces between them.
    std::string_view operators;
    /// It follows "is written": "as a Reshape".
    std::string_view how;
    /// Ends in `replaceBy`, or throws a Refusal where this node cannot be written so.
    OpsetSteps write = nullptr;
};

/// For a name such as "Squeeze" or "com.microsoft.Gelu".
std::vector<Lowering> loweringsOf(std::string_view fullName);
/// Those that keep the operator, and give it fewer axes between Reshapes.
std::vector<Lowering> axisLoweringsOf(std::string_view fullName);

/// Whether each element of the result comes from the inputs' elements at its own place alone.
bool isElementwise(std::string_view fullName);

namespace lowerings {

inline constexpr std::string_view elementwiseOperators =
    "Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr "
    "BitwiseXor Cast Ceil Celu Clip Cos Cosh Div Elu Equal Erf Exp Floor Gelu Greater "
    "GreaterOrEqual HardSigmoid HardSwish IsInf IsNaN LeakyRelu Less LessOrEqual Log Max Mean Min "
    "Mish Mod Mul Neg Not Or Pow Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus "
    "Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor";

std::vector<Lowering> ofArithmetic();
std::vector<Lowering> ofActivations();
std::vector<Lowering> ofReductions();
std::vector<Lowering> ofNormalizations();
std::vector<Lowering> ofMoves();
std::vector<Lowering> ofIndexing();
std::vector<Lowering> ofMatrices();
std::vector<Lowering> ofQuantization();
std::vector<Lowering> ofRecurrence();
std::vector<Lowering> ofAttention();
std::vector<Lowering> ofAxes();

/// All but those of the axes.
std::vector<Lowering> all();

} // namespace lowerings
} // namespace fixpoint
