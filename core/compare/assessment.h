#pragma once

#include "core/compare/judgement.h"

#include <functional>

// The verdict on one value, from what several trials gave for it.

namespace fixpoint {

enum class TrialKind {
    Ordinary,
    /// It judges what is computed, but not how that is rounded.
    Extreme,
    /// Some of its numbers have no meaning. They only must not turn into NaNs.
    Degenerate,
};

/// One tensor on each side, or the items of a container.
struct Reading {
    std::string trial;
    TrialKind kind = TrialKind::Ordinary;
    std::vector<Tensor> actual;
    std::vector<Tensor> expected;
    /// How far rounding alone moves the expected side. It may take a run, so it is asked last.
    std::function<double()> noise;

    bool isExtreme() const { return kind == TrialKind::Extreme; }
};

struct Standard {
    double tolerance = 0;
    /// Whether rounding is what is judged, and so excuses nothing in an ordinary trial.
    bool judgesRounding = false;
    /// Whether an overflow in an extreme trial is to be expected.
    bool isNarrow = false;
    /// Whether the value comes from an activation, whose results near 0 have few digits.
    bool isActivation = false;
};

struct Assessment : OutputVerdict {
    /// The reading behind a verdict other than same.
    std::optional<std::size_t> reading;
    /// Of its trial, where a bench has run that.
    std::optional<TrialInputs> inputs;
    /// Whether the numbers were such that a change above them would have shown.
    bool isTelling = false;
    /// Whether there was any number at all, beside NaNs.
    bool hasNumbers = false;
};

/// `subject` starts a clause, as "the output 'y'" does. Throws a Refusal where a tensor cannot be
/// read.
Assessment assess(std::string_view subject, std::span<const Reading> readings, Standard standard);

/// `Deviation::error` for tensors of any shapes and types: infinite where those differ.
double errorBetween(std::span<const Tensor> actual, std::span<const Tensor> expected);

/// How far an input or a layer is put off, to learn the noise that goes with a type's tolerance.
double noiseShareFor(double tolerance);

} // namespace fixpoint
