#pragma once

#include "fixpoint/graph.h"

#include <filesystem>
#include <map>

// An edit by its name. fixpoint/edits.h has a struct for each, which converts to this.

namespace fixpoint::api {

/// A view or a name. In a list of a node's inputs, an empty name leaves a gap.
using NodeReference = std::variant<std::string, NodeView>;
using ValueReference = std::variant<std::string, ValueView>;
/// Either itself, or its text.
using TensorArgument = std::variant<std::string, TensorView>;
using AttributeArgument = std::variant<std::string, NodeAttribute>;

template <class... Others>
using PlainArgumentOr = std::variant<bool, std::int64_t, std::string, std::vector<std::string>,
                                     std::map<std::string, std::int64_t>, double,
                                     std::vector<std::int64_t>, std::vector<double>, Others...>;
/// A text may also stand for anything else: as a user types that, or as the JSON object that
/// docs/scripts.md has for it.
using Argument = PlainArgumentOr<NodeView, ValueView, GraphView, TensorView, NodeAttribute,
                                 std::vector<NodeReference>, std::vector<ValueReference>,
                                 std::vector<TensorArgument>, std::vector<AttributeArgument>>;

enum class PortSide { Input, Output };

struct EditRequest {
    std::string name;
    std::map<std::string, Argument> arguments;

    template <class T>
    EditRequest& with(const std::string& key, const T& argument)
    {
        if constexpr (requires { argument.has_value(); })
            return argument ? with(key, *argument) : *this;
        else if constexpr (std::same_as<T, NodeReference> || std::same_as<T, ValueReference>)
            std::visit([&](const auto& either) { arguments[key] = either; }, argument);
        else if constexpr (std::same_as<T, PortSide>)
            arguments[key] = argument == PortSide::Input ? "input" : "output";
        else if constexpr (std::same_as<T, std::filesystem::path>)
            arguments[key] = argument.string();
        else
            arguments[key] = argument;
        return *this;
    }
};

} // namespace fixpoint::api
