#pragma once

#include "core/ir/type.h"
#include "core/support/bytes.h"

#include <map>

namespace fixpoint {

struct SparseParts;

/// A stored constant. Its data stays where it was found until someone needs the contents.
struct Tensor {
    enum class Encoding : std::uint8_t {
        Raw,    ///< little-endian elements
        Fields, ///< the protobuf fields float_data, int64_data and their like, with their tags
    };

    /// Where a model says that data lies in another file.
    struct External {
        std::string location;
        /// Why the data cannot be read; empty where it can.
        std::string fault;
        /// The encoded entries that say where it is.
        std::string fields;
    };

    DType dtype = DType::Unknown;
    std::vector<std::int64_t> dims;
    Encoding encoding = Encoding::Raw;
    Bytes data;
    std::shared_ptr<const External> external;
    /// Present for a sparse tensor, of which the other members describe the non-zero values.
    std::shared_ptr<const SparseParts> sparse;
    /// An initializer's name is its value's; this one serves tensors in attributes.
    std::string name;
    /// Encoded fields that Fixpoint has no use for, kept to be written back.
    std::string otherFields;

    /// The type of the dense tensor, without contents.
    Type type() const;
};

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

struct SparseParts {
    std::vector<std::int64_t> dims;
    std::optional<Tensor> indices;
    std::string otherFields;
};

} // namespace fixpoint
