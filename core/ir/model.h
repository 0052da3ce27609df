#pragma once

#include "core/ir/attribute.h"
#include "core/support/table.h"

// A Model is a value. Copies share all that neither has changed, so a copy is a snapshot: undo
// keeps one, and a worker thread reads one without a lock. It can hold any broken graph.
// Each `otherFields` has the encoded fields that Fixpoint has no use for, to be written back.

namespace fixpoint {

struct Value {
    std::string name;
    /// The graph that defines it. An undefined value belongs to the outermost graph around its use.
    GraphId graph;
};

struct Node {
    std::string name;
    std::string opType;
    std::string domain;
    std::string overload;
    /// An input or output that is left empty has no id.
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    std::vector<Attribute> attributes;
    GraphId graph;
    std::string otherFields;

    const Attribute* attribute(std::string_view attributeName) const;
    ValueId input(std::size_t index) const;
    ValueId output(std::size_t index) const;
    /// Whether this is the operator of the default domain with that name.
    bool is(std::string_view standardOperator) const;
    std::vector<GraphId> bodies() const;
    /// Null where the graph is none of its bodies.
    const Attribute* attributeHolding(GraphId body) const;
};

/// A ValueInfoProto: a claim about a value's type. A dim_param is a symbol with its whole text.
struct Declaration {
    ValueId value;
    Type type;
    /// The TypeProto as it was read, until the type is changed.
    std::optional<std::string> storedType;
    std::string otherFields;

    void setType(Type newType);
};

struct Initializer {
    ValueId value;
    Shared<Tensor> tensor;
};

struct Graph {
    std::string name;
    /// In file order. A deleted node stays in the model's table, but is in no graph's list.
    Shared<std::vector<NodeId>> nodes;
    Shared<std::vector<Declaration>> inputs;
    Shared<std::vector<Declaration>> outputs;
    Shared<std::vector<Declaration>> valueInfo;
    Shared<std::vector<Initializer>> initializers;
    /// The graph around a body. The main graph and functions have none.
    GraphId parent;
    std::string otherFields;
};

struct OpsetImport {
    std::string domain;
    std::optional<std::int64_t> version;
    std::string otherFields;
};

struct Function {
    std::string name;
    std::string domain;
    std::string overload;
    GraphId body;
    std::vector<Attribute> defaults;
    std::vector<OpsetImport> opsets;
    std::string otherFields;
};

struct MetadataEntry {
    std::string key;
    std::string value;
    std::string otherFields;
};

/// The files that a model was opened from. A save respects this, and does not write it.
struct ModelSource {
    /// Absolute. Empty for a model that was made in memory.
    std::filesystem::path file;
    /// The files that it names for its external data, whether or not they exist.
    std::vector<std::filesystem::path> dataFiles;
    /// Only ONNX text has comments, and no save keeps them.
    bool hasComments = false;
    /// All else that was read to make it, such as a joined model or a script, in that order.
    std::vector<FileStamp> otherFiles;
};

/// What a model says about itself.
struct ModelHeader {
    std::optional<std::int64_t> irVersion;
    std::vector<OpsetImport> opsets;
    std::string producerName;
    std::string producerVersion;
    std::string docString;
    std::vector<MetadataEntry> metadata;
    std::string otherFields;
    ModelSource source;
};

struct Model {
    static constexpr GraphId mainGraph{0};

    Shared<ModelHeader> header;
    Table<GraphId, Graph, 4> graphs;
    Table<NodeId, Node> nodes;
    Table<ValueId, Value, 128> values;
    Shared<std::vector<Function>> functions;

    const Graph& main() const { return graphs[mainGraph]; }
    /// The function whose body is, or lies around, this graph.
    const Function* functionAround(GraphId graph) const;
    /// The operator sets in force in a graph.
    std::span<const OpsetImport> opsetsOf(GraphId graph) const;
    /// The node's name or, where it has none, its first output's.
    const std::string& nameOf(NodeId node) const;
    /// Up to IR version 3 every initializer is listed as an input, yet cannot be overridden.
    bool listsConstantsAsInputs() const { return header->irVersion.value_or(4) <= 3; }
    /// Whether both are copies of one snapshot.
    bool sharesWith(const Model& other) const;
};

/// "ai.onnx" and "" both name the default domain, which is "" here.
std::string_view canonicalDomain(std::string_view domain);
std::optional<int> opsetVersion(std::span<const OpsetImport> opsets, std::string_view domain);

} // namespace fixpoint
