#include "widgets/common/documentation.h"

#include "widgets/common/text.h"

#include <QTextDocument>

namespace fixpoint {

QString documentationOf(const Operator& op)
{
    QTextDocument markdown;
    markdown.setMarkdown(QString::fromStdString(op.signature->doc),
                         QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) |
                             QTextDocument::MarkdownNoHTML);
    const QString note = op.processor ? shown(op.processor->note) : QString();
    return (markdown.toPlainText().trimmed() + "\n\n" + note).trimmed();
}

} // namespace fixpoint
