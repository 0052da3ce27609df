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
    problem_.reset();
    if (document().preview())
        return;
    clear();
    const auto problems = scene().analysis->problems();
    const auto worst = std::ranges::min_element(problems, {}, &Problem::severity);
    if (worst != problems.end())
        diagnose(static_cast<std::size_t>(worst - problems.begin()));
}

void Advisor::diagnose(std::size_t problem)
{
    if (document().preview() || !document().isUpToDate() ||
        (problem_ == problem && standing() != Standing::Cancelled))
        return;
    problem_ = problem;
    derive("Looking for fixes", [problem](const Scene& scene, const std::stop_token& stop) {
        return fixpoint::diagnose(*scene.analysis, scene.analysis->problems()[problem], stop);
    });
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
