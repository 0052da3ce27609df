"""The arguments of edits as Python gives them, and as the core takes them."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._running import FilePath, to_core
from ._views import Graph, Node, Tensor, Value, View

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Text = FilePath | float | Sequence[float]
"""Numbers, and lists of them, are taken as one would type them."""
ScriptObject = Mapping[str, Any]
"""As docs/scripts.md spells it."""
NodeLike = Node | str | ScriptObject
ValueLike = Value | str | ScriptObject
GraphLike = Graph | ScriptObject
TensorLike = Any
"""A Tensor, an array, numbers, their text, an .npy file, or the object that a script has."""
Attribute = tuple[str, Any] | str | ScriptObject
"""A name and a value, such as ("perm", [0, 2, 1])."""


def _text(given: Text) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else str(given)


def _spelled(given: object) -> str:
    return json.dumps(dict(given)) if isinstance(given, Mapping) else str(given)


def _reference_to(sort: type[View[Any]]) -> Callable[[Any], Any]:
    def convert(given: Any) -> Any:
        if isinstance(given, sort):
            return given._core
        if not isinstance(given, str | Mapping | None):
            raise TypeError(f"A {sort.__name__} or its name is needed, not {given!r}")
        return _spelled(given or "")

    return convert


def _is_array(given: object) -> bool:
    return hasattr(given, "dtype")


def _tensor(given: TensorLike) -> _core.TensorView | str:
    if isinstance(given, Tensor):
        return given._core
    # Plain numbers become float32 or int64, as they do when they are typed.
    return _core.TensorView(to_core("the tensor", given)) if _is_array(given) else _spelled(given)


def _attribute_value(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return list(map(_attribute_value, given))
    if not _is_array(given):
        return int(given) if isinstance(given, bool) else given
    return _attribute_value(given.item()) if getattr(given, "ndim", None) == 0 else _tensor(given)


def _attribute(given: Attribute) -> _core.NodeAttribute | str:
    if not isinstance(given, tuple):
        return _spelled(given)
    name, value = given
    if isinstance(value, Mapping):
        return _spelled({"name": name, "value": value})
    return _core.NodeAttribute(name, _attribute_value(value))


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], list[Any] | str]:
    def convert_all(given: Any) -> list[Any] | str:
        if isinstance(given, Mapping):
            return _spelled(given)
        return [convert(each) for each in ([given] if isinstance(given, str | View) else given)]

    return convert_all


def _numbers(given: str | ArrayLike) -> str | list[float]:
    import numpy

    return given if isinstance(given, str) else numpy.ravel(given).tolist()


def _sizes(given: Mapping[str, int]) -> dict[str, int]:
    return {name: operator.index(size) for name, size in given.items()}


class Form(NamedTuple):
    """Of one type of parameter."""

    annotation: str
    cpp_type: str
    to_core: Callable[[Any], Any]


FORMS = {
    "switch": Form("bool", "bool", bool),
    "integer": Form("int", "std::int64_t", operator.index),
    "number": Form("float", "double", float),
    "text": Form("Text", "std::string", _text),
    "path": Form("FilePath", "std::filesystem::path", os.fspath),
    "node": Form("NodeLike", "NodeReference", _reference_to(Node)),
    "value": Form("ValueLike", "ValueReference", _reference_to(Value)),
    "graph": Form("GraphLike", "GraphView", _reference_to(Graph)),
    "type": Form("Type | str", "std::string", str),
    "dtype": Form("str", "std::string", str),
    "side": Form('Literal["input", "output"]', "PortSide", str),
    "attribute": Form("Attribute", "NodeAttribute", _attribute),
    "tensor": Form("TensorLike", "TensorView", _tensor),
    "model": Form("str", "std::string", str),
    "sizes": Form("Mapping[str, int]", "std::map<std::string, std::int64_t>", _sizes),
    "integers": Form("Sequence[int]", "std::vector<std::int64_t>", _numbers),
    "numbers": Form("float | Sequence[float]", "std::vector<double>", _numbers),
    "texts": Form("Sequence[str]", "std::vector<std::string>", _each(str)),
    "nodes": Form(
        "Sequence[NodeLike] | NodeLike", "std::vector<NodeReference>", _each(_reference_to(Node))
    ),
    "values": Form(
        "Sequence[ValueLike | None]", "std::vector<ValueReference>", _each(_reference_to(Value))
    ),
    "attributes": Form("Sequence[Attribute]", "std::vector<AttributeArgument>", _each(_attribute)),
    "tensors": Form("Sequence[TensorLike]", "std::vector<TensorArgument>", _each(_tensor)),
}
PARAMETERS = {edit.name: edit.parameters for edit in _core.transforms()}


def arguments_of(edit: str, given: Sequence[Any]) -> dict[str, Any]:
    """`given` has one entry for each of the edit's parameters, and None for a default."""
    return {
        parameter.key: FORMS[parameter.type].to_core(argument)
        for parameter, argument in zip(PARAMETERS[edit], given, strict=True)
        if argument is not None
    }
