#pragma once

#include "core/explain/labels.h"
#include "core/infer/analysis.h"
#include "core/layout/layout.h"

namespace fixpoint {

/// One step into a body or a call. A function that is never called has no caller.
struct Crumb {
    NodeId caller;
    GraphId graph;

    bool operator==(const Crumb&) const = default;
};

/// Which part of a model is to be drawn, and how.
struct Viewpoint {
    /// Empty for the main graph.
    std::vector<Crumb> path;
    std::map<GraphId, Shared<Expansion>> expansions;
    bool foldsShapeArithmetic = false;
    /// Only this node's neighbourhood, if there is one.
    NodeId focus;

    GraphId graph() const { return path.empty() ? Model::mainGraph : path.back().graph; }
};

/// A snapshot with its types and its geometry, which always belong together.
struct Scene {
    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const Diagram> diagram;
    Labeller labeller;
    /// As far as it still exists in this snapshot.
    Viewpoint viewpoint;
    /// None inside a function that is never called.
    ScopeId scope;
    /// The former types of the drawn values that this snapshot changed.
    std::unordered_map<ValueId, const Type*> changed;
    /// Keeps those alive.
    std::shared_ptr<const Analysis> former;

    const Model& model() const { return analysis->model(); }
    const ModelIndex& index() const { return analysis->index(); }
    /// In the drawn scope if the node or value is there, or else in the first that has it. No id
    /// where there is none.
    SiteId siteOf(NodeId node) const;
    SlotId slotOf(ValueId value) const;
};

struct SceneRequest {
    Model model;
    InferenceOptions options;
    Viewpoint viewpoint;
    bool needsInference = true;
    bool needsLayout = true;
    /// As in `Edited`.
    std::optional<ModelIndex> nearby;
};

/// Reuses of `last` what the request allows. Null after a stop request.
std::shared_ptr<const Scene> buildScene(Inferencer& inferencer, const SceneRequest& request,
                                        const Scene* last, const std::stop_token& stop);

/// The box of a node, or of the node that it lies inside.
BoxId boxAround(const Scene& scene, ScopeId scope, NodeId node);
/// The same in the first scope that has the node. None for a node that is gone.
BoxId boxAround(const Scene& scene, NodeId node);

std::vector<Crumb> pathTo(const TypedGraph& types, ScopeId scope);

} // namespace fixpoint
