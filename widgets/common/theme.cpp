#include "widgets/common/theme.h"

#include "core/layout/box_text.h"
#include "widgets/common/control_style.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QStyleHints>
#include <QSvgRenderer>

namespace fixpoint {
namespace {

const Theme light{false,    0xf3f4f6, 0xfbfbfc, 0xffffff, 0xcdd2d9, 0x1f2328, 0x687079,
                  0x1f6feb, 0xcf222e, 0x9a6700, 0x1a7f37, 0xf2b705, 0x8a3ffc};
const Theme dark{true,     0x22262d, 0x171a1f, 0x1d2127, 0x424954, 0xe2e6ec, 0x949daa,
                 0x4d94ff, 0xff6b6b, 0xe3b341, 0x4ac26b, 0xc99700, 0xc49bff};
const Theme* current = &light;

class TintedIcon final : public QIconEngine {
public:
    explicit TintedIcon(QString file) : file_(std::move(file)) {}

    QIconEngine* clone() const override { return new TintedIcon(file_); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor tint = withAlpha(theme().text, mode == QIcon::Disabled ? 0.3 : 0.85);
        const QString key =
            QString("%1 %2x%3 %4").arg(file_).arg(size.width()).arg(size.height()).arg(tint.rgba());
        QPixmap picture;
        if (QPixmapCache::find(key, &picture))
            return picture;
        picture = QPixmap(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(file_).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(picture.rect(), tint);
        painter.end();
        QPixmapCache::insert(key, picture);
        return picture;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(
            rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

private:
    QString file_;
};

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
    palette.setColor(QPalette::Base, isDark ? colours.window.lighter(140) : colours.card);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.card);
    palette.setColor(QPalette::PlaceholderText, colours.faint);
    palette.setColor(QPalette::Highlight, isDark ? colours.accent.darker(170) : colours.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::BrightText, colours.error);
    QApplication::setStyle(new ControlStyle);
    QApplication::setPalette(palette);
}

QIcon icon(const QString& name)
{
    return QIcon(new TintedIcon(":/icons/" + name + ".svg"));
}

QColor withAlpha(QColor colour, double alpha)
{
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

} // namespace fixpoint
