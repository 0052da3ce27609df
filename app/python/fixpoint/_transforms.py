"""Made by write_transforms.py. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from ._arguments import Attribute, GraphLike, NodeLike, TensorLike, Text, ValueLike
from ._results import Type
from ._running import Check, FilePath, Runtime


class Transforms(ABC):
    @abstractmethod
    def _transformed(
        self,
        name: str,
        arguments: Sequence[Any],
        check: bool | Check = True,
        runtime: Runtime | None = None,
    ) -> Self: ...

    def adapt(
        self,
        target: Text,
        dims: Mapping[str, int] | None = None,
        fuse: bool = True,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Rewrites the model until a target runs it: it binds the given sizes, folds constants,
        changes the opset, and writes each node that the target lacks in operators that it has.
        It is refused where anything is left.

        target: A built-in target, or a file
        dims: For a target that needs static sizes
        fuse: Whether nodes may be fused, and folded into weights
        """
        return self._transformed("adapt", [target, dims, fuse], check, runtime)

    def add_body(self, node: NodeLike, name: Text, in_list: bool = False) -> Self:
        """Gives a node an empty body.

        node: The node
        name: The attribute's name
        in_list: Add it to a list of bodies
        """
        return self._transformed("add_body", [node, name, in_list])

    def add_functions(
        self, file: FilePath, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Copies in, from another model, the functions that define this one's unknown operators.

        file: The model that has the functions
        """
        return self._transformed("add_functions", [file], check, runtime)

    def add_input(self, name: Text, type: Type | str, graph: GraphLike | None = None) -> Self:
        """Adds an input.

        name: Its name
        type: Its type
        graph: The body or function to add it to
        """
        return self._transformed("add_input", [name, type, graph])

    def add_nms(
        self,
        boxes: ValueLike,
        scores: ValueLike,
        max_boxes: int = 300,
        iou: float = 0.45,
        score: float = 0.25,
        centres: bool = False,
        background: int = -1,
        count: int = 0,
        activation: Text = "none",
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Adds the output 'selected', with a row of sample, class and box for each detection that
        no better one overlaps. With a count, a background or one output for both boxes and
        scores, it also adds 'detected_boxes' as corners, 'detected_scores' and
        'detected_classes', of a fixed count and the best first. Spare places have the class -1.
        The old outputs stay.

        boxes: The output with four numbers for each box
        scores: The output with a score for each box and class. YOLO's is the same one
        max_boxes: The most boxes to keep of each class
        iou: A box goes where a better one overlaps it by more, from 0 to 1
        score: A box goes where its score is lower
        centres: A box is a centre and a size, not two corners
        background: The class for no object; -1 for none
        count: The fixed count of detections; 0 takes that for each class
        activation: What makes scores of logits: none, sigmoid or softmax
        """
        return self._transformed(
            "add_nms",
            [boxes, scores, max_boxes, iou, score, centres, background, count, activation],
            check,
            runtime,
        )

    def add_node(
        self,
        operator_: Text,
        domain: Text | None = None,
        name: Text | None = None,
        inputs: Sequence[ValueLike | None] | None = None,
        outputs: Sequence[str] | None = None,
        attributes: Sequence[Attribute] | None = None,
        graph: GraphLike | None = None,
    ) -> Self:
        """Adds a node.

        operator_: Such as Relu
        domain: Empty for the standard operators
        name: Without one, a free name is taken
        inputs: What it reads; in a script, null leaves an input empty
        outputs: Their names; without any, it gets the outputs that the operator requires
        attributes: The new node's attributes
        graph: The body or function to add it to
        """
        return self._transformed(
            "add_node", [operator_, domain, name, inputs, outputs, attributes, graph]
        )

    def add_output(self, value: ValueLike, name: Text | None = None) -> Self:
        """Makes a value the last output, with its inferred type.

        value: The value
        name: Another name for the output
        """
        return self._transformed("add_output", [value, name])

    def add_pooling(
        self,
        states: ValueLike,
        pooling: Text | None = None,
        normalise: bool = True,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Adds the output 'sentence_embedding', with one vector for each sample. Tokens that the
        model's mask hides do not count. The old outputs stay.

        states: The output with a vector for each token
        pooling: Which tokens count: mean, first or last. By default the folder tells
        normalise: Give each vector a length of 1
        """
        return self._transformed("add_pooling", [states, pooling, normalise], check, runtime)

    def attribute_to_input(self, node: NodeLike, name: Text) -> Self:
        """Turns an attribute into the constant input that the opset has in its place.

        node: The node
        name: The attribute's name
        """
        return self._transformed("attribute_to_input", [node, name])

    def bind(
        self, dims: Mapping[str, int], check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Writes numbers into the model in place of named sizes.

        dims: A number for each size to bind
        """
        return self._transformed("bind", [dims], check, runtime)

    def connect(self, node: NodeLike, input: int, value: ValueLike | None = None) -> Self:
        """Lets an input of a node read another value.

        node: The node
        input: Its input, from 0
        value: Without one, the input is left empty
        """
        return self._transformed("connect", [node, input, value])

    def connect_constant(self, node: NodeLike, input: int, tensor: TensorLike) -> Self:
        """Gives an input of a node a constant of its own.

        node: The node
        input: Its input, from 0
        tensor: The constant
        """
        return self._transformed("connect_constant", [node, input, tensor])

    def convert_constant(self, value: ValueLike, dtype: str) -> Self:
        """Stores the numbers of a constant in another element type.

        value: The constant
        dtype: The new element type
        """
        return self._transformed("convert_constant", [value, dtype])

    def convert_port(
        self,
        side: Literal["input", "output"],
        value: ValueLike,
        dtype: str | None = None,
        perm: Sequence[int] | None = None,
    ) -> Self:
        """Changes what a caller passes or gets. A Cast and a Transpose keep the inside as it is.

        side: Whether it is an input or an output
        value: The input or output
        dtype: The element type that callers see
        perm: The old axis of each new one
        """
        return self._transformed("convert_port", [side, value, dtype, perm])

    def convert_to_float16(
        self,
        keep_ports: bool = True,
        keep: Sequence[str] | None = None,
        overflows: Sequence[str] | None = None,
        widen: Sequence[str] | None = None,
        bfloat16: bool = False,
        target: Text = "onnxruntime-cpu",
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Halves the weights. Nodes that float16 would harm stay float32, each with its reason.
        Functions are inlined first.

        keep_ports: Keep the inputs and outputs in float32
        keep: Operators, nodes or modules to keep in float32
        overflows: Values that overflowed in a run
        widen: Nodes with only their weights in float16
        bfloat16: Take bfloat16, which has the range of float32 and fewer digits
        target: The built-in target, or its file, that says which nodes have a kernel
        """
        return self._transformed(
            "convert_to_float16",
            [keep_ports, keep, overflows, widen, bfloat16, target],
            check,
            runtime,
        )

    def convert_to_float32(
        self, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Turns all that is float16 or bfloat16 into float32, the inputs and outputs too. Weights
        keep their rounding. Functions are inlined first.
        """
        return self._transformed("convert_to_float32", [], check, runtime)

    def delete_after(
        self, value: ValueLike, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Makes a value an output, and removes all that depends on it and what no output needs any
        more.

        value: The last value to keep
        """
        return self._transformed("delete_after", [value], check, runtime)

    def delete_nodes(self, nodes: Sequence[NodeLike] | NodeLike, reconnect: bool = False) -> Self:
        """Deletes nodes, and the constants that only they read.

        nodes: The nodes
        reconnect: The readers of each get its first computed input
        """
        return self._transformed("delete_nodes", [nodes, reconnect])

    def dequantise_node(self, node: NodeLike) -> Self:
        """Lets one quantised node compute in floats, and hand its result on without rounding. Its
        weights keep their rounding.

        node: The node
        """
        return self._transformed("dequantise_node", [node])

    def drop_layers(
        self, layers: Sequence[str], check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Removes modules, with their weights and their cache ports. What followed one reads its
        input instead.

        layers: The modules, each as the start of its nodes' names
        """
        return self._transformed("drop_layers", [layers], check, runtime)

    def expand_operator(
        self, operator_: Text, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Replaces every node of a standard operator by the simpler ones that define it.

        operator_: The standard operator to replace
        """
        return self._transformed("expand_operator", [operator_], check, runtime)

    def extract(
        self,
        inputs: Sequence[ValueLike | None] | None = None,
        outputs: Sequence[ValueLike | None] | None = None,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Keeps what computes the outputs, and cuts it off at the inputs. Without outputs, the
        model keeps its own. Nothing is kept only for its shape.

        inputs: The values that become inputs
        outputs: The values that become outputs
        """
        return self._transformed("extract", [inputs, outputs], check, runtime)

    def fix_cache(
        self,
        length: int,
        tokens: int = 1,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Gives a decoder a cache that keeps its length, so that one set of sizes serves every
        step. A mask says which places are filled, and an input gives the position.

        length: How many tokens the cache holds
        tokens: How many new tokens a step takes
        """
        return self._transformed("fix_cache", [length, tokens], check, runtime)

    def fix_input(
        self,
        input: ValueLike,
        value: Text,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Turns an input into a constant. The elements are typed as a number, as a list, or as
        `int64[2, 2] = 1, 2, 3, 4`.

        input: The input
        value: Its elements
        """
        return self._transformed("fix_input", [input, value], check, runtime)

    def freeze_weights(self, check: bool | Check = True, *, runtime: Runtime | None = None) -> Self:
        """Takes the weights off the list of inputs, where old exporters put them. Callers can no
        longer override them, and inference and runtimes can rely on them.
        """
        return self._transformed("freeze_weights", [], check, runtime)

    def fuse_grouped_queries(
        self, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Simplifies a decoder at opset 23, and turns each attention with its cache into ONNX
        Runtime's GroupQueryAttention. That is always causal, and the mask is added to its
        scores.
        """
        return self._transformed("fuse_grouped_queries", [], check, runtime)

    def import_opset(self, version: int, domain: Text | None = None) -> Self:
        """Changes the number of an opset alone; set_opset also converts the nodes.

        version: The number
        domain: Empty for the standard operators
        """
        return self._transformed("import_opset", [domain, version])

    def inline_branch(
        self,
        node: NodeLike,
        condition: bool,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Replaces an If by one of its branches.

        node: The If
        condition: Take the condition as true
        """
        return self._transformed("inline_branch", [node, condition], check, runtime)

    def inline_functions(
        self, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Replaces every call by the nodes of its function."""
        return self._transformed("inline_functions", [], check, runtime)

    def insert_node(
        self,
        value: ValueLike,
        operator_: Text,
        domain: Text | None = None,
        attributes: Sequence[Attribute] | None = None,
        constants: Sequence[TensorLike] | None = None,
        consumer: NodeLike | None = None,
        input: int = 0,
        graph: GraphLike | None = None,
        operands: Sequence[ValueLike | None] | None = None,
    ) -> Self:
        """Puts a node on an edge, before every reader or before one.

        value: The new node's first input
        operator_: Such as Relu
        domain: Empty for the standard operators
        attributes: The new node's attributes
        constants: Its next inputs
        consumer: The one reader to put it before
        input: The input of that reader
        graph: A body that alone gets the node
        operands: Its inputs after the constants
        """
        return self._transformed(
            "insert_node",
            [value, operator_, domain, attributes, constants, consumer, input, graph, operands],
        )

    def interpolate_positions(self, table: ValueLike, grid: Sequence[int]) -> Self:
        """Stretches a vision transformer's position table to another grid of patches, as PyTorch's
        bicubic interpolation does. The rows of class tokens stay.

        table: The stored table, with a row for each token of a square grid
        grid: How many patches there now are down and across
        """
        return self._transformed("interpolate_positions", [table, grid])

    def join(
        self,
        file: FilePath,
        connect: Sequence[str] | None = None,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Feeds this model's outputs into another. An output is connected to the input of its
        name, and a single output to a single input. Inputs are shared only where you connect
        them. The later opset wins.

        file: The model that reads this one's outputs
        connect: Each is OUTPUT=INPUT, for a pair whose names differ
        """
        return self._transformed("join", [file, connect], check, runtime)

    def keep_last_logits(
        self, logits: ValueLike, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Lets a decoder give the logits of its last token only, which is all that writing text
        needs. Where it can, it cuts ahead of the last layer, which spares that work. Padding
        must come before the tokens.

        logits: The output with the axes batch, token and vocabulary
        """
        return self._transformed("keep_last_logits", [logits], check, runtime)

    def make_dynamic(
        self,
        name: Text,
        axis: int,
        inputs: Sequence[ValueLike | None],
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Names an axis of the inputs, and changes every constant that has its number baked in.
        Functions are inlined first.

        name: The name of the new size
        axis: Its axis in each input, from 0
        inputs: The inputs that get it
        """
        return self._transformed("make_dynamic", [name, axis, inputs], check, runtime)

    def move_port(self, side: Literal["input", "output"], value: ValueLike, position: int) -> Self:
        """Moves an input or an output to another place in its list.

        side: Whether it is an input or an output
        value: The input or output
        position: Its new place, from 0
        """
        return self._transformed("move_port", [side, value, position])

    def paste(self, model: str, graph: GraphLike | None = None) -> Self:
        """Adds the nodes of another model. Its inputs connect to values of the same name. If one
        of those is an output, its own outputs become outputs too.

        model: A model, a graph or only nodes
        graph: The body or function to add them to
        """
        return self._transformed("paste", [model, graph])

    def preprocess(
        self,
        input: ValueLike,
        uint8: bool = False,
        channels_last: bool = False,
        swap_colours: bool = False,
        mean: float | Sequence[float] | None = None,
        deviation: float | Sequence[float] | None = None,
        scale: float = 1.0,
        fit: Text = "none",
        height: int = 0,
        width: int = 0,
        shorter_side: int = 0,
        longer_side: int = 0,
        bilinear: bool = False,
        log_mel: bool = False,
        from_folder: bool = False,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Lets the model take images as a camera gives them. It casts, transposes, resizes, crops,
        swaps the colours, scales, subtracts the mean and divides by the deviation, in that
        order. For Whisper, it computes the log-mel features of a waveform.

        input: The input that takes the image or the sound
        uint8: It comes as uint8
        channels_last: It comes with the channels last (NHWC)
        swap_colours: Swap red and blue (BGR to RGB)
        mean: What to subtract: one number, or one for each channel
        deviation: What to divide by then, likewise
        scale: What to multiply by ahead of the mean
        fit: How it gets its size: none, stretch, crop, or proportional to keep its shape
        height: The height to reach; 0 for the input's
        width: The width to reach; 0 for the input's
        shorter_side: What the shorter side becomes, ahead of a crop or in proportion
        longer_side: What the longer side may be at most, in proportion
        bilinear: Resize with Pillow's bilinear filter, not its bicubic
        log_mel: Take a waveform, and compute log-mel features
        from_folder: Take all that is not given from the model's folder
        """
        return self._transformed(
            "preprocess",
            [
                input,
                uint8,
                channels_last,
                swap_colours,
                mean,
                deviation,
                scale,
                fit,
                height,
                width,
                shorter_side,
                longer_side,
                bilinear,
                log_mel,
                from_folder,
            ],
            check,
            runtime,
        )

    def quantise(
        self,
        samples: FilePath | None = None,
        form: Text = "auto",
        megabytes: float = 0.0,
        tolerance: float = 0.0,
        slowdown: float = 0.03,
        target: Text = "onnxruntime-cpu",
        seven_bits: bool = False,
        pin: Sequence[str] | None = None,
        skip: Sequence[str] | None = None,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Stores the weights in 8 or 4 bits. Every layer starts narrow, and those that harm the
        outputs most get more bits, as far as the budget goes. The model is simplified first.

        samples: Real inputs: a folder of images, sounds or .npz files, or lines of text
        form: dynamic, static or weights; auto takes what suits the model and the target
        megabytes: The largest size of the file with its weights, in 10^6 bytes; 0 for none
        tolerance: The error that an output may have, such as 0.02; 0 for none
        slowdown: Without a tolerance, the share that wider layers may add to the time of all layers
        target: The built-in target, or its file, whose rules the result follows
        seven_bits: Take 7 bits for weights, which x86-64 without VNNI needs
        pin: Each is NAME=BITS, for an operator, a node or a module, with 4, 8 or 32 bits
        skip: The methods to leave out
        """
        return self._transformed(
            "quantise",
            [samples, form, megabytes, tolerance, slowdown, target, seven_bits, pin, skip],
            check,
            runtime,
        )

    def redirect(self, value: ValueLike, with_: ValueLike) -> Self:
        """Lets every reader of a value read another.

        value: What they read now
        with_: What they then read
        """
        return self._transformed("redirect", [value, with_])

    def refresh_declarations(self) -> Self:
        """Rewrites every declared type that is stale."""
        return self._transformed("refresh_declarations", [])

    def remove_attribute(self, node: NodeLike, name: Text) -> Self:
        """Removes an attribute of a node.

        node: The node
        name: The attribute's name
        """
        return self._transformed("remove_attribute", [node, name])

    def remove_body(self, graph: GraphLike) -> Self:
        """Removes a body from its node.

        graph: The body
        """
        return self._transformed("remove_body", [graph])

    def remove_node_input(self, node: NodeLike, input: int) -> Self:
        """Removes an input of a node. Later inputs move up.

        node: The node
        input: Its input, from 0
        """
        return self._transformed("remove_node_input", [node, input])

    def remove_port(self, side: Literal["input", "output"], value: ValueLike) -> Self:
        """Removes an input or an output.

        side: Whether it is an input or an output
        value: The input or output
        """
        return self._transformed("remove_port", [side, value])

    def remove_quantisation(
        self, check: bool | Check = True, *, runtime: Runtime | None = None
    ) -> Self:
        """Takes Quantize pairs, QLinear operators, dynamic quantisation and weights in blocks back
        to float. Weights keep their rounding.
        """
        return self._transformed("remove_quantisation", [], check, runtime)

    def rename_node(self, node: NodeLike, name: Text) -> Self:
        """Renames a node.

        node: The node
        name: Its new name
        """
        return self._transformed("rename_node", [node, name])

    def rename_size(self, size: Text, name: Text) -> Self:
        """Renames a size, inside formulas too.

        size: Its old name
        name: Its new name
        """
        return self._transformed("rename_size", [size, name])

    def rename_value(self, value: ValueLike, name: Text) -> Self:
        """Renames a value, an input or an output.

        value: Its old name
        name: Its new name
        """
        return self._transformed("rename_value", [value, name])

    def replace(
        self,
        find: Text,
        with_: Text,
        where: Text | None = None,
        only: Text | None = None,
        except_: Sequence[str] | None = None,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Replaces every match of some nodes, in ONNX text, by others or by one operator. A name
        that is read and not defined stands for any value, and @name for any attribute.

        find: The nodes to look for, such as s = Sigmoid (x) y = Mul (x, s)
        with_: The nodes to put in their place, or an operator such as Relu
        where: What must hold of a match, one condition to a line
        only: A glob for the name of a match's last node
        except_: The last nodes of the matches to leave alone
        """
        return self._transformed("replace", [find, with_, where, only, except_], check, runtime)

    def restore_weight(
        self,
        node: NodeLike,
        input: int,
        file: FilePath,
        weight: Text,
        quantised_checksum: Text | None = None,
        float_checksum: Text | None = None,
    ) -> Self:
        """Gives a node, in place of a quantised weight, the float model's own.

        node: The node
        input: Its input, from 0
        file: The float model
        weight: The weight's name there
        quantised_checksum: Of the weight that it replaced
        float_checksum: Of the weight that it put in
        """
        return self._transformed(
            "restore_weight", [node, input, file, weight, quantised_checksum, float_checksum]
        )

    def separate_output(self, node: NodeLike, output: int = 0, name: Text | None = None) -> Self:
        """Where several nodes write one value, gives this one its own. The readers from there to
        the next writer follow.

        node: The node
        output: Its output, from 0
        name: Without one, a free name is taken
        """
        return self._transformed("separate_output", [node, output, name])

    def set_attribute(self, node: NodeLike, attribute: Attribute) -> Self:
        """Sets an attribute of a node, or adds it.

        node: The node
        attribute: Its name and value
        """
        return self._transformed("set_attribute", [node, attribute])

    def set_constant(self, value: ValueLike, tensor: TensorLike) -> Self:
        """Replaces the elements of an initializer or a Constant node.

        value: The constant
        tensor: Its new elements
        """
        return self._transformed("set_constant", [value, tensor])

    def set_metadata(self, key: Text, value: Text | None = None) -> Self:
        """Sets or removes an entry of the metadata.

        key: The entry's key
        value: Without one, the entry is removed
        """
        return self._transformed("set_metadata", [key, value])

    def set_model_info(
        self,
        graph_name: Text | None = None,
        producer: Text | None = None,
        producer_version: Text | None = None,
        description: Text | None = None,
    ) -> Self:
        """Changes how the model describes itself. What is not given stays.

        graph_name: The name of the main graph
        producer: The program that made the model
        producer_version: Its version
        description: The model's doc string
        """
        return self._transformed(
            "set_model_info", [graph_name, producer, producer_version, description]
        )

    def set_operator(self, node: NodeLike, operator_: Text, domain: Text | None = None) -> Self:
        """Gives a node another operator.

        node: The node
        operator_: Such as Relu
        domain: Empty for the standard operators
        """
        return self._transformed("set_operator", [node, operator_, domain])

    def set_opset(
        self,
        version: int,
        ir_version: int = 0,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Writes every node in the form of another opset, from 7 up, so that it computes the same.
        The IR version follows the opset, unless one above 0 is given.

        version: The opset to convert to
        ir_version: The IR version, where 0 lets it follow the opset
        """
        return self._transformed("set_opset", [version, ir_version], check, runtime)

    def set_output_count(self, node: NodeLike, count: int) -> Self:
        """Adds outputs to a node, or removes its last ones.

        node: The node
        count: How many it then has
        """
        return self._transformed("set_output_count", [node, count])

    def set_type(self, value: ValueLike, type: Type | str) -> Self:
        """Declares the type of an input, an output, or the result of an unknown operator.

        value: The value
        type: Its type
        """
        return self._transformed("set_type", [value, type])

    def simplify(
        self,
        skip: Sequence[str] | None = None,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Folds what is known into constants and weights, merges and fuses nodes, computes each
        size once, and removes what does nothing.

        skip: The patterns to leave out
        """
        return self._transformed("simplify", [skip], check, runtime)

    def sort_nodes(self) -> Self:
        """Puts each node after those that it reads from."""
        return self._transformed("sort_nodes", [])

    def split(
        self,
        values: Sequence[ValueLike | None],
        second: bool = False,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """Keeps one of the two halves of a model. The second has all outputs that depend on the
        values, and the first has the rest. Join puts them together again.

        values: The values between the halves
        second: Keep the second half
        """
        return self._transformed("split", [values, second], check, runtime)

    def transpose_constant(self, value: ValueLike) -> Self:
        """Swaps the axes of a constant matrix.

        value: The constant
        """
        return self._transformed("transpose_constant", [value])
