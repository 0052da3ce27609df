#pragma once

#include "core/infer/types/typed_graph.h"

// Which input sizes a model accepts.

namespace fixpoint {

/// "height is a multiple of 32".
std::string sentenceFor(const Condition& condition);

/// A condition, and the nodes that state it.
struct Asked {
    Condition condition;
    std::vector<SiteId> sites;
};

/// What the nodes that always run require of the input sizes, each condition once.
std::vector<Asked> openConditions(const TypedGraph& types);

struct Requirement {
    std::string text;
    /// What `text` says, where one condition can say it.
    std::optional<Condition> condition;
    /// The nodes that ask for it, in topological order.
    std::vector<SiteId> sites;
};

/// The open conditions, merged. The last entries, with no condition, say where the formulas hold:
/// how large a size may be in float32, and which sizes they take to be at least 1.
std::vector<Requirement> requirementsOf(const TypedGraph& types);

struct NearestSizes {
    /// Whether the size itself meets the requirements.
    bool fits = true;
    std::optional<std::int64_t> below;
    std::optional<std::int64_t> above;
};

/// The requirements, by the sizes that they speak of.
class AcceptedSizes {
public:
    /// `types` must be inferred without bindings.
    explicit AcceptedSizes(const TypedGraph& types);

    /// The numbers next to that of `name` in `sizes` that meet all requirements, given the other
    /// sizes.
    NearestSizes nearest(const Bindings& sizes, std::string_view name) const;
    /// The least number that two sizes can both be, such as the sides of a square image.
    std::optional<std::int64_t> leastForBoth(Bindings sizes, const std::string& first,
                                             const std::string& second) const;

private:
    std::vector<Condition> conditionsOn(std::string_view name, const Bindings& others) const;

    /// By the name of each size in them.
    TextMap<std::vector<Condition>> conditions_;
};

/// For one size. To ask about many, keep an `AcceptedSizes`.
inline NearestSizes nearestSizes(const TypedGraph& types, const Bindings& sizes,
                                 std::string_view name)
{
    return AcceptedSizes(types).nearest(sizes, name);
}

} // namespace fixpoint
