#include "widgets/document/fingerprint.h"

#include "widgets/common/text.h"

#include <QCryptographicHash>
#include <QFile>

#include <ranges>

namespace fixpoint {
namespace {

constexpr qint64 mostDigestedBytes = 32 << 20;

/// Empty for files that are too large, or cannot be read.
QString digestOf(std::span<const FileStamp> files)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (qint64 total = 0; const FileStamp& stamp : files) {
        QFile file(stamp.path);
        total += file.size();
        if (total > mostDigestedBytes || !file.open(QIODevice::ReadOnly) || !hash.addData(&file))
            return {};
    }
    return hash.result().toHex();
}

} // namespace

Fingerprint Fingerprint::of(const QString& path, const ModelSource& source)
{
    Fingerprint fingerprint{{FileStamp::of(toPath(path))}};
    for (const std::filesystem::path& file : source.dataFiles)
        fingerprint.files.push_back(FileStamp::of(file));
    return fingerprint;
}

Fingerprint Fingerprint::withDigest() const
{
    const QString contents = digestOf(files);
    return {files, stillHolds() ? contents : QString()};
}

bool Fingerprint::stillHolds() const
{
    if (!digest.isEmpty())
        return digest == digestOf(files);
    return std::ranges::all_of(files,
                               [](const FileStamp& was) { return was == FileStamp::of(was.path); });
}

std::vector<Fingerprint> filesReadSince(const Model& before, const Model& after)
{
    std::vector<Fingerprint> read;
    for (const FileStamp& stamp : after.header->source.otherFiles |
                                      std::views::drop(before.header->source.otherFiles.size())) {
        if (!std::ranges::contains(read, std::vector{stamp}, &Fingerprint::files))
            read.push_back({{stamp}});
    }
    return read;
}

} // namespace fixpoint
