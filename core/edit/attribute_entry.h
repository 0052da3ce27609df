#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// The edit for what a user has typed as an attribute of any type. Semicolons part the entries of a
/// list of tensors or types, and a body starts empty whatever the text is. Inside a function,
/// "@alpha" refers to the caller's attribute.
Result<Edit> editForAttributeText(const Model& model, NodeId node, const std::string& name,
                                  AttributeType type, std::string_view text);

/// The edit that gives an attribute these tensors: one, or a list.
Edit editForTensors(NodeId node, const std::string& name, AttributeType type,
                    std::vector<Shared<Tensor>> tensors);

/// A tensor to start from, of the sort that an attribute of this type holds.
Tensor blankTensor(AttributeType type);

} // namespace fixpoint
