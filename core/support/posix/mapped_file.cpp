#include "core/support/mapped_file.h"

#include "core/support/posix/system.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace fixpoint {

MappedFile::MappedFile(const std::filesystem::path& path)
{
    const std::size_t size = std::filesystem::file_size(path);
    if (size == 0)
        return;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ::close(descriptor);
    if (start == MAP_FAILED)
        throw Refusal{systemFailure("read", path).error().message};
    bytes_ = {static_cast<char*>(start), size};
}

MappedFile::~MappedFile()
{
    if (!bytes_.empty())
        ::munmap(bytes_.data(), bytes_.size());
}

} // namespace fixpoint
