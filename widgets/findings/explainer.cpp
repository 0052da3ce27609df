#include "widgets/findings/explainer.h"

#include "core/run/runner.h"
#include "widgets/findings/spotlight.h"

namespace fixpoint {

void Explainer::ask(std::optional<Question> question)
{
    question_ = question;
    document().finding<Spotlight>().light({});
    follow();
    if (question_)
        emit asked();
}

void Explainer::follow()
{
    if (!question_ || !scene().slotOf(question_->value)) {
        question_.reset();
        return clear();
    }
    std::vector<Rewrite> rewrites;
    if (question_->subject == Question::Subject::ElementType) {
        for (const Revision* revision : document().shownRevisions())
            rewrites.append_range(revision->rewrites);
    }
    derive("Explaining", [question = *question_, rewrites = std::move(rewrites)](
                             const Scene& scene, const std::stop_token& stop) {
        const SlotId slot = scene.slotOf(question.value);
        if (question.subject == Question::Subject::Size)
            return whySize(*scene.analysis, slot, question.axis);
        if (question.subject == Question::Subject::Kind)
            return whyKind(*scene.analysis, slot);
        if (question.subject == Question::Subject::Fusion) {
            const Result<Explanation> why =
                whyNotFused(*scene.analysis, slot, {findRunner(), stop});
            return why ? *why : Explanation{{{why.error().message, slot}}};
        }
        const Explanation kept = whyKeptSingle(*scene.analysis, slot, rewrites);
        return kept.links.empty() ? whyElementType(*scene.analysis, slot) : kept;
    });
}

void Explainer::arrived(const Explanation& explanation)
{
    document().finding<Spotlight>().light(explanation.path);
}

} // namespace fixpoint
