#include "widgets/findings/verifier.h"

#include "core/io/model_file.h"
#include "widgets/common/text.h"

namespace fixpoint {

Verifier::Verifier(Document& document)
    : Derived(document), options_{.against = document.history().opened()}
{
}

void Verifier::verify(const QString& file)
{
    wanted_ = file;
    document().resume();
    follow();
}

void Verifier::follow()
{
    if (wanted_ || !verified_.sharesWith(scene().model()))
        clear();
    if (!wanted_ || !document().isUpToDate())
        return;
    verified_ = scene().model();
    options_.bindings = document().options().bindings;
    derive("Running the model", [file = *std::exchange(wanted_, std::nullopt), options = options_,
                                 opened = document().history().opened(),
                                 stale = document().options().staleBeforeEdits](
                                    const Scene& scene, const std::stop_token& stop) {
        const Result<Model> model =
            file.isEmpty() ? readyToSave(opened, scene.model(), stale) : loadModel(toPath(file));
        if (!model)
            return VerifiedRun{{}, file, std::unexpected(model.error())};
        return VerifiedRun{*model, file, fixpoint::verify(*model, options, {findRunner(), stop})};
    });
}

const ObservedValue* Verifier::observed(ValueId value) const
{
    const auto run = result();
    const Value& wanted = scene().model().values[value];
    if (!run || !run->outcome || wanted.graph != Model::mainGraph)
        return nullptr;
    const auto found = std::ranges::find_if(run->outcome->values, [&](const ObservedValue& each) {
        return run->model.values[each.value].name == wanted.name;
    });
    return found == run->outcome->values.end() ? nullptr : &*found;
}

} // namespace fixpoint
