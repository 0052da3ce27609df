#include "core/io/onnx_converter.h"

#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/support/refuse.h"

#include <onnx/onnx_pb.h>

// The converter's own header pulls in all its adapters, and takes a minute to compile.
namespace onnx::version_conversion {
ModelProto ConvertVersion(const ModelProto& model, int version); // NOLINT(*-identifier-naming)
}

namespace fixpoint {

Result<Model> convertWithOnnx(const Model& model, int opset)
{
    return modelBytes(model).and_then([&](const std::string& bytes) -> Result<Model> {
        onnx::ModelProto proto;
        if (!proto.ParseFromString(bytes))
            return failure("onnx cannot read the model");
        try {
            proto = onnx::version_conversion::ConvertVersion(proto, opset);
        } catch (const std::exception& error) {
            return failure("{}", error.what());
        }
        return decodeModel(Bytes(proto.SerializeAsString()), std::nullopt);
    });
}

} // namespace fixpoint
