"""The arguments of edits as Python gives them, and as the core takes them."""

from __future__ import annotations

import base64
import json
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._running import FilePath, to_core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Text = FilePath | float | Sequence[float]
"""Numbers, and lists of them, are taken as one would type them."""
Reference = str | Mapping[str, Any]
"""A name, or the object that a script has for a node, a value or a graph."""
Tensor = Any
"""An array, numbers, their text, an .npy file, or the object that a script has."""
Attribute = tuple[str, Any] | str | Mapping[str, Any]
"""A name and a value, such as ("perm", [0, 2, 1])."""


def _text(given: Text) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else str(given)


def _reference(given: Reference) -> str:
    return json.dumps(dict(given)) if isinstance(given, Mapping) else str(given)


def _tensor_object(given: ArrayLike) -> dict[str, Any]:
    array = to_core("the tensor", given)
    head = {"dtype": array.dtype, "dims": array.shape}
    if array.dtype == "string":
        return head | {"values": array.strings}
    return head | {"base64": base64.b64encode(array.data).decode()}


def _tensor(given: Tensor) -> str:
    if isinstance(given, Mapping):
        return _reference(given)
    # Plain numbers become float32 or int64, as they do when they are typed.
    return _reference(_tensor_object(given)) if hasattr(given, "dtype") else str(given)


def _attribute(given: Attribute) -> str:
    if not isinstance(given, tuple):
        return _reference(given)
    name, value = given
    is_array = getattr(value, "ndim", 0) > 0
    plain = _tensor_object(value) if is_array else value
    return json.dumps({"name": name, "value": plain}, default=lambda number: number.item())


def _each(convert: Callable[[Any], str]) -> Callable[[Any], list[str] | str]:
    def convert_all(given: Any) -> list[str] | str:
        if isinstance(given, Mapping):
            return _reference(given)
        return [convert(each) for each in ([given] if isinstance(given, str) else given)]

    return convert_all


def _numbers(given: str | ArrayLike) -> str | list[float]:
    import numpy

    return given if isinstance(given, str) else numpy.ravel(given).tolist()


# For each type of parameter: its annotation, and what makes the core's argument of it.
FORMS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "switch": ("bool", bool),
    "integer": ("int", operator.index),
    "number": ("float", float),
    "text": ("Text", _text),
    "path": ("FilePath", os.fspath),
    "node": ("Reference", _reference),
    "value": ("Reference", _reference),
    "graph": ("Reference", _reference),
    "type": ("str", str),
    "dtype": ("str", str),
    "side": ('Literal["input", "output"]', str),
    "attribute": ("Attribute", _attribute),
    "tensor": ("Tensor", _tensor),
    "model": ("str", str),
    "sizes": ("Mapping[str, int]", lambda given: {k: operator.index(v) for k, v in given.items()}),
    "integers": ("Sequence[int]", _numbers),
    "numbers": ("float | Sequence[float]", _numbers),
    "texts": ("Sequence[str]", _each(str)),
    "nodes": ("Sequence[Reference] | Reference", _each(_reference)),
    "values": ("Sequence[Reference]", _each(_reference)),
    "attributes": ("Sequence[Attribute]", _each(_attribute)),
    "tensors": ("Sequence[Tensor]", _each(_tensor)),
}
