#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/document/document.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/panels.h"

#include <QHBoxLayout>
#include <QToolButton>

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
    auto* bar = new QWidget;
    bar->setObjectName("Breadcrumb");
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    row->setSpacing(0);
    // A deep path must not widen the window.
    row->setSizeConstraint(QLayout::SetNoConstraint);
    bar->setMinimumWidth(1);
    const auto refresh = [&document, bar, row, last = std::optional<Viewpoint>()]() mutable {
        const Viewpoint& now = document.scene()->viewpoint;
        if (last && last->path.empty() && now.path.empty() && last->focus == now.focus)
            return;
        last = now;
        for (QToolButton* old : bar->findChildren<QToolButton*>()) {
            old->hide();
            old->deleteLater();
        }
        for (const Form::Button& crumb : crumbsOf(document)) {
            QToolButton* button = newButton(crumb);
            button->setAutoRaise(true);
            row->addWidget(button);
        }
    };
    QObject::connect(&document, &Document::sceneChanged, bar, refresh);
    return bar;
}

} // namespace fixpoint
