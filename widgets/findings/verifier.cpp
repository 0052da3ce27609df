#include "widgets/findings/verifier.h"

#include "core/io/model_file.h"
#include "widgets/common/text.h"
#include "widgets/findings/edit_replay.h"

namespace fixpoint {
namespace {

ValueId likeNamed(const Model& from, ValueId value, const ModelIndex& in)
{
    if (!value)
        return {};
    const std::string& name = from.values[value].name;
    // Sibling bodies may share a name.
    const bool keepsId = value.index < in.model().values.size() && in.contains(value) &&
                         in.model().values[value].name == name;
    return keepsId ? value : in.findValue(name);
}

} // namespace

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

void Verifier::follow()
{
    if (wanted_ || !verified_.sharesWith(scene().model()))
        clear();
    if (!wanted_ || !document().isUpToDate())
        return;
    verified_ = scene().model();
    deriveByRunning("Running the model",
                    [file = *std::exchange(wanted_, std::nullopt), choices = choices(),
                     opened = document().history().opened(),
                     stale = document().options().staleBeforeEdits](const Scene& scene,
                                                                    const Context& context) {
                        VerifiedRun run{{}, file};
                        run.outcome = attempt([&] {
                            run.model = file.isEmpty() ? readyToSave(opened, scene.model(), stale)
                                                       : orRefuse(loadModel(toPath(file)));
                            std::vector<std::string> notes;
                            Verification verification = orRefuse(fixpoint::verify(
                                run.model, choices.optionsFor(run.model, &notes), context));
                            verification.notes.append_range(notes);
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

ValueId Verifier::inRun(ValueId value) const
{
    const auto run = verification();
    return run ? likeNamed(scene().model(), value, run->run->types.index()) : ValueId{};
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

const ObservedValue* Verifier::observed(ValueId value) const
{
    const auto run = verification();
    if (!run)
        return nullptr;
    const auto found = std::ranges::find(run->values, inRun(value), &ObservedValue::value);
    return found == run->values.end() ? nullptr : &*found;
}

void Verifier::stepThrough()
{
    const auto run = verification();
    if (!run)
        return;
    std::vector<Rewrite> steps = stepsOf(*run, run->tolerance());
    for (Rewrite& step : steps)
        step.node = inScene(step.node);
    document().finding<EditReplay>().forget();
    document().stepper().replay(std::move(steps));
}

} // namespace fixpoint
