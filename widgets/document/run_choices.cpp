#include "widgets/document/run_choices.h"

#include "core/support/refuse.h"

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

Result<VerifyOptions> RunChoices::checkingFor(const Model& model) const
{
    const Result<GivenInputs> given = readInputs(model, options.bindings, inputs);
    if (!given)
        return failure("The check cannot use Verify's inputs. {}", given.error().message);
    return VerifyOptions{.bindings = options.bindings,
                         .inputs = given->tensors,
                         .seed = options.seed,
                         .settings = options.settings,
                         .samples = options.samples};
}

} // namespace fixpoint
