#include "widgets/document/recovery.h"

#include "core/script/script.h"
#include "core/support/refuse.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"

#include <QDir>
#include <QUuid>

#include <nlohmann/json.hpp>

namespace fixpoint {

RecoveryFile::RecoveryFile(QString path) : path_(std::move(path)), lock_(path_ + ".lock")
{
    // A lock goes stale only with its process, however long that runs.
    lock_.setStaleLockTime(0);
}

RecoveryFile::RecoveryFile()
    : RecoveryFile(settings::recoveryFolder() + "/" + QUuid::createUuid().toString(QUuid::Id128) +
                   ".json")
{
}

std::vector<std::shared_ptr<RecoveryFile>> RecoveryFile::abandoned()
{
    std::vector<std::shared_ptr<RecoveryFile>> files;
    for (const QFileInfo& entry :
         QDir(settings::recoveryFolder()).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        std::shared_ptr<RecoveryFile> file(new RecoveryFile(entry.filePath()));
        if (file->lock_.tryLock())
            files.push_back(std::move(file));
    }
    return files;
}

Result<UnsavedWork> RecoveryFile::read() const
{
    return attempt([&] {
        const std::string text = orRefuse(readFile(toPath(path_), largestScript));
        std::vector<std::string> lines = orRefuse(splitScript(text));
        const auto json = nlohmann::json::parse(text);
        const auto entry = [&](const char* key) {
            return json.contains(key) && json[key].is_string() ? QString::fromStdString(json[key])
                                                               : QString();
        };
        return UnsavedWork{entry("title"), entry("path"), entry("base"), std::move(lines)};
    });
}

Result<> RecoveryFile::write(const UnsavedWork& work)
{
    if (!lock_.isLocked() && !(QDir().mkpath(QFileInfo(path_).path()) && lock_.tryLock()))
        return failure("Cannot write to {}", QFileInfo(path_).path().toStdString());
    const nlohmann::json keys{{"title", work.title.toStdString()},
                              {"path", work.path.toStdString()},
                              {"base", work.base.toStdString()}};
    std::string text = keys.dump();
    text.back() = ',';
    return writeFile(toPath(path_), text + joinScript(work.lines).substr(1));
}

void RecoveryFile::remove()
{
    QFile::remove(path_);
    QFile::remove(pathOfBaseCopy());
}

} // namespace fixpoint
