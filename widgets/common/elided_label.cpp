#include "widgets/common/elided_label.h"

#include "widgets/common/text.h"

#include <QPainter>
#include <QTextLayout>

namespace fixpoint {

ElidedLabel::ElidedLabel(int lines) : lines_(lines)
{
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void ElidedLabel::showText(const QString& text, const QColor& colour)
{
    colour_ = colour;
    setText(text);
    setToolTip(asToolTip(text));
    update();
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QStringList lines;
    QTextLayout layout(text(), font());
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid() && lines.size() < lines_;
         line = layout.createLine()) {
        line.setLineWidth(width());
        const bool isLast = lines.size() + 1 == lines_;
        const QString part = text().mid(line.textStart(), isLast ? -1 : line.textLength());
        lines << fontMetrics().elidedText(part.trimmed(), Qt::ElideRight, width());
    }
    layout.endLayout();

    QPainter painter(this);
    painter.setPen(colour_.isValid() ? colour_ : palette().color(foregroundRole()));
    painter.drawText(rect(), static_cast<int>(alignment()), lines.join('\n'));
}

} // namespace fixpoint
