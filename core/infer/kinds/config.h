#pragma once

#include "core/infer/analysis.h"

namespace fixpoint {

/// One setting of a node, as generated code would get it.
struct ConfigEntry {
    enum class Source {
        Attribute,
        Default,
        Static,  ///< a constant input, lifted into the config
        Runtime, ///< a reference to an input
    };

    std::string name;
    Source source = Source::Attribute;
    /// The value or, for a Runtime entry, the input's name.
    std::string text;
};

std::string_view toString(ConfigEntry::Source source);

/// The final record of a node.
struct TypedNode {
    std::string name;
    /// No id for one that is left empty.
    std::vector<SlotId> inputs;
    std::vector<SlotId> outputs;
    std::vector<ConfigEntry> config;
};

TypedNode typedNodeAt(const Analysis& analysis, SiteId site);

} // namespace fixpoint
