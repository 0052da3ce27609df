#include "widgets/common/icons.h"

#include "widgets/common/theme.h"

#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPainter>

namespace fixpoint {
namespace {

struct IconFont {
    QString family;
    /// By the name of each icon, its character in hexadecimal.
    QJsonObject codes;
};

const IconFont& iconFont()
{
    static const IconFont font = [] {
        QFile codes(":/fonts/icons.json");
        if (!codes.open(QIODevice::ReadOnly))
            qFatal("The icons are missing from the resources");
        const int id = QFontDatabase::addApplicationFont(":/fonts/icons.ttf");
        return IconFont{QFontDatabase::applicationFontFamilies(id).value(0),
                        QJsonDocument::fromJson(codes.readAll()).object()};
    }();
    return font;
}

class GlyphIcon final : public QIconEngine {
public:
    GlyphIcon(QChar glyph, const QColor& colour) : glyph_(glyph), colour_(colour) {}

    QIconEngine* clone() const override { return new GlyphIcon(glyph_, colour_); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State /*state*/) override
    {
        QFont font(iconFont().family);
        font.setPixelSize(std::max(std::min(rect.width(), rect.height()), 1));
        font.setStyleStrategy(QFont::NoSubpixelAntialias);
        painter->save();
        painter->setFont(font);
        painter->setPen(mode == QIcon::Disabled ? withAlpha(theme().text, 0.3)
                        : colour_.isValid()     ? colour_
                                                : withAlpha(theme().text, 0.85));
        painter->drawText(rect, Qt::AlignCenter, QString(glyph_));
        painter->restore();
    }

private:
    QChar glyph_;
    QColor colour_;
};

} // namespace

QIcon icon(const QString& name, const QColor& colour)
{
    const char16_t code = iconFont().codes.value(name).toString().toUShort(nullptr, 16);
    if (code == 0)
        qFatal("No icon is called '%s'", qPrintable(name));
    return QIcon(new GlyphIcon(code, colour));
}

} // namespace fixpoint
