#pragma once

#include "core/analysis/cost/cost.h"
#include "core/layout/modules.h"

namespace fixpoint {

struct CostRow {
    std::string name;
    std::vector<NodeId> nodes;
    /// Without what is unknown.
    Figures figures;
    /// Of a module: how many lie around it.
    int depth = 0;
};

/// Parents come before their children.
std::vector<CostRow> costByModule(const Cost& cost, const ModelIndex& index,
                                  const ModuleTree& modules);
/// A row for each node that lies in no module, but for the Constant nodes.
std::vector<CostRow> costOutsideModules(const Cost& cost, const ModelIndex& index,
                                        const ModuleTree& modules);
std::vector<CostRow> costByOperator(const Cost& cost, const Model& model);

/// One line for each node. A name cannot pass for a formula in a spreadsheet.
std::string costAsCsv(const Cost& cost, const Model& model);

} // namespace fixpoint
