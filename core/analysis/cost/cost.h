#pragma once

#include "core/dim/count.h"
#include "core/infer/types/typed_graph.h"

#include <bitset>

namespace fixpoint {

enum class Measure { Macs, Operations, Parameters, WeightBytes, BytesRead, BytesWritten };
inline constexpr std::array measures{Measure::Macs,       Measure::Operations,
                                     Measure::Parameters, Measure::WeightBytes,
                                     Measure::BytesRead,  Measure::BytesWritten};

/// In JSON and CSV: "weight_bytes".
std::string_view keyOf(Measure measure);
/// "Weight bytes".
std::string_view titleOf(Measure measure);

struct Figures {
    std::array<Count, measures.size()> counts;
    /// By measure: whether the count leaves out a part that is unknown.
    std::bitset<measures.size()> lacksPart;

    Count& operator[](Measure measure) { return counts.at(static_cast<std::size_t>(measure)); }
    const Count& operator[](Measure measure) const
    {
        return counts.at(static_cast<std::size_t>(measure));
    }
    /// Whether the true figure may be greater than the count, or the count is unknown.
    bool isPartial(Measure measure) const;
    /// Leaves out what is unknown in `other`, and notes that.
    void addKnown(const Figures& other);
};

struct NodeCost {
    NodeId node;
    /// With its bodies. A weight counts for its first reader.
    Figures figures;
};

/// One branch of an If that the sizes do not decide.
struct BranchCost {
    NodeId node;
    /// The attribute that holds it.
    std::string branch;
    /// Of one run of it, without the weights.
    Figures figures;
};

struct Cost {
    /// Of the main graph, in topological order.
    std::vector<NodeCost> nodes;
    /// Without what is unknown.
    Figures total;
    /// The nodes of which something is unknown.
    std::vector<NodeId> unknown;
    /// Where there are any, the total holds the costlier of each If.
    std::vector<BranchCost> branches;

    /// The bytes of the inputs and results that are alive at each node, at the usual sizes.
    std::vector<double> liveBytes;
    /// Where that is greatest, and its formula there.
    std::size_t peakAt = 0;
    Count peak;
    /// Whether it leaves out values: those of an unknown size, and those inside bodies.
    bool peakIsPartial = false;
    /// The bytes of a decoder's cache: the outputs whose names start with "present".
    std::optional<Count> cache;
};

Cost costOf(const TypedGraph& types);

/// For ranking and plots, an open size is 1 where it is called a batch or N, and else 128.
std::int64_t usualSize(const Symbol& symbol);
double usualValue(const Count& count);

/// 1 where the count is linear in the size, and 2 where it is quadratic.
int degreeIn(const Count& count, const Symbol& size);
enum class Certainty { Exact, AtLeast };
/// "1.5 G", or the formula with "quadratic in sequence".
std::string describe(const Count& count, Certainty certainty = Certainty::Exact);
/// The same, with "at least" where a part is missing.
std::string describe(const Figures& figures, Measure measure);
std::string withPrefix(double number);

} // namespace fixpoint
