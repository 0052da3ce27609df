#pragma once

#include "core/ir/model.h"

// Mistyped words in the text of a rule. Each check throws a Refusal that names the line.

namespace fixpoint {

struct RuleSide {
    std::string_view text;
    /// Such as "replacement".
    std::string_view title;
};

/// Of operators and attributes. A word that `target` has too passes, as the rule may be its cure.
void checkSpelling(RuleSide side, const Model& nodes, const Model& target);
/// Each @name must be one that `find` binds.
void checkReferences(RuleSide side, const Model& nodes, const Model& find);

} // namespace fixpoint
