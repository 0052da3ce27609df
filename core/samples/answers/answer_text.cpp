#include "core/samples/answers/answer_text.h"

#include "core/samples/answers/agreement.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostStatements = 5;

void keepStrongest(std::vector<Statement>& statements)
{
    std::ranges::stable_sort(statements, std::greater(), &Statement::score);
    statements.resize(std::min(statements.size(), mostStatements));
}

/// Each other sample is read once for all of these.
std::vector<std::vector<Statement>> neighboursOf(const AnswerSheet& sheet,
                                                 std::span<const std::size_t> samples)
{
    std::vector<Answer> answers;
    for (const std::size_t sample : samples)
        answers.push_back(sheet.answer(sample));
    std::vector<std::vector<Statement>> neighbours(samples.size());
    for (std::size_t other = 0; other < sheet.samples().size(); ++other) {
        if (!sheet.hasAnswer(other))
            continue;
        const Answer theirs = sheet.answer(other);
        for (auto [sample, answer, nearest] : std::views::zip(samples, answers, neighbours)) {
            const double cosine = cosineOf(answer, theirs);
            if (sample == other || answer.dims != theirs.dims ||
                (nearest.size() == mostStatements && nearest.back().score >= cosine))
                continue;
            nearest.push_back({sheet.samples().nameOf(other), cosine});
            keepStrongest(nearest);
        }
    }
    for (std::vector<Statement>& nearest : neighbours) {
        if (nearest.empty())
            nearest.push_back({"no other sample"});
    }
    return neighbours;
}

std::vector<Statement> areasOf(const Answer& mask, const Setup& setup)
{
    std::map<float, std::size_t> pixels;
    for (const float label : mask.numbers)
        ++pixels[label];
    std::vector<Statement> areas;
    for (const auto [label, count] : pixels)
        areas.push_back({label < 0 ? "none" : setup.labelOf(static_cast<std::size_t>(label)),
                         static_cast<double>(count) / static_cast<double>(mask.numbers.size())});
    keepStrongest(areas);
    return areas;
}

std::vector<Statement> statementsIn(const Answer& answer, AnswerKind kind, const Setup& setup)
{
    std::vector<Statement> statements;
    if (kind == AnswerKind::Classes) {
        for (const std::size_t label : bestClassesOf(answer, mostStatements))
            statements.push_back({setup.labelOf(label), answer.numbers[label]});
    } else if (kind == AnswerKind::Detections) {
        for (const Detection& box : answer.detections)
            statements.push_back({setup.labelOf(box.label), box.score, box});
    } else if (kind == AnswerKind::Mask) {
        statements = areasOf(answer, setup);
    } else if (kind == AnswerKind::Image) {
        statements.push_back({fmt::format("an image of {} by {}", answer.dims[2], answer.dims[1])});
    } else if (kind == AnswerKind::Sound) {
        statements.push_back({"a sound of " + counted(answer.numbers.size(), "sample")});
    } else {
        statements.push_back({answer.text});
    }
    return statements;
}

} // namespace

std::vector<std::vector<Statement>> statementsOf(const AnswerSheet& sheet,
                                                 std::span<const std::size_t> samples)
{
    if (sheet.kind() == AnswerKind::Embedding)
        return neighboursOf(sheet, samples);
    std::vector<std::vector<Statement>> all;
    for (const std::size_t sample : samples)
        all.push_back(statementsIn(sheet.answer(sample), sheet.kind(), sheet.samples().setup()));
    return all;
}

std::string scoreText(const Statement& statement, AnswerKind kind)
{
    if (!statement.score)
        return {};
    return kind == AnswerKind::Embedding ? fmt::format("{:.3f}", *statement.score)
                                         : fmt::format("{:.1f}%", 100 * *statement.score);
}

std::string toString(const Statement& statement, AnswerKind kind)
{
    std::string text = printable(absl::StrReplaceAll(statement.text, {{"\n", "↵"}}));
    if (statement.score)
        text += " " + scoreText(statement, kind);
    if (const std::optional<Detection>& box = statement.box)
        text += fmt::format(" at {:.0f}, {:.0f} to {:.0f}, {:.0f}", box->left, box->top, box->right,
                            box->bottom);
    return text;
}

} // namespace fixpoint
