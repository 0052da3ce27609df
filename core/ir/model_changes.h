#pragma once

#include "core/ir/model.h"

#include <algorithm>

// What differs between two snapshots of one model, at a cost that follows the size of the edit.
// Each list also has the ids that only one of both snapshots knows.

namespace fixpoint {

std::vector<NodeId> editedNodes(const Model& earlier, const Model& later);
std::vector<ValueId> editedValues(const Model& earlier, const Model& later);
/// Those whose name or own lists were edited.
std::vector<GraphId> editedGraphs(const Model& earlier, const Model& later);

bool isUnedited(const Model& earlier, const Model& later);

/// For declarations or initializers.
template <class Entry>
bool listSameValues(const Shared<std::vector<Entry>>& a, const Shared<std::vector<Entry>>& b)
{
    return a.sharesWith(b) || std::ranges::equal(*a, *b, {}, &Entry::value, &Entry::value);
}

} // namespace fixpoint
