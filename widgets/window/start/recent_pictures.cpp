#include "widgets/window/start/recent_pictures.h"

#include "widgets/canvas/thumbnail.h"
#include "widgets/common/settings.h"

#include <QCryptographicHash>
#include <QDir>

namespace fixpoint {
namespace {

QString pictureNameFor(const QString& path)
{
    return QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex() + ".png";
}

} // namespace

void keepPictureOf(const QString& path, const Scene& scene)
{
    QDir folder(settings::pictureFolder());
    if (!folder.mkpath("."))
        return;
    thumbnailOf(*scene.diagram, *scene.analysis, scene.scope)
        .save(folder.filePath(pictureNameFor(path)));
    QStringList unwanted = folder.entryList({"*.png"});
    for (const QString& recent : settings::recentFiles())
        unwanted.removeAll(pictureNameFor(recent));
    for (const QString& name : std::as_const(unwanted))
        folder.remove(name);
}

QImage keptPictureOf(const QString& path)
{
    return QImage(QDir(settings::pictureFolder()).filePath(pictureNameFor(path)));
}

} // namespace fixpoint
