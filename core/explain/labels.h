#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/support/hash.h"

namespace fixpoint {

/// A type as an edge shows it, in parts that can be shortened one by one.
struct Label {
    /// "f32[", or the whole text of a type without axes.
    std::string head;
    std::vector<std::string> axes;
    /// "]", and any contents.
    std::string tail;

    std::string text() const;
    /// Drops the contents, or else the longest axis but the last. False where nothing is left to
    /// drop.
    bool shorten();
};

/// Writes types for the eye: with short names for sizes, and ⌈H/32⌉ for (height + 31)//32.
class Labeller {
public:
    Labeller() = default;
    explicit Labeller(const TypedGraph& types);

    /// The name itself, where that is short.
    std::string aliasOf(std::string_view size) const;
    std::string withAliases(std::string_view formula) const;
    std::string textOf(Dim dim) const;
    Label labelOf(const Type& type) const;

private:
    TextMap<std::string> aliases_;
};

/// Cuts the start off each long name in quotes that is a path of modules: '…/self_attn/Reshape'.
std::string withShortPaths(std::string_view sentence);

} // namespace fixpoint
