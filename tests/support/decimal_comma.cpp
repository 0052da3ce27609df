#include "tests/support/decimal_comma.h"

#include <QDir>
#include <QTemporaryDir>

#include <clocale>
#include <cstdlib>

namespace fixpoint::test {

void useDecimalComma()
{
    // A machine need have neither such a locale nor the sources to build one, so this is glibc's
    // file for LC_NUMERIC: a magic number, the count of entries, their offsets, and the entries.
    struct {
        std::array<std::uint32_t, 8> header{0x20031114, 6, 32, 34, 35, 36, 40, 44};
        std::array<char, 4> pointThenNoSeparatorOrGrouping{','};
        std::array<char32_t, 2> widePointAndSeparator{U','};
        std::array<char, 8> codeset{"UTF-8"};
    } constexpr numeric;
    static const QTemporaryDir folder;
    QDir(folder.path()).mkdir("comma");
    if (QFile file(folder.filePath("comma/LC_NUMERIC")); file.open(QIODevice::NewOnly))
        file.write(reinterpret_cast<const char*>(&numeric), sizeof(numeric));
    qputenv("LOCPATH", QFile::encodeName(folder.path()));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no test has started a thread yet.
    if (!std::setlocale(LC_NUMERIC, "comma") || std::strtod("0,5", nullptr) != 0.5)
        qFatal("The locale with a decimal comma cannot be set");
}

} // namespace fixpoint::test
