#pragma once

#include "core/transform/sizes/baked_sizes.h"

namespace fixpoint {

/// Adds nodes to one graph that compute with the dynamic size at run time.
class SizeBuilder {
public:
    SizeBuilder(Draft& draft, DynamicAxis& dynamic, GraphId graph)
        : draft_(draft), dynamic_(dynamic), graph_(graph)
    {
    }

    /// A shape vector, of which one entry grows with the size.
    ValueId scaled(ValueId shape, std::size_t length, std::size_t entry);
    /// A value whose slices along an axis are all the same, with as many of them as the size says.
    ValueId repeated(ValueId value, std::size_t rank, std::size_t axis);

private:
    ValueId constant(std::span<const std::int64_t> integers);
    ValueId size();
    /// A vector of ones, with the size at one place.
    ValueId onesWithSize(std::size_t length, std::size_t place);

    Draft& draft_;
    DynamicAxis& dynamic_;
    GraphId graph_;
};

} // namespace fixpoint
