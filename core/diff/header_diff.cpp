#include "core/diff/header_diff.h"

#include "core/diff/matching.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace fixpoint {
namespace {

/// By subject.
using HeaderFacts = std::map<std::string, std::string>;

/// Not cut short, so that a change at the end of a long text counts.
std::string wholeInQuotes(std::string_view text)
{
    return fmt::format("'{}'", text);
}

void addOpsetFacts(HeaderFacts& facts, std::span<const OpsetImport> opsets, std::string_view where)
{
    for (const OpsetImport& opset : opsets)
        facts[fmt::format("The opset of {}{}", opset.domain.empty() ? "ai.onnx" : opset.domain,
                          where)] = std::to_string(opset.version.value_or(0));
}

HeaderFacts factsOf(const Model& model, const Model& other)
{
    const ModelHeader& header = *model.header;
    HeaderFacts facts{
        {"The IR version", std::to_string(header.irVersion.value_or(0))},
        {"The graph's name", wholeInQuotes(model.main().name)},
        {"The producer", wholeInQuotes(header.producerName + " " + header.producerVersion)},
        {"The description", wholeInQuotes(header.docString)}};
    addOpsetFacts(facts, header.opsets, "");
    for (const MetadataEntry& entry : header.metadata)
        facts["The metadata " + wholeInQuotes(entry.key)] = wholeInQuotes(entry.value);
    std::set<std::string> otherFunctions;
    for (const Function& function : *other.functions)
        otherFunctions.insert(qualifiedName(function));
    for (const Function& function : *model.functions) {
        const std::string name = qualifiedName(function);
        const auto [fact, isFirst] =
            facts.try_emplace("The function " + wholeInQuotes(name), "defined");
        if (!isFirst)
            fact->second = "defined more than once";
        if (otherFunctions.contains(name))
            addOpsetFacts(facts, function.opsets, " in the function " + wholeInQuotes(name));
    }
    return facts;
}

} // namespace

std::vector<std::string> headerDifferences(const Model& before, const Model& after)
{
    constexpr std::size_t longestShown = 300;
    HeaderFacts was = factsOf(before, after);
    HeaderFacts is = factsOf(after, before);
    for (const auto& [subject, fact] : was)
        is.try_emplace(subject, "absent");
    std::vector<std::string> sentences;
    for (const auto& [subject, fact] : is) {
        const std::string& old = was.try_emplace(subject, "absent").first->second;
        if (old != fact)
            sentences.push_back(fmt::format("{} was {}, and is {}", elided(subject, longestShown),
                                            elided(old, longestShown), elided(fact, longestShown)));
    }
    return sentences;
}

} // namespace fixpoint
