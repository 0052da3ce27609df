#include "widgets/canvas/style.h"

#include "core/explain/events.h"
#include "core/layout/box_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace fixpoint {

QColor blend(const QColor& base, const QColor& tint, double share)
{
    const auto mix = [&](float a, float b) { return a + (b - a) * static_cast<float>(share); };
    return QColor::fromRgbF(mix(base.redF(), tint.redF()), mix(base.greenF(), tint.greenF()),
                            mix(base.blueF(), tint.blueF()));
}

QColor fillOf(const Model& model, const Box& box)
{
    if (box.node)
        return colourOf(builtInOperators().purposeOf(canonicalDomain(model.nodes[box.node].domain),
                                                     model.nodes[box.node].opType));
    return box.module ? QColor(moduleColour) : theme().border;
}

QPen penFor(Kind kind)
{
    QPen pen(theme().of(kind), 1.3);
    if (kind == Kind::Shape)
        pen.setDashPattern({4, 2.5});
    else if (kind == Kind::ScalarNative)
        pen.setDashPattern({1, 2});
    else if (kind == Kind::ScalarTensor)
        pen.setDashPattern({7, 2, 1, 2});
    return pen;
}

QString shownChange(const Analysis& analysis, const Event& event)
{
    return shown(changeText(analysis, event)).replace("->", "→");
}

} // namespace fixpoint
