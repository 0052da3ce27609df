#pragma once

#include "core/transform/precision/width_preferences.h"
#include "core/transform/quantise/fitted_model.h"
#include "core/transform/quantise/quantise.h"
#include "core/transform/quantise/widening.h"

namespace fixpoint {

/// Throws a Refusal for a pin that is malformed or names no layer.
std::vector<std::optional<int>> pinnedBitsOf(std::span<const std::string> pins,
                                             std::span<const Layer> layers, const Model& model);

bool isAbove(double megabytes, const Model& model);

/// Widens layers until the size, the time or the tolerance says to stop.
class BudgetSolver {
public:
    /// `multiplications` and `harms` are for each layer.
    BudgetSolver(const Quantise& request, const Recipe& recipe, const FittedModel& fitted,
                 const Calibration& calibration, std::span<const double> multiplications,
                 std::span<const double> harms, Draft& draft);

    /// Gives the draft the result, with its preferences, its choices, and what it has missed.
    void solve(const Context& context);
    const Widths& widths() const { return widths_; }

private:
    struct Errors {
        /// As the judge measures it: the greatest of any output and sample.
        double greatest = 0;
        /// In the mean.
        double harm = 0;
    };

    Widths widthsAfter(std::span<const Widening> widenings) const;
    Model modelAfter(std::span<const Widening> widenings) const;
    Errors errorsOf(const Model& model, std::span<const std::size_t> samples) const;
    std::vector<Widening> withinSize(double bytes);
    std::vector<Widening> withinTolerance(std::vector<Widening> widenings, const Context& context);
    void tell(std::span<const Widening> taken, std::span<const Widening> all);

    const Quantise& request_;
    const Recipe& recipe_;
    const FittedModel& fitted_;
    const Calibration& calibration_;
    Draft& draft_;
    /// Each starts at the layer's narrowest rung that no pin forbids.
    std::vector<std::vector<RungFigures>> ladders_;
    Widths narrowest_;
    /// Of the model at those. Its time is that of the quickest rungs.
    RungFigures atNarrowest_;
    bool isCompact_ = false;
    Widths widths_;
};

} // namespace fixpoint
