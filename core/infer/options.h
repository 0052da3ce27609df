#pragma once

#include "core/dim/condition.h"
#include "core/ir/ids.h"
#include "core/ops/registry.h"

#include <map>
#include <memory>
#include <set>

namespace fixpoint {

/// Numbers for named input sizes, by the whole text of the dimension.
using Bindings = std::map<std::string, std::int64_t, std::less<>>;

/// What the graph says of an input's axis whose name is a formula that it contradicts.
struct WrongLabel {
    Dim needed;
    NodeId witness;

    bool operator==(const WrongLabel&) const = default;
};

using WrongLabels = std::map<std::string, WrongLabel>;

struct Surroundings;

struct InferenceOptions {
    Bindings bindings;
    /// Requirements that the user takes to hold. They simplify the formulas.
    std::vector<Condition> facts;
    /// For a model under edit: the declarations that were stale before the edits. Any other that
    /// goes stale is rewritten on saving, so it is no problem of the model.
    std::optional<std::set<ValueId>> staleBeforeEdits;
    /// Repeat the known mistakes of onnx's own inference, to learn where its checker would object.
    bool imitateOnnx = false;
    /// Never take an input's size to be at least 1, at the price of longer formulas.
    bool allowsEmptyInputs = false;
    Registry operators = builtInOperators();
    /// These count as sizes of their own. Where it is not set, an Inferencer finds them.
    std::optional<WrongLabels> wrongLabels;
    /// For a part that was cut out of a model. It takes the place of the bindings and facts.
    std::shared_ptr<const Surroundings> surroundings;

    bool operator==(const InferenceOptions&) const = default;
};

} // namespace fixpoint
