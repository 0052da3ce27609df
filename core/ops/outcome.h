#pragma once

#include "core/dim/condition.h"
#include "core/ir/type.h"

namespace fixpoint {

/// A broken rule of an operator.
struct Fault {
    enum class Subject {
        Signature,   ///< the count of inputs or outputs, or an attribute by itself
        ElementType, ///< of an input
        Size,        ///< a rank, a dimension or a parameter's contents
    };

    Subject subject = Subject::Size;
    /// Names the rule and the numbers, but not the node.
    std::string message;
    std::optional<Condition> refuted;
};

/// A condition on sizes that is neither proven nor refuted.
struct OpenCondition {
    Condition condition; ///< normalized
    std::string reason;
};

/// All that a rule found out about a node.
struct Outcome {
    std::vector<Type> outputs;
    /// The first one: later ones mostly follow from it.
    std::optional<Fault> fault;
    std::vector<OpenCondition> requirements;
    /// Past these the node still runs, but float32 no longer gives what its formulas say.
    std::vector<OpenCondition> floatLimits;
    /// The named sizes that a formula takes to be at least 1.
    std::vector<const Symbol*> assumedNonEmpty;
    /// The data-dependent sizes that start here.
    std::vector<const Symbol*> introduced;
    /// For a loop: the carried types that each round started with.
    std::vector<std::vector<Type>> rounds;
    /// onnx's own inference gives another number here than a run does.
    bool disputed = false;
};

} // namespace fixpoint
