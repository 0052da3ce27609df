#include "widgets/canvas/text_cache.h"

#include <QFontMetricsF>

namespace fixpoint {
namespace {

constexpr double anyWidth = 1e6;

} // namespace

QStaticText TextCache::fitted(const QFont& font, const QString& text, double width)
{
    const Shaped& whole = shape({font, text, anyWidth});
    return whole.width <= width ? whole.text : shape({font, text, width}).text;
}

double TextCache::widthOf(const QFont& font, const QString& text)
{
    return shape({font, text, anyWidth}).width;
}

const TextCache::Shaped& TextCache::shape(const Key& key)
{
    if (!shaped_.contains(key)) {
        const QFontMetricsF metrics(key.font);
        const QString line = metrics.elidedText(key.text, Qt::ElideRight, key.width);
        QStaticText text(line);
        text.setTextFormat(Qt::PlainText);
        shaped_.insert(key, new Shaped{text, metrics.horizontalAdvance(line)});
    }
    return *shaped_.object(key);
}

} // namespace fixpoint
