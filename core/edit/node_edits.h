#pragma once

#include "core/edit/edit.h"

// Edits of a node or constant that leave the wiring alone.

namespace fixpoint {

struct SetAttribute {
    static constexpr EditInfo info =
        smallEdit("set_attribute", "Sets an attribute of a node, or adds it.",
                  "--node to_heads --attribute 'perm=[0, 2, 1]'");

    NodeId node;
    Attribute attribute;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"),
                needs("attribute", &attribute, "Its name and value")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct RemoveAttribute {
    static constexpr EditInfo info =
        smallEdit("remove_attribute", "Removes an attribute of a node.",
                  "--node to_heads --name perm", "Remove {name} of {node}");

    NodeId node;
    std::string name;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("name", &name, "The attribute's name")};
    }
    void apply(Draft& draft) const;
};

struct AddBody {
    static constexpr EditInfo info =
        smallEdit("add_body", "Gives a node an empty body.", "--node choose --name then_branch",
                  "Add a body to {name} of {node}");

    NodeId node;
    std::string name;
    bool inList = false;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("name", &name, "The attribute's name"),
                takes("in_list", &inList, "Add it to a list of bodies")};
    }
    void apply(Draft& draft) const;
};

struct RemoveBody {
    static constexpr EditInfo info = smallEdit(
        "remove_body", "Removes a body from its node.",
        "--graph '{\"node\": \"loop\", \"attribute\": \"body\"}'", "Remove the body {graph}");

    GraphId graph;

    Parameters parameters() { return {needs("graph", &graph, "The body")}; }
    void apply(Draft& draft) const;
};

struct AttributeToInput {
    static constexpr EditInfo info =
        smallEdit("attribute_to_input",
                  "Turns an attribute into the constant input that the opset has in its place.",
                  "--node mean --name axes", "Move {name} of {node} to an input");

    NodeId node;
    std::string name;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("name", &name, "The attribute's name")};
    }
    void apply(Draft& draft) const;
};

struct SetOperator {
    static constexpr EditInfo info =
        smallEdit("set_operator", "Gives a node another operator.", "--node act --operator Relu",
                  "Change {node} to {operator}");

    NodeId node;
    std::string opType;
    std::string domain;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("operator", &opType, "Such as Relu"),
                takes("domain", &domain, "Empty for the standard operators")};
    }
    void apply(Draft& draft) const;
};

struct SetConstant {
    static constexpr EditInfo info =
        smallEdit("set_constant", "Replaces the elements of an initializer or a Constant node.",
                  "--value target --tensor '[1, -1]'", "Change the constant {value}");

    ValueId value;
    Tensor tensor;

    Parameters parameters()
    {
        return {needs("value", &value, "The constant"),
                needs("tensor", &tensor, "Its new elements")};
    }
    void apply(Draft& draft) const;
};

struct TransposeConstant {
    static constexpr EditInfo info =
        smallEdit("transpose_constant", "Swaps the axes of a constant matrix.", "--value fc.weight",
                  "Transpose {value}");

    ValueId value;

    Parameters parameters() { return {needs("value", &value, "The constant")}; }
    void apply(Draft& draft) const;
};

struct ConvertConstant {
    static constexpr EditInfo info =
        smallEdit("convert_constant", "Stores the numbers of a constant in another element type.",
                  "--value bias --dtype float32", "Convert the constant {value} to {dtype}");

    ValueId value;
    DType dtype = DType::Unknown;

    Parameters parameters()
    {
        return {needs("value", &value, "The constant"),
                needs("dtype", &dtype, "The new element type")};
    }
    void apply(Draft& draft) const;
};

struct RenameNode {
    static constexpr EditInfo info = smallEdit(
        "rename_node", "Renames a node.", "--node Gemm_7 --name head", "Rename {node} to '{name}'");

    NodeId node;
    std::string name;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("name", &name, "Its new name")};
    }
    void apply(Draft& draft) const;
};

struct RenameValue {
    static constexpr EditInfo info =
        smallEdit("rename_value", "Renames a value, an input or an output.",
                  "--value 495 --name logits", "Rename {value} to '{name}'");

    ValueId value;
    std::string name;

    Parameters parameters()
    {
        return {needs("value", &value, "Its old name"), needs("name", &name, "Its new name")};
    }
    void apply(Draft& draft) const;
};

} // namespace fixpoint
