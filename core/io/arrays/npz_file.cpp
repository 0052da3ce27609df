#include "core/io/arrays/npz_file.h"

#include "core/io/arrays/tensor_file.h"
#include "core/io/output_guard.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <miniz/miniz.h>

namespace fixpoint {
namespace {

constexpr std::uint64_t largestArchive = 4ULL << 30U;

struct Archive : mz_zip_archive {
    Archive() : mz_zip_archive{} {}
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    ~Archive() { mz_zip_end(this); }

    void check(mz_bool succeeded)
    {
        if (!succeeded)
            refuse("it is no sound .npz archive ({})",
                   mz_zip_get_error_string(mz_zip_get_last_error(this)));
    }

    /// An entry's record cuts a long name short.
    std::string nameAt(mz_uint index)
    {
        std::vector<char> name(mz_zip_reader_get_filename(this, index, nullptr, 0) + 1);
        mz_zip_reader_get_filename(this, index, name.data(), static_cast<mz_uint>(name.size()));
        return name.data();
    }
};

NpzContents readArchive(const std::filesystem::path& path)
{
    Archive archive;
    archive.check(mz_zip_reader_init_file(&archive, path.c_str(), 0));
    NpzContents contents;
    std::uint64_t total = 0;
    for (mz_uint index = 0; index < mz_zip_reader_get_num_files(&archive); ++index) {
        mz_zip_archive_file_stat entry;
        archive.check(mz_zip_reader_file_stat(&archive, index, &entry));
        total += std::min<std::uint64_t>(entry.m_uncomp_size, largestArchive + 1);
        if (total > largestArchive)
            refuse("its arrays take more than {} GB", largestArchive >> 30U);
        std::string bytes(entry.m_uncomp_size, '\0');
        archive.check(mz_zip_reader_extract_to_mem(&archive, index, bytes.data(), bytes.size(), 0));
        std::string name = archive.nameAt(index);
        name.resize(name.size() - (name.ends_with(".npy") ? 4 : 0));
        if (Result<Tensor> tensor = decodeNpy(Bytes(std::move(bytes))))
            contents.arrays[name] = std::move(*tensor);
        else
            contents.unreadable[name] = tensor.error().message;
    }
    return contents;
}

} // namespace

Result<NpzContents> loadNpz(const std::filesystem::path& path)
{
    return InputFile::open(path).and_then([&](const auto& /*readable*/) -> Result<NpzContents> {
        Result<NpzContents> contents = attempt([&] { return readArchive(path); });
        if (!contents)
            return failure("Cannot read {}: {}", inQuotes(path.string()), contents.error().message);
        return contents;
    });
}

Result<> saveNpz(const NamedTensors& tensors, const std::filesystem::path& path,
                 const ModelSource& source)
{
    return attempt([&] {
        Archive archive;
        archive.check(mz_zip_writer_init_heap(&archive, 0, 0));
        for (const auto& [name, tensor] : tensors) {
            const std::string bytes = orRefuse(encodeNpy(tensor));
            // A zip archive has no names that start at the root.
            const std::string entry = name.substr(name.starts_with('/') ? 1 : 0) + ".npy";
            archive.check(mz_zip_writer_add_mem(&archive, entry.c_str(), bytes.data(), bytes.size(),
                                                MZ_NO_COMPRESSION));
        }
        void* data = nullptr;
        std::size_t size = 0;
        archive.check(mz_zip_writer_finalize_heap_archive(&archive, &data, &size));
        const std::unique_ptr<void, void (*)(void*)> owner(data, mz_free);
        orRefuse(writeOutput(path, {static_cast<const char*>(data), size}, source));
    });
}

} // namespace fixpoint
