#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/layout/diagram.h"

namespace fixpoint {

/// Nothing after a stop request.
std::optional<Diagram> layOut(const ModelIndex& index, const View& view,
                              const std::stop_token& stop = {});

/// The diagram of an edited model in which boxes only move down, to make room for new ones; `old`
/// itself where the edit changes no geometry. Null where so much is new that a fresh layout is
/// better.
std::shared_ptr<const Diagram> patch(const std::shared_ptr<const Diagram>& old,
                                     const ModelIndex& before, const ModelIndex& after,
                                     const View& view);

/// For `View::hidden`: the nodes whose results inference knows, so that edges can show them.
std::vector<bool> shapeArithmetic(const TypedGraph& types, ScopeId scope);
/// For `View::hidden`: all but the nodes within some steps of one.
std::vector<bool> allButNeighbourhood(const ModelIndex& index, NodeId centre);

} // namespace fixpoint
