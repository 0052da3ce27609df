#pragma once

#include "widgets/document/document.h"

namespace fixpoint {

/// What a box has to show at the current step, besides its text.
struct BoxMarks {
    std::uint32_t errors = 0;
    std::uint32_t warnings = 0;
    /// Values inside it that have just changed.
    std::uint32_t changes = 0;
    bool isSelected = false;
    bool isLit = false;
    bool differs = false;
    bool hasBreakpoint = false;
};

/// The document's state, gathered by box so that painting needs no search.
struct Marks {
    explicit Marks(const Document& document);

    std::vector<BoxMarks> boxes;
    /// The preferences to draw, by the box that asks.
    std::unordered_multimap<BoxId, const Preference*> arrows;
    std::unordered_set<ValueId> readBacks;
};

/// The box that shows a value: where it starts, or for a constant, the first that reads it.
BoxId boxShowing(const Scene& scene, ValueId value);

} // namespace fixpoint
