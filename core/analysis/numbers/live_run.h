#pragma once

#include "core/analysis/numbers/verify.h"
#include "core/support/file.h"

// A run that follows its model. After an edit, or a change of a value's numbers, only the nodes
// that this reaches run again.

namespace fixpoint {

/// Other numbers for a value than the model computes.
struct Change {
    enum class Source { Zeros, File, Reference };

    Source source = Source::Zeros;
    FileStamp file;

    bool operator==(const Change&) const = default;
};

/// Of values of the main graph.
using Changes = std::map<ValueId, Change>;

struct LiveValue {
    /// Never empty: one tensor for each trip of a loop, call of a function or item of a sequence.
    std::vector<Tensor> trips;
    /// False for a sequence, a map or an optional.
    bool isTensor = true;
    /// Of the last trip.
    std::optional<Statistics> statistics;
    /// Against the other side of the comparison, where the value has a partner there.
    std::optional<ValueDrift> drift;
    /// How many steps of the run it takes to reach it: 0 for an input.
    std::uint32_t step = 0;

    // For an output of the model

    /// What the run gave before any edit or change, and how far it is from that now.
    std::optional<Tensor> original;
    double shift = 0;
    /// With a partner: whether it is within the tolerance of that, by the judge's measure.
    bool isLikeReference = false;
};

struct LiveRun {
    /// The model that the numbers belong to.
    ModelIndex index;
    /// As they were given, whatever the changes.
    std::unordered_map<ValueId, Tensor> inputs;
    std::unordered_map<ValueId, LiveValue> values;
    /// The computed values, one for each step.
    std::vector<ValueId> order;
    Changes changes;
    /// The error that counts as rounding.
    double tolerance = 0;
    /// How many nodes of the main graph the last renewal has run.
    std::size_t nodesRun = 0;

    /// Null where the run has no numbers for the value.
    const LiveValue* find(ValueId value) const;
};

/// For a value of any snapshot of the model, also of a later one.
bool isPresent(const ModelIndex& index, ValueId value);

/// The value of `in` that has the same name; no id where there is none.
ValueId likeNamed(const Model& from, ValueId value, const ModelIndex& in);

/// `types` are those of the model that was verified, or of one with the same names.
LiveRun liveRunOf(const Verification& verification, const TypedGraph& types);

/// The run of a later snapshot, on the same inputs and with these changes. Where those inputs no
/// longer fit, the error is of a kind that says nothing about the model: NoRuntime.
Result<LiveRun> renewed(const LiveRun& last, const TypedGraph& types, Changes changes,
                        const RunSettings& settings, const Context& context);

} // namespace fixpoint
