#pragma once

#include "core/run/runner.h"
#include "core/samples/input_ports.h"
#include "core/samples/samples.h"

// How samples become the inputs of one model. In a transform with a path for its samples:
//
//     SampleFeed feed(orRefuse(Samples::open(path, draft.model())), draft.types(),
//     draft.context()); for (std::size_t sample = 0; sample < feed.size(); ++sample)
//         if (const Result<PreparedSample> prepared = feed.read(sample))
//             use(prepared->inputs);

namespace fixpoint {

class Session;
class Tokenizer;

struct PreparedSample {
    /// Every input that the model needs.
    NamedTensors inputs;
    /// For a photo: what the model sees of it.
    std::optional<Framing> framing;
    /// What the user should know, such as that an input got zeros.
    std::vector<std::string> notes;
    /// For a decoder that takes one token at a step: all of the text's. The inputs have the first.
    Tokens prompt;
};

/// Reads one sample at a time, and keeps none. One thread may use it at a time.
class SampleFeed {
public:
    /// The `given` inputs are the same for all samples. Throws a Refusal.
    SampleFeed(Samples samples, TypedGraph types, Context context, NamedTensors given = {});
    ~SampleFeed();

    const Samples& samples() const { return samples_; }
    const InputPorts& ports() const { return ports_; }
    std::size_t size() const { return samples_.size(); }

    /// An error says why this sample is to be skipped. Throws a Refusal where none can be read, as
    /// without a tokenizer, and once it is cancelled.
    Result<PreparedSample> read(std::size_t sample);
    /// At most that many that can be read, by their numbers, from all over the list. Throws a
    /// Refusal where there is none.
    std::map<std::size_t, NamedTensors> spread(std::size_t most);

private:
    PreparedSample prepare(std::size_t sample);
    PreparedSample fromEncoder(std::size_t sample);
    PreparedSample fromText(const std::string& text);
    PreparedSample fromPhoto(const std::filesystem::path& file) const;
    PreparedSample fromSound(const std::filesystem::path& file);
    /// The first that could hold a photo or a sound.
    const InputPorts::Port& dataPort(std::size_t leastRank, std::string_view sort) const;

    Samples samples_;
    TypedGraph types_;
    Context context_;
    NamedTensors given_;
    InputPorts ports_;
    // Each is started when a sample first needs it.
    std::unique_ptr<Tokenizer> tokenizer_;
    std::unique_ptr<Session> logMel_;
    std::unique_ptr<SampleFeed> encoderFeed_;
    std::unique_ptr<Session> encoder_;
};

/// For where every sample has failed. `first` is why the first one did.
[[noreturn]] void refuseAllSamples(const Samples& samples, const Error& first);

} // namespace fixpoint
