#include "widgets/common/control_style.h"

#include "widgets/common/icons.h"
#include "widgets/common/theme.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QStyleOption>

namespace fixpoint {
namespace {

constexpr double controlRadius = 4;
constexpr int controlHeight = 26;
constexpr int glyphSize = 16;
constexpr int shortestThumb = 28;

void paintBox(QPainter& painter, const QRectF& rect, const QColor& fill, const QColor& border = {})
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border.isValid() ? QPen(border) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush(Qt::NoBrush));
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), controlRadius, controlRadius);
    painter.restore();
}

void paintHairline(QPainter& painter, QRect rect, Qt::Edge edge)
{
    if (edge == Qt::TopEdge)
        rect.setBottom(rect.top());
    else if (edge == Qt::BottomEdge)
        rect.setTop(rect.bottom());
    else
        rect.setLeft(rect.right());
    painter.fillRect(rect, theme().hairline());
}

/// Through the middle, along the longer side.
void paintDivider(QPainter& painter, const QRect& rect)
{
    painter.fillRect(rect.width() > rect.height()
                         ? QRect(rect.x(), rect.center().y(), rect.width(), 1)
                         : QRect(rect.center().x(), rect.y(), 1, rect.height()),
                     theme().hairline());
}

void paintGlyph(QPainter& painter, const QRect& around, const QIcon& glyph, int size = glyphSize)
{
    glyph.paint(&painter,
                QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, {size, size}, around));
}

bool isDefaultButton(const QStyleOption* option)
{
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    return button && button->features.testFlag(QStyleOptionButton::DefaultButton) &&
           button->state.testFlag(QStyle::State_Enabled);
}

bool hasKeyboardFocus(const QStyleOption& option)
{
    return option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

void paintButton(QPainter& painter, const QStyleOption& option)
{
    const bool isHovered = option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
    const double shade = option.state.testFlag(QStyle::State_Sunken) ? 0.16 : isHovered ? 0.07 : 0;
    if (isDefaultButton(&option))
        paintBox(painter, option.rect, blend(theme().solidAccent(), Qt::black, shade));
    else if (option.state.testFlag(QStyle::State_On))
        paintBox(painter, option.rect, withAlpha(theme().accent, 0.16 + shade));
    else if (option.state.testFlag(QStyle::State_AutoRaise))
        paintBox(painter, option.rect, withAlpha(theme().text, shade));
    else
        paintBox(painter, option.rect, blend(option.palette.base().color(), theme().text, shade),
                 hasKeyboardFocus(option) ? theme().accent : theme().border);
}

void paintCheckBox(QPainter& painter, const QStyleOption& option)
{
    if (!option.state.testFlag(QStyle::State_On))
        return paintBox(painter, option.rect, option.palette.base().color(), theme().faint);
    paintBox(painter, option.rect, theme().solidAccent());
    paintGlyph(painter, option.rect, icon("check", Qt::white), option.rect.height() - 2);
}

void paintToolBar(QPainter& painter, const QStyleOptionToolBar& bar)
{
    painter.fillRect(bar.rect, theme().window);
    paintHairline(painter, bar.rect,
                  bar.toolBarArea == Qt::LeftToolBarArea     ? Qt::RightEdge
                  : bar.toolBarArea == Qt::BottomToolBarArea ? Qt::TopEdge
                                                             : Qt::BottomEdge);
}

void paintTab(QPainter& painter, const QStyleOption& tab)
{
    constexpr int underline = 2;
    if (tab.state.testFlag(QStyle::State_MouseOver))
        painter.fillRect(tab.rect, withAlpha(theme().text, 0.05));
    paintHairline(painter, tab.rect, Qt::BottomEdge);
    if (tab.state.testFlag(QStyle::State_Selected))
        painter.fillRect(tab.rect.adjusted(4, tab.rect.height() - underline, -4, 0),
                         theme().accent);
}

/// A scroll bar has no arrows, so its thumb runs the whole length.
QRect scrollBarPart(const QStyleOptionSlider& bar, QStyle::SubControl part)
{
    const bool isAcross = bar.orientation == Qt::Horizontal;
    const int length = isAcross ? bar.rect.width() : bar.rect.height();
    const double range = static_cast<double>(bar.maximum) - bar.minimum + bar.pageStep;
    const int thumb =
        std::min(std::max(range > 0 ? static_cast<int>(length * (bar.pageStep / range)) : length,
                          shortestThumb),
                 length);
    const int start = QStyle::sliderPositionFromValue(bar.minimum, bar.maximum, bar.sliderPosition,
                                                      length - thumb, bar.upsideDown);
    const auto between = [&](int from, int to) {
        return isAcross ? QRect(from, 0, to - from, bar.rect.height())
                        : QRect(0, from, bar.rect.width(), to - from);
    };
    switch (part) {
    case QStyle::SC_ScrollBarSlider:
        return between(start, start + thumb);
    case QStyle::SC_ScrollBarSubPage:
        return between(0, start);
    case QStyle::SC_ScrollBarAddPage:
        return between(start + thumb, length);
    case QStyle::SC_ScrollBarGroove:
        return between(0, length);
    default:
        return {};
    }
}

} // namespace

ControlStyle::ControlStyle() : QProxyStyle("Fusion") {}

int ControlStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                            QStyleHintReturn* details) const
{
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_ComboBox_Popup ||
        hint == SH_EtchDisabledText)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, details);
}

int ControlStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                              const QWidget* widget) const
{
    switch (metric) {
    case PM_ScrollBarExtent:
        return 11;
    case PM_SplitterWidth:
    case PM_DockWidgetSeparatorExtent:
        return 3;
    case PM_TabBarTabHSpace:
        return 18;
    case PM_TabCloseIndicatorWidth:
    case PM_TabCloseIndicatorHeight:
        return glyphSize + 2;
    case PM_FocusFrameHMargin: // Also the room beside the text of a cell.
        return qobject_cast<const QAbstractItemView*>(widget) ? 6 : 2;

    case PM_ToolBarItemSpacing:
        return 2;
    case PM_MenuVMargin:
        return 4;
    case PM_MessageBoxIconSize:
        return 2 * glyphSize;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

QSize ControlStyle::sizeFromContents(ContentsType type, const QStyleOption* option,
                                     const QSize& contents, const QWidget* widget) const
{
    QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    if (type == CT_ToolButton && !option->state.testFlag(State_AutoRaise))
        return (size + QSize(2, 0)).expandedTo({0, controlHeight - 2});
    if (type == CT_LineEdit || type == CT_ComboBox || type == CT_PushButton || type == CT_SpinBox)
        return size.expandedTo({0, type == CT_PushButton ? controlHeight + 2 : controlHeight - 2});
    if (type == CT_HeaderSection)
        size += QSize(8, 2);
    if (type == CT_TabBarTab)
        size.setHeight(controlHeight + 4);
    return size;
}

QRect ControlStyle::subElementRect(SubElement element, const QStyleOption* option,
                                   const QWidget* widget) const
{
    const QRect rect = QProxyStyle::subElementRect(element, option, widget);
    if (element == SE_HeaderLabel)
        return rect.adjusted(5, 0, 0, 0);
    return element == SE_LineEditContents ? rect.adjusted(2, 0, -2, 0) : rect;
}

QRect ControlStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option,
                                   SubControl part, const QWidget* widget) const
{
    if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
        bar && control == CC_ScrollBar)
        return scrollBarPart(*bar, part);
    return QProxyStyle::subControlRect(control, option, part, widget);
}

QIcon ControlStyle::standardIcon(StandardPixmap which, const QStyleOption* option,
                                 const QWidget* widget) const
{
    switch (which) {
    case SP_LineEditClearButton:
        return icon("close");
    case SP_MessageBoxWarning:
        return icon("warning", theme().warning);
    case SP_MessageBoxQuestion:
        return icon("question", theme().accent);
    case SP_MessageBoxInformation:
        return icon("info", theme().accent);
    default:
        return QProxyStyle::standardIcon(which, option, widget);
    }
}

void ControlStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                                 QPainter* painter, const QWidget* widget) const
{
    switch (element) {
    case PE_PanelButtonCommand:
    case PE_PanelButtonTool:
        return paintButton(*painter, *option);
    case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
            !frame || frame->lineWidth == 0)
            break;
        [[fallthrough]];
    case PE_FrameLineEdit:
        return paintBox(*painter, option->rect, option->palette.base().color(),
                        option->state.testFlag(State_HasFocus) ? theme().accent : theme().border);
    case PE_FrameFocusRect:
        if (option->state.testFlag(State_KeyboardFocusChange))
            paintBox(*painter, option->rect, {}, theme().accent);
        return;
    case PE_IndicatorCheckBox:
    case PE_IndicatorItemViewItemCheck:
        return paintCheckBox(*painter, *option);
    case PE_IndicatorTabClose:
        if (option->state.testFlag(State_MouseOver))
            paintBox(*painter, option->rect, withAlpha(theme().text, 0.1));
        return paintGlyph(*painter, option->rect, icon("close", theme().faint), glyphSize - 2);
    case PE_IndicatorBranch:
        if (option->state.testFlag(State_Children))
            paintGlyph(*painter, option->rect,
                       icon(option->state.testFlag(State_Open) ? "chevron-down" : "chevron-right"),
                       glyphSize - 2);
        return;
    case PE_FrameTabBarBase:
        return paintHairline(*painter, option->rect, Qt::BottomEdge);
    case PE_IndicatorToolBarSeparator:
        return paintDivider(*painter, option->rect.adjusted(0, 5, 0, -5));
    case PE_IndicatorDockWidgetResizeHandle:
        return paintDivider(*painter, option->rect);
    default:
        break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void ControlStyle::drawControl(ControlElement element, const QStyleOption* option,
                               QPainter* painter, const QWidget* widget) const
{
    if (const auto* bar = qstyleoption_cast<const QStyleOptionToolBar*>(option);
        bar && element == CE_ToolBar)
        return paintToolBar(*painter, *bar);
    if (element == CE_PushButtonLabel && isDefaultButton(option)) {
        QStyleOptionButton button = *qstyleoption_cast<const QStyleOptionButton*>(option);
        button.palette.setColor(QPalette::ButtonText, Qt::white);
        return QProxyStyle::drawControl(element, &button, painter, widget);
    }
    if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
        item && element == CE_MenuBarItem) {
        painter->fillRect(item->rect, theme().window);
        if (item->state.testFlag(State_Selected))
            paintBox(*painter, item->rect, withAlpha(theme().text, 0.1));
        return drawItemText(painter, item->rect, Qt::AlignCenter | Qt::TextHideMnemonic,
                            item->palette, true, item->text, QPalette::WindowText);
    }
    switch (element) {
    case CE_MenuBarEmptyArea:
        return painter->fillRect(option->rect, theme().window);
    case CE_ProgressBarGroove:
        return painter->fillRect(option->rect, theme().hairline());
    case CE_ProgressBarContents:
        if (const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option)) {
            QStyleOptionProgressBar tinted = *bar;
            tinted.palette.setColor(QPalette::Highlight, theme().accent);
            QProxyStyle::drawControl(element, &tinted, painter, widget);
        }
        return;
    case CE_TabBarTabShape:
        return paintTab(*painter, *option);
    case CE_Splitter:
        return paintDivider(*painter, option->rect);
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(option->rect, option->palette.base());
        return paintHairline(*painter, option->rect, Qt::BottomEdge);
    default:
        return QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void ControlStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                      QPainter* painter, const QWidget* widget) const
{
    if (control == CC_ScrollBar) {
        const bool isActive = option->state.testAnyFlags(State_MouseOver | State_Sunken);
        const QRect thumb = subControlRect(control, option, SC_ScrollBarSlider, widget);
        painter->fillRect(option->rect, theme().window);
        paintBox(*painter, thumb.adjusted(1, 1, -1, -1),
                 withAlpha(theme().faint, isActive ? 0.7 : 0.35));
    } else if (control == CC_ComboBox) {
        QStyleOption field = *static_cast<const QStyleOption*>(option);
        field.state &= ~(State_On | State_Sunken);
        paintButton(*painter, field);
        paintGlyph(*painter, subControlRect(control, option, SC_ComboBoxArrow, widget),
                   icon("chevron-down", theme().faint), glyphSize - 2);
    } else if (control == CC_SpinBox) {
        drawPrimitive(PE_FrameLineEdit, option, painter, widget);
        for (const auto& [part, name] :
             {std::pair(SC_SpinBoxUp, "chevron-up"), std::pair(SC_SpinBoxDown, "chevron-down")})
            paintGlyph(*painter, subControlRect(control, option, part, widget),
                       icon(name, theme().faint), glyphSize - 4);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

} // namespace fixpoint
