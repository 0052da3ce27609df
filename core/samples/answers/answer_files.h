#pragma once

#include "core/samples/answers/score.h"

namespace fixpoint {

struct AnswerFile {
    /// Such as "difference.png".
    std::string name;
    std::string bytes;
};

/// The photo with any boxes, a mask or an image with its difference from the source's, or a sound.
/// Pictures are shrunk to `longestSide`. Throws a Refusal.
std::vector<AnswerFile> filesOfAnswer(const Score& score, std::size_t sample,
                                      std::int64_t longestSide = 0);

/// Whether answers of this kind have files of their own.
bool hasFiles(AnswerKind kind);
/// Writes those of all samples, but for bare photos. `source` is for the guard of all outputs.
Result<> saveAnswers(const Score& score, const std::filesystem::path& folder,
                     const ModelSource& source, const std::stop_token& stop);

} // namespace fixpoint
