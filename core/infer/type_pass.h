#pragma once

#include "core/infer/input_sizes.h"
#include "core/infer/outcome_cache.h"
#include "core/infer/problem.h"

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
    /// By position in the graph's order.
    std::vector<SiteTypes> sites;
    std::vector<Problem> problems;
    /// Values whose declaration inference contradicts.
    std::vector<ValueId> stale;
    std::vector<ScopeTypes> children;
    /// Whether a node in it broke a rule, even where that is not reported as an error.
    bool failed = false;
};

/// Infers every type in one pass in topological order. After a stop request the rest is unknown.
ScopeTypes inferTypes(const ModelIndex& index, const InputSizes& sizes,
                      const InferenceOptions& options, OutcomeCache& cache,
                      const std::stop_token& stop);

/// What `inferTypes` would give, from its result for an earlier snapshot with the same links and
/// options. It visits only the edited nodes and what their changes reach. Nothing where that takes
/// in a body, a call, a stale declaration or broken wiring, which need a whole pass.
std::optional<ScopeTypes> updateTypes(const ModelIndex& index, const InputSizes& sizes,
                                      const InferenceOptions& options, OutcomeCache& cache,
                                      const Model& earlier, ScopeTypes types);

} // namespace fixpoint
