#pragma once

#include "core/transform/quantise/layers.h"

namespace fixpoint {

enum class QuantisedForm { Dynamic, Static, Weights };

/// How one layer is stored and computed.
enum class Scheme {
    Blocks4,  ///< 4 bits, and a scale for each block of weights and of activations
    Dynamic8, ///< 8 bits by channel, and one scale for the activations, found in each run
    Static8,  ///< the same with a calibrated scale
    Blocks8,  ///< as Blocks4
    Stored8,  ///< 8 bits by channel in the file, and float32 in a run
    Float,
};

/// What lowers the error. Each is kept, layer by layer, only where it does.
enum class Method { Channels, Equalise, Ranges, Rounding };
inline constexpr auto methodNames =
    std::to_array<std::string_view>({"channels", "equalise", "ranges", "rounding"});

/// All that is decided before any layer is looked at.
struct Recipe {
    QuantisedForm form = QuantisedForm::Dynamic;
    bool isDecoder = false;
    /// Whether static activations are int8 with a zero point of 0, and not uint8.
    bool hasZeroPointsOfZero = false;
    /// Whether a weight that meets 8-bit activations may have only 7 bits.
    bool avoidsSaturation = false;
    /// For a size that the dynamic form misses with 8 bits.
    bool startsAtFourBits = false;
    std::set<Method> methods;

    /// From the narrowest to Float.
    std::vector<Scheme> schemesFor(const Layer& layer) const;
};

int bitsOf(Scheme scheme);
/// Follows a node's description: "takes 8 bits in blocks".
std::string_view outcomeOf(Scheme scheme);
/// Whether all its activations share one scale.
bool scalesWholeTensor(Scheme scheme);
/// Of one multiplication on a CPU, as a multiple of that in Static8.
double timeOf(Scheme scheme, const Layer& layer);

inline constexpr Index smallestBlock = 32;
/// A static range of a computed value is this much wider than the samples need. Other samples reach
/// further, and being cut off costs more than a coarser step.
inline constexpr float staticHeadroom = 1.5F;

} // namespace fixpoint
