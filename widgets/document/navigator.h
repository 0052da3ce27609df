#pragma once

#include "widgets/document/scene.h"

#include <QObject>
#include <QStringList>

namespace fixpoint {

class Document;

struct Selection {
    std::vector<NodeId> nodes;
    std::vector<ValueId> values;
    /// The path of a module; its nodes are in `nodes`.
    std::string module;

    /// No id unless it is all that is selected.
    NodeId node() const { return nodes.size() == 1 && values.empty() ? nodes[0] : NodeId{}; }
    ValueId value() const { return values.size() == 1 && nodes.empty() ? values[0] : ValueId{}; }
    bool isEmpty() const { return nodes.empty() && values.empty(); }

    bool operator==(const Selection&) const = default;
};

/// Where the user is in a document: the graph on show, what is open, and what is selected.
class Navigator : public QObject {
    Q_OBJECT

public:
    explicit Navigator(Document& document) : document_(document) {}

    const Viewpoint& viewpoint() const { return viewpoint_; }
    const Selection& selection() const { return selection_; }
    /// The selected value, or the first output of the selected node.
    ValueId selectedValue() const;

    void select(Selection selection);
    void selectModule(ModuleId module);
    /// Selects a node or value, and brings it into view, through bodies and modules.
    void reveal(NodeId node, ScopeId scope = {});
    void reveal(ValueId value, ScopeId scope = {});
    void reveal(SiteId site, SlotId slot);
    void reveal(const Problem& problem);
    void revealModule(ModuleId module);
    /// False where nothing has that name.
    bool revealNamed(std::string_view name);

    /// Does nothing for a node without a body or function.
    void enter(NodeId node, GraphId body = {});
    void enterFunction(GraphId body);
    /// Keeps this many steps of the path.
    void leaveTo(std::size_t depth);

    void setExpanded(ModuleId module, bool isExpanded);
    void expandAll();
    void collapseAll();
    void setFoldsShapeArithmetic(bool folds);
    /// No id shows the whole graph again.
    void focusOn(NodeId node);
    /// For an overlay that has a switch.
    bool showsOverlay(const QString& id) const { return overlays_.contains(id); }
    void setShowsOverlay(const QString& id, bool shows);

    /// For the document, as each new scene arrives.
    void follow(const Scene* last);
    void finishReveal();

signals:
    void selectionChanged();
    /// The selection is in the scene now, and should be on screen.
    void revealed();
    /// The same for the first of the nodes that an edit has added.
    void newNodeShown(fixpoint::NodeId node);

private:
    const Scene& scene() const;
    void goTo(GraphId graph, ScopeId scope);
    void setExpansion(Expansion expansion);
    NodeId nodeToReveal() const;
    /// And those modules themselves. False where all are open.
    bool openModulesAround(const std::vector<ModuleId>& modules);
    void noteNewNodes(const Scene& last);
    void showNewNodes();

    Document& document_;
    Viewpoint viewpoint_;
    Selection selection_;
    QStringList overlays_;
    bool isRevealing_ = false;
    /// They wait for the modules around them to open.
    std::vector<NodeId> newNodes_;
};

} // namespace fixpoint
