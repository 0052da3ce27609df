#pragma once

#include "core/dim/condition.h"
#include "core/infer/places.h"

namespace fixpoint {

enum class Severity { Error, Warning, Note };

enum class ProblemKind {
    Signature,   ///< the operator, its counts or an attribute
    ElementType, ///< of an input
    Size,
    DanglingInput,
    Cycle,
    Redefinition,
    RepeatedName, ///< of a node, or with `value` of an output in a body
    Malformed,    ///< the form of a header, a graph or a function
    Unused,       ///< inputs, or with `node` nodes
    BadTensor,
    DeclaredType,
    StaleShape,
    UndeclaredOutput,
    Unsorted,
    UnknownOperator,
    UnknownOpset, ///< a rule is broken that a newer opset than any known may have lifted
    PinnedSize,
    WrongLabel,
    Limit,
};

struct Problem {
    Severity severity = Severity::Error;
    ProblemKind kind = ProblemKind::Size;
    /// A whole sentence that names the node or value.
    std::string message;
    /// Either or both may be absent.
    NodeId node;
    ValueId value;
    /// The condition on sizes that failed, or that pins a size.
    std::optional<Condition> condition;
    ScopeId scope = mainScope;

    bool operator==(const Problem&) const = default;
};

constexpr std::string_view toString(Severity severity)
{
    return severity == Severity::Error     ? "error"
           : severity == Severity::Warning ? "warning"
                                           : "note";
}

} // namespace fixpoint
