#pragma once

#include "core/edit/draft.h"
#include "core/transform/batch/placement.h"

namespace fixpoint {

/// A value that holds all samples.
struct Batched {
    ValueId value;
    /// As it is in the source.
    Shape shape;
    SampleAxis placement;
};

/// Adds nodes to the main graph that count the samples, and move them between placements.
/// A *length* is a vector of one integer. Where a function takes a `result`, it defines that value.
class BatchBuilder {
public:
    /// `unit` is the plan's. Only `repeated` and the lengths serve a unit above 1.
    BatchBuilder(Draft& draft, const BatchInputs& batch, std::int64_t unit)
        : draft_(draft), batch_(batch), unit_(unit)
    {
    }

    ValueId add(std::string_view opType, std::vector<ValueId> inputs,
                std::vector<Attribute> attributes = {}, ValueId result = {});
    ValueId integers(const std::vector<std::int64_t>& elements, DType dtype = DType::Int64);
    ValueId scalar(std::int64_t number);
    ValueId joined(std::vector<ValueId> lengths, ValueId result = {});

    /// The number of samples, as a length and as a scalar.
    ValueId count();
    ValueId scalarCount();
    /// A length of the source, for all samples.
    ValueId grown(ValueId length);
    /// The length that an axis has in the source.
    ValueId sourceLength(const Batched& from, std::size_t axis);
    std::vector<ValueId> sourceLengths(const Batched& from);
    /// A vector, with the entry for one axis grown.
    ValueId withGrownEntry(ValueId vector, std::size_t length, std::size_t entry);

    ValueId reshaped(ValueId value, std::vector<ValueId> lengths, ValueId result = {});
    /// To and from a value with one more axis in front, which counts the samples.
    ValueId stacked(const Batched& from);
    void unstack(ValueId stack, const Batched& to);
    ValueId moved(const Batched& from, SampleAxis to, ValueId result = {});
    /// A value that all samples share, once for each.
    ValueId repeated(ValueId value, const Shape& shape, SampleAxis to);
    /// Index tuples, with each sample's number in column 0.
    ValueId withSampleColumn(ValueId indices, const Shape& shape);

private:
    ValueId lengthOf(ValueId value, std::size_t axis);
    ValueId onesWithCount(std::size_t length, std::size_t entry);
    std::vector<ValueId> splitAt(std::vector<ValueId> lengths, SampleAxis placement);
    ValueId withAxisMoved(ValueId value, std::size_t rank, std::size_t from, std::size_t to);
    ValueId merged(ValueId value, const Batched& to, std::vector<ValueId> lengths);
    ValueId placed(ValueId stack, const Batched& to, const std::vector<ValueId>& lengths);

    Draft& draft_;
    const BatchInputs& batch_;
    std::int64_t unit_;
    ValueId count_;
};

} // namespace fixpoint
