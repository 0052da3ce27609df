#include "widgets/document/navigator.h"

#include "core/edit/draft.h"
#include "core/infer/types/callee.h"
#include "widgets/document/document.h"

#include <algorithm>

namespace fixpoint {

const Scene& Navigator::scene() const
{
    return *document_.scene();
}

ValueId Navigator::selectedValue() const
{
    return selection_.node() ? scene().model().nodes[selection_.node()].output(0)
                             : selection_.value();
}

void Navigator::select(Selection selection)
{
    if (std::exchange(selection_, std::move(selection)) != selection_)
        emit selectionChanged();
}

void Navigator::selectModule(ModuleId id)
{
    const ModuleTree& tree = *scene().diagram->modules;
    const auto nodes = tree.nodes().subspan(tree[id].first, tree[id].nodeCount());
    select({{nodes.begin(), nodes.end()}, {}, tree[id].path});
}

void Navigator::reveal(NodeId node, ScopeId scope)
{
    if (!scene().index().contains(node))
        return;
    select({.nodes = {node}});
    goTo(scene().model().nodes[node].graph, scope);
}

void Navigator::reveal(ValueId value, ScopeId scope)
{
    if (!scene().index().contains(value))
        return;
    select({.values = {value}});
    const bool isHere = !scope && scene().diagram->portOf(value);
    goTo(isHere ? viewpoint_.graph() : scene().model().values[value].graph, scope);
}

void Navigator::reveal(SiteId site, SlotId slot)
{
    const Analysis& analysis = *scene().analysis;
    if (site && !analysis.index().ports().traits(analysis.nodeIdAt(site)).isConstant)
        reveal(analysis.nodeIdAt(site), analysis.scopeOf(site));
    else if (slot)
        reveal(analysis.valueAt(slot), analysis.scopeOf(slot));
}

void Navigator::reveal(const Problem& problem)
{
    if (problem.node)
        reveal(problem.node, problem.scope);
    else
        reveal(problem.value);
}

void Navigator::revealModule(ModuleId module)
{
    selectModule(module);
    if (openModulesAround({(*scene().diagram->modules)[module].parent}))
        isRevealing_ = true;
    else
        emit revealed();
}

bool Navigator::revealNamed(std::string_view name)
{
    const NodeId node = scene().index().findNode(name);
    const ValueId value = scene().index().findValue(name);
    if (node)
        reveal(node);
    else
        reveal(value);
    return node || value;
}

void Navigator::goTo(GraphId graph, ScopeId scope)
{
    std::vector<Crumb> path = viewpoint_.path;
    if (const ScopeId target = scope ? scope : scene().analysis->firstScopeOf(graph);
        scope || graph != viewpoint_.graph())
        path = target ? pathTo(*scene().analysis, target) : std::vector<Crumb>{{{}, graph}};
    isRevealing_ = true;
    if (std::exchange(viewpoint_.path, path) != path)
        document_.requestLayout();
    else
        finishReveal();
}

/// A constant is drawn inside the node that reads it.
NodeId Navigator::nodeToReveal() const
{
    const ModelIndex& index = scene().index();
    const NodeId node = selection_.node();
    const bool isConstant = node && index.ports().traits(node).isConstant;
    const ValueId value = isConstant ? index.model().nodes[node].output(0) : selection_.value();
    if (!value || scene().diagram->portOf(value))
        return node;
    if (index.definition(value).producer && !index.isStoredConstant(value))
        return index.definition(value).producer;
    return index.uses(value).empty() ? NodeId{} : index.uses(value)[0].node;
}

bool Navigator::openModulesAround(const std::vector<ModuleId>& modules)
{
    const Diagram& diagram = *scene().diagram;
    std::vector<std::string> closed;
    for (ModuleId module : modules) {
        for (; module != ModuleTree::root; module = (*diagram.modules)[module].parent) {
            if (const std::string& path = (*diagram.modules)[module].path;
                !diagram.expansion->contains(path))
                closed.push_back(path);
        }
    }

    if (closed.empty())
        return false;
    Expansion expansion = *diagram.expansion;
    expansion.insert_range(closed);
    setExpansion(std::move(expansion));
    return true;
}

void Navigator::finishReveal()
{
    if (!isRevealing_)
        showNewNodes();
    else
        newNodes_.clear();
    if (!isRevealing_ || scene().viewpoint.path != viewpoint_.path)
        return;
    const Diagram& diagram = *scene().diagram;
    if (const NodeId node = nodeToReveal();
        node && scene().model().nodes[node].graph == diagram.graph) {
        if (!diagram.boxOf(node) && (viewpoint_.focus || viewpoint_.foldsShapeArithmetic)) {
            viewpoint_.foldsShapeArithmetic = viewpoint_.foldsShapeArithmetic && viewpoint_.focus;
            viewpoint_.focus = {};
            return document_.requestLayout();
        }
        if (openModulesAround({diagram.modules->moduleOf(node)}))
            return;
    }
    isRevealing_ = false;
    emit revealed();
}

void Navigator::enter(NodeId id, GraphId body)
{
    const Node& node = scene().model().nodes[id];
    if (const Function* function = functionOf(scene().model(), node))
        body = function->body;
    else if (!body && !node.bodies().empty())
        body = node.bodies().front();
    if (!body || node.graph != viewpoint_.graph())
        return;
    viewpoint_.path.push_back({id, body});
    select({});
    document_.requestLayout();
}

void Navigator::enterFunction(GraphId body)
{
    select({});
    goTo(body, {});
}

void Navigator::leaveTo(std::size_t depth)
{
    if (depth >= viewpoint_.path.size())
        return;
    const NodeId caller = viewpoint_.path[depth].caller;
    viewpoint_.path.resize(depth);
    select({caller ? std::vector{caller} : std::vector<NodeId>{}});
    isRevealing_ = true;
    document_.requestLayout();
}

void Navigator::setExpansion(Expansion expansion)
{
    viewpoint_.expansions[scene().diagram->graph] = std::move(expansion);
    document_.requestLayout();
}

void Navigator::setExpanded(ModuleId module, bool isExpanded)
{
    Expansion expansion = *scene().diagram->expansion;
    const std::string& path = (*scene().diagram->modules)[module].path;
    if (isExpanded)
        expansion.insert(path);
    else
        expansion.erase(path);
    selectModule(module);
    setExpansion(std::move(expansion));
}

void Navigator::expandAll()
{
    setExpansion(scene().diagram->modules->fullExpansion());
}

void Navigator::collapseAll()
{
    const ModuleTree& tree = *scene().diagram->modules;
    setExpansion(tree.defaultExpansion() == tree.fullExpansion() ? Expansion{}
                                                                 : tree.defaultExpansion());
}

void Navigator::setFoldsShapeArithmetic(bool folds)
{
    viewpoint_.foldsShapeArithmetic = folds;
    document_.requestLayout();
}

void Navigator::focusOn(NodeId node)
{
    viewpoint_.focus = node;
    document_.requestLayout();
}

void Navigator::setShowsOverlay(const QString& id, bool shows)
{
    overlays_.removeAll(id);
    if (shows)
        overlays_.append(id);
    emit document_.marksChanged();
}

void Navigator::follow(const Scene* last)
{
    viewpoint_.path = scene().viewpoint.path;
    viewpoint_.focus = scene().viewpoint.focus;
    if (const auto chosen = viewpoint_.expansions.find(viewpoint_.graph());
        chosen != viewpoint_.expansions.end() && !viewpoint_.focus && last &&
        last->diagram != scene().diagram)
        chosen->second = scene().diagram->expansion;
    const ModelIndex& index = scene().index();
    std::erase_if(selection_.nodes, [&](NodeId node) { return !index.contains(node); });
    if (selection_.nodes.empty())
        selection_.module.clear();
    std::erase_if(selection_.values, [&](ValueId value) { return !index.contains(value); });
    if (!last) {
        const auto problems = scene().analysis->problems();
        if (const auto error = std::ranges::find(problems, Severity::Error, &Problem::severity);
            error != problems.end())
            reveal(*error);
        return;
    }
    noteNewNodes(*last);
}

void Navigator::noteNewNodes(const Scene& last)
{
    // Opening every layer of a model would show nothing. Their badges then tell of the rest.
    constexpr std::size_t mostShown = 48;
    const Model& model = scene().model();
    const std::size_t known = last.model().nodes.size();
    std::vector<NodeId> added;
    for (NodeId node{known}; node.index < model.nodes.size(); ++node.index) {
        if (scene().index().contains(node) && model.nodes[node].graph == viewpoint_.graph())
            added.push_back(node);
    }
    // A node that the user has just added is the one to work on next.
    if (added.size() == 1 && model.nodes.size() == known + 1) {
        selection_ = {.nodes = added};
        isRevealing_ = true;
        return;
    }
    std::erase_if(added, [&](NodeId node) { return !isDrawn(scene().index(), node); });
    std::ranges::sort(added, {}, [&](NodeId node) { return scene().index().position(node); });
    if (added.size() > mostShown)
        added.resize(1);
    if (!added.empty())
        newNodes_ = std::move(added);
}

void Navigator::showNewNodes()
{
    std::erase_if(newNodes_, [&](NodeId node) { return !scene().index().contains(node); });
    if (newNodes_.empty())
        return;
    std::vector<ModuleId> around;
    for (const NodeId node : newNodes_)
        around.push_back(scene().diagram->modules->moduleOf(node));
    if (!openModulesAround(around))
        emit newNodeShown(std::exchange(newNodes_, {}).front());
}

} // namespace fixpoint
