#include "widgets/window/start/model_card.h"

#include "widgets/canvas/thumbnail.h"
#include "widgets/common/elided_label.h"
#include "widgets/common/icons.h"
#include "widgets/common/theme.h"

#include <QPainter>
#include <QStyle>
#include <QVBoxLayout>

namespace fixpoint {

ModelCard::ModelCard(const QString& title, const QString& note, int noteLines)
{
    constexpr int padding = 10;
    setAccessibleName(title);
    setAccessibleDescription(note);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);

    auto* heading = new ElidedLabel;
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    heading->setFont(bold);
    heading->showText(title);
    auto* text = new ElidedLabel(noteLines);
    QFont small = font();
    small.setPixelSize(12);
    text->setFont(small);
    text->setAlignment(Qt::AlignTop);
    text->setForegroundRole(QPalette::PlaceholderText);
    text->showText(note);
    heading->setFixedHeight(heading->fontMetrics().height());
    text->setFixedHeight(noteLines * text->fontMetrics().height());

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(padding, thumbnailSize.height() + padding, padding, padding);
    column->setSpacing(2);
    column->addWidget(heading);
    column->addWidget(text);
    setFixedSize(thumbnailSize.width() + 2, column->sizeHint().height());
}

void ModelCard::setPicture(const QImage& picture)
{
    picture_ = picture;
    update();
}

void ModelCard::paintEvent(QPaintEvent* /*event*/)
{
    constexpr double radius = 7;
    constexpr int glyph = 40;
    QPainter painter(this);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const QRectF outline = QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().card);
    painter.drawRoundedRect(outline, radius, radius);

    const QRect place({1, 1}, thumbnailSize);
    if (hasPicture())
        painter.drawImage(place, picture_);
    else
        fixpoint::icon("type-hierarchy-sub", theme().border)
            .paint(&painter,
                   QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, {glyph, glyph}, place));
    painter.fillRect(1, place.bottom() + 1, place.width(), 1, theme().hairline());
    painter.setPen(underMouse() || hasFocus() ? theme().accent : theme().hairline());
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(outline, radius, radius);
}

} // namespace fixpoint
