#include "core/support/process.h"

#include "core/support/output_file.h"
#include "core/support/posix/child.h"
#include "core/support/posix/system.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <vector>

namespace fixpoint {

std::string pathOfDescriptor(int descriptor)
{
    return fmt::format("/proc/self/fd/{}", descriptor);
}

ScratchFile::ScratchFile()
{
    std::error_code error;
    std::string pattern = std::filesystem::temp_directory_path(error) / "fixpoint-XXXXXX";
    const Uninterrupted uninterrupted;
    if (!error)
        descriptor_ = ::mkostemp(pattern.data(), O_CLOEXEC);
    if (descriptor_ < 0)
        refuse("Cannot make a temporary file; check TMPDIR");
    ::unlink(pattern.c_str());
}

ScratchFile::~ScratchFile()
{
    ::close(descriptor_);
}

Result<> ScratchFile::append(std::string_view bytes) const
{
    std::error_code ignored;
    return writeAll(descriptor_, bytes, std::filesystem::temp_directory_path(ignored));
}

Result<> ScratchFile::append(const Bytes& bytes) const
{
    std::error_code ignored;
    return copyAll(descriptor_, bytes, std::filesystem::temp_directory_path(ignored));
}

Result<> ScratchFile::read(std::uint64_t offset, std::span<char> into) const
{
    if (::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)) !=
        std::ssize(into))
        return failure("Cannot read a temporary file; check TMPDIR");
    return {};
}

Result<ProcessEnd> runProcess(const std::filesystem::path& program,
                              std::span<const std::string> arguments,
                              std::span<const int> sharedFiles, const ScratchFile& log,
                              const std::stop_token& stop)
{
    std::vector<std::string> words{program.string()};
    words.append_range(arguments);
    Child::Setup setup;
    for (const int file : sharedFiles)
        setup.descriptors.emplace_back(file, file);
    setup.descriptors.emplace_back(log.descriptor(), STDOUT_FILENO);
    setup.descriptors.emplace_back(log.descriptor(), STDERR_FILENO);
    return attempt([&] { return orRefuse(Child(std::move(words), setup).wait(stop)); });
}

Result<ProcessEnd> runCommand(std::vector<std::string> words, const ScratchFile& log,
                              const std::stop_token& stop)
{
    return attempt([&] {
        const Child command(
            std::move(words),
            {{{log.descriptor(), STDOUT_FILENO}, {log.descriptor(), STDERR_FILENO}}, true});
        const Undertaker undertaker("kill -s KILL --", std::to_string(-command.number()));
        return orRefuse(command.wait(stop));
    });
}

std::string processNumber()
{
    return std::to_string(::getpid());
}

void endWithParent(std::string_view parentNumber)
{
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The parent may have ended while this process was starting.
    if (std::to_string(::getppid()) != parentNumber)
        ::raise(SIGKILL);
}

std::filesystem::path programFolder()
{
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::uint64_t physicalMemory()
{
    return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
}

void limitMemory([[maybe_unused]] std::uint64_t bytes)
{
    // A sanitizer has mapped terabytes for itself, which would count.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    const rlimit limit{bytes, bytes};
    ::setrlimit(RLIMIT_DATA, &limit);
#endif
}

Result<void*> functionOfLibrary(const std::filesystem::path& library, const char* name)
{
    void* handle = ::dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (void* function = handle ? ::dlsym(handle, name) : nullptr)
        return function;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
    return failure("Cannot load {}: {}", inQuotes(library.string()), printable(::dlerror()));
}

bool outputIsTerminal()
{
    return ::isatty(STDOUT_FILENO) != 0;
}

bool errorsGoToTerminal()
{
    return ::isatty(STDERR_FILENO) != 0;
}

void surviveFileSizeLimit()
{
    // Unlike an ignored signal, a handled one is not passed on to children.
    ::signal(SIGXFSZ, [](int /*signal*/) {});
}

TemporaryFolder::TemporaryFolder()
{
    std::error_code error;
    std::string pattern = std::filesystem::temp_directory_path(error) / "fixpoint-XXXXXX";
    if (error || !::mkdtemp(pattern.data()))
        refuse("Cannot make a temporary folder; check TMPDIR");
    path_ = pattern;
    try {
        undertaker_ = std::make_unique<Undertaker>("command -p rm -rf --", pattern);
    } catch (const Refusal&) {
        ::rmdir(pattern.c_str());
        throw;
    }
}

TemporaryFolder::~TemporaryFolder()
{
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace fixpoint
