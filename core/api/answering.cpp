#include "core/api/model_state.h"
#include "core/io/model_folder.h"
#include "core/report/answer_report.h"
#include "core/samples/answers/answer_files.h"
#include "core/samples/stored_choices.h"
#include "core/support/refuse.h"

// Samples, and a model's answers to them.

namespace fixpoint::api {

Expected<std::vector<std::filesystem::path>> modelsAt(const std::filesystem::path& path)
{
    return tryTo([&] { return orRefuse(fixpoint::modelsAt(path)); });
}

AnswerSection answersFor(const Snapshot& own, const Snapshot* source, const VerifyRequest& request,
                         const VerifyOptions& options)
{
    const bool hasSource = source || options.otherSettings;
    if (request.leastAgreement && (!hasSource || !options.samples))
        refuse("A least agreement needs samples, and a model to agree with");
    if (!options.samples)
        refuse("There are no samples to answer");
    const auto score = [&] {
        const Context first = own.context.part(0, hasSource ? 0.5 : 1);
        AnswerOptions asked{options.bindings, options.inputs, options.settings};
        const auto sheet = own.answers->of(own.model, *options.samples, asked, first);
        if (!hasSource)
            return scoreOf(sheet, nullptr);
        const Snapshot& other = source ? *source : own;
        const Samples samples =
            options.samples->withSetup(orRefuse(setupOf(other.model, own.model, request.setup)));
        asked.settings = options.otherSettings.value_or(options.settings);
        return scoreOf(sheet,
                       other.answers->of(other.model, samples, asked, own.context.part(0.5, 1)));
    };
    return {attempt(score), request.leastAgreement, request.previews};
}

Expected<Report> Model::answerReport(const VerifyRequest& request,
                                     const std::optional<Model>& against, Format format) const
{
    return tryTo([&] {
        const Snapshot* source = against ? against->state_.get() : nullptr;
        const auto [options, notes] = optionsFor(*state_, request, source);
        const AnswerSection answers = answersFor(*state_, source, request, options);
        const Score score = orRefuse(answers.score);
        if (!request.savedAnswers.empty())
            orRefuse(saveAnswers(score, request.savedAnswers, state_->model.header->source,
                                 state_->context.stop));
        return withNotes(fixpoint::answerReport(answers, format), notes);
    });
}

Expected<Report> Model::setUp(const SetupChoices& choices, Format format) const
{
    return tryTo([&] {
        const fixpoint::Model& model = state_->model;
        if (choices != SetupChoices{})
            orRefuse(storeChoices(
                model, overlaid(storedChoicesOf(model).value_or(SetupChoices{}), choices)));
        return setupReport(orRefuse(setupOf(model)), format);
    });
}

} // namespace fixpoint::api
