#pragma once

#include "core/support/bytes.h"

#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

namespace fixpoint {

/// Reaches an open file, even one without a name: in this process, and in a child that shares it.
std::string pathOfDescriptor(int descriptor);

/// A temporary file without a name, so that nothing is left of it however the program ends.
class ScratchFile {
public:
    /// Throws a Refusal where none can be made.
    ScratchFile();
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    int descriptor() const { return descriptor_; }
    std::string path() const { return pathOfDescriptor(descriptor_); }
    Result<> append(std::string_view bytes) const;
    Result<> append(const Bytes& bytes) const;
    /// Any thread may read, also while another appends.
    Result<> read(std::uint64_t offset, std::span<char> into) const;

private:
    int descriptor_ = -1;
};

struct ProcessEnd {
    /// Meaningless after a signal.
    int status = 0;
    /// The name of the signal that killed it, or empty.
    std::string signal;
    /// Whether that was the signal which cannot be caught, as the system sends it to free memory.
    bool wasKilled = false;
};

/// Runs a program, which the PATH may name, to its end, with its output and errors in `log`. It
/// gets the files with these descriptors too. A stop request kills it.
Result<ProcessEnd> runProcess(const std::filesystem::path& program,
                              std::span<const std::string> arguments,
                              std::span<const int> sharedFiles, const ScratchFile& log,
                              const std::stop_token& stop);
/// The same for a user's command. All that it has started ends with it,
/// and with this process, however that ends.
Result<ProcessEnd> runCommand(std::vector<std::string> words, const ScratchFile& log,
                              const std::stop_token& stop);

std::string processNumber();
/// Has this process killed when its parent ends, whose `processNumber` it was given.
void endWithParent(std::string_view parentNumber);

/// The folder of the running program.
std::filesystem::path programFolder();

/// The machine's, in bytes.
std::uint64_t physicalMemory();
/// From now on, this process cannot allocate more.
void limitMemory(std::uint64_t bytes);
/// The address of a function in a shared library, which stays loaded.
Result<void*> functionOfLibrary(const std::filesystem::path& library, const char* name);

bool outputIsTerminal();
bool errorsGoToTerminal();
/// From now on, a write past the limit of a file's size fails, and does not kill this process.
void surviveFileSizeLimit();

class Undertaker;

/// A private folder that goes, with all in it, when this does, or when its process is killed.
class TemporaryFolder {
public:
    /// Throws a Refusal where none can be made.
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

private:
    std::filesystem::path path_;
    std::unique_ptr<Undertaker> undertaker_;
};

} // namespace fixpoint
