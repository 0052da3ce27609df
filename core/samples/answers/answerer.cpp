#include "core/samples/answers/answerer.h"

#include "core/infer/analysis.h"
#include "core/io/model_file.h"
#include "core/samples/answers/generation.h"
#include "core/samples/answers/reading.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {

Answerer::Answerer(const TypedGraph& types, Setup setup, const RunSettings& settings,
                   Context context)
    : setup_(std::move(setup)),
      context_(std::move(context)),
      ports_(types, setup_.text),
      logits_(setup_.choices.answerFrom.value_or("logits")),
      kind_(setup_.choices.kind),
      session_(types.model(), settings, context_)
{
    for (const Declaration& output : *types.model().main().outputs)
        outputNames_.push_back(types.model().values[output.value].name);
    const bool hasLogits = std::ranges::contains(outputNames_, logits_);
    const bool isEncoder = !setup_.pipeline.decoder.empty() && !hasLogits;
    if (!kind_ && (isEncoder || (hasLogits && writesTokens(types))))
        kind_ = AnswerKind::Tokens;
    if (kind_ != AnswerKind::Tokens)
        return;
    if (isEncoder) {
        const Model decoder = orRefuse(loadModel(setup_.pipeline.decoder));
        // NOLINTNEXTLINE(modernize-make-unique): a Session cannot be moved
        decoder_.reset(new Decoder{InputPorts(Inferencer().types(decoder), setup_.text),
                                   Session(decoder, settings, context_)});
    } else if (!hasLogits || !ports_.find(PortRole::Tokens)) {
        refuse("To write tokens, a model needs an input for them and the output {}",
               inQuotes(logits_));
    } else if (!setup_.pipeline.encoder.empty() && !ports_.encoderStates()) {
        refuse("This decoder cannot take the first step; open the merged one");
    }
}

bool Answerer::writesTokens(const TypedGraph& types) const
{
    const std::string& architecture = setup_.architecture;
    if (!ports_.find(PortRole::Tokens))
        return false;
    if (ports_.find(PortRole::Cache) || ports_.encoderStates() ||
        architecture.contains("CausalLM") || architecture.contains("LMHead"))
        return true;
    return architecture.empty() && types.type(types.index().findValue(logits_)).rank() == 3;
}

Answer Answerer::answer(const PreparedSample& sample)
{
    if (kind_ == AnswerKind::Tokens) {
        Answer answer = write(sample);
        answer.text = textOf(answer.tokens);
        return answer;
    }
    const NamedTensors outputs = runOwn(sample.inputs);
    const SampleRun run{sample, outputs, outputNames_};
    if (!kind_)
        kind_ = guessKind(run, setup_);
    return readAnswer(*kind_, run, setup_);
}

double Answerer::milliseconds() const
{
    constexpr double nanosecondsEach = 1e6;
    std::vector<std::int64_t> sorted = nanoseconds_;
    std::ranges::sort(sorted);
    return sorted.empty() ? 0
                          : static_cast<double>(sorted[(sorted.size() - 1) / 2]) / nanosecondsEach;
}

NamedTensors Answerer::runOwn(const NamedTensors& inputs)
{
    RunResult result = orRefuse(session_.run(inputs));
    nanoseconds_.push_back(result.nanoseconds);
    return std::move(result.outputs);
}

Answer Answerer::write(const PreparedSample& sample)
{
    const NamedTensors& inputs = sample.inputs;
    if (!decoder_)
        return generate(ports_, inputs, sample.prompt, logits_, setup_,
                        [this](const NamedTensors& step) { return runOwn(step); });
    const InputPorts& ports = decoder_->ports;
    std::vector<std::string> notes;
    return generate(
        ports,
        ports.completed(ports.afterEncoder(inputs, runOwn(inputs), setup_.generation), notes), {},
        logits_, setup_,
        [this](const NamedTensors& step) { return orRefuse(decoder_->session.run(step)).outputs; });
}

std::string Answerer::textOf(const Tokens& tokens)
{
    if (setup_.text.tokenizer.empty())
        return fmt::to_string(fmt::join(tokens, " "));
    if (!tokenizer_)
        tokenizer_.emplace(setup_.text.tokenizer, context_);
    return tokenizer_->decode(tokens);
}

} // namespace fixpoint
