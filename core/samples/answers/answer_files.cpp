#include "core/samples/answers/answer_files.h"

#include "core/io/arrays/image_file.h"
#include "core/io/output_guard.h"
#include "core/samples/answers/answer_pictures.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

constexpr std::string_view barePhoto = "photo.png";

} // namespace

std::vector<AnswerFile> filesOfAnswer(const Score& score, std::size_t sample,
                                      std::int64_t longestSide)
{
    const AnswerSheet& sheet = *score.own;
    const AnswerKind kind = sheet.kind();
    const Answer answer = sheet.answer(sample);
    std::vector<AnswerFile> files;
    const auto add = [&](std::string_view name, const Image& picture) {
        const Framing framing = framingOf(extentOf(picture), {.longerSide = longestSide});
        files.push_back({std::string(name),
                         orRefuse(encodePng(framed(picture, framing, ResizeFilter::Bilinear)))});
    };
    if (const std::optional<Image> photo = photoOf(sheet.samples(), sample))
        add(kind == AnswerKind::Detections ? "boxes.png" : barePhoto,
            withBoxes(*photo, answer.detections));
    if (kind == AnswerKind::Sound)
        files.push_back(
            {"answer.wav", orRefuse(encodeWav(soundOf(answer, sheet.samples().setup())))});
    if (!hasFiles(kind) || kind == AnswerKind::Detections)
        return files;
    add("answer.png", pictureOf(kind, answer));
    if (score.source && score.source->hasAnswer(sample)) {
        if (const auto difference = differenceOf(kind, answer, score.source->answer(sample)))
            add("difference.png", *difference);
    }
    return files;
}

bool hasFiles(AnswerKind kind)
{
    return kind != AnswerKind::Classes && kind != AnswerKind::Embedding &&
           kind != AnswerKind::Tokens;
}

Result<> saveAnswers(const Score& score, const std::filesystem::path& folder,
                     const ModelSource& source, const std::stop_token& stop)
{
    return attempt([&] {
        const Samples& samples = score.own->samples();
        if (!hasFiles(score.own->kind()))
            refuse("Only boxes, masks, images and sounds can be saved; the report has the {}",
                   api::nameOf(score.own->kind()));
        if (liesIn(folder, samples.path()))
            refuse("Cannot write into {}: it would then count among the samples",
                   inQuotes(folder.string()));
        for (const std::size_t sample : score.byChange()) {
            if (stop.stop_requested())
                refuse("Saving was cancelled");
            const std::filesystem::path stem = folder / samples.nameOf(sample);
            // Where this fails, writing says why.
            std::error_code ignored;
            std::filesystem::create_directories(stem.parent_path(), ignored);
            for (const AnswerFile& file : filesOfAnswer(score, sample)) {
                if (file.name != barePhoto)
                    orRefuse(writeOutput(stem.string() + "." + file.name, file.bytes, source));
            }
        }
    });
}

} // namespace fixpoint
