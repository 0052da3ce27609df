#include "widgets/common/settings.h"

#include <QSettings>
#include <QStandardPaths>

namespace fixpoint::settings {
namespace {

constexpr int formatVersion = 1;
constexpr qsizetype mostRecentFiles = 10;
const QStringList schemeNames{"system", "light", "dark"};

QString chosenFolder;

QString folderFor(QStandardPaths::StandardLocation location)
{
    return chosenFolder.isEmpty() ? QStandardPaths::writableLocation(location) + "/fixpoint"
                                  : chosenFolder;
}

QSettings store()
{
    return {folderFor(QStandardPaths::GenericConfigLocation) + "/settings.ini",
            QSettings::IniFormat};
}

void write(const char* key, const QVariant& value)
{
    QSettings settings = store();
    settings.setValue("version", formatVersion);
    settings.setValue(key, value);
}

} // namespace

QStringList recentFiles()
{
    return store().value("recentFiles").toStringList();
}

void addRecentFile(const QString& path)
{
    QStringList files = recentFiles();
    files.removeAll(path);
    files.prepend(path);
    write("recentFiles", files.mid(0, mostRecentFiles));
}

Scheme scheme()
{
    return static_cast<Scheme>(
        std::max<qsizetype>(schemeNames.indexOf(store().value("theme").toString()), 0));
}

void setScheme(Scheme scheme)
{
    write("theme", schemeNames[static_cast<qsizetype>(scheme)]);
}

QByteArray windowGeometry()
{
    return store().value("geometry").toByteArray();
}

QByteArray dockLayout()
{
    return store().value("docks").toByteArray();
}

void setWindowGeometry(const QByteArray& geometry)
{
    write("geometry", geometry);
}

void setDockLayout(const QByteArray& layout)
{
    write("docks", layout);
}

int panelWidth()
{
    return store().value("panelWidth").toInt();
}

void setPanelWidth(int width)
{
    write("panelWidth", width);
}

QString pictureFolder()
{
    return folderFor(QStandardPaths::GenericStateLocation) + "/pictures";
}

QString recoveryFolder()
{
    return folderFor(QStandardPaths::GenericStateLocation) + "/recovery";
}

void keepIn(const QString& folder)
{
    chosenFolder = folder;
}

} // namespace fixpoint::settings
