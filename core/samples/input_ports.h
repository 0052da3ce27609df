#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/ir/port_roles.h"
#include "core/samples/setup.h"

namespace fixpoint {

/// The inputs that a model must be given, and what goes into those that no sample holds. Each call
/// throws a Refusal where the model does not take such inputs.
class InputPorts {
public:
    struct Port {
        std::string name;
        Type type;
        PortRole role = PortRole::Data;
    };

    InputPorts(const TypedGraph& types, TextSetup text);

    std::span<const Port> all() const { return ports_; }
    /// The first with that role and not from an encoder; or null.
    const Port* find(PortRole role) const;
    /// What a decoder gets from its encoder; or null.
    const Port* encoderStates() const;
    /// How many tokens it takes, where that is fixed.
    std::optional<std::int64_t> fixedLength() const;
    /// How many tokens a cache of fixed length holds, in a decoder that takes one at each step.
    std::optional<std::int64_t> fixedCacheLength() const;

    /// The tokens, and their mask and positions after `past` others. A fixed length is padded.
    NamedTensors forTokens(const Tokens& tokens, std::int64_t past = 0) const;
    /// A decoder's first inputs, from what its encoder took and gave.
    NamedTensors afterEncoder(const NamedTensors& taken, const NamedTensors& given,
                              const Generation& generation) const;
    /// Adds the missing inputs: ones for a mask, an empty cache, and else zeros.
    NamedTensors completed(NamedTensors inputs, std::vector<std::string>& notes) const;

private:
    std::vector<Port> ports_;
    TextSetup text_;
};

} // namespace fixpoint
