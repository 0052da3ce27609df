#pragma once

#include "core/io/external_files.h"
#include "core/ir/tensor.h"
#include "core/wire/wire_reader.h"
#include "core/wire/wire_writer.h"

#include <map>
#include <unordered_map>

namespace fixpoint {

Tensor readTensor(WireReader message, ExternalFiles& files);
Tensor readSparseTensor(WireReader message, ExternalFiles& files);

/// Encodes tensors, and gathers the data of those that go beside the model.
class TensorWriter {
public:
    /// Keeps all data inside.
    TensorWriter() = default;
    TensorWriter(std::function<bool(const Tensor&)> goesBeside, std::string dataLocation);

    /// What goes beside the model then stays in its file, if that is one of these, and is said to
    /// lie at the file's location.
    void referTo(std::map<const ByteSource*, std::string> locations)
    {
        locations_ = std::move(locations);
    }
    /// A tensor whose external data cannot be read then says where that is, and is not refused.
    void keepMissingData() { keepsMissingData_ = true; }

    /// Writes the fields of a TensorProto or a SparseTensorProto.
    void write(WireWriter& writer, const Tensor& tensor, std::string_view name);

    bool hasExternalData() const { return !fromFiles_.empty() || !fromMemory_.empty(); }
    const WireWriter& externalData() const { return externalData_; }

private:
    struct Written {
        /// Keeps the key under which it is listed valid.
        Bytes data;
        std::uint64_t offset = 0;
    };

    void writeDense(WireWriter& writer, const Tensor& tensor, std::string_view name);
    void writeBeside(WireWriter& writer, const Bytes& data);
    /// Adds data to the file, unless it is there already, as that of tied weights is.
    std::uint64_t offsetOf(const Bytes& data);

    std::function<bool(const Tensor&)> goesBeside_;
    std::string dataLocation_;
    std::map<const ByteSource*, std::string> locations_;
    bool keepsMissingData_ = false;
    WireWriter externalData_;
    std::map<Bytes::Place, std::optional<Written>> fromFiles_;
    std::unordered_map<std::string_view, std::optional<Written>> fromMemory_;
};

} // namespace fixpoint
