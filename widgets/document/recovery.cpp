#include "widgets/document/recovery.h"

#include "core/script/script.h"
#include "core/support/c_locale.h"
#include "core/support/refuse.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"

#include <QDir>
#include <QUuid>

#include <nlohmann/json.hpp>

namespace fixpoint {
namespace {

constexpr int recoveryVersion = 3;
constexpr int deepestRecovery = 200;

QString uniqueName()
{
    return QUuid::createUuid().toString(QUuid::Id128);
}

Fingerprint fingerprintIn(const nlohmann::json& object)
{
    Fingerprint fingerprint{.digest = QString::fromStdString(object.value("sha256", ""))};
    for (const nlohmann::json& stamp : object.at("files"))
        fingerprint.files.push_back(
            {stamp.value("path", ""), stamp.at("size"), stamp.at("modified")});
    return fingerprint;
}

nlohmann::ordered_json jsonOf(const Fingerprint& fingerprint)
{
    nlohmann::ordered_json object{{"sha256", fingerprint.digest.toStdString()},
                                  {"files", nlohmann::ordered_json::array()}};
    for (const auto& [path, size, modified] : fingerprint.files)
        object["files"].push_back(
            {{"path", toQString(path).toStdString()}, {"size", size}, {"modified", modified}});
    return object;
}

/// Version 1 is itself an edit script, with the keys "title", "path" and "base". Version 2 adds the
/// model's fingerprint, and version 3 those of the files that the edits "read".
UnsavedWork parseRecovery(const std::string& text)
{
    using nlohmann::json;
    const CLocale plainNumbers;
    const json file = json::parse(text, [](int depth, json::parse_event_t, json&) {
        if (depth > deepestRecovery)
            refuse("it is nested more than {} deep", deepestRecovery);
        return true;
    });
    const auto textAt = [](const json& object, const char* key) {
        return QString::fromStdString(object.value(key, ""));
    };
    const int version = file.at("version");
    if (version < 1 || version > recoveryVersion)
        refuse("it has version {}, but this Fixpoint reads up to {}", version, recoveryVersion);
    UnsavedWork work{textAt(file, "title"), textAt(file, "path"), textAt(file, "base"),
                     orRefuse(splitScript(version == 1 ? text : file.at("script").dump()))};
    if (version >= 2)
        work.fingerprint = fingerprintIn(file);
    if (version >= 3) {
        work.filesRead.emplace();
        for (const json& read : file.at("read"))
            work.filesRead->push_back(fingerprintIn(read));
    }
    return work;
}

std::string recoveryText(const UnsavedWork& work)
{
    nlohmann::ordered_json file{{"version", recoveryVersion},
                                {"title", work.title.toStdString()},
                                {"path", work.path.toStdString()},
                                {"base", work.base.toStdString()},
                                {"read", nlohmann::ordered_json::array()}};
    file.update(jsonOf(work.fingerprint));
    for (const Fingerprint& read : work.filesRead.value_or(std::vector<Fingerprint>()))
        file["read"].push_back(jsonOf(read));
    // The script is JSON already, and may be too long to parse at each edit.
    std::string text = file.dump();
    return text.insert(text.size() - 1, ",\n\"script\":" + joinScript(work.lines));
}

} // namespace

RecoveryFile::RecoveryFile(QString path) : path_(std::move(path)), lock_(path_ + ".lock")
{
    // A lock goes stale only with its process, however long that runs.
    lock_.setStaleLockTime(0);
}

RecoveryFile::RecoveryFile()
    : RecoveryFile(settings::recoveryFolder() + "/" + uniqueName() + ".json")
{
}

RecoveryFile::~RecoveryFile()
{
    if (isDiscarded_)
        remove();
}

std::vector<std::shared_ptr<RecoveryFile>> RecoveryFile::abandoned()
{
    const QDir folder(settings::recoveryFolder());
    QStringList names = folder.entryList({"*.json", "*.json.*"}, QDir::AllEntries, QDir::Time);
    for (QString& name : names)
        name = name.left(name.indexOf(".json")) + ".json";
    names.removeDuplicates();
    std::vector<std::shared_ptr<RecoveryFile>> files;
    for (const QString& name : names) {
        std::shared_ptr<RecoveryFile> file(new RecoveryFile(folder.filePath(name)));
        if (!file->lock_.tryLock())
            continue;
        if (folder.exists(name))
            files.push_back(std::move(file));
        else
            file->removeCopies();
    }
    return files;
}

QString RecoveryFile::pathForCopy() const
{
    return path_ + "." + uniqueName() + "/base.onnx";
}

Result<UnsavedWork> RecoveryFile::read() const
{
    try {
        return attempt(
            [&] { return parseRecovery(orRefuse(readFile(toPath(path_), largestScript))); });
    } catch (const nlohmann::json::exception& error) {
        return failure("it is damaged ({})", error.what());
    }
}

Result<> RecoveryFile::write(UnsavedWork work, const std::function<Result<>()>& writeCopy)
{
    if (!lock_.isLocked() && !(QDir().mkpath(QFileInfo(path_).path()) && lock_.tryLock()))
        return failure("Cannot write to {}", QFileInfo(path_).path().toStdString());
    if (work.base != work.path && !QFile::exists(work.base)) {
        QDir folder = QFileInfo(work.base).dir();
        folder.mkpath(".");
        if (Result<> copied = writeCopy(); !copied) {
            folder.removeRecursively();
            return copied;
        }
    }
    work.fingerprint = withDigest(work.fingerprint);
    if (work.filesRead) {
        for (Fingerprint& read : *work.filesRead)
            read = withDigest(read);
    }
    return writeFile(toPath(path_), recoveryText(work)).transform([&] { removeCopies(work.base); });
}

Fingerprint RecoveryFile::withDigest(const Fingerprint& fingerprint)
{
    const auto known = std::ranges::find(digested_, fingerprint.files, &Fingerprint::files);
    return known != digested_.end() ? *known : digested_.emplace_back(fingerprint.withDigest());
}

void RecoveryFile::removeCopies(const QString& keptBase) const
{
    const QFileInfo own(path_);
    for (const QFileInfo& entry : own.dir().entryInfoList({own.fileName() + ".*"})) {
        if (entry.suffix() != "lock" && entry != QFileInfo(QFileInfo(keptBase).path())) {
            std::error_code ignored;
            std::filesystem::remove_all(toPath(entry.filePath()), ignored);
        }
    }
}

void RecoveryFile::remove() const
{
    QFile::remove(path_);
    removeCopies();
}

void RecoveryFile::discard()
{
    isDiscarded_ = true;
    remove();
}

} // namespace fixpoint
