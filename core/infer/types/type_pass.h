#pragma once

#include "core/infer/problem.h"
#include "core/infer/sizes/input_sizes.h"
#include "core/infer/types/outcome_cache.h"

#include <map>
#include <stop_token>

namespace fixpoint {

/// Whether a value or node can be trusted.
enum class Health : std::uint8_t {
    Sound,
    Failed,   ///< an error is reported here
    Silenced, ///< it depends on something that failed, so its own faults are not reported
};

struct SiteTypes {
    const Operator* op = nullptr;
    /// Null where no rule ran: for a function call and an unknown operator.
    const NodeResult* result = nullptr;
    Health health = Health::Sound;
};

/// The types of one instance of a graph, and of those inside it.
struct ScopeTypes {
    GraphId graph;
    NodeId caller;
    bool isCall = false;
    Reach reach = Reach::Always;
    /// By the slots of the graph's index.
    std::vector<const Type*> types;
    std::vector<Health> health;
    /// Whether a stale shape was already reported there or upstream.
    std::vector<bool> followsStale;
    /// By position in the graph's order.
    std::vector<SiteTypes> sites;
    std::vector<Problem> problems;
    /// Values whose declaration inference contradicts.
    std::vector<ValueId> stale;
    std::vector<ScopeTypes> children;
    /// Whether a node in it broke a rule, even where that is not reported as an error.
    bool failed = false;
};

/// For some If nodes, the condition that a pass is to assume.
using TakenBranches = std::map<NodeId, bool>;

/// What a pass was given, and what it gave.
struct EarlierPass {
    const ModelIndex& index;
    const InputSizes& sizes;
    const InferenceOptions& options;
    const ScopeTypes& types;
};

/// Infers every type in one pass in topological order. After a stop request the rest is unknown.
///
/// `earlier` is a whole pass over another snapshot, with the same cache. The result is the same
/// with it, but only the edited nodes are visited, and those that their changes reach. It must have
/// been one without taken branches.
ScopeTypes inferTypes(const ModelIndex& index, const InputSizes& sizes,
                      const InferenceOptions& options, OutcomeCache& cache,
                      const std::stop_token& stop, const EarlierPass* earlier = nullptr,
                      const TakenBranches& taken = {});

} // namespace fixpoint
