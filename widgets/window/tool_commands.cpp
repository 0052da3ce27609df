#include "core/transform/catalogue.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

#include <QMenu>

// The Tools menu: the edits of inputs and outputs, and every transform that has a title.

namespace fixpoint {
namespace {

/// Marks the first letter that no other entry of the menu has as its key.
QString withFreeMnemonic(QString caption, const QMenu& menu)
{
    for (qsizetype position = 0; position < caption.size(); ++position) {
        const auto hasIt = [&](const QAction* action) {
            return action->text().contains(QString('&') + caption[position], Qt::CaseInsensitive);
        };
        if (caption[position].isLetter() && std::ranges::none_of(menu.actions(), hasIt))
            return caption.insert(position, '&');
    }
    return caption;
}

} // namespace

void addToolCommands(Commands& commands, QMenu* menu)
{
    commands.add(menu, {"add_output", "&Expose as an Output…"}, askToExpose, [](const Document& d) {
        return static_cast<bool>(d.navigator().selectedValue());
    });
    commands.add(menu, {"convert_port", "&Convert an Input or Output…"}, askToConvertPort);
    menu->addSeparator();
    std::vector<Transform> listed(std::from_range, transforms());
    std::ranges::sort(listed, {}, [](const Transform& each) { return each.info().title; });
    for (Transform& transform : listed) {
        const TransformInfo& info = transform.info();
        if (info.title.empty())
            continue;
        const QString caption = withFreeMnemonic(shown(info.title), *menu) +
                                (transform.parameters().empty() ? "" : "…");
        commands.add(
            menu, {shown(info.name), caption},
            [transform](Workspace& w) { askToTransform(w, transform); },
            [transform](const Document& d) { return isOffered(transform, d); });
    }
}

} // namespace fixpoint
