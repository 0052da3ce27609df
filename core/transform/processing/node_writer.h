#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Adds nodes in ONNX text to the main graph. The names in the text are this object's own; the
/// graph gets free ones that start with them.
class NodeWriter {
public:
    explicit NodeWriter(Draft& draft) : draft_(draft) {}

    void name(const std::string& name, ValueId value) { values_[name] = value; }
    /// A constant joins the graph when a node first reads it.
    void constant(const std::string& name, Tensor tensor);
    void integers(const std::string& name, const std::vector<std::int64_t>& numbers);
    void real(const std::string& name, double number, DType dtype = DType::Float32);

    /// Gives the first output of the last node.
    ValueId write(std::string_view nodes);
    ValueId operator[](const std::string& name) const { return values_.at(name); }

private:
    Draft& draft_;
    std::map<std::string, ValueId> values_;
    std::map<std::string, Tensor> waiting_;
};

/// Converts an older model, with a note that names `need`.
void raiseOpsetTo(Draft& draft, int version, std::string_view need);
/// The value itself, where it is float32.
ValueId inFloat32(Draft& draft, ValueId value, DType dtype);
/// Throws a Refusal for any other value.
Type floatsWithThreeAxes(Draft& draft, ValueId value);

} // namespace fixpoint
