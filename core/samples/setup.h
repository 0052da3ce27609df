#pragma once

#include "core/io/model_folder.h"
#include "core/run/image_input.h"
#include "core/samples/image_sizing.h"
#include "core/samples/log_mel.h"

namespace fixpoint {

using api::AnswerKind;
using api::BoxForm;
using api::Pooling;
using api::SetupChoices;

using Tokens = std::vector<std::int64_t>;

struct TextSetup {
    /// Empty where the folder has none.
    std::filesystem::path tokenizer;
    /// A longer text is cut; 0 for no limit.
    std::int64_t mostTokens = 0;
    std::int64_t padding = 0;
    /// The last axis of a cache that leaves it open.
    std::int64_t cacheWidth = 1;

    bool operator==(const TextSetup&) const = default;
};

struct Generation {
    /// For each of the first places behind an encoder, the tokens that may stand there.
    std::vector<Tokens> opening;
    Tokens ends;
    /// Never written, and not written first after the opening.
    Tokens suppressed;
    Tokens suppressedAtFirst;
    /// How many places the decoder has; 0 where that is not said.
    std::int64_t longest = 0;

    bool operator==(const Generation&) const = default;
};

/// How samples are prepared for a model and how its outputs are read: what its folder says, with
/// the user's choices on top.
struct Setup {
    SetupChoices choices;
    /// Those that it was read from.
    std::vector<std::filesystem::path> files;
    /// The class of `transformers`, such as "ViTForImageClassification".
    std::string architecture;
    std::vector<std::string> labels;
    bool isMultiLabel = false;
    Pooling pooling = Pooling::Mean;

    ImageSizing sizing;
    ImageScaling scaling;
    std::optional<std::int64_t> sampleRate;
    /// Whether a sound gets a mean of 0 and a variance of 1.
    bool standardisesSound = false;
    std::optional<LogMel> logMel;
    TextSetup text;
    Generation generation;
    PipelineFiles pipeline;

    /// The class's number, where it has no label.
    std::string labelOf(std::size_t number) const;
    bool operator==(const Setup&) const = default;
};

/// From the model's folder, the choices stored beside it, and then these. An error names the file.
Result<Setup> setupOf(const Model& model, const SetupChoices& choices = {});
/// The same for a model that was made from `source`, whose set-up it takes unless it has its own.
Result<Setup> setupOf(const Model& model, const Model& source, const SetupChoices& choices);

} // namespace fixpoint
