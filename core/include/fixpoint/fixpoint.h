#pragma once

#include <cstdint>
#include <expected>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// The installed interface of Fixpoint::core. It only grows; all other headers are internal.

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

struct Problem {
    enum class Severity { Error, Warning, Note };

    Severity severity = Severity::Error;
    /// Empty for a problem of no node.
    std::string node;
    std::string message;
};

/// An ONNX model with its inferred types. It never changes, is cheap to copy, and any thread may
/// use it.
class Model {
public:
    /// Reads an .onnx or .onnxtxt file. A broken graph opens, and has problems.
    static Expected<Model> open(const std::filesystem::path& path);

    std::vector<std::string> inputs() const;
    std::vector<std::string> outputs() const;
    /// Nothing where the main graph has no value of that name.
    std::optional<ValueType> typeOf(const std::string& value) const;
    std::vector<Problem> problems() const;
    /// Which input sizes the model accepts, in words.
    std::vector<std::string> requirements() const;

    /// The same model, inferred with numbers for named sizes. They are never saved.
    Expected<Model> withSizes(const std::map<std::string, std::int64_t>& sizes) const;
    /// The result of an edit script, given as JSON text.
    Expected<Model> edited(const std::string& script) const;
    /// With the best fix applied for each error that has one.
    Model repaired() const;

    /// Writes the model whole or not at all, and with `withTypes`, every inferred type too.
    Expected<> save(const std::filesystem::path& path, bool withTypes = false) const;

private:
    struct State;

    explicit Model(std::shared_ptr<const State> state);

    std::shared_ptr<const State> state_;
};

} // namespace fixpoint::api
