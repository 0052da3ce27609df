#pragma once

#include "core/io/destination.h"

// The one guard of every file that a user has Fixpoint write. It knows what was read from the
// model's source.

namespace fixpoint {

/// Adds a file to those that went into the model, so that no output replaces it.
void recordReading(Model& model, const std::filesystem::path& file);
/// The same for those of the paths that exist. A folder stands for all files in it.
Model havingRead(Model model, std::span<const std::filesystem::path> paths);
/// Reads a second model, and records its files in the first.
Result<Model> loadSecondModel(Model& first, const std::filesystem::path& file);

/// A model may replace its own file, but no other that was read, and no model's weights. Gives
/// what it has found at that place.
Result<Destination> checkModelOutput(const std::filesystem::path& path, const ModelSource& source);
/// Anything else, such as a table or arrays, may replace no model either.
Result<> checkOutput(const std::filesystem::path& path, const ModelSource& source);
/// Checks, and then writes the file whole or not at all.
Result<> writeOutput(const std::filesystem::path& path, std::string_view bytes,
                     const ModelSource& source);

/// Through links too, and whether or not the file exists.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);
/// At any depth, and likewise.
bool liesIn(const std::filesystem::path& path, const std::filesystem::path& folder);

} // namespace fixpoint
