#include "widgets/common/text.h"

#include "core/support/text.h"

#include <QFile>
#include <QLabel>

namespace fixpoint {

QString shown(std::string_view text)
{
    return QString::fromStdString(printable(text));
}

QString asToolTip(const QString& text)
{
    constexpr qsizetype longest = 1500;
    return text.isEmpty()
               ? text
               : "<p style='white-space:pre-wrap'>" + text.left(longest).toHtmlEscaped() + "</p>";
}

QString asCaption(QString text)
{
    return text.replace('&', "&&");
}

QString elidedApart(const QString& text, const QStringList& neighbours, const QFontMetrics& metrics,
                    int width)
{
    if (metrics.horizontalAdvance(text) <= width)
        return text;
    qsizetype begin = text.size();
    qsizetype end = 0;
    for (const QString& other : neighbours) {
        if (other.isEmpty() || other == text)
            continue;
        begin = std::min<qsizetype>(begin, std::ranges::mismatch(text, other).in1 - text.begin());
        const auto tail = std::mismatch(text.rbegin(), text.rend(), other.rbegin(), other.rend());
        end = std::max<qsizetype>(end, text.rend() - tail.first);
    }
    if (end == 0 && begin == text.size())
        return metrics.elidedText(text, Qt::ElideMiddle, width);

    const auto part = [&](qsizetype from, qsizetype to) {
        return (from > 0 ? "…" : "") + text.sliced(from, to - from) + (to < text.size() ? "…" : "");
    };
    const auto fits = [&](qsizetype from, qsizetype to) {
        return from >= 0 && to <= text.size() && metrics.horizontalAdvance(part(from, to)) <= width;
    };
    end = std::max(begin, end);
    // A number says little without the word before it.
    while (begin > 0 && text[begin - 1] != '/' && text[begin - 1] != ' ')
        --begin;
    if (!fits(begin, end))
        return metrics.elidedText(part(begin, end), Qt::ElideMiddle, width);
    while (fits(begin, end + 1))
        ++end;
    while (fits(begin - 1, end))
        --begin;
    return part(begin, end);
}

QLabel* plainLabel(const QString& text, QWidget* parent)
{
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setText(text);
    return label;
}

std::filesystem::path toPath(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

QString toQString(const std::filesystem::path& path)
{
    return QFile::decodeName(path.c_str());
}

} // namespace fixpoint
