#include "core/samples/samples.h"

#include "core/run/given_inputs.h"
#include "core/samples/text_lines.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostSamples = 1'000'000;

bool isTextFile(const std::filesystem::path& file)
{
    return lowerCase(file.extension().string()) == ".txt";
}

/// What data sets and file managers put beside samples.
bool isCompanion(const std::filesystem::path& file)
{
    constexpr std::array endings{".json", ".csv", ".tsv", ".xml", ".yaml", ".md", ".db", ".ini"};
    return std::ranges::contains(endings, lowerCase(file.extension().string()));
}

void checkCount(std::size_t count, const std::filesystem::path& path)
{
    if (count > mostSamples)
        refuse("{} holds more than {} samples", inQuotes(path.string()), mostSamples);
}

/// Sorted, and from the folder on.
std::vector<std::string> sampleNamesIn(const std::filesystem::path& folder)
{
    namespace fs = std::filesystem;
    std::vector<std::string> texts;
    std::vector<std::string> others;
    try {
        for (fs::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
            const fs::path& file = entry->path();
            const std::string name = file.filename();
            if (name.starts_with('.') || name == "__MACOSX")
                entry.disable_recursion_pending();
            else if (!entry->is_directory() && !isCompanion(file))
                (isTextFile(file) ? texts : others).push_back(file.lexically_relative(folder));
            checkCount(texts.size() + others.size(), folder);
        }
    } catch (const fs::filesystem_error& error) {
        refuse("Cannot read all of {}: {}", inQuotes(folder.string()),
               lowerCase(error.code().message()));
    }
    // Beside photos or sounds, texts are their labels.
    std::vector<std::string>& names = others.empty() ? texts : others;
    std::ranges::sort(names);
    return std::move(names);
}

} // namespace

Samples::Listing Samples::list(const std::filesystem::path& path)
{
    std::error_code absent;
    Listing listing{std::filesystem::absolute(path, absent)};
    const auto addFile = [&](const std::string& name) {
        const FileStamp stamp = FileStamp::of(listing.folder / name);
        listing.entries.push_back({name, {}, stamp.size, stamp.modified});
    };
    if (std::filesystem::is_directory(path, absent)) {
        listing.folder = listing.path;
        std::ranges::for_each(sampleNamesIn(path), addFile);
    } else if (orRefuse(InputFile::open(path)); kindOfFile(path) != InputFileKind::Other) {
        listing.folder = listing.path.parent_path();
        addFile(path.filename());
    } else {
        for (std::size_t number = 1; std::string& line : orRefuse(readLines(path))) {
            if (!line.empty())
                listing.entries.push_back({fmt::format("line {}", number), std::move(line)});
            checkCount(number++, path);
        }
    }
    if (listing.entries.empty())
        refuse("{} holds no samples", inQuotes(path.string()));
    return listing;
}

Result<Samples> Samples::open(const std::filesystem::path& path, Setup setup)
{
    return attempt([&] {
        Samples samples;
        samples.listing_ = std::make_shared<const Listing>(list(path));
        return samples.withSetup(std::move(setup));
    });
}

Result<Samples> Samples::open(const std::filesystem::path& path, const Model& model)
{
    return setupOf(model).and_then([&](Setup setup) { return open(path, std::move(setup)); });
}

Samples Samples::withSetup(Setup setup) const
{
    Samples samples = *this;
    samples.setup_ = std::make_shared<const Setup>(std::move(setup));
    return samples;
}

Samples Samples::only(std::span<const std::size_t> chosen) const
{
    Listing listing{listing_->path, listing_->folder};
    for (const std::size_t sample : chosen)
        listing.entries.push_back(listing_->entries.at(sample));
    Samples samples = *this;
    samples.listing_ = std::make_shared<const Listing>(std::move(listing));
    return samples;
}

std::filesystem::path Samples::fileOf(std::size_t sample) const
{
    return listing_->folder.empty() ? std::filesystem::path() : listing_->folder / nameOf(sample);
}

bool Samples::isText(std::size_t sample) const
{
    return listing_->folder.empty() || isTextFile(nameOf(sample));
}

std::string Samples::textOf(std::size_t sample) const
{
    if (listing_->folder.empty())
        return listing_->entries[sample].line;
    return fmt::to_string(fmt::join(orRefuse(readLines(fileOf(sample))), "\n"));
}

bool Samples::operator==(const Samples& other) const
{
    return *listing_ == *other.listing_ && *setup_ == *other.setup_;
}

} // namespace fixpoint
