#include "tests/support/suite.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace {

const QDir root(QString::fromStdString(fixpoint::test::sourcePath("")));

QStringList matchesIn(const QString& path, const char* pattern)
{
    QFile file(root.filePath(path));
    if (!file.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s", qPrintable(path));
    QStringList found;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption)
             .globalMatch(file.readAll()))
        found << match.captured(1);
    return found;
}

} // namespace

class IncludesTest : public QObject {
    Q_OBJECT

private slots:
    void includesRunAsTheArchitecturePageSays()
    {
        const QStringList layers = matchesIn("docs/architecture.md", R"(^\| `([a-z/]+)` \|)");
        QVERIFY(layers.size() > 10);
        for (const QString& layer : layers) {
            const QStringList allowed = layers.first(layers.indexOf(layer) + 1) << "fixpoint";
            for (QDirIterator files(root.filePath(layer), {"*.h", "*.cpp"}, QDir::Files,
                                    QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString file = files.next();
                for (const QString& include : matchesIn(file, "^#include \"([^\"]+/)"))
                    QVERIFY2(std::ranges::any_of(allowed,
                                                 [&](const QString& folder) {
                                                     return include.startsWith(folder + "/");
                                                 }),
                             qPrintable(file + " includes " + include));
                QVERIFY2(!layer.startsWith("core") || matchesIn(file, "^#include <(Q)").isEmpty(),
                         qPrintable(file + " uses Qt"));
            }
        }
    }

    void theCommandLineGoesThroughTheInterface()
    {
        const QStringList files = QDir(root.filePath("app/cli")).entryList(QDir::Files);
        QVERIFY(!files.isEmpty());
        for (const QString& file : files)
            QCOMPARE(matchesIn("app/cli/" + file, "^#include \"(core/(?!support/).*)\""),
                     QStringList());
    }
};

FIXPOINT_SUITE(IncludesTest)
#include "includes_test.moc"
