#pragma once

#include <QCache>
#include <QFont>
#include <QStaticText>

namespace fixpoint {

/// Shaping text would be half the cost of a frame, and the same words come back in each.
class TextCache {
public:
    /// On one line, and elided to the width.
    QStaticText fitted(const QFont& font, const QString& text, double width);
    double widthOf(const QFont& font, const QString& text);

private:
    struct Key {
        QFont font;
        QString text;
        double width = 0;

        bool operator==(const Key&) const = default;
        friend std::size_t qHash(const Key& key, std::size_t seed)
        {
            return qHashMulti(seed, key.font.pixelSize(), key.text, key.width);
        }
    };

    struct Shaped {
        QStaticText text;
        double width = 0;
    };

    const Shaped& shape(const Key& key);

    QCache<Key, Shaped> shaped_{4096};
};

} // namespace fixpoint
