#pragma once

#include "core/infer/kinds/kinds.h"
#include "core/infer/types/typed_graph.h"
#include "core/layout/diagram.h"

// What a box says, and the colours that the canvas and SVG share.

namespace fixpoint {

/// Printable, and not yet cut to fit.
struct BoxText {
    struct Row {
        std::string name;
        std::string text;
        /// The input that it stands for, if any.
        ValueId value;
    };

    std::string title;
    std::vector<Row> rows;
    Purpose purpose = Purpose::Other;
};

/// A row for each input that has no edge, then for the main attributes.
std::size_t rowCount(const Diagram& diagram, const ModelIndex& index, NodeId node);
/// The same, before there is a diagram.
std::size_t likelyRowCount(const ModelIndex& index, NodeId node);
/// The node whose rows a box shows: its own, or the head of its card. No id for any other.
NodeId nodeShownBy(const Diagram& diagram, const Box& box);
/// `scope` is none for a function that is never called.
BoxText textOf(const Diagram& diagram, const Box& box, const TypedGraph& types, ScopeId scope);

/// "1.2M".
std::string shortCount(std::uint64_t count);

// As 0xRRGGBB, dark enough to carry white text.
inline constexpr std::uint32_t moduleColour = 0x34506e;
inline constexpr std::uint32_t failedColour = 0xc4202c;
std::uint32_t colourOf(Purpose purpose);
std::uint32_t colourOf(Kind kind);

} // namespace fixpoint
