#pragma once

#include "core/infer/options.h"
#include "core/ir/model_index.h"

namespace fixpoint {

/// Whether a dim_param only says that the axis is open, as "None", "-1" and "?" do.
bool isPlaceholder(std::string_view name);

/// The declared type of an input of the main graph, with "x:0" for an axis 0 of x that has no name.
Type withAxesNamed(const ModelIndex& index, const Declaration& input);

/// An open dimension of the model's inputs.
struct NamedSize {
    std::string name;
    /// Whether the name is itself a formula over other names, as "past + sequence" is.
    bool isFormula = false;
    /// What it stands for under the bindings and facts.
    Dim dim;
    /// For an axis that the model does not name: the placeholder that it has, or "".
    std::optional<std::string> placeholder;

    bool operator==(const NamedSize&) const = default;
};

/// Gives meaning to the dimension names of a model.
class InputSizes {
public:
    /// Bindings that name nothing, or that disagree, are left to `checkBindings`.
    InputSizes(const ModelIndex& index, const InferenceOptions& options);

    /// In order of appearance.
    std::span<const NamedSize> all() const { return sizes_; }
    const NamedSize* find(std::string_view name) const;

    /// The meaning of a dim_param: a named size, a formula over them, or nothing.
    std::optional<Dim> meaningOf(std::string_view text) const;
    /// A declared type with its names resolved. Any other name is a size that depends on data.
    Type resolve(const Type& declared) const;

private:
    void collectNames(const ModelIndex& index, bool allMayBeEmpty);
    void readLabels(const WrongLabels& wrong);
    void bind(const Bindings& bindings);
    void applyFact(const Condition& fact);
    void bindFormula(NamedSize& size, std::int64_t number);
    void replace(const std::string& name, Dim replacement);
    void define(std::size_t position, Dim dim);

    std::vector<NamedSize> sizes_;
    std::map<std::string, std::size_t, std::less<>> positions_;
    /// For each symbol's name, the positions of the sizes that it may be a part of.
    std::map<std::string, std::set<std::size_t>, std::less<>> mentions_;
};

/// What a part of a model knows of the whole.
struct Surroundings {
    std::shared_ptr<const InputSizes> sizes;
    /// Of the part's inputs that the whole model computes. They are taken as they are.
    std::map<ValueId, Type> types;
};

/// Fails for a name that no input has, a size out of range, and a formula that disagrees. A
/// placeholder binds all axes that have it.
Result<> checkBindings(const ModelIndex& index, const Bindings& bindings);

/// Whether `InferenceOptions::facts` can make use of a requirement.
bool canAssume(const Condition& requirement);

/// The symbol and its value, where a condition holds for just one number.
std::optional<std::pair<const Symbol*, std::int64_t>> pinnedSize(const Condition& condition);

} // namespace fixpoint
