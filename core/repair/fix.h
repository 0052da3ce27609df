#pragma once

#include "core/edit/edit.h"
#include "core/support/overloaded.h"

namespace fixpoint {

/// Edits after which inference no longer finds a problem, and no new error.
struct Fix {
    std::string title;
    /// Empty for the undoing of the last edit.
    std::vector<Edit> edits;
    /// What it changes: a node, or a constant or input.
    NodeId node;
    ValueId value;
    /// Whether the evidence singles it out. Any other fix is a guess.
    bool isSure = false;
    /// Clauses for it and against it.
    std::vector<std::string> evidence;
    std::vector<std::string> doubts;
    /// It discards data, changes a port or holds at one size only. No evidence makes it sure.
    bool isRisky = false;
    /// Whether a run has shown that it gives the reference's outputs.
    bool reproduces = false;
    /// What becomes of the outputs and of other errors; may be empty.
    std::string effect;
    /// False where it mends only the form, such as a name or the order of nodes.
    bool canChangeNumbers = true;
    /// From a search nearby: the values that had no error upstream, and get another type.
    std::vector<ValueId> retyped;

    bool undoesLastEdit() const { return edits.empty(); }
    void confirmByReference();
};

/// "Sure: it gives 'k' a reader again. 'y' is float32[2]."
std::string verdictOn(const Fix& fix);

/// Calls `visit` with each node's and value's id in an edit.
template <class Visitor>
void visitIds(Edit& edit, const Visitor& visit)
{
    const Overloaded visitField{
        [&](NodeId* node) { visit(*node); }, [&](ValueId* value) { visit(*value); },
        [&](std::vector<NodeId>* nodes) { std::ranges::for_each(*nodes, visit); },
        [&](std::vector<ValueId>* values) { std::ranges::for_each(*values, visit); },
        [](auto* /*other*/) {}};
    for (const Parameter& parameter : edit.parameters())
        std::visit(visitField, parameter.field);
}

/// Carries out edits that all refer to one snapshot.
Result<Edited> applyTogether(const ModelIndex& before, std::span<const Edit> edits);

} // namespace fixpoint
