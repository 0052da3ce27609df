#pragma once

#include "core/edit/edit.h"

// Edits of which nodes there are, and what they read.

namespace fixpoint {

struct Connect {
    static constexpr EditInfo info =
        smallEdit("connect", "Lets an input of a node read another value.",
                  "--node sum --input 1 --value skip");

    NodeId node;
    std::size_t input = 0;
    ValueId value;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("input", &input, "Its input, from 0"),
                takes("value", &value, "Without one, the input is left empty")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct ConnectConstant {
    static constexpr EditInfo info = smallEdit(
        "connect_constant", "Gives an input of a node a constant of its own.",
        "--node scale --input 1 --tensor 0.5", "Give input {input} of {node} a new constant");

    NodeId node;
    std::size_t input = 0;
    Tensor tensor;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("input", &input, "Its input, from 0"),
                needs("tensor", &tensor, "The constant")};
    }
    void apply(Draft& draft) const;
};

struct RemoveNodeInput {
    static constexpr EditInfo info =
        smallEdit("remove_node_input", "Removes an input of a node. Later inputs move up.",
                  "--node join --input 2", "Remove input {input} of {node}");

    NodeId node;
    std::size_t input = 0;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("input", &input, "Its input, from 0")};
    }
    void apply(Draft& draft) const;
};

struct SetOutputCount {
    static constexpr EditInfo info =
        smallEdit("set_output_count", "Adds outputs to a node, or removes its last ones.",
                  "--node parts --count 3");

    NodeId node;
    std::size_t count = 1;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), needs("count", &count, "How many it then has")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct Redirect {
    static constexpr EditInfo info =
        smallEdit("redirect", "Lets every reader of a value read another.",
                  "--value clipped --with raw", "Use {with} in place of {value}");

    ValueId value;
    ValueId with;

    Parameters parameters()
    {
        return {needs("value", &value, "What they read now"),
                needs("with", &with, "What they then read")};
    }
    void apply(Draft& draft) const;
};

struct SeparateOutput {
    static constexpr EditInfo info = smallEdit(
        "separate_output",
        "Where several nodes write one value, gives this one its own. The readers from there to "
        "the next writer follow.",
        "--node second --name second_result", "Give output {output} of {node} a name of its own");

    NodeId node;
    std::size_t output = 0;
    std::string name;

    Parameters parameters()
    {
        return {needs("node", &node, "The node"), takes("output", &output, "Its output, from 0"),
                takes("name", &name, "Without one, a free name is taken")};
    }
    void apply(Draft& draft) const;
};

struct AddNode {
    static constexpr EditInfo info =
        smallEdit("add_node", "Adds a node.", "--operator Softmax --inputs logits --outputs scores",
                  "Add {operator}");

    std::string opType;
    std::string domain;
    std::string name;
    std::vector<ValueId> inputs;
    std::vector<std::string> outputs;
    std::vector<Attribute> attributes;
    GraphId graph = Model::mainGraph;

    Parameters parameters()
    {
        return {needs("operator", &opType, "Such as Relu"),
                takes("domain", &domain, "Empty for the standard operators"),
                takes("name", &name, "Without one, a free name is taken"),
                takes("inputs", &inputs, "What it reads; in a script, null leaves an input empty"),
                takes("outputs", &outputs,
                      "Their names; without any, it gets the outputs that the operator requires"),
                takes("attributes", &attributes, "The new node's attributes"),
                takes("graph", &graph, "The body or function to add it to")};
    }
    void apply(Draft& draft) const;
};

struct InsertNode {
    static constexpr EditInfo info = smallEdit(
        "insert_node", "Puts a node on an edge, before every reader or before one.",
        "--value scores --operator Mul --constants 0.125", "Insert {operator} after {value}");

    ValueId value;
    std::string opType;
    std::string domain;
    std::vector<Attribute> attributes;
    std::vector<Tensor> constants;
    NodeId consumer;
    std::size_t input = 0;
    GraphId graph = Model::mainGraph;
    std::vector<ValueId> operands;

    Parameters parameters()
    {
        return {needs("value", &value, "The new node's first input"),
                needs("operator", &opType, "Such as Relu"),
                takes("domain", &domain, "Empty for the standard operators"),
                takes("attributes", &attributes, "The new node's attributes"),
                takes("constants", &constants, "Its next inputs"),
                takes("consumer", &consumer, "The one reader to put it before"),
                takes("input", &input, "The input of that reader"),
                takes("graph", &graph, "A body that alone gets the node"),
                takes("operands", &operands, "Its inputs after the constants")};
    }
    void apply(Draft& draft) const;
};

struct DeleteNodes {
    static constexpr EditInfo info =
        smallEdit("delete_nodes", "Deletes nodes, and the constants that only they read.",
                  "--nodes dropout --reconnect");

    std::vector<NodeId> nodes;
    bool reconnect = false;

    Parameters parameters()
    {
        return {needs("nodes", &nodes, "The nodes"),
                takes("reconnect", &reconnect, "The readers of each get its first computed input")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

struct SortNodes {
    static constexpr EditInfo info = smallEdit(
        "sort_nodes", "Puts each node after those that it reads from.", "", "Sort the nodes");

    static void apply(Draft& draft);
};

} // namespace fixpoint
