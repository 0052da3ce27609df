"""What each part of a PyTorch module computes, as arrays to hold an export against."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._running import to_core

if TYPE_CHECKING:
    from numpy.typing import NDArray

# PyTorch is no dependency, so its objects have no types here.
Module = Any
Tensor = Any

CACHE_INPUT = re.compile(r"past_key_values\.(\d+)\.(key|value)")


def is_module(candidate: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(candidate, torch.nn.Module)


def arrays_of(
    module: Module, inputs: Mapping[str, NDArray[Any]], outputs: Sequence[str]
) -> dict[str, _core.Array]:
    """Runs the module once, and leaves it as it was. `inputs` are in the model's order."""
    torch = sys.modules["torch"]
    recorder = Recorder()
    modes = {part: part.training for part in module.modules()}
    hooks = []
    try:
        for name, part in module.named_modules():
            if name and not isinstance(part, torch.jit.ScriptModule):
                enter, leave = partial(recorder.enter, name), partial(recorder.leave, name)
                hooks.append(part.register_forward_pre_hook(enter, with_kwargs=True))
                hooks.append(part.register_forward_hook(leave))
        module.eval()
        with torch.no_grad():
            result = call(module, inputs)
    finally:
        for hook in hooks:
            hook.remove()
        for part, was_training in modes.items():
            part.training = was_training
    return recorder.arrays | dict(named_results(result, outputs))


class Recorder:
    """Keeps each tensor of floats once, under the name of the innermost module that made it."""

    def __init__(self) -> None:
        self.arrays: dict[str, _core.Array] = {}
        self._running: list[str] = []
        # The tensors are kept too, so that no other takes the id of one.
        self._seen: dict[tuple[int, int], Tensor] = {}

    def enter(self, name: str, _part: Module, positional: Any, keywords: Any) -> None:
        if self._running:
            child = name.rpartition(".")[2]
            self._keep(f"{self._running[-1]} (into {child})", (positional, keywords))
        self._running.append(name)

    def leave(self, name: str, _part: Module, _arguments: Any, result: Any) -> None:
        self._running.pop()
        self._keep(name, result)

    def _keep(self, name: str, nested: Any) -> None:
        for tensor in tensors_in(nested, with_caches=False):
            identity = (id(tensor), tensor._version)
            if not tensor.is_floating_point() or identity in self._seen:
                continue
            self._seen[identity] = tensor
            key = f"{name} ({len(self.arrays)})" if name in self.arrays else name
            self.arrays[key] = array_of(tensor)


def tensors_in(nested: Any, *, with_caches: bool) -> Iterator[Tensor]:
    parts: Any = ()
    if isinstance(nested, sys.modules["torch"].Tensor):
        yield nested
    elif isinstance(nested, Mapping):
        parts = nested.values()
    elif isinstance(nested, list | tuple) or (with_caches and hasattr(nested, "get_seq_length")):
        parts = nested
    for part in parts:
        yield from tensors_in(part, with_caches=with_caches)


def array_of(tensor: Tensor) -> _core.Array:
    torch = sys.modules["torch"]
    if tensor.dtype != torch.bfloat16:
        return to_core("", tensor.detach().cpu().numpy())
    # NumPy has no bfloat16, so the bits pass as integers.
    array = to_core("", tensor.detach().cpu().contiguous().view(torch.int16).numpy())
    array.dtype = "bfloat16"
    return array


def call(module: Module, inputs: Mapping[str, NDArray[Any]]) -> Any:
    """By keyword where `forward` has the names of all inputs, and else by position."""
    torch = sys.modules["torch"]
    weight = next((each for each in module.parameters() if each.is_floating_point()), None)
    tensors = {name: torch.tensor(array) for name, array in inputs.items()}
    if weight is not None:
        tensors = {
            name: tensor.to(weight if tensor.is_floating_point() else weight.device)
            for name, tensor in tensors.items()
        }
    keywords = with_cache(tensors)
    if isinstance(module, torch.jit.ScriptModule):
        return module(*tensors.values())
    if keywords.keys() <= inspect.signature(module.forward).parameters.keys():
        return module(**keywords)
    return module(*tensors.values())


def with_cache(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """An export has an input for each layer's keys and values, where Transformers has one cache."""
    layers = sorted({int(match[1]) for name in tensors if (match := CACHE_INPUT.fullmatch(name))})
    if not layers or "transformers" not in sys.modules:
        return dict(tensors)
    cache = sys.modules["transformers"].DynamicCache()
    for layer in layers:
        keys, values = (tensors[f"past_key_values.{layer}.{part}"] for part in ("key", "value"))
        if keys.numel():
            cache.update(keys, values, layer)
    others = {name: tensor for name, tensor in tensors.items() if not CACHE_INPUT.fullmatch(name)}
    return others | {"past_key_values": cache, "use_cache": True}


def named_results(result: Any, outputs: Sequence[str]) -> Iterator[tuple[str, _core.Array]]:
    """By key, and then by position if as many are left. Any others must match by their numbers."""
    unnamed = list(outputs)
    if isinstance(result, Mapping):
        for name in [name for name in outputs if name in result]:
            unnamed.remove(name)
            yield name, array_of(result[name])
        result = [value for key, value in result.items() if key not in outputs]
    rest = list(tensors_in(result, with_caches=True)) if unnamed else []
    for position, tensor in enumerate(rest):
        name = unnamed[position] if len(rest) == len(unnamed) else f" (result {position})"
        yield name, array_of(tensor)
