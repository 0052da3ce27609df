#pragma once

#include "core/infer/kinds/kinds.h"

namespace fixpoint {

enum class Phase : std::uint8_t { Build, Sync, Validate, Infer, Collect, Converge };

/// "build preferences", "infer".
std::string_view toString(Phase phase);

/// One thing that happened during inference.
struct Event {
    enum class What : std::uint8_t {
        PhaseBegins,
        Typed,     ///< `slot` gets its type and its first kind
        Moved,     ///< `slot` moves to the host
        Asked,     ///< a preference is collected
        LoopRound, ///< a loop at `site` runs its body on wider types
    };

    static constexpr std::uint32_t noDetail = UINT32_MAX;

    What what = What::PhaseBegins;
    Phase phase = Phase::Build;
    Kind before = Kind::None;
    Kind after = Kind::None;
    std::uint32_t iteration = 1;
    /// The node at work; none for inputs and initializers.
    SiteId site;
    SlotId slot;
    /// The preference that is asked or that moves a constant, or the number of a loop's round.
    std::uint32_t detail = noDetail;

    bool operator==(const Event&) const = default;
};

/// A moment of inference: the number of events that have happened.
using Step = std::uint32_t;

enum class Stride { Node, Phase, Iteration };

struct IterationSummary {
    Step begin = 0;
    Step end = 0;
    std::uint32_t changes = 0;
    std::uint32_t preferences = 0;
};

/// Each change, recorded once. Any step is a view into it, so stepping back costs nothing.
class Trace {
public:
    explicit Trace(std::size_t slotCount);
    void record(const Event& event);

    std::span<const Event> events() const { return events_; }
    Step end() const { return static_cast<Step>(events_.size()); }
    std::span<const IterationSummary> iterations() const { return iterations_; }

    /// Nothing where inference has not reached the value yet.
    std::optional<Kind> kindAt(SlotId slot, Step step) const;
    /// The events that typed and moved a value, in order.
    std::vector<Step> historyOf(SlotId slot) const;
    /// The last event before `step` that changed the value, or null.
    const Event* lastChange(SlotId slot, Step step) const;

    /// The nearest end of a stride after or before `step`.
    Step next(Step step, Stride stride) const;
    Step previous(Step step, Stride stride) const;

private:
    static constexpr Step never = UINT32_MAX;

    bool endsStride(Step step, Stride stride) const;

    std::vector<Event> events_;
    std::vector<IterationSummary> iterations_;
    std::vector<Step> typedAt_;
    std::vector<Step> movedAt_;
};

} // namespace fixpoint
