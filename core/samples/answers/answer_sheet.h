#pragma once

#include "core/infer/options.h"
#include "core/run/runner.h"
#include "core/samples/answers/answer.h"
#include "core/samples/samples.h"
#include "core/support/process.h"

#include <mutex>

namespace fixpoint {

struct AnswerOptions {
    Bindings bindings;
    /// The same for all samples.
    NamedTensors inputs;
    /// The model is optimised whatever they say, since an application would have it so.
    RunSettings settings;
};

/// A model's answers to all samples. They lie in a temporary file, and any thread may read them.
class AnswerSheet {
public:
    /// Loads the model once, and runs each sample. Throws a Refusal where none gets an answer.
    AnswerSheet(const Model& model, Samples samples, const AnswerOptions& options,
                const Context& context);

    const Samples& samples() const { return samples_; }
    AnswerKind kind() const { return kind_; }
    bool isKindGuessed() const { return !samples_.setup().choices.kind; }

    bool hasAnswer(std::size_t sample) const { return !failures_.contains(sample); }
    /// Throws a Refusal where there is none.
    Answer answer(std::size_t sample) const;
    /// The samples without an answer, each with the reason.
    const std::map<std::size_t, std::string>& failures() const { return failures_; }
    /// Whether one of these is a NaN in an output.
    bool hasNaN() const { return hasNaN_; }

    const std::set<std::string>& notes() const { return notes_; }
    const std::string& runtime() const { return runtime_; }
    /// The median time of a run. For a decoder, that is one step.
    double milliseconds() const { return milliseconds_; }

private:
    void store(const Answer& answer);

    Samples samples_;
    AnswerKind kind_ = AnswerKind::Classes;
    ScratchFile file_;
    std::uint64_t fileSize_ = 0;
    /// For each sample, where its answer starts.
    std::vector<std::uint64_t> offsets_;
    std::map<std::size_t, std::string> failures_;
    bool hasNaN_ = false;
    std::set<std::string> notes_;
    std::string runtime_;
    double milliseconds_ = 0;
};

/// The last sheet of one model, so that a source is run once however many others are held against
/// it. Any thread may use it.
class KeptAnswers {
public:
    /// Throws a Refusal.
    std::shared_ptr<const AnswerSheet> of(const Model& model, const Samples& samples,
                                          const AnswerOptions& options, const Context& context);

private:
    std::mutex mutex_;
    std::shared_ptr<const AnswerSheet> sheet_;
    Model model_;
    AnswerOptions options_;
};

} // namespace fixpoint
