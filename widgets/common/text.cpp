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
