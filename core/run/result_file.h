#pragma once

#include "core/run/runner.h"

#include <iosfwd>

// What the runner writes during a series of runs: one record after another, so that a crash leaves
// the earlier runs whole.

namespace fixpoint {

enum class RecordKind : std::int64_t {
    Runtime,   ///< the version, as text
    Observed,  ///< a tensor, with the number of its value
    Output,    ///< a tensor, with its position among the outputs
    Container, ///< an output that is no tensor, with its position
    Item,      ///< a tensor in such an output, with that position
    Success,   ///< ends a run, with its nanoseconds
    Failure,   ///< ends a run, with the ErrorKind and the message
};

/// `header` has all of a tensor but the data. Without data, the tensor counts as dropped.
void writeRecord(std::ostream& file, RecordKind kind, std::int64_t number = 0,
                 const Tensor& header = {}, std::optional<std::string_view> data = "");

/// The runs that have ended. Throws a Refusal where the file cannot be read.
std::vector<Result<RunResult>> readResults(const Bytes& bytes, const Model& model);

} // namespace fixpoint
