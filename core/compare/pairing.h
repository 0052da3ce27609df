#pragma once

#include "core/compare/data_flow.h"
#include "core/compare/numbering.h"
#include "core/compare/ports.h"

// Two models, and all that can be said of them without a run.

namespace fixpoint {

/// One of the two.
struct Party {
    /// With seeds, and with the sizes that the user or the other model fixes.
    TypedGraph types;
    RunSettings settings;
    /// The user's inputs, under this model's names.
    NamedTensors given;
    Numbering::Numbers numbers;
    /// The values that the other model computes too.
    ValueSet proven;
    /// The values that depend on the elements of an input.
    ValueSet varying;
    std::unordered_map<ValueId, double> tolerances;

    const ModelIndex& index() const { return types.index(); }
    const std::string& nameOf(ValueId value) const { return types.model().values[value].name; }
};

class Pairing {
public:
    /// `options` must have another model. Throws a Refusal where both cannot get the same inputs.
    Pairing(const Model& model, const VerifyOptions& options);

    /// The party for which inputs are made. The other gets its own from that one's values.
    const Party& leader() const { return ownLeads ? own : other; }
    const Party& follower() const { return ownLeads ? other : own; }
    ValueId inLeader(const ValuePair& pair) const { return ownLeads ? pair.own : pair.other; }
    ValueId inFollower(const ValuePair& pair) const { return ownLeads ? pair.other : pair.own; }

    bool isProven(const ValuePair& pair) const;
    /// Whether the outputs are computed alike, but for the precision of floats.
    bool differsOnlyInRounding() const;

    PairedPorts ports;
    Party own;
    Party other;
    bool ownLeads = false;

private:
    Pairing(const std::pair<ModelIndex, ModelIndex>& seeded, const VerifyOptions& options);

    void takeGiven(const NamedTensors& inputs);
    /// The own model's numbers come first.
    std::pair<Numbering::Numbers, Numbering::Numbers> numbersIn(Numbering::Precision) const;

    /// Nothing is proven between two runtimes.
    bool isProvable_;
};

} // namespace fixpoint
