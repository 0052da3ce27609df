"""ONNX's operator tests as cases for a provider, and their variations."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
from onnx import TensorProto, helper, numpy_helper

NAMES = {"FLOAT": "float32", "DOUBLE": "float64"}
NAMES |= {"FLOAT4E2M1": "float4_e2m1fn", "FLOAT8E8M0": "float8_e8m0fnu"}
INTEGERS = [f"{sign}INT{bits}" for bits in (8, 16, 32, 64) for sign in ("", "U")]
NUMPY_TYPES = [getattr(TensorProto, n) for n in ("FLOAT", "FLOAT16", "DOUBLE", "BOOL", *INTEGERS)]
HEADER = '<ir_version: 9, opset_import: ["" : 18, "com.microsoft" : 1]> g '


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    # Empty where it is only loaded.
    feeds: dict[str, Any] = field(default_factory=dict)

    @property
    def node(self) -> onnx.NodeProto:
        first: onnx.NodeProto = self.model.graph.node[0]
        return first

    @property
    def operator(self) -> str:
        return f"{self.node.domain}.{self.node.op_type}".lstrip(".")

    @property
    def schema(self) -> Any:
        """None outside the standard."""
        opset = next(o.version for o in self.model.opset_import if o.domain == self.node.domain)
        try:
            return onnx.defs.get_schema(self.node.op_type, opset, self.node.domain)
        except onnx.defs.SchemaError:
            return None

    def copy(self) -> "Case":
        return Case(
            self.name, onnx.load_from_string(self.model.SerializeToString()), {**self.feeds}
        )

    def ports(self) -> Iterator[tuple[Any, str]]:
        """Each formal with the name of its value, which is empty where it is left out."""
        for formals, values in (
            (self.schema.inputs, self.node.input),
            (self.schema.outputs, self.node.output),
        ):
            for place in range(max(len(formals), len(values))):
                value = values[place] if place < len(values) else ""
                yield formals[min(place, len(formals) - 1)], value

    def declared(self) -> dict[str, onnx.TypeProto]:
        return {v.name: v.type for v in [*self.model.graph.input, *self.model.graph.output]} | {
            t.name: helper.make_tensor_type_proto(t.data_type, t.dims)
            for t in self.model.graph.initializer
        }


def type_name(element: int) -> str:
    """As a target's file has it."""
    name: str = TensorProto.DataType.Name(element)
    return NAMES.get(name, name.lower().replace("float8e", "float8_e"))


def element_of(text: str) -> int | None:
    """For a schema's "tensor(float)". None for a sequence or the like."""
    is_tensor = text.startswith("tensor(")
    return getattr(TensorProto, text[len("tensor(") : -1].upper(), None) if is_tensor else None


def variable_of(schema: Any, formal: Any) -> str:
    is_tied = any(each.type_param_str == formal.type_str for each in schema.type_constraints)
    return str(formal.type_str if is_tied and formal.is_homogeneous else formal.name)


def can_feed(model: onnx.ModelProto) -> bool:
    ports = [*model.graph.input, *model.graph.output]
    return all(port.type.tensor_type.elem_type in NUMPY_TYPES for port in ports)


def operator_tests(folder: Path) -> Iterator[Case]:
    for test in sorted(folder.iterdir()):
        case = Case(test.name, onnx.load(test / "model.onnx"))
        if can_feed(case.model):
            for place, port in enumerate(case.model.graph.input):
                tensor = onnx.load_tensor(test / "test_data_set_0" / f"input_{place}.pb")
                case.feeds[port.name] = numpy_helper.to_array(tensor)
        yield case


def own_cases() -> Iterator[Case]:
    """What ONNX's tests leave out, with all inputs 1."""
    for line in Path(__file__).with_name("own_cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            case = Case(line, onnx.parser.parse_model(HEADER + line))
            for port in case.model.graph.input:
                tensor = port.type.tensor_type
                sizes = [dim.dim_value for dim in tensor.shape.dim]
                case.feeds[port.name] = np.ones(
                    sizes, helper.tensor_dtype_to_np_dtype(tensor.elem_type)
                )
            yield case


def with_constants(case: Case, variable: str = "") -> Case:
    """Stores all inputs but the first and that one, as a real model does with its weights."""
    result = case.copy()
    graph = result.model.graph
    stored = result.feeds.keys() & set(case.node.input) - {variable}
    for port in [port for port in graph.input[1:] if port.name in stored]:
        graph.initializer.append(numpy_helper.from_array(result.feeds.pop(port.name), port.name))
        graph.input.remove(port)
    result.model.ir_version = max(result.model.ir_version, 4)
    return result


def in_company(case: Case) -> Case:
    """With a Relu beside its node. A provider may decline a model that only moves data."""
    result = case.copy()
    graph = result.model.graph
    graph.node.append(helper.make_node("Relu", ["company"], ["company_result"]))
    graph.input.append(helper.make_tensor_value_info("company", TensorProto.FLOAT, [2]))
    graph.output.append(helper.make_tensor_value_info("company_result", TensorProto.FLOAT, [2]))
    if result.feeds:
        result.feeds["company"] = np.ones(2, np.float32)
    return result


def in_opset(case: Case, opset: int) -> Case | None:
    """None where the one node cannot be written in it."""
    result = case.copy()
    for entry in result.model.opset_import:
        if entry.domain == case.node.domain:
            entry.version = opset
    try:
        onnx.checker.check_model(result.model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return None
    return result


def retyped(case: Case, variables: set[str], element: int) -> Case | None:
    """None where the standard does not allow it."""
    result = case.copy()
    graph = result.model.graph
    values = {
        value for formal, value in case.ports() if variable_of(case.schema, formal) in variables
    }
    dtype = helper.tensor_dtype_to_np_dtype(element)

    def converted(data: Any) -> Any:
        # A divisor must not become 0.
        rounds = data.dtype.kind == "f" and dtype.kind in "iu"
        return np.asarray(np.abs(np.nan_to_num(data)).clip(0, 9) + 1 if rounds else data).astype(
            dtype
        )

    for port in [*graph.input, *graph.output]:
        if port.name in values and port.type.HasField("tensor_type"):
            port.type.tensor_type.elem_type = element
    for tensor in graph.initializer:
        if tensor.name in values:
            tensor.CopyFrom(
                numpy_helper.from_array(converted(numpy_helper.to_array(tensor)), tensor.name)
            )
    for attribute in result.node.attribute:
        if attribute.name in ("to", "dtype", "output_datatype") and result.node.output[0] in values:
            attribute.i = element
    for name in values & result.feeds.keys():
        result.feeds[name] = converted(result.feeds[name])
    if not can_feed(result.model):
        result.feeds = {}
    return in_opset(result, case.schema.since_version)
