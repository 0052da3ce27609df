#include "widgets/document/fingerprint.h"

#include "widgets/common/text.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QFileInfo>

namespace fixpoint {
namespace {

constexpr qint64 mostDigestedBytes = 32 << 20;

/// Empty for files that are too large, or cannot be read.
QString digestOf(std::span<const Fingerprint::Stamp> files)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (qint64 total = 0; const Fingerprint::Stamp& stamp : files) {
        QFile file(stamp.path);
        total += file.size();
        if (total > mostDigestedBytes || !file.open(QIODevice::ReadOnly) || !hash.addData(&file))
            return {};
    }
    return hash.result().toHex();
}

} // namespace

Fingerprint::Stamp Fingerprint::Stamp::of(const QString& path)
{
    const QFileInfo file(path);
    return {path, file.size(), file.lastModified().toMSecsSinceEpoch()};
}

Fingerprint Fingerprint::of(const QString& path, const ModelSource& source)
{
    Fingerprint fingerprint{{Stamp::of(path)}};
    for (const std::filesystem::path& file : source.dataFiles)
        fingerprint.files.push_back(Stamp::of(toQString(file)));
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
    return std::ranges::all_of(files, [](const Stamp& was) { return was == Stamp::of(was.path); });
}

} // namespace fixpoint
