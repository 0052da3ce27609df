#include "widgets/common/theme.h"

#include "core/layout/box_text.h"
#include "widgets/common/control_style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QStyleHints>

namespace fixpoint {
namespace {

const Theme light{false,    0xf6f7f9, 0xfdfdfe, 0xffffff, 0xd0d5dc, 0x1f2328, 0x687079,
                  0x1f6feb, 0xcf222e, 0x9a6700, 0x1a7f37, 0xf2b705, 0x8a3ffc};
const Theme dark{true,     0x22262d, 0x171a1f, 0x1d2127, 0x424954, 0xe2e6ec, 0x949daa,
                 0x4d94ff, 0xff6b6b, 0xe3b341, 0x4ac26b, 0xc99700, 0xc49bff};
const Theme* current = &light;

/// Inter, at the system's size unless that is smaller than the window was drawn for.
QFont interfaceFont()
{
    constexpr double leastPoints = 9.5;
    QFontDatabase::addApplicationFont(":/fonts/bold.ttf");
    const int regular = QFontDatabase::addApplicationFont(":/fonts/regular.ttf");
    QFont font(QFontDatabase::applicationFontFamilies(regular).value(0));
    font.setPointSizeF(std::max(QApplication::font().pointSizeF(), leastPoints));
    font.setHintingPreference(QFont::PreferVerticalHinting);
    // Its contextual forms would turn the x of "conv3x3" into a times sign.
    font.setFeature("calt", 0);
    // An l with a tail, which differs from I and 1.
    font.setFeature("cv05", 1);
    return font;
}

} // namespace

QColor Theme::of(Kind kind) const
{
    const QColor colour(colourOf(kind));
    return isDark ? QColor::fromHslF(colour.hslHueF(), colour.hslSaturationF() * 0.8F, 0.66F)
                  : colour;
}

QColor Theme::of(Fate fate) const
{
    return fate <= Fate::Granted ? of(Kind::Shape) : warning;
}

QColor Theme::of(Severity severity) const
{
    return severity == Severity::Error ? error : severity == Severity::Warning ? warning : accent;
}

QColor Theme::of(Moment::Sort sort) const
{
    using enum Moment::Sort;
    if (sort == Error)
        return error;
    if (sort == LostSize || sort == Ignored || sort == Wait)
        return warning;
    return sort == NewSize ? accent : sort == Requirement ? lit : faint;
}

QColor Theme::hairline() const
{
    return blend(window, border, 0.7);
}

QColor Theme::solidAccent() const
{
    return light.accent;
}

const Theme& theme()
{
    return *current;
}

void paintOnOneThread()
{
    qputenv("QT_NO_GUI_THREADPOOL", "1");
}

void applyScheme(Scheme scheme)
{
    QGuiApplication::styleHints()->setColorScheme(
        scheme == Scheme::System ? Qt::ColorScheme::Unknown
        : scheme == Scheme::Dark ? Qt::ColorScheme::Dark
                                 : Qt::ColorScheme::Light);
    const bool isDark = scheme == Scheme::System
                            ? QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark
                            : scheme == Scheme::Dark;
    current = isDark ? &dark : &light;
    const Theme& colours = *current;
    QPalette palette(colours.window.lighter(isDark ? 135 : 102), colours.window);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, withAlpha(colours.text, 0.4));
    }
    palette.setColor(QPalette::Base, colours.card);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.card);
    palette.setColor(QPalette::PlaceholderText, colours.faint);
    palette.setColor(QPalette::Highlight, blend(colours.card, colours.accent, isDark ? 0.3 : 0.18));
    palette.setColor(QPalette::HighlightedText, colours.text);
    palette.setColor(QPalette::Accent, colours.accent);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::BrightText, colours.error);
    static const QFont font = interfaceFont();
    QApplication::setFont(font);
    QApplication::setStyle(new ControlStyle);
    QApplication::setPalette(palette);
}

QColor blend(const QColor& base, const QColor& tint, double share)
{
    const auto mix = [&](float a, float b) { return a + (b - a) * static_cast<float>(share); };
    return QColor::fromRgbF(mix(base.redF(), tint.redF()), mix(base.greenF(), tint.greenF()),
                            mix(base.blueF(), tint.blueF()));
}

QColor withAlpha(QColor colour, double alpha)
{
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

} // namespace fixpoint
