#include "core/transform/quantise/widening.h"

#include <algorithm>
#include <optional>

namespace fixpoint {
namespace {

RungFigures changeBetween(const RungFigures& narrow, const RungFigures& wide)
{
    return {wide.bytes - narrow.bytes, wide.time - narrow.time, wide.harm - narrow.harm};
}

double gainOf(const RungFigures& change, const Room& room)
{
    // What is free still has an order.
    constexpr double leastShare = 1e-9;
    const auto shareOf = [](double cost, double whole) {
        return cost > 0 ? cost / std::max(whole, 1.0) : 0;
    };
    return -change.harm /
           (leastShare + shareOf(change.bytes, room.bytes) + shareOf(change.time, room.time));
}

} // namespace

std::vector<Widening> wideningsOf(std::span<const std::vector<RungFigures>> ladders, Room room,
                                  bool staysWithin)
{
    std::vector<Widening> taken;
    std::vector<std::size_t> widths(ladders.size());
    Room left = room;
    for (const std::vector<RungFigures>& ladder : ladders)
        left.time -= ladder[0].time - std::ranges::min(ladder, {}, &RungFigures::time).time;
    std::size_t round = 0;
    std::optional<double> gainOfRound;
    while (true) {
        std::optional<Widening> best;
        for (std::size_t layer = 0; layer < ladders.size(); ++layer) {
            for (std::size_t width = widths[layer] + 1; width < ladders[layer].size(); ++width) {
                const RungFigures change =
                    changeBetween(ladders[layer][widths[layer]], ladders[layer][width]);
                const bool isUseful =
                    !staysWithin || (change.harm < 0 && change.bytes <= left.bytes &&
                                     change.time <= std::max(left.time, 0.0));
                if (isUseful && (!best || gainOf(change, room) > gainOf(best->change, room)))
                    best = {layer, width, change};
            }
        }
        if (!best)
            return taken;
        if (const double gain = gainOf(best->change, room);
            !gainOfRound || gain < *gainOfRound / 2) {
            gainOfRound = gain;
            ++round;
        }
        best->round = round;
        widths[best->layer] = best->width;
        left = {left.bytes - best->change.bytes, left.time - best->change.time};
        taken.push_back(*best);
    }
}

} // namespace fixpoint
