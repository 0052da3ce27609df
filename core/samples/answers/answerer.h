#pragma once

#include "core/run/session.h"
#include "core/samples/answers/answer.h"
#include "core/samples/sample_feed.h"
#include "core/samples/tokenizer.h"

namespace fixpoint {

/// A loaded model, with its folder's decoder if it is an encoder, that answers one sample after
/// another.
class Answerer {
public:
    /// Throws a Refusal where a model does not load.
    Answerer(const TypedGraph& types, Setup setup, const RunSettings& settings, Context context);

    /// Throws a Refusal.
    Answer answer(const PreparedSample& sample);

    /// Where it is guessed, the first run settles it.
    std::optional<AnswerKind> kind() const { return kind_; }
    const std::string& runtime() const { return session_.runtime(); }
    /// The median time of a run of this model. For a decoder, that is one step.
    double milliseconds() const;

private:
    /// The folder's decoder behind this model.
    struct Decoder {
        InputPorts ports;
        Session session;
    };

    bool writesTokens(const TypedGraph& types) const;
    NamedTensors runOwn(const NamedTensors& inputs);
    Answer write(const PreparedSample& sample);
    std::string textOf(const Tokens& tokens);

    Setup setup_;
    Context context_;
    InputPorts ports_;
    std::vector<std::string> outputNames_;
    /// The output from which tokens are chosen.
    std::string logits_;
    std::optional<AnswerKind> kind_;
    Session session_;
    std::unique_ptr<Decoder> decoder_;
    std::optional<Tokenizer> tokenizer_;
    std::vector<std::int64_t> nanoseconds_;
};

} // namespace fixpoint
