#pragma once

#include "core/edit/draft.h"

// What each edit does to a draft. One that cannot be done throws a Refusal.

namespace fixpoint {

// node_edits.cpp
void change(Draft& draft, const SetAttribute& edit);
void change(Draft& draft, const RemoveAttribute& edit);
void change(Draft& draft, const AddBody& edit);
void change(Draft& draft, const RemoveBody& edit);
void change(Draft& draft, const AttributeToInput& edit);
void change(Draft& draft, const SetOperator& edit);
void change(Draft& draft, const SetConstant& edit);
void change(Draft& draft, const TransposeConstant& edit);
void change(Draft& draft, const RenameNode& edit);
void change(Draft& draft, const RenameValue& edit);

// wiring_edits.cpp
void change(Draft& draft, const Connect& edit);
void change(Draft& draft, const ConnectConstant& edit);
void change(Draft& draft, const RemoveNodeInput& edit);
void change(Draft& draft, const SetOutputCount& edit);
void change(Draft& draft, const Redirect& edit);
void change(Draft& draft, const AddNode& edit);
void change(Draft& draft, const InsertNode& edit);
void change(Draft& draft, const DeleteNodes& edit);
void change(Draft& draft, const SortNodes& edit);

// interface_edits.cpp
void change(Draft& draft, const SetType& edit);
void change(Draft& draft, const AddInput& edit);
void change(Draft& draft, const AddOutput& edit);
void change(Draft& draft, const RemovePort& edit);
void change(Draft& draft, const MovePort& edit);
void change(Draft& draft, const ConvertPort& edit);
void change(Draft& draft, const RefreshDeclarations& edit);
void change(Draft& draft, const SetMetadata& edit);
void change(Draft& draft, const SetModelInfo& edit);

// size_edits.cpp
void change(Draft& draft, const RenameSize& edit);
void change(Draft& draft, const Bind& edit);

// cutting.cpp
void change(Draft& draft, const DeleteAfter& edit);
void change(Draft& draft, const Extract& edit);

// inlining.cpp
void change(Draft& draft, const InlineBranch& edit);
void change(Draft& draft, const InlineFunctions& edit);

// fragment.cpp
void change(Draft& draft, const Paste& edit);
void change(Draft& draft, const ExpandOperator& edit);

// Each in a file of its own
void change(Draft& draft, const Simplify& edit);
void change(Draft& draft, const MakeDynamic& edit);
void change(Draft& draft, const ConvertToFloat16& edit);
void change(Draft& draft, const SetOpset& edit);

/// Runs one pass of an edit that has several.
template <class Pass>
void runPass(Edited& state, const std::stop_token& stop, const Pass& pass)
{
    const ModelIndex index(state.model);
    Draft draft(index, stop);
    draft.checkStop();
    for (std::string& note : state.notes)
        draft.note(std::move(note));
    pass(draft);
    state = std::move(draft).finish();
}

} // namespace fixpoint
