#include "widgets/findings/verifier.h"

namespace fixpoint {

Verifier::Verifier(Document& document)
    : Derived(document), options_{.against = document.history().opened()}
{
}

void Verifier::verify()
{
    verified_ = scene().model();
    options_.bindings = document().options().bindings;
    derive("Running the model", [options = options_, opened = document().history().opened(),
                                 stale = document().options().staleBeforeEdits](
                                    const Scene& scene, const std::stop_token& stop) {
        return fixpoint::verify(readyToSave(opened, scene.model(), stale), options,
                                {findRunner(), stop});
    });
}

void Verifier::follow()
{
    if (!verified_.sharesWith(scene().model()))
        clear();
}

const ObservedValue* Verifier::observed(ValueId value) const
{
    if (!result() || !*result())
        return nullptr;
    const std::vector<ObservedValue>& values = (*result())->values;
    const auto found = std::ranges::find(values, value, &ObservedValue::value);
    return found == values.end() ? nullptr : &*found;
}

} // namespace fixpoint
