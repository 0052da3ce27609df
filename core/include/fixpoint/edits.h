#pragma once

#include "fixpoint/fixpoint.h"

// A struct for each edit, as `Model::applied` takes them. app/python/write_edit_structs.py makes
// this file. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1.

namespace fixpoint::api::edits {

/// Rewrites the model until a target runs it: it binds the given sizes, folds constants, changes
/// the opset, and writes each node that the target lacks in operators that it has. It is refused
/// where anything is left.
struct Adapt {
    /// A built-in target, or a file
    std::string target;
    /// For a target that needs static sizes
    std::map<std::string, std::int64_t> dims;
    /// Whether nodes may be fused, and folded into weights
    bool fuse = true;

    operator EditRequest() const
    {
        return EditRequest{"adapt"}.with("target", target).with("dims", dims).with("fuse", fuse);
    }
};

/// Gives a node an empty body.
struct AddBody {
    /// The node
    NodeReference node;
    /// The attribute's name
    std::string name;
    /// Add it to a list of bodies
    bool inList = false;

    operator EditRequest() const
    {
        return EditRequest{"add_body"}
            .with("node", node)
            .with("name", name)
            .with("in_list", inList);
    }
};

/// Copies in, from another model, the functions that define this one's unknown operators.
struct AddFunctions {
    /// The model that has the functions
    std::filesystem::path file;

    operator EditRequest() const { return EditRequest{"add_functions"}.with("file", file); }
};

/// Adds an input.
struct AddInput {
    /// Its name
    std::string name;
    /// Its type
    std::string type;
    /// The body or function to add it to
    std::optional<GraphView> graph;

    operator EditRequest() const
    {
        return EditRequest{"add_input"}.with("name", name).with("type", type).with("graph", graph);
    }
};

/// Adds the output 'selected', with a row of sample, class and box for each detection that no
/// better one overlaps. With a count, a background or one output for both boxes and scores, it also
/// adds 'detected_boxes' as corners, 'detected_scores' and 'detected_classes', of a fixed count and
/// the best first. Spare places have the class -1. The old outputs stay.
struct AddNms {
    /// The output with four numbers for each box
    ValueReference boxes;
    /// The output with a score for each box and class. YOLO's is the same one
    ValueReference scores;
    /// The most boxes to keep of each class
    std::int64_t maxBoxes = 300;
    /// A box goes where a better one overlaps it by more, from 0 to 1
    double iou = 0.45;
    /// A box goes where its score is lower
    double score = 0.25;
    /// A box is a centre and a size, not two corners
    bool centres = false;
    /// The class for no object; -1 for none
    std::int64_t background = -1;
    /// The fixed count of detections; 0 takes that for each class
    std::int64_t count = 0;
    /// What makes scores of logits: none, sigmoid or softmax
    std::string activation = "none";

    operator EditRequest() const
    {
        return EditRequest{"add_nms"}
            .with("boxes", boxes)
            .with("scores", scores)
            .with("max_boxes", maxBoxes)
            .with("iou", iou)
            .with("score", score)
            .with("centres", centres)
            .with("background", background)
            .with("count", count)
            .with("activation", activation);
    }
};

/// Adds a node.
struct AddNode {
    /// Such as Relu
    std::string opType;
    /// Empty for the standard operators
    std::optional<std::string> domain;
    /// Without one, a free name is taken
    std::optional<std::string> name;
    /// What it reads; in a script, null leaves an input empty
    std::vector<ValueReference> inputs;
    /// Their names; without any, it gets the outputs that the operator requires
    std::vector<std::string> outputs;
    /// The new node's attributes
    std::vector<AttributeArgument> attributes;
    /// The body or function to add it to
    std::optional<GraphView> graph;

    operator EditRequest() const
    {
        return EditRequest{"add_node"}
            .with("operator", opType)
            .with("domain", domain)
            .with("name", name)
            .with("inputs", inputs)
            .with("outputs", outputs)
            .with("attributes", attributes)
            .with("graph", graph);
    }
};

/// Makes a value the last output, with its inferred type.
struct AddOutput {
    /// The value
    ValueReference value;
    /// Another name for the output
    std::optional<std::string> name;

    operator EditRequest() const
    {
        return EditRequest{"add_output"}.with("value", value).with("name", name);
    }
};

/// Adds the output 'sentence_embedding', with one vector for each sample. Tokens that the model's
/// mask hides do not count. The old outputs stay.
struct AddPooling {
    /// The output with a vector for each token
    ValueReference states;
    /// Which tokens count: mean, first or last. By default the folder tells
    std::optional<std::string> pooling;
    /// Give each vector a length of 1
    bool normalise = true;

    operator EditRequest() const
    {
        return EditRequest{"add_pooling"}
            .with("states", states)
            .with("pooling", pooling)
            .with("normalise", normalise);
    }
};

/// Turns an attribute into the constant input that the opset has in its place.
struct AttributeToInput {
    /// The node
    NodeReference node;
    /// The attribute's name
    std::string name;

    operator EditRequest() const
    {
        return EditRequest{"attribute_to_input"}.with("node", node).with("name", name);
    }
};

/// Writes numbers into the model in place of named sizes.
struct Bind {
    /// A number for each size to bind
    std::map<std::string, std::int64_t> dims;

    operator EditRequest() const { return EditRequest{"bind"}.with("dims", dims); }
};

/// Lets an input of a node read another value.
struct Connect {
    /// The node
    NodeReference node;
    /// Its input, from 0
    std::int64_t input{};
    /// Without one, the input is left empty
    std::optional<ValueReference> value;

    operator EditRequest() const
    {
        return EditRequest{"connect"}.with("node", node).with("input", input).with("value", value);
    }
};

/// Gives an input of a node a constant of its own.
struct ConnectConstant {
    /// The node
    NodeReference node;
    /// Its input, from 0
    std::int64_t input{};
    /// The constant
    TensorView tensor;

    operator EditRequest() const
    {
        return EditRequest{"connect_constant"}
            .with("node", node)
            .with("input", input)
            .with("tensor", tensor);
    }
};

/// Stores the numbers of a constant in another element type.
struct ConvertConstant {
    /// The constant
    ValueReference value;
    /// The new element type
    std::string dtype;

    operator EditRequest() const
    {
        return EditRequest{"convert_constant"}.with("value", value).with("dtype", dtype);
    }
};

/// Changes what a caller passes or gets. A Cast and a Transpose keep the inside as it is.
struct ConvertPort {
    /// Whether it is an input or an output
    PortSide side{};
    /// The input or output
    ValueReference value;
    /// The element type that callers see
    std::optional<std::string> dtype;
    /// The old axis of each new one
    std::vector<std::int64_t> perm;

    operator EditRequest() const
    {
        return EditRequest{"convert_port"}
            .with("side", side)
            .with("value", value)
            .with("dtype", dtype)
            .with("perm", perm);
    }
};

/// Halves the weights. Nodes that float16 would harm stay float32, each with its reason. Functions
/// are inlined first.
struct ConvertToFloat16 {
    /// Keep the inputs and outputs in float32
    bool keepPorts = true;
    /// Operators, nodes or modules to keep in float32
    std::vector<std::string> keep;
    /// Values that overflowed in a run
    std::vector<std::string> overflows;
    /// Nodes with only their weights in float16
    std::vector<std::string> widen;
    /// Take bfloat16, which has the range of float32 and fewer digits
    bool bfloat16 = false;
    /// The built-in target, or its file, that says which nodes have a kernel
    std::string target = "onnxruntime-cpu";

    operator EditRequest() const
    {
        return EditRequest{"convert_to_float16"}
            .with("keep_ports", keepPorts)
            .with("keep", keep)
            .with("overflows", overflows)
            .with("widen", widen)
            .with("bfloat16", bfloat16)
            .with("target", target);
    }
};

/// Turns all that is float16 or bfloat16 into float32, the inputs and outputs too. Weights keep
/// their rounding. Functions are inlined first.
struct ConvertToFloat32 {

    operator EditRequest() const { return EditRequest{"convert_to_float32"}; }
};

/// Makes a value an output, and removes all that depends on it and what no output needs any more.
struct DeleteAfter {
    /// The last value to keep
    ValueReference value;

    operator EditRequest() const { return EditRequest{"delete_after"}.with("value", value); }
};

/// Deletes nodes, and the constants that only they read.
struct DeleteNodes {
    /// The nodes
    std::vector<NodeReference> nodes;
    /// The readers of each get its first computed input
    bool reconnect = false;

    operator EditRequest() const
    {
        return EditRequest{"delete_nodes"}.with("nodes", nodes).with("reconnect", reconnect);
    }
};

/// Lets one quantised node compute in floats, and hand its result on without rounding. Its weights
/// keep their rounding.
struct DequantiseNode {
    /// The node
    NodeReference node;

    operator EditRequest() const { return EditRequest{"dequantise_node"}.with("node", node); }
};

/// Removes modules, with their weights and their cache ports. What followed one reads its input
/// instead.
struct DropLayers {
    /// The modules, each as the start of its nodes' names
    std::vector<std::string> layers;

    operator EditRequest() const { return EditRequest{"drop_layers"}.with("layers", layers); }
};

/// Replaces every node of a standard operator by the simpler ones that define it.
struct ExpandOperator {
    /// The standard operator to replace
    std::string opType;

    operator EditRequest() const { return EditRequest{"expand_operator"}.with("operator", opType); }
};

/// Keeps what computes the outputs, and cuts it off at the inputs. Without outputs, the model keeps
/// its own. Nothing is kept only for its shape.
struct Extract {
    /// The values that become inputs
    std::vector<ValueReference> inputs;
    /// The values that become outputs
    std::vector<ValueReference> outputs;

    operator EditRequest() const
    {
        return EditRequest{"extract"}.with("inputs", inputs).with("outputs", outputs);
    }
};

/// Gives a decoder a cache that keeps its length, so that one set of sizes serves every step. A
/// mask says which places are filled, and an input gives the position.
struct FixCache {
    /// How many tokens the cache holds
    std::int64_t length{};
    /// How many new tokens a step takes
    std::int64_t tokens = 1;

    operator EditRequest() const
    {
        return EditRequest{"fix_cache"}.with("length", length).with("tokens", tokens);
    }
};

/// Turns an input into a constant. The elements are typed as a number, as a list, or as `int64[2,
/// 2] = 1, 2, 3, 4`.
struct FixInput {
    /// The input
    ValueReference input;
    /// Its elements
    std::string value;

    operator EditRequest() const
    {
        return EditRequest{"fix_input"}.with("input", input).with("value", value);
    }
};

/// Takes the weights off the list of inputs, where old exporters put them. Callers can no longer
/// override them, and inference and runtimes can rely on them.
struct FreezeWeights {

    operator EditRequest() const { return EditRequest{"freeze_weights"}; }
};

/// Simplifies a decoder at opset 23, and turns each attention with its cache into ONNX Runtime's
/// GroupQueryAttention. That is always causal, and the mask is added to its scores.
struct FuseGroupedQueries {

    operator EditRequest() const { return EditRequest{"fuse_grouped_queries"}; }
};

/// Changes the number of an opset alone; set_opset also converts the nodes.
struct ImportOpset {
    /// The number
    std::int64_t version{};
    /// Empty for the standard operators
    std::optional<std::string> domain;

    operator EditRequest() const
    {
        return EditRequest{"import_opset"}.with("version", version).with("domain", domain);
    }
};

/// Replaces an If by one of its branches.
struct InlineBranch {
    /// The If
    NodeReference node;
    /// Take the condition as true
    bool condition{};

    operator EditRequest() const
    {
        return EditRequest{"inline_branch"}.with("node", node).with("condition", condition);
    }
};

/// Replaces every call by the nodes of its function.
struct InlineFunctions {

    operator EditRequest() const { return EditRequest{"inline_functions"}; }
};

/// Puts a node on an edge, before every reader or before one.
struct InsertNode {
    /// The new node's first input
    ValueReference value;
    /// Such as Relu
    std::string opType;
    /// Empty for the standard operators
    std::optional<std::string> domain;
    /// The new node's attributes
    std::vector<AttributeArgument> attributes;
    /// Its next inputs
    std::vector<TensorArgument> constants;
    /// The one reader to put it before
    std::optional<NodeReference> consumer;
    /// The input of that reader
    std::int64_t input = 0;
    /// A body that alone gets the node
    std::optional<GraphView> graph;
    /// Its inputs after the constants
    std::vector<ValueReference> operands;

    operator EditRequest() const
    {
        return EditRequest{"insert_node"}
            .with("value", value)
            .with("operator", opType)
            .with("domain", domain)
            .with("attributes", attributes)
            .with("constants", constants)
            .with("consumer", consumer)
            .with("input", input)
            .with("graph", graph)
            .with("operands", operands);
    }
};

/// Stretches a vision transformer's position table to another grid of patches, as PyTorch's bicubic
/// interpolation does. The rows of class tokens stay.
struct InterpolatePositions {
    /// The stored table, with a row for each token of a square grid
    ValueReference table;
    /// How many patches there now are down and across
    std::vector<std::int64_t> grid;

    operator EditRequest() const
    {
        return EditRequest{"interpolate_positions"}.with("table", table).with("grid", grid);
    }
};

/// Feeds this model's outputs into another. An output is connected to the input of its name, and a
/// single output to a single input. Inputs are shared only where you connect them. The later opset
/// wins.
struct Join {
    /// The model that reads this one's outputs
    std::filesystem::path file;
    /// Each is OUTPUT=INPUT, for a pair whose names differ
    std::vector<std::string> connect;

    operator EditRequest() const
    {
        return EditRequest{"join"}.with("file", file).with("connect", connect);
    }
};

/// Lets a decoder give the logits of its last token only, which is all that writing text needs.
/// Where it can, it cuts ahead of the last layer, which spares that work. Padding must come before
/// the tokens.
struct KeepLastLogits {
    /// The output with the axes batch, token and vocabulary
    ValueReference logits;

    operator EditRequest() const { return EditRequest{"keep_last_logits"}.with("logits", logits); }
};

/// Names an axis of the inputs, and changes every constant that has its number baked in. Functions
/// are inlined first.
struct MakeDynamic {
    /// The name of the new size
    std::string name;
    /// Its axis in each input, from 0
    std::int64_t axis{};
    /// The inputs that get it
    std::vector<ValueReference> inputs;

    operator EditRequest() const
    {
        return EditRequest{"make_dynamic"}
            .with("name", name)
            .with("axis", axis)
            .with("inputs", inputs);
    }
};

/// Moves an input or an output to another place in its list.
struct MovePort {
    /// Whether it is an input or an output
    PortSide side{};
    /// The input or output
    ValueReference value;
    /// Its new place, from 0
    std::int64_t position{};

    operator EditRequest() const
    {
        return EditRequest{"move_port"}
            .with("side", side)
            .with("value", value)
            .with("position", position);
    }
};

/// Adds the nodes of another model. Its inputs connect to values of the same name. If one of those
/// is an output, its own outputs become outputs too.
struct Paste {
    /// A model, a graph or only nodes
    std::string model;
    /// The body or function to add them to
    std::optional<GraphView> graph;

    operator EditRequest() const
    {
        return EditRequest{"paste"}.with("model", model).with("graph", graph);
    }
};

/// Lets the model take images as a camera gives them. It casts, transposes, resizes, crops, swaps
/// the colours, scales, subtracts the mean and divides by the deviation, in that order. For
/// Whisper, it computes the log-mel features of a waveform.
struct Preprocess {
    /// The input that takes the image or the sound
    ValueReference input;
    /// It comes as uint8
    bool uint8 = false;
    /// It comes with the channels last (NHWC)
    bool channelsLast = false;
    /// Swap red and blue (BGR to RGB)
    bool swapColours = false;
    /// What to subtract: one number, or one for each channel
    std::vector<double> mean;
    /// What to divide by then, likewise
    std::vector<double> deviation;
    /// What to multiply by ahead of the mean
    double scale = 1.0;
    /// How it gets its size: none, stretch, crop, or proportional to keep its shape
    std::string fit = "none";
    /// The height to reach; 0 for the input's
    std::int64_t height = 0;
    /// The width to reach; 0 for the input's
    std::int64_t width = 0;
    /// What the shorter side becomes, ahead of a crop or in proportion
    std::int64_t shorterSide = 0;
    /// What the longer side may be at most, in proportion
    std::int64_t longerSide = 0;
    /// Resize with Pillow's bilinear filter, not its bicubic
    bool bilinear = false;
    /// Take a waveform, and compute log-mel features
    bool logMel = false;
    /// Take all that is not given from the model's folder
    bool fromFolder = false;

    operator EditRequest() const
    {
        return EditRequest{"preprocess"}
            .with("input", input)
            .with("uint8", uint8)
            .with("channels_last", channelsLast)
            .with("swap_colours", swapColours)
            .with("mean", mean)
            .with("deviation", deviation)
            .with("scale", scale)
            .with("fit", fit)
            .with("height", height)
            .with("width", width)
            .with("shorter_side", shorterSide)
            .with("longer_side", longerSide)
            .with("bilinear", bilinear)
            .with("log_mel", logMel)
            .with("from_folder", fromFolder);
    }
};

/// Stores the weights in 8 or 4 bits. Every layer starts narrow, and those that harm the outputs
/// most get more bits, as far as the budget goes. The model is simplified first.
struct Quantise {
    /// Real inputs: a folder of images, sounds or .npz files, or lines of text
    std::optional<std::filesystem::path> samples;
    /// dynamic, static or weights; auto takes what suits the model and the target
    std::string form = "auto";
    /// The largest size of the file with its weights, in 10^6 bytes; 0 for none
    double megabytes = 0.0;
    /// The error that an output may have, such as 0.02; 0 for none
    double tolerance = 0.0;
    /// Without a tolerance, the share that wider layers may add to the time of all layers
    double slowdown = 0.03;
    /// The built-in target, or its file, whose rules the result follows
    std::string target = "onnxruntime-cpu";
    /// Take 7 bits for weights, which x86-64 without VNNI needs
    bool sevenBits = false;
    /// Each is NAME=BITS, for an operator, a node or a module, with 4, 8 or 32 bits
    std::vector<std::string> pin;
    /// The methods to leave out
    std::vector<std::string> skip;

    operator EditRequest() const
    {
        return EditRequest{"quantise"}
            .with("samples", samples)
            .with("form", form)
            .with("megabytes", megabytes)
            .with("tolerance", tolerance)
            .with("slowdown", slowdown)
            .with("target", target)
            .with("seven_bits", sevenBits)
            .with("pin", pin)
            .with("skip", skip);
    }
};

/// Lets every reader of a value read another.
struct Redirect {
    /// What they read now
    ValueReference value;
    /// What they then read
    ValueReference with;

    operator EditRequest() const
    {
        return EditRequest{"redirect"}.with("value", value).with("with", with);
    }
};

/// Rewrites every declared type that is stale.
struct RefreshDeclarations {

    operator EditRequest() const { return EditRequest{"refresh_declarations"}; }
};

/// Removes an attribute of a node.
struct RemoveAttribute {
    /// The node
    NodeReference node;
    /// The attribute's name
    std::string name;

    operator EditRequest() const
    {
        return EditRequest{"remove_attribute"}.with("node", node).with("name", name);
    }
};

/// Removes a body from its node.
struct RemoveBody {
    /// The body
    GraphView graph;

    operator EditRequest() const { return EditRequest{"remove_body"}.with("graph", graph); }
};

/// Removes an input of a node. Later inputs move up.
struct RemoveNodeInput {
    /// The node
    NodeReference node;
    /// Its input, from 0
    std::int64_t input{};

    operator EditRequest() const
    {
        return EditRequest{"remove_node_input"}.with("node", node).with("input", input);
    }
};

/// Removes an input or an output.
struct RemovePort {
    /// Whether it is an input or an output
    PortSide side{};
    /// The input or output
    ValueReference value;

    operator EditRequest() const
    {
        return EditRequest{"remove_port"}.with("side", side).with("value", value);
    }
};

/// Takes Quantize pairs, QLinear operators, dynamic quantisation and weights in blocks back to
/// float. Weights keep their rounding.
struct RemoveQuantisation {

    operator EditRequest() const { return EditRequest{"remove_quantisation"}; }
};

/// Renames a node.
struct RenameNode {
    /// The node
    NodeReference node;
    /// Its new name
    std::string name;

    operator EditRequest() const
    {
        return EditRequest{"rename_node"}.with("node", node).with("name", name);
    }
};

/// Renames a size, inside formulas too.
struct RenameSize {
    /// Its old name
    std::string size;
    /// Its new name
    std::string name;

    operator EditRequest() const
    {
        return EditRequest{"rename_size"}.with("size", size).with("name", name);
    }
};

/// Renames a value, an input or an output.
struct RenameValue {
    /// Its old name
    ValueReference value;
    /// Its new name
    std::string name;

    operator EditRequest() const
    {
        return EditRequest{"rename_value"}.with("value", value).with("name", name);
    }
};

/// Replaces every match of some nodes, in ONNX text, by others or by one operator. A name that is
/// read and not defined stands for any value, and @name for any attribute.
struct Replace {
    /// The nodes to look for, such as s = Sigmoid (x) y = Mul (x, s)
    std::string find;
    /// The nodes to put in their place, or an operator such as Relu
    std::string with;
    /// What must hold of a match, one condition to a line
    std::optional<std::string> where;
    /// A glob for the name of a match's last node
    std::optional<std::string> only;
    /// The last nodes of the matches to leave alone
    std::vector<std::string> except;

    operator EditRequest() const
    {
        return EditRequest{"replace"}
            .with("find", find)
            .with("with", with)
            .with("where", where)
            .with("only", only)
            .with("except", except);
    }
};

/// Gives a node, in place of a quantised weight, the float model's own.
struct RestoreWeight {
    /// The node
    NodeReference node;
    /// Its input, from 0
    std::int64_t input{};
    /// The float model
    std::filesystem::path file;
    /// The weight's name there
    std::string weight;
    /// Of the weight that it replaced
    std::optional<std::string> quantisedChecksum;
    /// Of the weight that it put in
    std::optional<std::string> floatChecksum;

    operator EditRequest() const
    {
        return EditRequest{"restore_weight"}
            .with("node", node)
            .with("input", input)
            .with("file", file)
            .with("weight", weight)
            .with("quantised_checksum", quantisedChecksum)
            .with("float_checksum", floatChecksum);
    }
};

/// Where several nodes write one value, gives this one its own. The readers from there to the next
/// writer follow.
struct SeparateOutput {
    /// The node
    NodeReference node;
    /// Its output, from 0
    std::int64_t output = 0;
    /// Without one, a free name is taken
    std::optional<std::string> name;

    operator EditRequest() const
    {
        return EditRequest{"separate_output"}
            .with("node", node)
            .with("output", output)
            .with("name", name);
    }
};

/// Sets an attribute of a node, or adds it.
struct SetAttribute {
    /// The node
    NodeReference node;
    /// Its name and value
    NodeAttribute attribute;

    operator EditRequest() const
    {
        return EditRequest{"set_attribute"}.with("node", node).with("attribute", attribute);
    }
};

/// Replaces the elements of an initializer or a Constant node.
struct SetConstant {
    /// The constant
    ValueReference value;
    /// Its new elements
    TensorView tensor;

    operator EditRequest() const
    {
        return EditRequest{"set_constant"}.with("value", value).with("tensor", tensor);
    }
};

/// Sets or removes an entry of the metadata.
struct SetMetadata {
    /// The entry's key
    std::string key;
    /// Without one, the entry is removed
    std::optional<std::string> value;

    operator EditRequest() const
    {
        return EditRequest{"set_metadata"}.with("key", key).with("value", value);
    }
};

/// Changes how the model describes itself. What is not given stays.
struct SetModelInfo {
    /// The name of the main graph
    std::optional<std::string> graphName;
    /// The program that made the model
    std::optional<std::string> producer;
    /// Its version
    std::optional<std::string> producerVersion;
    /// The model's doc string
    std::optional<std::string> description;

    operator EditRequest() const
    {
        return EditRequest{"set_model_info"}
            .with("graph_name", graphName)
            .with("producer", producer)
            .with("producer_version", producerVersion)
            .with("description", description);
    }
};

/// Gives a node another operator.
struct SetOperator {
    /// The node
    NodeReference node;
    /// Such as Relu
    std::string opType;
    /// Empty for the standard operators
    std::optional<std::string> domain;

    operator EditRequest() const
    {
        return EditRequest{"set_operator"}
            .with("node", node)
            .with("operator", opType)
            .with("domain", domain);
    }
};

/// Writes every node in the form of another opset, from 7 up, so that it computes the same. The IR
/// version follows the opset, unless one above 0 is given.
struct SetOpset {
    /// The opset to convert to
    std::int64_t version{};
    /// The IR version, where 0 lets it follow the opset
    std::int64_t irVersion = 0;

    operator EditRequest() const
    {
        return EditRequest{"set_opset"}.with("version", version).with("ir_version", irVersion);
    }
};

/// Adds outputs to a node, or removes its last ones.
struct SetOutputCount {
    /// The node
    NodeReference node;
    /// How many it then has
    std::int64_t count{};

    operator EditRequest() const
    {
        return EditRequest{"set_output_count"}.with("node", node).with("count", count);
    }
};

/// Declares the type of an input, an output, or the result of an unknown operator.
struct SetType {
    /// The value
    ValueReference value;
    /// Its type
    std::string type;

    operator EditRequest() const
    {
        return EditRequest{"set_type"}.with("value", value).with("type", type);
    }
};

/// Folds what is known into constants and weights, merges and fuses nodes, computes each size once,
/// and removes what does nothing.
struct Simplify {
    /// The patterns to leave out
    std::vector<std::string> skip;

    operator EditRequest() const { return EditRequest{"simplify"}.with("skip", skip); }
};

/// Puts each node after those that it reads from.
struct SortNodes {

    operator EditRequest() const { return EditRequest{"sort_nodes"}; }
};

/// Keeps one of the two halves of a model. The second has all outputs that depend on the values,
/// and the first has the rest. Join puts them together again.
struct Split {
    /// The values between the halves
    std::vector<ValueReference> values;
    /// Keep the second half
    bool second = false;

    operator EditRequest() const
    {
        return EditRequest{"split"}.with("values", values).with("second", second);
    }
};

/// Swaps the axes of a constant matrix.
struct TransposeConstant {
    /// The constant
    ValueReference value;

    operator EditRequest() const { return EditRequest{"transpose_constant"}.with("value", value); }
};

} // namespace fixpoint::api::edits
