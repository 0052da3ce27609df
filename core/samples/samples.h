#pragma once

#include "core/samples/setup.h"

namespace fixpoint {

/// A user's real inputs: the files of a folder, or the lines of a text. It only lists them; a
/// SampleFeed reads them. A copy is cheap.
class Samples {
public:
    static Result<Samples> open(const std::filesystem::path& path, Setup setup);
    /// With the set-up of that model.
    static Result<Samples> open(const std::filesystem::path& path, const Model& model);

    const std::filesystem::path& path() const { return listing_->path; }
    const Setup& setup() const { return *setup_; }
    Samples withSetup(Setup setup) const;
    Samples only(std::span<const std::size_t> chosen) const;

    /// At least 1.
    std::size_t size() const { return listing_->entries.size(); }
    /// The path inside the folder, or "line 3".
    const std::string& nameOf(std::size_t sample) const { return listing_->entries[sample].name; }
    /// Empty for a line.
    std::filesystem::path fileOf(std::size_t sample) const;
    bool isText(std::size_t sample) const;
    /// Throws a Refusal for a file that cannot be read.
    std::string textOf(std::size_t sample) const;

    /// Whether both have the same set-up and files, none of which changed between their openings.
    bool operator==(const Samples& other) const;

private:
    struct Entry {
        std::string name;
        std::string line;
        std::uint64_t size = 0;
        std::int64_t modified = 0;

        bool operator==(const Entry&) const = default;
    };
    struct Listing {
        std::filesystem::path path;
        /// What the names of files start from.
        std::filesystem::path folder;
        std::vector<Entry> entries;

        bool operator==(const Listing&) const = default;
    };

    Samples() = default;
    static Listing list(const std::filesystem::path& path);

    std::shared_ptr<const Listing> listing_;
    std::shared_ptr<const Setup> setup_;
};

} // namespace fixpoint
