#include "core/samples/stored_choices.h"

#include "core/io/output_guard.h"
#include "core/samples/json_file.h"
#include "core/samples/text_lines.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

constexpr int choicesVersion = 1;

template <class T>
void decodeChoice(const char* key, const nlohmann::json& stored, std::optional<T>& choice)
{
    if constexpr (api::Named<T>) {
        choice = api::valueNamed<T>(stored.get<std::string>());
        if (!choice)
            refuse("'{}' must be one of {}, not {}", key, fmt::join(namesOf(T{}), ", "),
                   inQuotes(stored.get<std::string>()));
    } else {
        choice = stored.get<T>();
    }
}

template <class T>
nlohmann::json encodeChoice(const T& choice)
{
    if constexpr (api::Named<T>)
        return api::nameOf(choice);
    else
        return choice;
}

SetupChoices decodeChoices(nlohmann::json stored)
{
    if (stored.at("version") != choicesVersion)
        refuse("it has version {}, and this Fixpoint reads version {}",
               printable(stored["version"].dump()), choicesVersion);
    stored.erase("version");
    SetupChoices choices;
    api::forEachChoice([&](const char* key, const char* /*purpose*/, auto member) {
        if (stored.contains(key))
            decodeChoice(key, stored[key], choices.*member);
        stored.erase(key);
    });
    if (!stored.empty())
        refuse("there is no choice called {}", inQuotes(stored.begin().key()));
    checkChoices(choices);
    return choices;
}

template <class T>
void checkRange(const char* key, const std::optional<T>& choice, T least, T greatest)
{
    if (choice && !(*choice >= least && *choice <= greatest))
        refuse("'{}' must be from {} to {}, not {}", key, least, greatest, *choice);
}

} // namespace

std::filesystem::path choicesFileOf(const Model& model)
{
    std::filesystem::path file = model.header->source.file;
    return file.empty() ? file : file.replace_extension(".fixpoint.json");
}

std::optional<SetupChoices> storedChoicesOf(const Model& model)
{
    const std::filesystem::path file = choicesFileOf(model);
    std::optional<SetupChoices> choices;
    readJsonFile(file, [&](const nlohmann::json& stored) { choices = decodeChoices(stored); });
    if (choices && choices->labels)
        choices->labels = (file.parent_path() / *choices->labels).lexically_normal();
    return choices;
}

Result<> storeChoices(const Model& model, const SetupChoices& choices)
{
    return attempt([&] {
        const std::filesystem::path file = choicesFileOf(model);
        if (file.empty())
            refuse("The model has no file to store the choices beside; save it first");
        checkChoices(choices);
        SetupChoices portable = choices;
        if (choices.labels) {
            orRefuse(readLines(*choices.labels));
            portable.labels = std::filesystem::proximate(*choices.labels, file.parent_path());
        }
        nlohmann::json stored{{"version", choicesVersion}};
        api::forEachChoice([&](const char* key, const char* /*purpose*/, auto member) {
            if (portable.*member)
                stored[key] = encodeChoice(*(portable.*member));
        });
        const std::string text =
            stored.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
        orRefuse(writeOutput(file, text + '\n', model.header->source));
    });
}

SetupChoices overlaid(SetupChoices bottom, const SetupChoices& top)
{
    api::forEachChoice([&](const char* /*key*/, const char* /*purpose*/, auto member) {
        if (top.*member)
            bottom.*member = top.*member;
    });
    return bottom;
}

void checkChoices(const SetupChoices& choices)
{
    constexpr std::int64_t large = 1 << 16;
    constexpr std::int64_t highestRate = 1'000'000;
    checkRange<double>("pixel_range", choices.pixelRange, 1, large);
    checkRange<std::int64_t>("height", choices.height, 1, large);
    checkRange<std::int64_t>("width", choices.width, 1, large);
    checkRange<std::int64_t>("sample_rate", choices.sampleRate, 1, highestRate);
    checkRange<std::int64_t>("background", choices.background, -1, large);
    checkRange<double>("least_score", choices.leastScore, 0, 1);
    checkRange<std::int64_t>("new_tokens", choices.newTokens, 1, large);
    if ((choices.mean && choices.mean->empty()) ||
        (choices.deviation && choices.deviation->empty()))
        refuse("'mean' and 'deviation' need at least one number");
    if (choices.deviation && std::ranges::contains(*choices.deviation, 0.0))
        refuse("'deviation' cannot be 0");
}

} // namespace fixpoint
