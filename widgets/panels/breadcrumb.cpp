#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/document/document.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/panels.h"

namespace fixpoint {
namespace {

std::vector<Form::Button> crumbsOf(Document& document)
{
    constexpr qsizetype longestName = 36;
    const Scene& scene = *document.scene();
    Navigator& navigator = document.navigator();
    std::vector<Form::Button> crumbs{{"main", [&navigator] { navigator.leaveTo(0); }}};
    for (const auto& [caller, graph] : scene.viewpoint.path) {
        QString name = caller ? shown(scene.model().nameOf(caller)).right(longestName) : QString();
        QString part = shown(scene.model().graphs[graph].name);
        if (const Attribute* holder =
                caller ? scene.model().nodes[caller].attributeHolding(graph) : nullptr)
            part = shown(holder->name);
        crumbs.push_back({"› " + name + " " + part.left(longestName),
                          [&navigator, depth = crumbs.size()] { navigator.leaveTo(depth); }});
    }
    if (scene.viewpoint.focus)
        crumbs.push_back(
            {"Only a neighbourhood: show all", [&navigator] { navigator.focusOn({}); }});
    return crumbs;
}

} // namespace

QWidget* newBreadcrumb(Document& document)
{
    auto* bar = new FormHolder("Breadcrumb");
    QObject::connect(&document, &Document::sceneChanged, bar, [&document, bar] {
        const std::vector<Form::Button> crumbs = crumbsOf(document);
        if (crumbs.size() > 1)
            bar->renew().addButtons(crumbs);
        bar->setVisible(crumbs.size() > 1);
    });
    return bar;
}

} // namespace fixpoint
