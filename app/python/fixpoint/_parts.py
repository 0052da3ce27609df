"""Moves weights between a ModelProto and the core, without encoding them."""

from collections.abc import Callable
from functools import lru_cache, partial
from math import prod
from typing import Any

from . import _core
from ._programs import RUNNER

FEWEST_LENT_ELEMENTS = 4096
"""A smaller weight costs less to copy than to fetch, and inference may need it anyway."""


def borrowed(proto: Any) -> _core.Model:
    """A model that reads the proto's weights when it needs them, so the proto must not change."""
    initializers = proto.graph.initializer
    lent = {position for position, tensor in enumerate(initializers) if _is_worth_lending(tensor)}
    if not lent or not _is_plain(proto) or not _is_plain(proto.graph):
        return _core.Model.from_bytes(proto.SerializeToString(), RUNNER)

    # Each access to raw_data copies it, and the core reads a few weights at a time, in blocks.
    @lru_cache(maxsize=8)
    def fetch(position: int) -> Any:
        return initializers[position].raw_data

    headers = [
        {"name": tensor.name, "dims": tensor.dims, "data_type": tensor.data_type}
        if position in lent
        else tensor
        for position, tensor in enumerate(initializers)
    ]
    graph = _fields_of(proto.graph) | {"initializer": headers}
    parts = _core.ModelParts()
    parts.proto = type(proto)(**_fields_of(proto) | {"graph": graph}).SerializeToString()
    parts.weights = [_core.WeightApart.lent(each, None, partial(fetch, each)) for each in lent]
    return _core.Model.from_parts(parts, _core.Holding.BORROW, RUNNER)


def proto_of(parts: _core.ModelParts, lender: Any = None) -> Any:
    """A ModelProto. A weight that is still the lender's is copied straight from that."""
    import onnx

    proto = onnx.ModelProto.FromString(parts.proto)
    for weight in parts.weights:
        tensor = proto.graph.initializer[weight.position]
        if weight.loan is None:
            tensor.raw_data = weight.data()
            continue
        name, dims = tensor.name, list(tensor.dims)
        tensor.CopyFrom(lender.graph.initializer[weight.loan])
        tensor.name, tensor.dims[:] = name, dims
    return proto


def pickled(model: _core.Model) -> tuple[Callable[..., _core.Model], tuple[Any, ...]]:
    """A function, and the plain arguments from which it makes the model again."""
    parts = model.parts(False)
    weights = {weight.position: weight.data() for weight in parts.weights}
    return _unpickled, (parts.proto, weights, parts.file, parts.sizes, parts.operator_files)


def _unpickled(proto: bytes, weights: dict[int, bytes], *origin: Any) -> _core.Model:
    parts = _core.ModelParts()
    parts.proto = proto
    parts.weights = [
        _core.WeightApart.lent(position, len(data), partial(weights.__getitem__, position))
        for position, data in weights.items()
    ]
    parts.file, parts.sizes, parts.operator_files = origin
    return _core.Model.from_parts(parts, _core.Holding.COPY, RUNNER)


def _is_worth_lending(tensor: Any) -> bool:
    is_inside = tensor.HasField("raw_data") and tensor.data_location == tensor.DEFAULT
    return is_inside and prod(tensor.dims) >= FEWEST_LENT_ELEMENTS and isinstance(tensor.name, str)


def _fields_of(message: Any) -> dict[str, Any]:
    return {field.name: value for field, value in message.ListFields()}


def _is_plain(message: Any) -> bool:
    """Whether a copy field by field keeps all: there is no unknown field, and all text is UTF-8."""
    from google.protobuf.unknown_fields import UnknownFieldSet

    has_odd_text = any(isinstance(value, bytes) for value in _fields_of(message).values())
    return len(UnknownFieldSet(message)) == 0 and not has_odd_text
