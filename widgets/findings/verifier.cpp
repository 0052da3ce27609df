#include "widgets/findings/verifier.h"

#include "core/io/model_file.h"
#include "widgets/common/text.h"

namespace fixpoint {
Verifier::Verifier(Document& document) : Derived(document)
{
    showOnCanvas();
}

void Verifier::verify(const QString& file)
{
    wanted_ = file;
    document().resume();
    follow();
}

void Verifier::verifyOn(std::shared_ptr<const Samples> samples)
{
    wantedSamples_ = std::move(samples);
    verify();
}

void Verifier::follow()
{
    if (wanted_ || !verified_.sharesWith(scene().model()))
        clear();
    if (!wanted_ || !document().isUpToDate())
        return;
    verified_ = scene().model();
    RunChoices chosen = choices();
    if (wantedSamples_)
        chosen.options.samples = std::exchange(wantedSamples_, nullptr);
    deriveByRunning("Running the model", [file = *std::exchange(wanted_, std::nullopt),
                                          choices = std::move(chosen),
                                          opened = document().history().opened(),
                                          stale = document().options().staleBeforeEdits](
                                             const Scene& scene, const Context& context) {
        VerifiedRun run{{}, file};
        run.outcome = attempt([&] {
            run.model = file.isEmpty() ? readyToSave(opened, scene.model(), stale)
                                       : orRefuse(loadModel(toPath(file)));
            std::vector<std::string> notes;
            Verification verification = orRefuse(
                fixpoint::verify(run.model, choices.optionsFor(run.model, &notes), context));
            verification.notes.append_range(notes);
            run.live = std::make_shared<const LiveRun>(liveRunOf(verification, *scene.analysis));
            return verification;
        });
        return run;
    });
}

std::shared_ptr<const Verification> Verifier::verification() const
{
    const auto run = result();
    return run && run->outcome ? std::shared_ptr<const Verification>(run, &*run->outcome) : nullptr;
}

ValueId Verifier::inScene(ValueId value) const
{
    return result() ? likeNamed(result()->model, value, scene().index()) : ValueId{};
}

NodeId Verifier::inScene(NodeId node) const
{
    if (!node || !result())
        return {};
    // A node may leave out its first output.
    for (const ValueId output : result()->model.nodes[node].outputs) {
        if (const ValueId value = inScene(output))
            return scene().index().definition(value).producer;
    }
    return {};
}

} // namespace fixpoint
