#pragma once

#include "core/script/history.h"
#include "core/transform/precision/float16_search.h"

namespace fixpoint {

/// What the checks of a revision's edits come to.
struct CheckSummary {
    Verdict verdict = Verdict::Undecided;
    std::string reason;
    /// The check behind the verdict. Null where an edit had none.
    std::shared_ptr<const Judgement> judgement;
    /// The reason, after "Checked", "Not checked" or "Refused".
    std::string sentence;
};

/// It is same only where every edit was checked.
CheckSummary checkOf(const Revision& revision);

/// The conversion that a search has found, with the search's own check. Throws a Refusal.
Revision revisionOf(const Model& model, const Float16Search& search, const Context& context);

} // namespace fixpoint
