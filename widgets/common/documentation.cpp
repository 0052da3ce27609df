#include "widgets/common/documentation.h"

#include "widgets/common/text.h"

#include <QRegularExpression>
#include <QTextDocument>

namespace fixpoint {

QString documentationOf(const Operator& op)
{
    static const QRegularExpression link(R"(!?\[([^\]]*)\]\([^)]*\))");
    static const QRegularExpression lineBreak("<br ?/?>");
    // The links lead into ONNX's own repository, so only their words stay.
    QString text = QString::fromStdString(op.signature->doc)
                       .replace(link, "\\1")
                       .replace(lineBreak, "\n\n")
                       .trimmed();
    if (op.processor)
        text += "\n\n" + shown(op.processor->note);
    QTextDocument document;
    document.setMarkdown(text,
                         QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) |
                             QTextDocument::MarkdownNoHTML);
    // Code would widen a narrow panel.
    return document.toHtml().replace("<pre style=\"",
                                     "<pre style=\"white-space:pre-wrap; font-size:small;");
}

} // namespace fixpoint
