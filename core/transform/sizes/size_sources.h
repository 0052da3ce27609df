#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Computes sizes at run time from the shapes of some values of the main graph.
class SizeSources {
public:
    explicit SizeSources(Draft& draft) : draft_(draft) {}

    void add(ValueId value, const Type& type);
    /// Whether it is a number, an axis of a source, or the sum or difference of two such axes.
    bool canCompute(Dim size) const { return size.isNumber() || recipeFor(size); }
    /// Adds nodes that make `result` the vector of these sizes.
    void compute(std::span<const Dim> sizes, ValueId result);

private:
    struct Axis {
        Dim size;
        ValueId value;
        std::int64_t position = 0;
    };

    struct Recipe {
        const Axis* first = nullptr;
        const Axis* second = nullptr;
        bool subtracts = false;
    };

    std::optional<Recipe> recipeFor(Dim size) const;
    ValueId read(const Axis& axis);

    Draft& draft_;
    std::vector<Axis> axes_;
    std::map<const Axis*, ValueId> read_;
};

} // namespace fixpoint
