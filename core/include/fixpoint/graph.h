#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Read-only views into a model. Each is cheap to copy, keeps its model alive, and serves any
// thread.

namespace fixpoint {
struct Tensor;
}

namespace fixpoint::api {

/// An error is a sentence for the user.
template <class T = void>
using Expected = std::expected<T, std::string>;

struct ValueType {
    /// NumPy's name, such as "float32"; empty where it is unknown or the value is no tensor.
    std::string dtype;
    /// Each dimension is a number, a formula or "?". Nothing where the rank is unknown.
    std::optional<std::vector<std::string>> shape;
    /// The whole type, such as "float32[batch, 3]" or "sequence<int64[2]>".
    std::string text;
    /// "Tensor", "ScalarTensor", "Shape" or "ScalarNative"; empty for a container.
    std::string kind;
};

/// A tensor in memory.
struct Array {
    /// NumPy's name, or "string".
    std::string dtype;
    std::vector<std::int64_t> shape;
    /// Numbers are row-major and little-endian.
    std::string data;
    std::vector<std::string> strings;
};

/// A weight, or the tensor in an attribute. Its elements are read only when they are asked for.
class TensorView {
public:
    explicit TensorView(std::shared_ptr<const Tensor> tensor) : tensor_(std::move(tensor)) {}
    /// For an edit, which refuses an array whose data does not fit its type.
    TensorView(Array array);

    std::string dtype() const;
    std::vector<std::int64_t> shape() const;
    bool isSparse() const;

    /// A copy of the elements.
    Expected<Array> array() const;
    /// The same tensor, dense and in memory. One that is so already is not copied.
    Expected<TensorView> loaded() const;
    /// The numbers of a loaded tensor, as in an Array. They live as long as this view.
    std::optional<std::string_view> bytes() const;

    const Tensor& internal() const { return *tensor_; }

private:
    std::shared_ptr<const Tensor> tensor_;
};

struct ModelState;

/// Two views are equal where they show the same part of the same model.
struct AnyView {
    std::shared_ptr<const ModelState> state;
    std::uint32_t id = 0;

    bool operator==(const AnyView&) const = default;
};

struct NodeView;
struct GraphView;

/// What flows between nodes.
struct ValueView : AnyView {
    const std::string& name() const;
    /// In a function, what holds for every call. The first call infers the model.
    ValueType type() const;
    GraphView graph() const;
    /// Nothing for an input or a weight.
    std::optional<NodeView> producer() const;
    /// Each once, also those in bodies.
    std::vector<NodeView> readers() const;
    /// Of a weight, or of a Constant's output.
    std::optional<TensorView> tensor() const;
    bool isInput() const;
    bool isOutput() const;
};

/// The main graph, a body or a function.
struct GraphView : AnyView {
    const std::string& name() const;
    /// Producers come before their readers.
    std::vector<NodeView> nodes() const;
    /// All that it defines.
    std::vector<ValueView> values() const;
    /// Those that a caller must or may give.
    std::vector<ValueView> inputs() const;
    std::vector<ValueView> outputs() const;
    /// Its initializers.
    std::vector<ValueView> weights() const;
    /// The node that holds a body.
    std::optional<NodeView> owner() const;
};

struct NodeAttribute {
    /// A type is its text. Nothing stands for an attribute that the caller of a function gives.
    using Value =
        std::variant<std::monostate, std::int64_t, double, std::string, TensorView, GraphView,
                     std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>,
                     std::vector<TensorView>, std::vector<GraphView>>;

    std::string name;
    Value value;
};

struct NodeView : AnyView {
    /// Its own or, where it has none, that of its first output.
    const std::string& name() const;
    const std::string& opType() const;
    /// Empty for ONNX's own operators.
    std::string domain() const;
    GraphView graph() const;
    /// Nothing stands for an optional one that is left out.
    std::vector<std::optional<ValueView>> inputs() const;
    std::vector<std::optional<ValueView>> outputs() const;
    /// Those that are set, without the operator's defaults.
    std::vector<NodeAttribute> attributes() const;
    std::vector<GraphView> bodies() const;
};

} // namespace fixpoint::api
