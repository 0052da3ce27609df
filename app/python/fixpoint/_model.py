"""A model, and all that can be asked of it or made from it."""

from __future__ import annotations

import json
import operator
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, runtime_checkable

from . import _core, _torch
from ._answers import SHOWN_ANSWERS, Answers, Setup, choices_of
from ._arguments import arguments_of
from ._core import Error
from ._edits import Edits
from ._parts import pickled, proto_of
from ._programs import RUNNER
from ._reports import Changes, Cost, Report, Verification
from ._results import Fix, ModelWarning, Problem, Type
from ._running import Check, FilePath, Runtime, check_request_for, from_core, request_for, to_core
from ._transforms import Transforms
from ._views import Graph, Node, Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._running import Inputs

BOTH = _core.Format.BOTH


@runtime_checkable
class Proto(Protocol):
    """What Fixpoint needs of an onnx.ModelProto."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802


class Model(Transforms):
    """An ONNX model with its inferred types, from `fixpoint.open`.

    It never changes: each edit gives a new model, which shares the weights. Any thread may use it.
    What cannot be done raises `fixpoint.Error`, and what leaves a doubt gives a `ModelWarning`.
    """

    def __init__(self, core: _core.Model, path: str | None = None) -> None:
        self._core = core
        self.path = path
        """The file that holds exactly this model, if one does."""

    @property
    def graph(self) -> Graph:
        """The main graph, with its nodes, values and weights."""
        return Graph(self._core.graph())

    @property
    def functions(self) -> list[Graph]:
        """The bodies of the functions that the model defines."""
        return list(map(Graph, self._core.functions()))

    def node(self, name: str) -> Node:
        """The first with that name, in any graph. Raises KeyError where there is none."""
        found = self._core.node(name)
        if found is None:
            raise KeyError(name)
        return Node(found)

    def value(self, name: str) -> Value:
        """The same for a value."""
        found = self._core.value(name)
        if found is None:
            raise KeyError(name)
        return Value(found)

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs that a caller must give."""
        return self._core.inputs()

    @property
    def outputs(self) -> list[str]:
        """The names of the outputs."""
        return self._core.outputs()

    def type_of(self, value: str) -> Type:
        """The type of any value of the main graph. Raises KeyError where it has no such value."""
        found = self._core.type_of(value)
        if found is None:
            raise KeyError(value)
        return Type._of(found)

    def problems(self) -> list[Problem]:
        """All errors, warnings and notes."""
        return [Problem._of(each) for each in Report(self._core.problems_report(BOTH))["problems"]]

    def requirements(self) -> list[str]:
        """Which input sizes the model accepts, in words."""
        return self._core.requirements()

    def infer(self) -> Report:
        """The types of all values, the requirements and the problems."""
        return Report(self._core.infer_report(BOTH))

    def why(self, value: Value | Node | str, axis: int | None = None) -> Report:
        """Why a value has its element type, sizes and kind, or the size of one axis."""
        return Report(self._core.explain_report(_name_of(value), axis, BOTH))

    def why_not_fused(self, node: Node | str) -> Report:
        """Which fusions of `simplify` come near a node, and what stops each."""
        return Report(self._core.fusion_report(_name_of(node), BOTH))

    def trace(self, value: Value | str = "") -> Report:
        """What each iteration of inference changed, of all values or of one."""
        return Report(self._core.trace_report(_name_of(value), BOTH))

    def diff(self, other: Source) -> Report:
        """The nodes, attributes, weights and types that differ. True where none does."""
        return Report(self._core.diff_report(open(other)._core, BOTH))

    def cost(self) -> Cost:
        """Arithmetic, weights and memory, as formulas over the sizes that are still open."""
        return Cost(self._core.cost_report(BOTH))

    def check(self, target: FilePath) -> Report:
        """What a target, such as "onnxruntime-cpu" or a file, cannot run."""
        return Report(self._core.target_report(os.fspath(target), BOTH))

    def find(self, pattern: str) -> list[list[str]]:
        """The nodes of each match of a pattern, as `replace` takes it."""
        return self._core.matches(pattern)

    def with_sizes(self, sizes: Mapping[str, int]) -> Self:
        """The same model, inferred with numbers for named sizes. Only `bind` saves them."""
        numbers = {name: operator.index(size) for name, size in sizes.items()}
        return type(self)(self._core.with_sizes(numbers), self.path)

    def with_operators(self, file: FilePath) -> Self:
        """With the operators that a text file declares, or that another model defines."""
        return type(self)(self._core.with_operators(file))

    def edit(
        self,
        edits: Edits | Sequence[Mapping[str, Any]] | str,
        check: bool | Check = True,
        *,
        runtime: Runtime | None = None,
    ) -> Self:
        """After `Edits`, the entries of an edit script, or its JSON text. All apply, or none."""
        request = check_request_for(check, runtime)
        if isinstance(edits, Edits):
            return self._changed_to(self._core.applied(edits._requests, request))
        script = edits if isinstance(edits, str) else json.dumps({"version": 1, "edits": edits})
        return self._changed_to(self._core.edited(script, request))

    def fixes(
        self,
        against: Source | None = None,
        *,
        inputs: Inputs | None = None,
        samples: FilePath = "",
        runtime: Runtime | None = None,
    ) -> list[tuple[Problem, list[Fix]]]:
        """Each problem with its fixes, the best first. `against` has the right outputs."""
        request = _core.RepairRequest(False)
        request.run = request_for(inputs, runtime, samples)
        report = Report(self._core.fixes_report(request, _core_of(against), BOTH))
        return [
            (Problem._of(each), [Fix._of(fix) for fix in each["fixes"]])
            for each in report["problems"]
        ]

    def fix(
        self,
        *,
        guess: bool = False,
        against: Source | None = None,
        inputs: Inputs | None = None,
        samples: FilePath = "",
        runtime: Runtime | None = None,
        force: bool = False,
    ) -> Self:
        """With every sure fix applied and, with `guess`, the best guess for each other error.

        A result that fails in its run, or differs from `against`, needs `force`.
        """
        request = _core.RepairRequest(not guess)
        request.run = request_for(inputs, runtime, samples)
        request.keeps_refused = force
        return self._changed_to(self._core.repaired(request, _core_of(against)))

    def changes(self) -> Changes:
        """What the last edit, transform or fix did, and the problems that are left."""
        return Changes(self._core.changes_report(BOTH))

    def run(
        self, inputs: Inputs, values: Sequence[Value | str] = (), *, runtime: Runtime | None = None
    ) -> dict[str, NDArray[Any]]:
        """The outputs that are tensors or, by their names, any `values` of the main graph."""
        names = list(map(_name_of, values))
        arrays = self._core.run(request_for(inputs, runtime), names)
        return {name: from_core(arrays[name]) for name in names or self.outputs if name in arrays}

    def verify(
        self,
        inputs: Inputs | None = None,
        *,
        against: Source | Inputs | _torch.Module | None = None,
        tolerance: float | None = None,
        seed: int = 0,
        steps: int = 1,
        samples: FilePath = "",
        least_agreement: float | None = None,
        runtime: Runtime | None = None,
    ) -> Verification:
        """Runs it, checks every type, and finds where its numbers part from those of `against`.

        That is a model, a dict of arrays, an .npz file, or the torch.nn.Module that this model was
        exported from. Inputs that are not given are random. With several `steps`, a decoder's cache
        is fed back. With `samples`, the report also has all that `answer` gives.
        """
        request = request_for(inputs, runtime, samples, seed=seed, tolerance=tolerance, steps=steps)
        request.least_agreement = least_agreement
        other = None
        if _torch.is_module(against):
            if steps > 1:
                raise Error("A PyTorch module is compared in one step only")
            request.arrays = given = self._core.completed_inputs(request)
            arrays = {name: from_core(given[name]) for name in self.inputs}
            request.expected = _torch.arrays_of(against, arrays, self.outputs)
        elif isinstance(against, Mapping):
            if not against:
                raise Error("There is no array to compare with")
            request.expected = {name: to_core(name, array) for name, array in against.items()}
        elif isinstance(against, str | os.PathLike) and Path(against).suffix.lower() == ".npz":
            request.expected_file = against
        else:
            other = _core_of(against)
        return Verification(self._core.verify_report(request, other, BOTH))

    def answer(
        self,
        samples: FilePath,
        *,
        against: Source | None = None,
        least_agreement: float | None = None,
        setup: Setup | None = None,
        save_to: FilePath = "",
        inputs: Inputs | None = None,
        runtime: Runtime | None = None,
    ) -> Answers:
        """What it says to a folder of images, sounds or .npz files, or to the lines of a text file.

        The result is false where it agrees with `against` by less than `least_agreement`. A model
        keeps its last answers, so one that several are held against runs once. `save_to` is a
        folder for boxes, masks, images and sounds.
        """
        request = request_for(inputs, runtime, samples)
        request.setup = choices_of(setup)
        request.least_agreement = least_agreement
        request.saved_answers = save_to
        request.previews = SHOWN_ANSWERS
        return Answers(self._core.answer_report(request, _core_of(against), BOTH))

    def setup(self, choices: Setup | None = None) -> Report:
        """How samples are prepared and outputs are read. `choices` are stored beside the model."""
        return Report(self._core.set_up(choices_of(choices), BOTH))

    def profile(
        self,
        inputs: Inputs | None = None,
        *,
        samples: FilePath = "",
        runtime: Runtime | None = None,
    ) -> Report:
        """The time of each node in ONNX Runtime."""
        return Report(self._core.profile_report(request_for(inputs, runtime, samples), "", BOTH))

    def narrow(
        self,
        inputs: Inputs | None = None,
        *,
        tolerance: float | None = None,
        samples: FilePath = "",
        runtime: Runtime | None = None,
        force: bool = False,
    ) -> Self:
        """In float16, with the fewest float32 nodes that keep the outputs within the tolerance.

        Where none do, the nearest result needs `force`.
        """
        request = request_for(inputs, runtime, samples, tolerance=tolerance)
        return self._changed_to(self._core.narrowed(request, force))

    def harm(
        self,
        float_model: Source,
        inputs: Inputs | None = None,
        *,
        samples: FilePath = "",
        runtime: Runtime | None = None,
    ) -> Report:
        """The layers of this quantised model, by the error that each causes."""
        request = request_for(inputs, runtime, samples)
        return Report(self._core.harm_report(request, open(float_model)._core, BOTH))

    def dequantise(
        self,
        float_model: Source,
        layers: int,
        inputs: Inputs | None = None,
        *,
        samples: FilePath = "",
        runtime: Runtime | None = None,
    ) -> Self:
        """With that many of the most harmful layers in float again."""
        request = request_for(inputs, runtime, samples)
        return self._changed_to(self._core.dequantised(request, open(float_model)._core, layers))

    def reduce(
        self,
        output: FilePath,
        command: Sequence[str] = (),
        inputs: Inputs | None = None,
        *,
        against: Source | None = None,
        samples: FilePath = "",
        runtime: Runtime | None = None,
    ) -> Report:
        """Writes the smallest part on which the command, with "{}" for the file, still fails.

        Without a command, it must differ from the part of `against`, or else fail in ONNX Runtime.
        """
        request = request_for(inputs, runtime, samples)
        return Report(self._core.reduce(request, command, output, BOTH, _core_of(against)))

    def save(
        self,
        path: FilePath,
        *,
        with_types: bool = False,
        weights: Literal["as_source", "inside", "beside"] = "as_source",
        force: bool = False,
    ) -> None:
        """Writes .onnx or .onnxtxt, whole or not at all. A model with errors needs `force`."""
        if not force and self._core.error_count() > 0:
            raise Error(
                f"{os.fspath(path)!r} was not written; force=True writes it anyway. "
                f"The model has errors:\n{Report(self._core.problems_report(BOTH))}"
            )
        for message in self._core.save(path, with_types, _core.Weights[weights.upper()]):
            warnings.warn(message, ModelWarning, stacklevel=2)

    def to_bytes(self, *, with_types: bool = False) -> bytes:
        """An encoded ModelProto, with the weights inside."""
        return self._core.bytes(with_types)

    def to_proto(self, *, with_types: bool = False) -> Any:
        """An onnx.ModelProto. This alone needs the onnx package."""
        return proto_of(self._core.parts(with_types))

    def render(self, path: FilePath, *, collapse: bool = False) -> None:
        """Draws the graph as .svg or .dot; with `collapse`, a large model as its modules."""
        self._core.render(path, collapse)

    def _repr_svg_(self) -> str:
        return self._core.svg(True)

    def __repr__(self) -> str:
        def text_of(name: str) -> str:
            found = self._core.type_of(name)
            return "?" if found is None else found.text

        def ports(names: list[str]) -> str:
            return ", ".join(f"{name!r}: {text_of(name)!r}" for name in names)

        return f"<fixpoint.Model {{{ports(self.inputs)}}} -> {{{ports(self.outputs)}}}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), self.path, *pickled(self._core))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _transformed(
        self,
        name: str,
        arguments: Sequence[Any],
        check: bool | Check = True,
        runtime: Runtime | None = None,
    ) -> Self:
        edit = _core.EditRequest(name, arguments_of(name, arguments))
        return self._changed_to(self._core.applied([edit], check_request_for(check, runtime)), 4)

    def _changed_to(self, core: _core.Model, callers: int = 3) -> Self:
        for message in core.outcome().doubts:
            warnings.warn(message, ModelWarning, stacklevel=callers)
        return type(self)(core)


Source = Model | FilePath | bytes | bytearray | memoryview | Proto


def open(source: Source) -> Model:
    """Reads a file, a folder, bytes or an onnx.ModelProto. A broken graph opens, with problems."""
    if isinstance(source, Model):
        return source
    if isinstance(source, str | os.PathLike):
        return Model(_core.Model.open(os.fspath(source), RUNNER), os.path.abspath(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return Model(_core.Model.from_bytes(bytes(source), RUNNER))
    if isinstance(source, Proto):
        return open(source.SerializeToString())
    raise TypeError(f"A model is a path, bytes or a ModelProto, not {type(source).__name__}")


def _unpickled(
    sort: type[Model], path: str | None, make: Callable[..., _core.Model], parts: tuple[Any, ...]
) -> Model:
    return sort(make(*parts), path)


def _name_of(given: Value | Node | str) -> str:
    return given if isinstance(given, str) else given.name


def _core_of(source: Source | None) -> _core.Model | None:
    return None if source is None else open(source)._core
