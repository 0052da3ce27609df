#include "core/samples/answers/generation.h"

#include "core/samples/answers/output_numbers.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// Of the first sample, without padding.
Tokens promptIn(const NamedTensors& inputs, const InputPorts& ports)
{
    const auto rowOf = [&](const InputPorts::Port& port) {
        const Tensor& tensor = inputs.at(port.name);
        Tokens row = orRefuse(integersOf(orRefuse(castTensor(tensor, DType::Int64))));
        row.resize(std::min(row.size(), static_cast<std::size_t>(tensor.dims.back())));
        return row;
    };
    const Tokens tokens = rowOf(*ports.find(PortRole::Tokens));
    const InputPorts::Port* maskPort = ports.find(PortRole::Mask);
    const Tokens mask = maskPort ? rowOf(*maskPort) : Tokens(tokens.size(), 1);
    Tokens prompt;
    // With a cache, the mask is longer in front.
    for (const auto [token, isSeen] :
         std::views::zip(tokens | std::views::reverse, mask | std::views::reverse)) {
        if (isSeen != 0)
            prompt.push_back(token);
    }
    std::ranges::reverse(prompt);
    if (prompt.empty())
        refuse("It has no tokens");
    return prompt;
}

/// How many tokens the cache among these inputs holds.
std::int64_t cachedTokensIn(const NamedTensors& inputs, const InputPorts& ports)
{
    for (const InputPorts::Port& port : ports.all()) {
        if (port.role != PortRole::Cache || port.name.contains("encoder"))
            continue;
        const std::vector<std::int64_t>& dims = inputs.at(port.name).dims;
        return dims.size() < 2 ? 0 : dims[dims.size() - 2];
    }
    return 0;
}

void feedCacheBack(NamedTensors& inputs, const NamedTensors& outputs, const InputPorts& ports)
{
    for (const InputPorts::Port& port : ports.all()) {
        if (port.role != PortRole::Cache)
            continue;
        const auto present = outputs.find(cacheOutputFor(port.name));
        if (present == outputs.end())
            refuse("The model has no output that feeds its cache {}", inQuotes(port.name));
        // A merged decoder returns its cross cache only in the step that computes it.
        if (elementCount(present->second) > 0)
            inputs[port.name] = orRefuse(castTensor(present->second, port.type.dtype));
    }
}

/// Those that follow the last of the tokens that were fed.
std::vector<float> nextLogitsIn(const Tensor& logits, const std::string& name, std::size_t fed)
{
    if (logits.dims.size() < 2 || logits.dims.size() > 3 || elementCount(logits) == 0)
        refuse("The output {} holds no logits for tokens", inQuotes(name));
    Tensor rows = entryOf(logits, 0);
    if (rows.dims.size() == 3)
        rows.dims.erase(rows.dims.begin());
    return floatsOf(entryOf(rows, std::min(static_cast<std::int64_t>(fed), rows.dims[0]) - 1),
                    name);
}

class TokenChooser {
public:
    TokenChooser(const Generation& generation, bool followsEncoder)
        : generation_(generation), opening_(followsEncoder ? generation.opening.size() : 0)
    {
    }

    /// Places are counted from the start of the prompt.
    bool isInOpening(std::size_t place) const { return place < opening_; }
    bool isForced(std::size_t place) const
    {
        return isInOpening(place) && generation_.opening[place].size() == 1;
    }

    std::int64_t choose(std::vector<float> scores, std::size_t place, bool isFirst) const
    {
        const auto isToken = [&](std::int64_t token) {
            return token >= 0 && token < std::ssize(scores);
        };
        if (isInOpening(place)) {
            const Tokens& allowed = generation_.opening[place];
            if (allowed.empty() || !std::ranges::all_of(allowed, isToken))
                refuse("The model's folder names a token that the model does not have");
            return std::ranges::max(allowed, {}, [&](std::int64_t token) {
                return scores[static_cast<std::size_t>(token)];
            });
        }
        Tokens suppressed = generation_.suppressed;
        if (isFirst)
            suppressed.append_range(generation_.suppressedAtFirst);
        for (const std::int64_t token : suppressed | std::views::filter(isToken))
            scores[static_cast<std::size_t>(token)] = -HUGE_VALF;
        return std::ranges::max_element(scores) - scores.begin();
    }

private:
    const Generation& generation_;
    std::size_t opening_;
};

/// A transcript or a translation ends by itself, and a continuation seldom does.
std::int64_t mostNewTokens(const Setup& setup, bool followsEncoder)
{
    constexpr std::int64_t afterEncoder = 224;
    constexpr std::int64_t afterPrompt = 32;
    return setup.choices.newTokens.value_or(followsEncoder ? afterEncoder : afterPrompt);
}

} // namespace

Answer generate(const InputPorts& ports, NamedTensors inputs, const Tokens& prompt,
                const std::string& logits, const Setup& setup, const DecoderStep& step)
{
    const bool followsEncoder = ports.encoderStates() != nullptr;
    const bool hasCache = ports.find(PortRole::Cache) != nullptr;
    const TokenChooser chooser(setup.generation, followsEncoder);
    const std::int64_t room = hasCache ? setup.generation.longest
                                       : ports.fixedLength().value_or(setup.generation.longest);
    Tokens sequence = prompt.empty() ? promptIn(inputs, ports) : prompt;
    const auto stepOn = [&](const Tokens& tokens, std::int64_t past) {
        for (auto& [name, tensor] : ports.forTokens(tokens, past))
            inputs[name] = std::move(tensor);
        return step(inputs);
    };
    const bool takesOneByOne = ports.fixedCacheLength().has_value();
    Tokens fed = takesOneByOne ? Tokens{sequence.back()} : sequence;
    for (std::size_t place = 0; place + fed.size() < sequence.size(); ++place)
        feedCacheBack(inputs, stepOn({sequence[place]}, static_cast<std::int64_t>(place)), ports);
    Answer answer;
    for (std::int64_t written = 0; written < mostNewTokens(setup, followsEncoder);) {
        const NamedTensors outputs =
            stepOn(fed, takesOneByOne ? std::ssize(sequence) - 1 : cachedTokensIn(inputs, ports));
        std::vector<float> scores = nextLogitsIn(outputs.at(logits), logits, fed.size());
        const std::size_t place = sequence.size();
        const std::int64_t token = chooser.choose(scores, place, written == 0);
        if (!chooser.isForced(place)) {
            takeLogSoftmax(scores);
            answer.tokens.push_back(token);
            answer.numbers.append_range(scores);
            answer.dims = {std::ssize(answer.tokens), std::ssize(scores)};
        }
        sequence.push_back(token);
        if (!chooser.isInOpening(place)) {
            ++written;
            if (std::ranges::contains(setup.generation.ends, token))
                break;
        }
        if (room > 0 && std::ssize(sequence) > room)
            break;
        feedCacheBack(inputs, outputs, ports);
        fed = hasCache ? Tokens{token} : sequence;
    }
    return answer;
}

} // namespace fixpoint
