#include "widgets/document/scene.h"

#include "core/edit/draft.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <algorithm>

namespace fixpoint {
namespace {

/// Cuts the path where an edit has removed a step of it.
ScopeId follow(const Analysis& analysis, std::vector<Crumb>& path)
{
    ScopeId scope = mainScope;
    for (std::size_t step = 0; step < path.size(); ++step) {
        const auto [caller, graph] = path[step];
        ScopeId next;
        for (const ScopeId child :
             scope ? analysis.scope(scope).children : std::vector<ScopeId>{}) {
            if (analysis.scope(child).caller == caller && analysis.scope(child).graph == graph)
                next = child;
        }
        if (!next && !std::ranges::contains(analysis.index().graphs(), graph)) {
            path.resize(step);
            break;
        }
        scope = next;
    }
    return scope;
}

View viewFor(const Scene& scene)
{
    const Viewpoint& viewpoint = scene.viewpoint;
    View view{viewpoint.graph()};
    if (const auto chosen = viewpoint.expansions.find(view.graph);
        chosen != viewpoint.expansions.end())
        view.expansion = chosen->second;
    if (viewpoint.focus) {
        view.hidden = allButNeighbourhood(scene.index(), viewpoint.focus);
        view.expansion = ModuleTree(scene.index(), view.graph).fullExpansion();
    } else if (viewpoint.foldsShapeArithmetic && scene.scope) {
        view.hidden = shapeArithmetic(*scene.analysis, scene.scope);
    }
    return view;
}

void noteChanges(Scene& scene, const Scene& last)
{
    if (!scene.scope || !last.scope || scene.viewpoint.path != last.viewpoint.path)
        return;
    for (const Port& port : scene.diagram->ports) {
        if (!last.index().contains(port.value))
            continue;
        const Type& was = last.analysis->type(last.analysis->slot(last.scope, port.value));
        const Type& is = scene.analysis->type(scene.analysis->slot(scene.scope, port.value));
        if (&was != &is && was != is)
            scene.changed.emplace(port.value, &was);
    }
    if (!scene.changed.empty())
        scene.former = last.analysis;
}

} // namespace

SiteId Scene::siteOf(NodeId node) const
{
    if (!index().contains(node))
        return {};
    const GraphId graph = model().nodes[node].graph;
    const ScopeId where = graph == viewpoint.graph() ? scope : analysis->firstScopeOf(graph);
    return where ? analysis->site(where, node) : SiteId{};
}

SlotId Scene::slotOf(ValueId value) const
{
    if (!index().contains(value))
        return {};
    const ScopeId where = isVisible(model(), value, viewpoint.graph())
                              ? scope
                              : analysis->firstScopeOf(model().values[value].graph);
    return where ? analysis->slot(where, value) : SlotId{};
}

std::shared_ptr<const Scene> buildScene(Inferencer& inferencer, const SceneRequest& request,
                                        const Scene* last, const std::stop_token& stop)
{
    auto scene = std::make_shared<Scene>();
    spdlog::stopwatch watch;
    const bool infers = request.needsInference || !last;
    if (!infers)
        scene->analysis = last->analysis;
    else
        scene->analysis = std::make_shared<const Analysis>(
            last ? inferencer.update(*last->analysis, request.model, request.options, stop)
                 : inferencer.analyse(request.model, request.options, stop));
    if (stop.stop_requested())
        return nullptr;
    if (infers)
        spdlog::info("Inferred {} nodes in {} iterations, {} ms", scene->analysis->siteCount(),
                     scene->analysis->iterations(), watch.elapsed_ms().count());

    scene->viewpoint = request.viewpoint;
    scene->scope = follow(*scene->analysis, scene->viewpoint.path);
    if (NodeId& focus = scene->viewpoint.focus;
        !scene->index().contains(focus) ||
        scene->model().nodes[focus].graph != scene->viewpoint.graph())
        focus = {};
    const View view = viewFor(*scene);
    if (last && !request.needsLayout)
        scene->diagram = patch(last->diagram, last->model(), scene->index(), view);
    if (!scene->diagram) {
        watch.reset();
        std::optional<Diagram> diagram = layOut(scene->index(), view, stop);
        if (!diagram)
            return nullptr;
        scene->diagram = std::make_shared<const Diagram>(std::move(*diagram));
        spdlog::info("Laid out {} boxes, {} ms", scene->diagram->boxes.size(),
                     watch.elapsed_ms().count());
    }
    if (last && infers)
        noteChanges(*scene, *last);
    return scene;
}

std::vector<Crumb> pathTo(const TypedGraph& types, ScopeId scope)
{
    std::vector<Crumb> path;
    for (; scope != mainScope; scope = types.scope(scope).parent)
        path.insert(path.begin(), {types.scope(scope).caller, types.scope(scope).graph});
    return path;
}

} // namespace fixpoint
