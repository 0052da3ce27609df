"""Made by write_transforms.py. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1."""

import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from ._running import Check, FilePath

# Numbers and lists of them are taken as one would type them.
Text = FilePath | float | Sequence[float]


def _text(given: Text) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else str(given)


def _sizes(given: Mapping[str, int] | None) -> dict[str, int]:
    return {name: operator.index(size) for name, size in (given or {}).items()}


def _list(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Transforms(ABC):
    @abstractmethod
    def _transformed(self, name: str, arguments: dict[str, Any], check: bool | Check) -> Self: ...

    def adapt(
        self, target: Text, dims: Mapping[str, int] | None = None, check: bool | Check = True
    ) -> Self:
        """Mends what a target cannot run: it binds the given sizes, changes the opset, adds Casts
        and puts in definitions. It is refused where anything is left.

        target: A built-in target, or a file
        dims: Sizes, for a target that needs static ones
        """
        return self._transformed("adapt", {"target": _text(target), "dims": _sizes(dims)}, check)

    def add_functions(self, file: Text, check: bool | Check = True) -> Self:
        """Copies in, from another model, the functions that define this one's unknown operators.

        file: The other model's file
        """
        return self._transformed("add_functions", {"file": _text(file)}, check)

    def add_nms(
        self,
        boxes: Text,
        scores: Text,
        max_boxes: int = 300,
        iou: Text = "0.45",
        score: Text = "0.25",
        centres: bool = False,
        check: bool | Check = True,
    ) -> Self:
        """Adds the output 'selected', with a row of sample, class and box for each detection that
        no better one overlaps. The old outputs stay.

        boxes: Boxes
        scores: Scores
        max_boxes: Boxes per class
        iou: Overlap (IoU)
        score: Least score
        centres: A box is a centre and a size, not two corners
        """
        return self._transformed(
            "add_nms",
            {
                "boxes": _text(boxes),
                "scores": _text(scores),
                "max_boxes": operator.index(max_boxes),
                "iou": _text(iou),
                "score": _text(score),
                "centres": bool(centres),
            },
            check,
        )

    def bind(self, dims: Mapping[str, int], check: bool | Check = True) -> Self:
        """Writes numbers into the model in place of named sizes.

        dims: A number for each size to bind
        """
        return self._transformed("bind", {"dims": _sizes(dims)}, check)

    def convert_to_float16(
        self,
        keep_ports: bool = True,
        keep: Sequence[str] = (),
        overflows: Sequence[str] = (),
        widen: Sequence[str] = (),
        check: bool | Check = True,
    ) -> Self:
        """Halves the weights. Nodes that float16 would harm stay float32, each with its reason.
        Functions are inlined first.

        keep_ports: Keep the inputs and outputs in float32
        keep: Operators, nodes or modules to keep in float32
        overflows: Values that overflowed in a run
        widen: Nodes to compute in float32, with their weights in float16
        """
        return self._transformed(
            "convert_to_float16",
            {
                "keep_ports": bool(keep_ports),
                "keep": _list(keep),
                "overflows": _list(overflows),
                "widen": _list(widen),
            },
            check,
        )

    def convert_to_float32(self, check: bool | Check = True) -> Self:
        """Turns all that is float16 into float32, the inputs and outputs too. Weights keep their
        rounding. Functions are inlined first.
        """
        return self._transformed("convert_to_float32", {}, check)

    def delete_after(self, value: Text, check: bool | Check = True) -> Self:
        """Makes a value an output, and removes all that depends on it and what no output needs any
        more.

        value: The last value to keep
        """
        return self._transformed("delete_after", {"value": _text(value)}, check)

    def drop_layers(self, layers: Sequence[str], check: bool | Check = True) -> Self:
        """Removes modules, with their weights and their cache ports. What followed one reads its
        input instead.

        layers: Modules
        """
        return self._transformed("drop_layers", {"layers": _list(layers)}, check)

    def expand_operator(self, operator_: Text, check: bool | Check = True) -> Self:
        """Replaces every node of a standard operator by the simpler ones that define it.

        operator_: Operator
        """
        return self._transformed("expand_operator", {"operator": _text(operator_)}, check)

    def extract(
        self, inputs: Sequence[str] = (), outputs: Sequence[str] = (), check: bool | Check = True
    ) -> Self:
        """Keeps what computes the outputs, and cuts it off at the inputs. Without outputs, the
        model keeps its own. Nothing is kept only for its shape.

        inputs: Inputs
        outputs: Outputs
        """
        return self._transformed(
            "extract", {"inputs": _list(inputs), "outputs": _list(outputs)}, check
        )

    def fix_input(self, input: Text, value: Text, check: bool | Check = True) -> Self:
        """Turns an input into a constant. The elements are typed as a number, as a list, or as
        `int64[2, 2] = 1, 2, 3, 4`.

        input: The input
        value: Value
        """
        return self._transformed("fix_input", {"input": _text(input), "value": _text(value)}, check)

    def freeze_weights(self, check: bool | Check = True) -> Self:
        """Takes the weights off the list of inputs, where old exporters put them. Callers can no
        longer override them, and inference and runtimes can rely on them.
        """
        return self._transformed("freeze_weights", {}, check)

    def inline_branch(self, node: Text, condition: bool, check: bool | Check = True) -> Self:
        """Replaces an If by one of its branches.

        node: The If
        condition: Take the condition as true
        """
        return self._transformed(
            "inline_branch", {"node": _text(node), "condition": bool(condition)}, check
        )

    def inline_functions(self, check: bool | Check = True) -> Self:
        """Replaces every call by the nodes of its function."""
        return self._transformed("inline_functions", {}, check)

    def join(self, file: Text, connect: Sequence[str] = (), check: bool | Check = True) -> Self:
        """Feeds this model's outputs into another. An output is connected to the input of its
        name, and a single output to a single input. Inputs are shared only where you connect
        them. The later opset wins.

        file: The other's file
        connect: OUTPUT=INPUT
        """
        return self._transformed("join", {"file": _text(file), "connect": _list(connect)}, check)

    def make_dynamic(
        self, name: Text, axis: int, inputs: Sequence[str], check: bool | Check = True
    ) -> Self:
        """Names an axis of the inputs, and changes every constant that has its number baked in.
        Functions are inlined first.

        name: Name
        axis: Axis
        inputs: Inputs
        """
        return self._transformed(
            "make_dynamic",
            {"name": _text(name), "axis": operator.index(axis), "inputs": _list(inputs)},
            check,
        )

    def paste(self, model: Text, check: bool | Check = True) -> Self:
        """Adds the nodes of another model. Its inputs connect to values of the same name. If one
        of those is an output, its own outputs become outputs too.

        model: ONNX text: a model, a graph or only nodes
        """
        return self._transformed("paste", {"model": _text(model)}, check)

    def preprocess(
        self,
        input: Text,
        uint8: bool = False,
        channels_last: bool = False,
        swap_colours: bool = False,
        mean: Text = "",
        deviation: Text = "",
        check: bool | Check = True,
    ) -> Self:
        """Lets the model take images as a camera gives them. It casts, transposes, swaps the
        colours, subtracts the mean and divides by the deviation, in that order.

        input: Image
        uint8: It comes as uint8
        channels_last: It comes with the channels last (NHWC)
        swap_colours: Swap red and blue (BGR to RGB)
        mean: Mean
        deviation: Deviation
        """
        return self._transformed(
            "preprocess",
            {
                "input": _text(input),
                "uint8": bool(uint8),
                "channels_last": bool(channels_last),
                "swap_colours": bool(swap_colours),
                "mean": _text(mean),
                "deviation": _text(deviation),
            },
            check,
        )

    def replace(
        self,
        find: Text,
        with_: Text,
        only: Text = "",
        except_: Sequence[str] = (),
        check: bool | Check = True,
    ) -> Self:
        """Replaces every match of some nodes, in ONNX text, by others or by one operator. A name
        that is read and not defined stands for any value, and @name for any attribute.

        find: Find
        with_: Replace with
        only: Only names like
        except_: Matches
        """
        return self._transformed(
            "replace",
            {
                "find": _text(find),
                "with": _text(with_),
                "only": _text(only),
                "except": _list(except_),
            },
            check,
        )

    def restore_weight(
        self,
        node: Text,
        input: int,
        file: Text,
        weight: Text,
        quantised_checksum: Text = "",
        float_checksum: Text = "",
        check: bool | Check = True,
    ) -> Self:
        """Gives a node, in place of a quantised weight, the float model's own.

        node: The node
        input: Its input, from 0
        file: The float model's file
        weight: The weight's name there
        quantised_checksum: Of the weight that it replaced
        float_checksum: Of the weight that it put in
        """
        return self._transformed(
            "restore_weight",
            {
                "node": _text(node),
                "input": operator.index(input),
                "file": _text(file),
                "weight": _text(weight),
                "quantised_checksum": _text(quantised_checksum),
                "float_checksum": _text(float_checksum),
            },
            check,
        )

    def set_opset(self, version: int, ir_version: int = 0, check: bool | Check = True) -> Self:
        """Writes every node in the form of another opset, from 7 up, so that it computes the same.
        The IR version follows the opset, unless one above 0 is given.

        version: Opset
        ir_version: IR version
        """
        return self._transformed(
            "set_opset",
            {"version": operator.index(version), "ir_version": operator.index(ir_version)},
            check,
        )

    def simplify(self, skip: Sequence[str] = (), check: bool | Check = True) -> Self:
        """Folds what is known into constants and weights, merges and fuses nodes, computes each
        size once, and removes what does nothing.

        skip: Patterns
        """
        return self._transformed("simplify", {"skip": _list(skip)}, check)

    def split(
        self, values: Sequence[str], second: bool = False, check: bool | Check = True
    ) -> Self:
        """Keeps one of the two halves of a model. The second has all outputs that depend on the
        values, and the first has the rest. Join puts them together again.

        values: Values
        second: Keep the second half
        """
        return self._transformed("split", {"values": _list(values), "second": bool(second)}, check)
