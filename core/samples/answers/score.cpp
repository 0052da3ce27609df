#include "core/samples/answers/score.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <ranges>

namespace fixpoint {
namespace {

std::string asFolderName(std::string_view label)
{
    return absl::StrReplaceAll(lowerCase(trimmed(label)), {{"_", " "}, {"-", " "}});
}

/// A label such as "tabby, tabby cat" goes by all of it, and by each of its parts.
std::multimap<std::string, std::size_t> classesByName(const Setup& setup)
{
    std::multimap<std::string, std::size_t> classes;
    for (const auto [number, label] : std::views::enumerate(setup.labels)) {
        classes.emplace(asFolderName(label), number);
        for (const std::string_view part : absl::StrSplit(label, ',', absl::SkipWhitespace()))
            classes.emplace(asFolderName(part), number);
    }
    classes.erase("");
    return classes;
}

/// A sample that cannot be answered is wrong, if the `source` shows that it can be read.
std::optional<Accuracy> accuracyOf(const AnswerSheet& sheet, const AnswerSheet& source)
{
    if (source.kind() != AnswerKind::Classes)
        return std::nullopt;
    const Samples& samples = sheet.samples();
    const std::multimap<std::string, std::size_t> classes = classesByName(samples.setup());
    Accuracy accuracy;
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
        const std::string folder = samples.fileOf(sample).parent_path().filename();
        const auto [first, last] = classes.equal_range(asFolderName(folder));
        if (first == last || !source.hasAnswer(sample))
            continue;
        ++accuracy.labelled;
        if (sheet.hasAnswer(sample) &&
            std::ranges::contains(std::ranges::subrange(first, last) | std::views::values,
                                  bestClassesOf(sheet.answer(sample), 1).front()))
            ++accuracy.right;
    }
    return accuracy.labelled > 0 ? std::optional(accuracy) : std::nullopt;
}

std::optional<double> meanOf(const std::vector<double>& numbers)
{
    if (numbers.empty())
        return std::nullopt;
    return std::ranges::fold_left(numbers, 0.0, std::plus{}) / static_cast<double>(numbers.size());
}

bool detectsNothing(const AnswerSheet& sheet)
{
    return sheet.kind() == AnswerKind::Detections &&
           std::ranges::none_of(std::views::iota(0UZ, sheet.samples().size()), [&](auto sample) {
               return sheet.hasAnswer(sample) && !sheet.answer(sample).detections.empty();
           });
}

} // namespace

std::vector<std::size_t> Score::byChange() const
{
    std::vector order(std::from_range, std::views::iota(0UZ, own->samples().size()));
    std::erase_if(order, [&](std::size_t sample) { return !own->hasAnswer(sample); });
    std::ranges::stable_sort(order, {}, [&](std::size_t sample) {
        const auto found = samples.find(sample);
        if (found == samples.end())
            return std::pair(HUGE_VAL, 0.0);
        return std::pair(found->second.value, -found->second.divergence.value_or(0));
    });
    return order;
}

Score scoreOf(std::shared_ptr<const AnswerSheet> own, std::shared_ptr<const AnswerSheet> source)
{
    Score score{std::move(own), std::move(source)};
    const AnswerSheet& sheet = *score.own;
    score.accuracy = accuracyOf(sheet, score.source ? *score.source : sheet);
    if (!score.source)
        return score;
    const AnswerKind kind = score.source->kind();
    if (sheet.kind() != kind && sheet.failures().size() < sheet.samples().size())
        refuse("The outputs read as {}, and those of the source as {}; choose one kind for both",
               api::nameOf(sheet.kind()), api::nameOf(kind));
    if (sheet.samples().size() != score.source->samples().size())
        refuse("The samples have changed between the runs");
    score.sourceAccuracy = accuracyOf(*score.source, *score.source);
    std::vector<double> values;
    std::vector<double> divergences;
    for (std::size_t sample = 0; sample < sheet.samples().size(); ++sample) {
        if (!score.source->hasAnswer(sample))
            continue;
        AnswerAgreement& agreement = score.samples[sample];
        if (sheet.hasAnswer(sample))
            agreement = agreementOf(kind, sheet.answer(sample), score.source->answer(sample));
        values.push_back(agreement.value);
        if (agreement.divergence)
            divergences.push_back(*agreement.divergence);
    }
    // Two detectors that find nothing have shown nothing.
    if (!detectsNothing(sheet) || !detectsNothing(*score.source))
        score.agreement = meanOf(values);
    score.divergence = meanOf(divergences);
    return score;
}

std::string durationText(double milliseconds)
{
    constexpr double wholeFrom = 100;
    return milliseconds < wholeFrom ? fmt::format("{:.3g} ms", milliseconds)
                                    : fmt::format("{:.0f} ms", milliseconds);
}

std::vector<std::string> summaryOf(const Score& score)
{
    const AnswerSheet& sheet = *score.own;
    const AnswerKind kind = score.source ? score.source->kind() : sheet.kind();
    const std::size_t skipped = sheet.failures().size();
    std::vector<std::string> sentences{fmt::format(
        "Answered {}{}, as {}{}. A run takes {}.",
        counted(sheet.samples().size() - skipped, "sample"),
        skipped > 0 ? fmt::format(" and skipped {}", skipped) : "", api::nameOf(kind),
        sheet.isKindGuessed() ? ", which is a guess" : "", durationText(sheet.milliseconds()))};
    sentences.append_range(sheet.notes());
    if (!score.source && detectsNothing(sheet))
        sentences.emplace_back("It finds nothing. Check the set-up: some detectors want pixels up "
                               "to 255, or blue first.");
    const auto percent = [](const Accuracy& accuracy) {
        return agreementText(AnswerKind::Classes, accuracy.share());
    };
    if (score.accuracy)
        sentences.push_back(fmt::format(
            "By the folders' names, {} of {} are right: {}{}.", score.accuracy->right,
            score.accuracy->labelled, percent(*score.accuracy),
            score.sourceAccuracy ? ", and for the source " + percent(*score.sourceAccuracy) : ""));
    if (score.agreement)
        sentences.push_back(fmt::format(
            "The agreement with the source is {} ({}){}.", agreementText(kind, *score.agreement),
            measureOf(kind),
            score.divergence ? fmt::format(", and the KL divergence {:.3g}", *score.divergence)
                             : ""));
    else if (score.source)
        sentences.emplace_back("The source finds nothing in these samples to agree with.");
    return sentences;
}

} // namespace fixpoint
