#pragma once

#include "core/compare/twins.h"

// One changed region, cut out of both models.

namespace fixpoint {

struct Region {
    Model own;
    Model other;
    PortMap ports;
    /// Equal for regions that compute the same from their inputs.
    std::pair<Numbering::Number, Numbering::Number> kind;
};

class RegionCutter {
public:
    /// The regions get the sizes of these inputs. They start at proven values, and at the twins
    /// that are not `misleading`.
    RegionCutter(const Pairing& pairing, const Twins& twins, const ValueSet& misleading,
                 const TrialInputs& inputs);

    /// Nothing where one side has no node to cut out.
    std::optional<Region> endingAt(const ValuePair& end);

private:
    struct Half {
        const Party& party;
        TypedGraph types;
        /// The values at which a region may start. Twins have one number.
        Numbering::Numbers starts;
    };

    struct Cutout {
        Model model;
        std::map<Numbering::Number, std::string> inputs;
        Numbering::Number kind = 0;
    };

    static Half halfOf(const Party& party, const NamedTensors& inputs);
    std::optional<Cutout> cutOut(const Half& half, ValueId end);

    Half own_;
    Half other_;
    Numbering kinds_{Numbering::Precision::Counts};
    /// By the position of an input.
    std::vector<Numbering::Number> formals_;
};

} // namespace fixpoint
