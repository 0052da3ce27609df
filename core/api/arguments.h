#pragma once

#include "core/ir/model_index.h"
#include "fixpoint/edit_request.h"

namespace fixpoint::api {

/// The edit as a line of a script, for the snapshot `now` that earlier edits have made of `source`.
/// Throws a Refusal where a view shows nothing that is there.
std::string scriptLineOf(const EditRequest& edit, const fixpoint::Model& source,
                         const ModelIndex& now);

} // namespace fixpoint::api
