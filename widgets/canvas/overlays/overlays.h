#pragma once

#include <span>

namespace fixpoint {

class Document;
struct Marks;

/// Adds one side of a document to the picture.
using Overlay = void(const Document& document, Marks& marks);

struct OverlayType {
    const char* id;
    Overlay* mark;
    /// Of its switch in the View menu. One without a switch is always on.
    const char* caption = nullptr;
};

/// A later one paints over an earlier one.
std::span<const OverlayType> overlayTypes();

} // namespace fixpoint
