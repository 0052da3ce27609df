#include "core/infer/types/type_pass.h"

#include "core/infer/types/scope_pass.h"
#include "core/infer/types/type_update.h"

namespace fixpoint {

ScopeTypes inferTypes(const ModelIndex& index, const InputSizes& sizes,
                      const InferenceOptions& options, OutcomeCache& cache,
                      const std::stop_token& stop, const EarlierPass* earlier,
                      const TakenBranches& taken)
{
    Pass pass{index, sizes, options, cache, stop, taken};
    ScopeTypes main{.graph = Model::mainGraph};
    const Call none;
    ScopePass scope(pass, nullptr, none, main);
    if (earlier && canUpdate(pass, *earlier))
        updateMainScope(pass, *earlier, scope, main);
    else
        scope.run({}, false);
    return main;
}

} // namespace fixpoint
