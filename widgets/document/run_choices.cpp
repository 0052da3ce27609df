#include "widgets/document/run_choices.h"

namespace fixpoint {

VerifyOptions RunChoices::optionsFor(const Model& model, std::vector<std::string>* notes) const
{
    GivenInputs given = orRefuse(readInputs(model, options.bindings, inputs));
    VerifyOptions filled = options;
    filled.inputs = std::move(given.tensors);
    if (notes)
        *notes = std::move(given.notes);
    return filled;
}

VerifyOptions RunChoices::checkingFor(const Model& model) const
{
    return {.bindings = options.bindings,
            .inputs = readInputs(model, options.bindings, inputs).value_or(GivenInputs{}).tensors,
            .seed = options.seed,
            .settings = options.settings};
}

} // namespace fixpoint
