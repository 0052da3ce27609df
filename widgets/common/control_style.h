#pragma once

#include <QProxyStyle>

namespace fixpoint {

/// Fusion, with check boxes and a keyboard focus that can be seen in both themes.
class ControlStyle final : public QProxyStyle {
public:
    ControlStyle();

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* details) const override;
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
};

} // namespace fixpoint
