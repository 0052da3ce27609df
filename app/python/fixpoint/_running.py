"""NumPy arrays and the choice of a runtime, as the core takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from . import _core

# NumPy is imported where it is used, so that the commands start without it.
if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Inputs = Mapping[str, ArrayLike]

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class Runtime:
    """How a model is run. By default on the CPU, in your onnxruntime or else in Fixpoint's."""

    provider: str = ""
    """Such as "CUDA"."""
    library: FilePath = ""
    """The libonnxruntime.so that has this provider."""
    custom_operators: Sequence[FilePath] = ()
    seconds: int = 600
    """A run that takes longer is stopped."""
    provider_options: Mapping[str, str | int] = field(default_factory=dict)
    """Such as {"device_id": 1}."""
    provider_library: FilePath = ""
    """A plug-in provider."""


@dataclass(frozen=True)
class Check:
    """How the result of a transform is held against its source."""

    inputs: Inputs | None = None
    """For the source. Any other input is random."""
    tolerance: float | None = None
    seed: int = 0
    runtime: Runtime | None = None
    force: bool = False
    """Whether a result that is refused is returned all the same, with a warning."""
    samples: FilePath = ""
    """A folder of images, sounds or .npz files, or a text file with one sample a line."""


def check_request_for(check: bool | Check, runtime: Runtime | None) -> _core.CheckRequest:
    chosen = check if isinstance(check, Check) else Check()
    run = request_for(
        chosen.inputs,
        chosen.runtime or runtime,
        chosen.samples,
        seed=chosen.seed,
        tolerance=chosen.tolerance,
    )
    return _core.CheckRequest(bool(check), chosen.force, run)


def to_core(name: str, given: ArrayLike) -> _core.Array:
    import numpy

    values = numpy.asarray(given)
    array = _core.Array()
    array.shape = list(values.shape)
    if values.dtype.kind in "UOT":
        if not all(isinstance(element, str) for element in values.flat):
            raise TypeError(f"The input {name!r} holds objects that are neither numbers nor str")
        array.dtype = "string"
        array.strings = values.ravel().tolist()
    else:
        array.dtype = values.dtype.name
        array.data = values.astype(values.dtype.newbyteorder("="), copy=False).tobytes()
    return array


def from_core(array: _core.Array) -> NDArray[Any]:
    import numpy

    if array.dtype == "string":
        return numpy.array(array.strings, dtype=object).reshape(array.shape)
    return numpy.frombuffer(bytearray(array.data), array.dtype).reshape(array.shape)


def request_for(
    inputs: Inputs | None,
    runtime: Runtime | None,
    samples: FilePath = "",
    *,
    seed: int = 0,
    tolerance: float | None = None,
    steps: int = 1,
) -> _core.VerifyRequest:
    request = _core.VerifyRequest()
    request.arrays = {name: to_core(name, given) for name, given in (inputs or {}).items()}
    request.samples = samples
    request.seed = seed
    request.tolerance = tolerance
    request.steps = steps
    if runtime:
        request.runtime = _core.Runtime(
            runtime.provider, runtime.library, runtime.custom_operators, runtime.seconds
        )
        options = runtime.provider_options
        request.runtime.provider_options = {key: str(value) for key, value in options.items()}
        request.runtime.provider_library = runtime.provider_library
    return request
