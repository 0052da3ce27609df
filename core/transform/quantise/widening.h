#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Which layers get more bits first.

namespace fixpoint {

/// What a rung costs, and what it does to the outputs.
struct RungFigures {
    double bytes = 0;
    double time = 0;
    double harm = 0;
};

/// One layer's move to a wider rung.
struct Widening {
    std::size_t layer = 0;
    std::size_t width = 0;
    /// Wider less narrower, so the harm is negative.
    RungFigures change;
    /// Within one, the gain for each cost falls by less than half.
    std::size_t round = 0;
};

/// What the widenings may add in all: to the size of the first rungs, and to the time of the
/// quickest.
struct Room {
    double bytes = 0;
    double time = 0;
};

/// For each layer the rungs that it may take, of which it has the first. The best gain for its
/// share of the room comes first. With `staysWithin`, what does not fit is passed over.
std::vector<Widening> wideningsOf(std::span<const std::vector<RungFigures>> ladders, Room room,
                                  bool staysWithin);

} // namespace fixpoint
