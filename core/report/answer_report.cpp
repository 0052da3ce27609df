#include "core/report/answer_report.h"

#include "core/samples/answers/answer_files.h"
#include "core/samples/answers/answer_text.h"
#include "core/samples/setup_text.h"
#include "core/support/text.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

using Statements = std::vector<Statement>;

template <class T>
Json orNull(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

Json jsonOfAnswer(const Statements& statements)
{
    Json entry{{"answer", statements.empty() ? Json() : Json(statements.front().text)},
               {"best", Json::array()}};
    for (const Statement& statement : statements) {
        if (!statement.score)
            continue;
        Json& item = entry["best"].emplace_back(
            Json{{"label", statement.text}, {"score", *statement.score}});
        if (const std::optional<Detection>& box = statement.box)
            item["box"] = {box->left, box->top, box->right, box->bottom};
    }
    return entry;
}

std::string lineOfAnswer(const Statements& statements, AnswerKind kind)
{
    std::vector<std::string> parts;
    for (const Statement& statement : statements)
        parts.push_back(toString(statement, kind));
    return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, "; "));
}

Json previewsOf(const Score& score, std::size_t sample)
{
    constexpr std::int64_t longestSide = 320;
    Json urls = Json::array();
    for (const AnswerFile& file : filesOfAnswer(score, sample, longestSide))
        urls.push_back(fmt::format("data:{};base64,{}",
                                   file.name.ends_with(".wav") ? "audio/wav" : "image/png",
                                   absl::Base64Escape(file.bytes)));
    return urls;
}

/// `source` is null where that has no answer.
void writeSample(ReportWriter& report, const Score& score, std::size_t sample,
                 const Statements& own, const Statements* source)
{
    constexpr std::size_t longestText = 60;
    const Samples& samples = score.own->samples();
    const AnswerKind kind = score.own->kind();
    Json entry = jsonOfAnswer(own);
    entry["sample"] = samples.nameOf(sample);
    std::string heading = printable(samples.nameOf(sample));
    if (samples.isText(sample)) {
        entry["text"] = samples.textOf(sample);
        heading += ", " + inQuotes(elided(samples.textOf(sample), longestText));
    }
    if (kind == AnswerKind::Tokens)
        entry["tokens"] = score.own->answer(sample).tokens;
    if (source) {
        const AnswerAgreement& agreement = score.samples.at(sample);
        entry.update({{"source", jsonOfAnswer(*source)},
                      {"agreement", agreement.value},
                      {"divergence", orNull(agreement.divergence)},
                      {"parting_token", orNull(agreement.partingToken)}});
        heading += fmt::format(" ({} {}", measureOf(kind), agreementText(kind, agreement.value));
        if (agreement.partingToken)
            heading += fmt::format(", parting at token {}", *agreement.partingToken + 1);
        heading += ")";
    }
    report.line("{}: {}", heading, lineOfAnswer(own, kind));
    if (source && lineOfAnswer(*source, kind) != lineOfAnswer(own, kind))
        report.line("  the source: {}", lineOfAnswer(*source, kind));
    if (report.hasJson())
        report["answers"].push_back(std::move(entry));
}

void writeSamples(ReportWriter& report, const Score& score, std::size_t previews)
{
    // The nearest samples are found for this many at once.
    constexpr std::size_t batch = 256;
    report["answers"] = Json::array();
    std::vector<std::size_t> order = score.byChange();
    for (const auto some : order | std::views::chunk(batch)) {
        std::vector<std::size_t> shared(std::from_range, some);
        std::erase_if(shared, [&](std::size_t sample) { return !score.samples.contains(sample); });
        const std::vector<Statements> own = statementsOf(*score.own, some);
        const std::vector<Statements> source =
            shared.empty() ? std::vector<Statements>() : statementsOf(*score.source, shared);
        // Those that the source has not answered come last.
        for (std::size_t place = 0; place < own.size(); ++place)
            writeSample(report, score, some[static_cast<std::ptrdiff_t>(place)], own[place],
                        place < source.size() ? &source[place] : nullptr);
    }
    for (std::size_t place = 0; report.hasJson() && place < std::min(previews, order.size());
         ++place)
        report["answers"][place]["previews"] = previewsOf(score, order[place]);
}

} // namespace

bool AnswerSection::passed() const
{
    if (!score)
        return !leastAgreement;
    return !score->own->hasNaN() && (!leastAgreement || score->agreement >= leastAgreement);
}

void AnswerSection::writeTo(ReportWriter& report) const
{
    if (!score) {
        report["answers"] = Json::array();
        report["answers_summary"] = {"There are no answers. " + score.error().message};
        return report.line("There are no answers. {}", score.error().message);
    }
    const AnswerSheet& sheet = *score->own;
    writeSamples(report, *score, previews);
    report["skipped"] = Json::array();
    for (const auto& [sample, reason] : sheet.failures()) {
        const std::string& name = sheet.samples().nameOf(sample);
        report["skipped"].push_back({{"sample", name}, {"reason", reason}});
        report.line("Skipped {}: {}", inQuotes(name), reason);
    }
    report["kind"] = api::nameOf(sheet.kind());
    report["kind_is_guess"] = sheet.isKindGuessed();
    report["milliseconds"] = sheet.milliseconds();
    report["accuracy"] = orNull(score->accuracy.transform(&Accuracy::share));
    std::vector<std::string> summary = summaryOf(*score);
    if (score->source) {
        report["agreement"] = orNull(score->agreement);
        report["measure"] = measureOf(score->source->kind());
        report["divergence"] = orNull(score->divergence);
    }
    if (leastAgreement)
        summary.push_back(fmt::format("The least agreement of {} is {}.", *leastAgreement,
                                      score->agreement >= leastAgreement ? "reached" : "missed"));
    report["answers_summary"] = summary;
    report.line("{}", fmt::join(summary, "\n"));
}

Report answerReport(const AnswerSection& answers, Format format)
{
    ReportWriter report(format);
    report.nameRuntime(answers.score.value().own->runtime());
    answers.writeTo(report);
    report["passed"] = answers.passed();
    return report.finish(answers.passed());
}

Report setupReport(const Setup& setup, Format format)
{
    ReportWriter report(format);
    report["files"] = setup.files;
    report["labels"] = setup.labels;
    report["summary"] = summaryOf(setup);
    report.line("{}", fmt::join(summaryOf(setup), "\n"));
    return report.finish(true);
}

} // namespace fixpoint
