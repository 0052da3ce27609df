#include "widgets/findings/advisor.h"

#include "widgets/findings/explainer.h"
#include "widgets/findings/spotlight.h"

namespace fixpoint {

Advisor::Advisor(Document& document) : Derived(document)
{
    // A fix holds ids of one snapshot, so it goes before the next scene is there.
    connect(&document, &Document::historyChanged, this, [this, &document] {
        if (!document.preview() || !result())
            clear();
    });
}

void Advisor::follow()
{
    causes_ = causesOf(*scene().analysis);
    problem_.reset();
    if (document().preview())
        return;
    clear();
    const auto worst = std::ranges::min_element(
        causes_, {}, [](const Cause& cause) { return cause.problem.severity; });
    if (worst != causes_.end())
        diagnose(static_cast<std::size_t>(worst - causes_.begin()));
}

void Advisor::diagnose(std::size_t cause)
{
    if (document().preview() || !document().isUpToDate() ||
        (problem_ == cause && standing() != Standing::Cancelled))
        return;
    problem_ = cause;
    Witnesses witnesses{reference_};
    witnesses.reference.settings = document().runChoices().options.settings;
    const History& history = document().history();
    if (const std::size_t position = history.position(); position > 0)
        witnesses.lastEdit = {history.revisions()[position - 1].model,
                              history.revisions()[position].title};
    derive("Looking for fixes", [witnesses, choices = document().choicesAtSizes(),
                                 problem = causes_[cause].positions[0]](
                                    const Scene& scene, const std::stop_token& stop) {
        Witnesses known = witnesses;
        if (known.reference.against)
            known.reference.inputs =
                choices.checkingFor(scene.model()).value_or(VerifyOptions{}).inputs;
        return fixpoint::diagnose(*scene.analysis, scene.analysis->problems()[problem], known,
                                  {findRunner(), stop});
    });
}

void Advisor::setReference(VerifyOptions reference, const QString& name)
{
    reference_ = std::move(reference);
    referenceName_ = name;
    if (const std::optional<std::size_t> cause = std::exchange(problem_, std::nullopt))
        diagnose(*cause);
}

void Advisor::apply(const Fix& fix)
{
    if (!fix.undoesLastEdit())
        return document().applyInPlaceOfPreview(fix.edits, QString::fromStdString(fix.title));
    document().discardPreview();
    document().moveInHistory(document().history().position() - 1);
}

void Advisor::arrived(const Diagnosis& diagnosis)
{
    if (!document().finding<Explainer>().question() && !diagnosis.suspects.empty())
        lightPathOf(diagnosis.suspects.front());
}

void Advisor::lightPathOf(const Suspect& suspect)
{
    document().finding<Spotlight>().light(document().preview() ? std::span<const SlotId>()
                                                               : suspect.path);
}

} // namespace fixpoint
