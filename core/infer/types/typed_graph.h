#pragma once

#include "core/infer/types/name_checks.h"
#include "core/infer/types/type_pass.h"

namespace fixpoint {

/// The result of the type pass, laid out flat: every site and slot of every scope.
class TypedGraph {
public:
    /// What `earlier` has found serves again, if it was inferred with the same cache.
    TypedGraph(ModelIndex index, InferenceOptions options, std::shared_ptr<OutcomeCache> cache,
               const std::stop_token& stop = {}, const TypedGraph* earlier = nullptr);

    const ModelIndex& index() const { return index_; }
    const Model& model() const { return index_.model(); }
    const InferenceOptions& options() const { return options_; }
    const InputSizes& sizes() const { return *sizes_; }

    std::span<const Scope> scopes() const { return scopes_; }
    const Scope& scope(ScopeId id) const { return scopes_[id.index]; }
    ScopeId scopeOf(SiteId site) const { return places_[site.index].scope; }
    ScopeId scopeOf(SlotId slot) const;
    /// The scopes that a node's bodies, or its call, open.
    std::vector<ScopeId> scopesInside(SiteId site) const;
    /// The first scope of a graph; none for a function that is never called.
    ScopeId firstScopeOf(GraphId graph) const;
    /// The names of the nodes and bodies that lead to a scope.
    std::vector<std::string> pathOf(ScopeId scope) const;

    std::size_t siteCount() const { return sites_.size(); }
    std::size_t slotCount() const { return types_.size(); }
    SiteId site(ScopeId id, NodeId node) const
    {
        return SiteId{scope(id).firstSite + index_.position(node)};
    }
    /// The value as that scope sees it: its own, or captured.
    SlotId slot(ScopeId id, ValueId value) const
    {
        while (id != mainScope && scope(id).graph != model().values[value].graph)
            id = scope(id).parent;
        return SlotId{scope(id).firstSlot + index_.definition(value).slot};
    }

    NodeId nodeIdAt(SiteId site) const { return places_[site.index].node; }
    const Node& nodeAt(SiteId site) const { return model().nodes[nodeIdAt(site)]; }
    ValueId valueAt(SlotId slot) const;
    /// No id for an input or output that is left empty.
    SlotId input(SiteId site, std::size_t index) const;
    SlotId output(SiteId site, std::size_t index) const;
    /// No id for an input or an initializer.
    SiteId producer(SlotId slot) const;

    const Type& type(SlotId slot) const { return *types_[slot.index]; }
    /// Of a value of the main graph.
    const Type& type(ValueId value) const { return type(slot(mainScope, value)); }
    const SiteTypes& at(SiteId site) const { return sites_[site.index]; }
    /// All sites in the order of inference: a node's bodies come just before it.
    std::span<const SiteId> order() const { return order_; }

    /// In topological order.
    std::span<const Problem> problems() const { return problems_; }
    std::size_t count(Severity severity) const;
    bool hasErrors() const { return count(Severity::Error) > 0; }
    const std::set<ValueId>& staleDeclarations() const { return stale_; }

private:
    struct Place {
        ScopeId scope;
        NodeId node;
    };

    void addScope(const ScopeTypes& types, ScopeId parent);
    void reportPinnedSizes();
    void reportLoadFailures();
    void reportFormOfModel(const TypedGraph* earlier);
    void sortProblems();

    ModelIndex index_;
    InferenceOptions options_;
    std::shared_ptr<const InputSizes> sizes_;
    /// Owns the types and the outcomes.
    std::shared_ptr<OutcomeCache> cache_;
    /// As the pass left them, for the next update. Null after a stop request.
    std::shared_ptr<const ScopeTypes> main_;
    std::shared_ptr<const NameCheck> names_;
    std::vector<Scope> scopes_;
    std::vector<SiteTypes> sites_;
    std::vector<Place> places_;
    std::vector<const Type*> types_;
    std::vector<SiteId> order_;
    std::vector<Problem> problems_;
    std::set<ValueId> stale_;
};

} // namespace fixpoint
