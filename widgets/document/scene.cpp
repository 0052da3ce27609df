#include "widgets/document/scene.h"

#include "core/edit/draft.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <algorithm>
#include <future>

namespace fixpoint {
namespace {

/// Cuts the path where an edit has removed a step of it.
ScopeId follow(const TypedGraph& types, std::vector<Crumb>& path)
{
    ScopeId scope = mainScope;
    for (std::size_t step = 0; step < path.size(); ++step) {
        const auto [caller, graph] = path[step];
        ScopeId next;
        if (scope) {
            for (const ScopeId child : types.scope(scope).children) {
                if (types.scope(child).caller == caller && types.scope(child).graph == graph)
                    next = child;
            }
        }
        if (!next && !std::ranges::contains(types.index().graphs(), graph)) {
            path.resize(step);
            break;
        }
        scope = next;
    }
    return scope;
}

bool needsTypesForGeometry(const Viewpoint& viewpoint)
{
    return !viewpoint.path.empty() || viewpoint.foldsShapeArithmetic;
}

View viewFor(const Scene& scene, const ModelIndex& index)
{
    const Viewpoint& viewpoint = scene.viewpoint;
    View view{viewpoint.graph()};
    if (const auto chosen = viewpoint.expansions.find(view.graph);
        chosen != viewpoint.expansions.end())
        view.expansion = chosen->second;
    if (viewpoint.focus) {
        view.hidden = allButNeighbourhood(index, viewpoint.focus);
        view.expansion = ModuleTree(index, view.graph).fullExpansion();
    } else if (viewpoint.foldsShapeArithmetic && scene.scope) {
        view.hidden = shapeArithmetic(*scene.analysis, scene.scope);
    }
    return view;
}

/// Gives the scene its viewpoint, scope and diagram, which is null after a stop request.
void addGeometry(Scene& scene, const ModelIndex& index, const SceneRequest& request,
                 const Scene* last, const std::stop_token& stop)
{
    scene.viewpoint = request.viewpoint;
    std::vector<Crumb>& path = scene.viewpoint.path;
    scene.scope = path.empty() ? mainScope : follow(*scene.analysis, path);
    if (NodeId& focus = scene.viewpoint.focus;
        !index.contains(focus) || index.model().nodes[focus].graph != scene.viewpoint.graph())
        focus = {};
    const View view = viewFor(scene, index);
    if (last && !request.needsLayout)
        scene.diagram = patch(last->diagram, last->index(), index, view);
    if (scene.diagram)
        return;
    const spdlog::stopwatch watch;
    if (std::optional<Diagram> diagram = layOut(index, view, stop)) {
        scene.diagram = std::make_shared<const Diagram>(std::move(*diagram));
        spdlog::info("Laid out {} boxes, {} ms", scene.diagram->boxes.size(),
                     watch.elapsed_ms().count());
    }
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
    if (last && !request.needsInference) {
        scene->analysis = last->analysis;
        scene->labeller = last->labeller;
        addGeometry(*scene, scene->index(), request, last, stop);
        return scene->diagram ? scene : nullptr;
    }
    const ModelIndex index = last
                                 ? ModelIndex(request.model, request.nearby.value_or(last->index()))
                                 : ModelIndex(request.model);
    // Inference stays on the job's thread, which remembers what it has proven about formulas.
    auto geometry = std::async(needsTypesForGeometry(request.viewpoint) ? std::launch::deferred
                                                                        : std::launch::async,
                               [&] { addGeometry(*scene, index, request, last, stop); });
    const spdlog::stopwatch watch;
    scene->analysis = std::make_shared<const Analysis>(
        last ? inferencer.update(*last->analysis, index, request.options, stop)
             : inferencer.analyse(index, request.options, stop));
    if (stop.stop_requested())
        return nullptr;
    spdlog::info("Inferred {} nodes in {} iterations, {} ms", scene->analysis->siteCount(),
                 scene->analysis->iterations(), watch.elapsed_ms().count());
    scene->labeller = Labeller(*scene->analysis);
    geometry.get();
    if (!scene->diagram)
        return nullptr;
    if (last)
        noteChanges(*scene, *last);
    return scene;
}

BoxId boxAround(const Scene& scene, ScopeId scope, NodeId node)
{
    for (; scope && scope != scene.scope; scope = scene.analysis->scope(scope).parent)
        node = scene.analysis->scope(scope).caller;
    return scope ? scene.diagram->boxOf(node) : BoxId{};
}

BoxId boxAround(const Scene& scene, NodeId node)
{
    if (!scene.index().contains(node))
        return {};
    return boxAround(scene, scene.analysis->firstScopeOf(scene.model().nodes[node].graph), node);
}

std::vector<Crumb> pathTo(const TypedGraph& types, ScopeId scope)
{
    std::vector<Crumb> path;
    for (; scope != mainScope; scope = types.scope(scope).parent)
        path.insert(path.begin(), {types.scope(scope).caller, types.scope(scope).graph});
    return path;
}

} // namespace fixpoint
