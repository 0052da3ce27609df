#pragma once

#include "core/edit/promise.h"
#include "core/edit/transform.h"
#include "core/support/context.h"

// An edit is a plain value. Its ids refer to the snapshot that it is applied to; a script holds
// names in their place. docs/scripts.md says what each one does.

namespace fixpoint {

struct SetAttribute {
    NodeId node;
    Attribute attribute;
};

struct RemoveAttribute {
    NodeId node;
    std::string name;
};

/// Gives a node an empty body: as the attribute of that name, or at the end of its list of bodies.
struct AddBody {
    NodeId node;
    std::string name;
    bool inList = false;
};

struct RemoveBody {
    GraphId graph;
};

/// Turns an attribute into the constant input that the node's opset has in its place.
struct AttributeToInput {
    NodeId node;
    std::string name;
};

struct SetOperator {
    NodeId node;
    std::string opType;
    std::string domain;
};

/// No value leaves the input empty.
struct Connect {
    NodeId node;
    std::size_t input = 0;
    ValueId value;
};

/// Gives one input a new constant of its own.
struct ConnectConstant {
    NodeId node;
    std::size_t input = 0;
    Tensor tensor;
};

/// Later inputs move up.
struct RemoveNodeInput {
    NodeId node;
    std::size_t input = 0;
};

struct SetOutputCount {
    NodeId node;
    std::size_t count = 1;
};

/// Whatever reads `value` reads `with` from now on.
struct Redirect {
    ValueId value;
    ValueId with;
};

struct SetConstant {
    ValueId value;
    Tensor tensor;
};

struct TransposeConstant {
    ValueId value;
};

struct ConvertConstant {
    ValueId value;
    DType dtype = DType::Unknown;
};

/// Gives an output a value of its own, where several nodes write one. The readers that follow the
/// node in the file, up to the next writer, get the new value.
struct SeparateOutput {
    NodeId node;
    std::size_t output = 0;
    std::string name;
};

struct RenameNode {
    NodeId node;
    std::string name;
};

struct RenameValue {
    ValueId value;
    std::string name;
};

/// What is left empty gets a default: a free name, and the outputs that the operator requires.
struct AddNode {
    std::string opType;
    std::string domain;
    std::string name;
    std::vector<ValueId> inputs;
    std::vector<std::string> outputs;
    std::vector<Attribute> attributes;
    GraphId graph = Model::mainGraph;
};

/// Puts a node on an edge: before one input of `consumer` or, without one, before every reader.
struct InsertNode {
    ValueId value;
    std::string opType;
    std::string domain;
    std::vector<Attribute> attributes;
    /// The new node's inputs after the first.
    std::vector<Tensor> constants;
    NodeId consumer;
    std::size_t input = 0;
    /// Where this is a body that captures the value, the node goes into it, and serves only it.
    GraphId graph = Model::mainGraph;
    /// Computed inputs of the new node, after the constants.
    std::vector<ValueId> operands;
};

struct DeleteNodes {
    std::vector<NodeId> nodes;
    /// Whether the readers of each node's first output get its first computed input instead.
    bool reconnect = false;
};

/// Declares the type of a graph input or output, or of any other value.
struct SetType {
    ValueId value;
    Type type;
};

struct AddInput {
    std::string name;
    Type type;
    GraphId graph = Model::mainGraph;
};

/// Exposes a value as an output, under a new name if one is given.
struct AddOutput {
    ValueId value;
    std::string name;
};

enum class Side { Input, Output };

struct RemovePort {
    Side side = Side::Input;
    ValueId value;
};

struct MovePort {
    Side side = Side::Input;
    ValueId value;
    std::size_t position = 0;
};

/// Changes what a caller passes or gets. Casts and Transposes keep the inside as it is.
struct ConvertPort {
    Side side = Side::Input;
    ValueId value;
    DType dtype = DType::Unknown;
    /// For each axis of the new layout, its axis in the old one.
    std::vector<std::int64_t> perm;
};

struct RenameSize {
    std::string size;
    std::string name;
};

/// No value removes the entry.
struct SetMetadata {
    std::string key;
    std::optional<std::string> value;
};

struct SetModelInfo {
    std::optional<std::string> graphName;
    std::optional<std::string> producer;
    std::optional<std::string> producerVersion;
    std::optional<std::string> description;
};

/// Sets the number that the model and its functions import for a domain, and converts no node.
struct ImportOpset {
    std::string domain;
    std::int64_t version = 1;
};

struct SortNodes {};
struct RefreshDeclarations {};

using Edit =
    std::variant<SetAttribute, RemoveAttribute, AddBody, RemoveBody, AttributeToInput, SetOperator,
                 Connect, ConnectConstant, RemoveNodeInput, SetOutputCount, Redirect, SetConstant,
                 TransposeConstant, ConvertConstant, SeparateOutput, RenameNode, RenameValue,
                 AddNode, InsertNode, DeleteNodes, SetType, AddInput, AddOutput, RemovePort,
                 MovePort, ConvertPort, RenameSize, SetMetadata, SetModelInfo, ImportOpset,
                 SortNodes, RefreshDeclarations, Transform>;

/// One application of a pattern.
struct Rewrite {
    std::string pattern;
    /// Where it matched.
    NodeId node;
    /// "Reshape 'flat' does nothing, and is removed".
    std::string sentence;
    /// The node whose own rewrite led to this one, where that is known.
    NodeId cause;
    /// The rewrites of one pass over the graph share it.
    std::size_t round = 0;
    /// Whether Continue stops here.
    bool isBreak = false;
};

/// A place where an edit may have changed what the model computes.
struct Warning {
    NodeId node;
    /// A sentence that names the node.
    std::string text;

    auto operator<=>(const Warning&) const = default;
};

struct Edited {
    Model model;
    /// What else the edit did, and what it left alone.
    std::vector<std::string> notes;
    /// The index of a snapshot that is likely wired alike, where the edit had to build one.
    std::optional<ModelIndex> nearby;
    /// In the order of their application.
    std::vector<Rewrite> rewrites;
    std::vector<Warning> warnings;
    Promise promise;
    /// Where the edit has missed its goal, a sentence that says so.
    std::optional<std::string> shortfall;
};

/// Refuses only what cannot be stored or done. An edit that breaks the model is applied.
Result<Edited> apply(const ModelIndex& before, const Edit& edit, const Context& context = {});

/// Whether it reworks the model as a whole, and so takes time and calls for a new layout.
bool isWholeModelEdit(const Edit& edit);

/// For menus and the history: "Set perm of Transpose 'to_heads' to [0, 2, 1]".
std::string describe(const Model& before, const Edit& edit);

} // namespace fixpoint
