#pragma once

#include "core/io/external_files.h"
#include "core/ir/tensor.h"
#include "core/wire/wire_reader.h"
#include "core/wire/wire_writer.h"

namespace fixpoint {

Tensor readTensor(WireReader message, ExternalFiles& files);
Tensor readSparseTensor(WireReader message, ExternalFiles& files);

/// Where a model's weights are written.
enum class WeightPlacement {
    AsSource, ///< each tensor stays inside or beside the file, as it was
    Inside,
    Beside, ///< all but small tensors, which runtimes read while they load the graph
};

/// Encodes tensors, and gathers the data of those that go beside the model.
class TensorWriter {
public:
    TensorWriter(WeightPlacement placement, std::string dataLocation);

    /// Writes the fields of a TensorProto or a SparseTensorProto.
    void write(WireWriter& writer, const Tensor& tensor, std::string_view name);

    bool hasExternalData() const { return hasExternalData_; }
    const WireWriter& externalData() const { return externalData_; }

private:
    void writeDense(WireWriter& writer, const Tensor& tensor, std::string_view name);
    void writeBeside(WireWriter& writer, const Bytes& data);
    bool goesBeside(const Tensor& tensor) const;

    WeightPlacement placement_;
    std::string dataLocation_;
    WireWriter externalData_;
    bool hasExternalData_ = false;
};

} // namespace fixpoint
