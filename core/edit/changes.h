#pragma once

#include "core/edit/draft.h"

// What each edit does to a draft. One that cannot be done throws a Refusal.

namespace fixpoint {

void carryOut(Draft& draft, const Edit& edit);

// node_edits.cpp
void change(Draft& draft, const SetAttribute& edit);
void change(Draft& draft, const RemoveAttribute& edit);
void change(Draft& draft, const AddBody& edit);
void change(Draft& draft, const RemoveBody& edit);
void change(Draft& draft, const AttributeToInput& edit);
void change(Draft& draft, const SetOperator& edit);
void change(Draft& draft, const SetConstant& edit);
void change(Draft& draft, const TransposeConstant& edit);
void change(Draft& draft, const ConvertConstant& edit);
void change(Draft& draft, const RenameNode& edit);
void change(Draft& draft, const RenameValue& edit);

// wiring_edits.cpp
void change(Draft& draft, const Connect& edit);
void change(Draft& draft, const ConnectConstant& edit);
void change(Draft& draft, const RemoveNodeInput& edit);
void change(Draft& draft, const SetOutputCount& edit);
void change(Draft& draft, const SeparateOutput& edit);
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
void change(Draft& draft, const ImportOpset& edit);

// size_edits.cpp
void change(Draft& draft, const RenameSize& edit);
/// Rewrites each dim_param that mentions a size which `replacement` changes.
void rewriteSizes(Draft& draft, const Substitution& replacement);

} // namespace fixpoint
