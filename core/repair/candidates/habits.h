#pragma once

#include "core/repair/evidence/twins.h"

namespace fixpoint {

/// The distinct ways in which a model uses each operator. A mistake is mostly a departure from
/// them, so they suggest what to try.
class Habits {
public:
    /// A node, in one of the analyses that were added.
    struct Example {
        const TypedGraph* types = nullptr;
        SiteId site;

        const Node& node() const { return types->nodeAt(site); }
        /// Nothing for a computed input, and for a weight.
        std::optional<Tensor> smallConstant(std::size_t input) const;
    };

    void add(const TypedGraph& types, const Looks& looks);

    std::span<const Example> of(std::string_view opType) const;
    /// The nodes whose first input comes from one operator, and that another reads.
    std::span<const Example> between(std::string_view producer, std::string_view reader) const;

private:
    TextMap<std::vector<Example>> byOperator_;
    std::unordered_map<std::size_t, std::vector<Example>> byNeighbours_;
    std::unordered_set<std::size_t> seen_;
};

/// Empty for an input or initializer.
std::string_view producingOperator(const ModelIndex& index, ValueId value);

} // namespace fixpoint
