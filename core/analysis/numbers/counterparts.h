#pragma once

#include "core/compare/kept_run.h"
#include "core/compare/measure.h"

#include <deque>

namespace fixpoint {

/// A tensor of the other side of a comparison.
struct Counterpart {
    std::string name;
    Tensor tensor;
    /// No id for a dumped array.
    ValueId value;
    std::vector<double> sample;
    /// Later for one that is computed later.
    std::size_t position = 0;
    /// The names of other arrays with the same elements, as a module and its last child give.
    std::vector<std::string> aliases;
};

/// All that the other side has: the values of its run, or only named arrays.
class Counterparts {
public:
    using Group = std::vector<const Counterpart*>;

    explicit Counterparts(const KeptRun& run);
    explicit Counterparts(const NamedTensors& arrays);

    /// Arrays say nothing of how their values are wired.
    bool areArrays() const { return !run_; }
    const std::deque<Counterpart>& all() const { return all_; }
    /// The values with this many elements. Of very many, only those near `around`, which are among
    /// them.
    Group ofSize(std::uint64_t count, const Group& around) const;
    /// The arrays with this many elements. Of very many, only those with one of the names, or with
    /// numbers near the sample.
    Group arraysLike(std::uint64_t count, std::span<const double> sample,
                     std::span<const std::string> names) const;
    /// What nodes make of the sources, also behind nodes that only move or requantise elements.
    Group resultsOf(const Group& sources) const;
    /// Empty where no node computes it.
    std::string_view operatorOf(const Counterpart& counterpart) const;

private:
    void add(std::string name, const Tensor& tensor, ValueId value);

    const KeptRun* run_ = nullptr;
    std::deque<Counterpart> all_;
    /// Values are in the order of their positions, and very many arrays in that of their sums.
    std::unordered_map<std::uint64_t, Group> bySize_;
    std::unordered_map<std::string, const Counterpart*> byName_;
    std::unordered_map<ValueId, const Counterpart*> byValue_;
};

/// Whether the node's first output has the numbers of its first input, or nearly.
bool onlyPassesOn(const TypedGraph& types, NodeId node);

} // namespace fixpoint
