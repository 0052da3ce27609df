#pragma once

#include "core/ir/model_index.h"
#include "core/support/hash.h"
#include "core/support/id.h"

#include <unordered_set>

namespace fixpoint {

using ModuleId = Id<struct ModuleTag>;

/// Nodes that belong together, and follow each other in topological order. So a collapsed module
/// never makes a cycle; a layer that is called twice becomes two modules.
struct Module {
    enum class Sort : std::uint8_t {
        Named,   ///< by the nodes' names or the exporter's metadata
        Repeats, ///< siblings with the same operators as each other
        Loose,   ///< a long run of nodes between named modules
        Stage,   ///< a block or a stretch of the graph, found from its wiring
        Card,    ///< a layer with its normalisation, activation and quantisation
    };

    Sort sort = Sort::Named;
    std::string name;
    /// Unique in the graph, and the same after an edit elsewhere.
    std::string path;
    ModuleId parent;
    std::vector<ModuleId> children;
    /// Its part of `ModuleTree::nodes`.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint64_t parameters = 0;
    /// The node that a card is about.
    NodeId head;
    /// About what its contents take on the canvas, with the modules among them closed.
    double height = 0;

    std::uint32_t nodeCount() const { return last - first; }
};

/// False for a Constant that others use, which is written inside them.
bool isDrawn(const ModelIndex& index, NodeId node);

/// The paths of the modules that are open.
using Expansion = std::unordered_set<std::string>;

struct Part;
class Structure;

class ModuleTree {
public:
    static constexpr ModuleId root{0};

    ModuleTree(const ModelIndex& index, GraphId graph);

    /// The same modules in another snapshot, where a new node joins the one after it. Nothing where
    /// a module would be empty, or no longer in one piece.
    std::optional<ModuleTree> carriedOverTo(const ModelIndex& index, GraphId graph) const;

    /// Parents come before their children.
    std::span<const Module> modules() const { return modules_; }
    const Module& operator[](ModuleId id) const { return modules_[id.index]; }
    /// In topological order, those that are drawn.
    std::span<const NodeId> nodes() const { return nodes_; }
    /// The innermost; the root for a node in no module, or in none of `nodes`.
    ModuleId moduleOf(NodeId node) const
    {
        return node.index < moduleOf_.size() && moduleOf_[node.index] ? moduleOf_[node.index]
                                                                      : root;
    }

    /// A small graph is all open but for its cards. A large one opens as far as three screens can
    /// show it.
    Expansion defaultExpansion() const;
    Expansion fullExpansion() const;

private:
    void add(ModuleId parent, std::span<const Part> parts, const Structure& structure,
             TextMap<int>& pathCounts);
    void countParameters(const ModelIndex& index);

    std::vector<Module> modules_;
    std::vector<NodeId> nodes_;
    bool isInFileOrder_ = true;
    /// A deleted node keeps its entry, so that undo puts it back.
    std::vector<ModuleId> moduleOf_;
};

} // namespace fixpoint
