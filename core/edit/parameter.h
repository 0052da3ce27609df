#pragma once

#include "core/infer/options.h"
#include "core/ir/model.h"

namespace fixpoint {

enum class Side { Input, Output };

/// Points to one member of an edit. `needs` and `takes` make one.
struct Parameter {
    template <class... Types>
    using PointerToAny = std::variant<Types*...>;
    using Field = PointerToAny<
        bool, std::int64_t, std::size_t, double, std::string, std::optional<std::string>,
        std::filesystem::path, NodeId, ValueId, GraphId, Type, DType, Side, Attribute, Tensor,
        Model, Bindings, std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>,
        std::vector<NodeId>, std::vector<ValueId>, std::vector<Attribute>, std::vector<Tensor>>;
    /// What a dialog offers for a value, a list of them, or a path.
    enum class Among { Selection, Inputs, Outputs, Samples };

    /// In scripts and Python, and as a flag.
    std::string_view key;
    Field field;
    /// For the manual, --help and a tooltip.
    std::string_view description;
    bool isRequired = true;

    // The rest is for dialogs.

    /// Without one, the description serves.
    std::string_view label;
    Among among = Among::Selection;
    /// For a text: whether it may have several lines.
    bool isLong = false;
    /// For a text, all that it may be. For a list of texts, all of these are ticked, and the list
    /// gets those that are cleared.
    std::vector<std::string> choices;

    Parameter labelled(std::string_view text, Among offer = Among::Selection) &&;
    Parameter withLines() &&;
    Parameter choosing(std::vector<std::string> texts) &&;

    /// As docs/scripts.md calls it, such as "node" or "numbers".
    std::string_view typeName() const;
};

using Parameters = std::vector<Parameter>;

Parameter needs(std::string_view key, Parameter::Field field, std::string_view description);
/// An optional one, whose default is that of its member.
Parameter takes(std::string_view key, Parameter::Field field, std::string_view description);

} // namespace fixpoint
