#include "widgets/canvas/style.h"

#include "core/explain/events.h"
#include "core/ir/type_text.h"
#include "core/layout/box_text.h"
#include "core/layout/node_roles.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace fixpoint {

QColor fillOf(const Model& model, const Diagram& diagram, const Box& box)
{
    if (const NodeId node = nodeShownBy(diagram, box))
        return colourOf(purposeOf(model.nodes[node]));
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

QString shownFate(Fate fate)
{
    return fate == Fate::Lifted ? "built in" : shown(toString(fate));
}

QString shownChange(const Analysis& analysis, const Event& event)
{
    if (event.what == Event::What::Typed)
        return shown(label(analysis.type(event.slot)));
    return event.what == Event::What::Moved ? "GPU → CPU" : shown(changeText(analysis, event));
}

} // namespace fixpoint
