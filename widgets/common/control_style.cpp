#include "widgets/common/control_style.h"

#include "widgets/common/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace fixpoint {
namespace {

void outline(QPainter& painter, const QRectF& rect, const QColor& colour)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colour);
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
    painter.restore();
}

} // namespace

ControlStyle::ControlStyle() : QProxyStyle("Fusion") {}

int ControlStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                            QStyleHintReturn* details) const
{
    return hint == SH_DialogButtonBox_ButtonsHaveIcons
               ? 0
               : QProxyStyle::styleHint(hint, option, widget, details);
}

void ControlStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                                 QPainter* painter, const QWidget* widget) const
{
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    const bool isControl = element == PE_FrameLineEdit || element == PE_PanelButtonCommand ||
                           element == PE_FrameFocusRect;
    if (isControl && option->state.testFlag(State_HasFocus) &&
        option->state.testFlag(State_KeyboardFocusChange))
        outline(*painter, option->rect, theme().accent);
    else if (element == PE_IndicatorCheckBox)
        outline(*painter, option->rect, theme().faint);
}

} // namespace fixpoint
