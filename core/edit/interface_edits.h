#pragma once

#include "core/edit/edit.h"

// Edits of what a model shows to its callers: inputs, outputs, declared types and metadata.

namespace fixpoint {

struct SetType {
    static constexpr EditInfo info =
        smallEdit("set_type",
                  "Declares the type of an input, an output, or the result of an unknown operator.",
                  "--value x --type 'float32[batch, 3]'", "Declare {value} as {type}");

    ValueId value;
    Type type;

    Parameters parameters()
    {
        return {needs("value", &value, "The value"), needs("type", &type, "Its type")};
    }
    void apply(Draft& draft) const;
};

struct AddInput {
    static constexpr EditInfo info =
        smallEdit("add_input", "Adds an input.", "--name mask --type 'bool[batch]'",
                  "Add the input '{name}'");

    std::string name;
    Type type;
    GraphId graph = Model::mainGraph;

    Parameters parameters()
    {
        return {needs("name", &name, "Its name"), needs("type", &type, "Its type"),
                takes("graph", &graph, "The body or function to add it to")};
    }
    void apply(Draft& draft) const;
};

struct AddOutput {
    static constexpr EditInfo info =
        smallEdit("add_output", "Makes a value the last output, with its inferred type.",
                  "--value hidden", "Make {value} an output");

    ValueId value;
    std::string name;

    Parameters parameters()
    {
        return {needs("value", &value, "The value"),
                takes("name", &name, "Another name for the output")};
    }
    void apply(Draft& draft) const;
};

struct RemovePort {
    static constexpr EditInfo info =
        smallEdit("remove_port", "Removes an input or an output.", "--side output --value hidden",
                  "Remove the {side} {value}");

    Side side = Side::Input;
    ValueId value;

    Parameters parameters()
    {
        return {needs("side", &side, "Whether it is an input or an output"),
                needs("value", &value, "The input or output")};
    }
    void apply(Draft& draft) const;
};

struct MovePort {
    static constexpr EditInfo info = smallEdit(
        "move_port", "Moves an input or an output to another place in its list.",
        "--side input --value mask --position 0", "Move the {side} {value} to position {position}");

    Side side = Side::Input;
    ValueId value;
    std::size_t position = 0;

    Parameters parameters()
    {
        return {needs("side", &side, "Whether it is an input or an output"),
                needs("value", &value, "The input or output"),
                needs("position", &position, "Its new place, from 0")};
    }
    void apply(Draft& draft) const;
};

struct ConvertPort {
    static constexpr EditInfo info = smallEdit(
        "convert_port",
        "Changes what a caller passes or gets. A Cast and a Transpose keep the inside as it is.",
        "--side input --value image --dtype uint8 --perm 0,2,3,1", "Convert the {side} {value}");

    Side side = Side::Input;
    ValueId value;
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> perm;

    Parameters parameters()
    {
        return {needs("side", &side, "Whether it is an input or an output"),
                needs("value", &value, "The input or output"),
                takes("dtype", &dtype, "The element type that callers see"),
                takes("perm", &perm, "The old axis of each new one")};
    }
    void apply(Draft& draft) const;
};

struct SetMetadata {
    static constexpr EditInfo info = smallEdit(
        "set_metadata", "Sets or removes an entry of the metadata.", "--key licence --value MIT");

    std::string key;
    std::optional<std::string> value;

    Parameters parameters()
    {
        return {needs("key", &key, "The entry's key"),
                takes("value", &value, "Without one, the entry is removed")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct SetModelInfo {
    static constexpr EditInfo info = smallEdit(
        "set_model_info", "Changes how the model describes itself. What is not given stays.",
        "--producer studio", "Change the model's description");

    std::optional<std::string> graphName;
    std::optional<std::string> producer;
    std::optional<std::string> producerVersion;
    std::optional<std::string> description;

    Parameters parameters()
    {
        return {takes("graph_name", &graphName, "The name of the main graph"),
                takes("producer", &producer, "The program that made the model"),
                takes("producer_version", &producerVersion, "Its version"),
                takes("description", &description, "The model's doc string")};
    }
    void apply(Draft& draft) const;
};

struct ImportOpset {
    static constexpr EditInfo info = smallEdit(
        "import_opset", "Changes the number of an opset alone; set_opset also converts the nodes.",
        "--domain com.microsoft --version 1");

    std::string domain;
    std::int64_t version = 1;

    Parameters parameters()
    {
        return {takes("domain", &domain, "Empty for the standard operators"),
                needs("version", &version, "The number")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct RefreshDeclarations {
    static constexpr EditInfo info =
        smallEdit("refresh_declarations", "Rewrites every declared type that is stale.", "",
                  "Refresh the declared types");

    static void apply(Draft& draft);
};

} // namespace fixpoint
