#include "core/samples/answers/state_score.h"

#include "core/io/model_encoder.h"
#include "core/samples/answers/answer_text.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

std::vector<std::string> headlinesOf(const AnswerSheet& sheet, std::span<const std::size_t> samples)
{
    // Finding every sample's nearest takes the square of their count.
    constexpr std::size_t mostEmbeddings = 1000;
    constexpr std::size_t longestHeadline = 200;
    const AnswerKind kind = sheet.kind();
    std::vector<std::string> headlines;
    if (kind == AnswerKind::Embedding && samples.size() > mostEmbeddings)
        return {samples.size(), "an embedding"};
    for (const auto some : samples | std::views::chunk(mostEmbeddings)) {
        for (const std::vector<Statement>& statements : statementsOf(sheet, some)) {
            std::string headline = "nothing";
            if (!statements.empty())
                headline = toString({statements.front().text, statements.front().score}, kind);
            if (kind == AnswerKind::Detections && statements.size() > 1)
                headline += fmt::format(", and {} more", statements.size() - 1);
            if (kind == AnswerKind::Embedding)
                headline.insert(0, "near ");
            headlines.push_back(elided(headline, longestHeadline));
        }
    }
    return headlines;
}

} // namespace

StateScorer::StateScorer(Model source, std::shared_ptr<const Samples> samples, RunSettings settings)
    : source_(std::move(source)),
      samples_(std::move(samples)),
      options_{.settings = std::move(settings)}
{
}

StateScore StateScorer::scoreSource(const Context& context)
{
    return scoreWith(
        source_, [&] { return scoreOf(kept_.of(source_, *samples_, options_, context), nullptr); });
}

StateScore StateScorer::score(const Model& state, const Context& context)
{
    return scoreWith(state, [&] {
        // A source that does not run, as before a fix, leaves the answers without an agreement.
        const auto source =
            attempt([&] { return kept_.of(source_, *samples_, options_, context); });
        return scoreOf(std::make_shared<const AnswerSheet>(state, *samples_, options_, context),
                       source.value_or(nullptr));
    });
}

StateScore StateScorer::scoreWith(const Model& state, const std::function<Score()>& work) const
{
    StateScore result;
    TensorWriter tensors;
    if (const auto bytes = attempt([&] { return encodeModel(state, tensors).size(); }))
        result.bytes = *bytes;
    if (!samples_)
        return result;
    result.score = attempt([&] {
        Score score = work();
        result.order = score.byChange();
        result.headlines = headlinesOf(*score.own, result.order);
        return score;
    });
    return result;
}

} // namespace fixpoint
