"""A model, and all that can be asked of it or made from it."""

from __future__ import annotations

import json
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, runtime_checkable

from . import _core, _torch
from ._answers import SHOWN_ANSWERS, Answers, Setup, choices_of
from ._arguments import FORMS
from ._core import Error
from ._programs import RUNNER
from ._results import Fix, ModelWarning, Problem, Report, Type
from ._running import Check, FilePath, Runtime, check_request_for, from_core, request_for, to_core
from ._transforms import Transforms

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._running import Inputs

BOTH = _core.Format.BOTH
PARAMETERS = {edit.name: edit.parameters for edit in _core.transforms()}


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

    def why(self, value: str, axis: int | None = None) -> Report:
        """Why a value has its element type, sizes and kind, or the size of one axis."""
        return Report(self._core.explain_report(value, axis, BOTH))

    def why_not_fused(self, node: str) -> Report:
        """Which fusions of `simplify` come near a node, and what stops each."""
        return Report(self._core.fusion_report(node, BOTH))

    def trace(self, value: str = "") -> Report:
        """What each iteration of inference changed, of all values or of one."""
        return Report(self._core.trace_report(value, BOTH))

    def diff(self, other: Source) -> Report:
        """The nodes, attributes, weights and types that differ. True where none does."""
        return Report(self._core.diff_report(open(other)._core, BOTH))

    def cost(self) -> Report:
        """Arithmetic, weights and memory, as formulas over the sizes that are still open."""
        return Report(self._core.cost_report(BOTH))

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

    def edit(self, edits: Sequence[Mapping[str, Any]] | str, check: bool | Check = True) -> Self:
        """After a list of edits, or an edit script as JSON text. All apply, or none."""
        script = edits if isinstance(edits, str) else json.dumps({"version": 1, "edits": edits})
        return self._changed_to(self._core.edited(script, check_request_for(check)))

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

    def changes(self) -> Report:
        """What the last edit, transform or fix did, and the problems that are left."""
        return Report(self._core.changes_report(BOTH))

    def run(
        self, inputs: Inputs, values: Sequence[str] = (), *, runtime: Runtime | None = None
    ) -> dict[str, NDArray[Any]]:
        """The outputs that are tensors or, by their names, any `values` of the main graph."""
        arrays = self._core.run(request_for(inputs, runtime), values)
        return {name: from_core(arrays[name]) for name in values or self.outputs if name in arrays}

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
    ) -> Report:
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
        return Report(self._core.verify_report(request, other, BOTH))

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
        if not force:
            self._refuse_errors(
                f"{os.fspath(path)!r} was not written; force=True writes it anyway."
            )
        for message in self._core.save(path, with_types, _core.Weights[weights.upper()]):
            warnings.warn(message, ModelWarning, stacklevel=2)

    def to_bytes(self, *, with_types: bool = False) -> bytes:
        """An encoded ModelProto, with the weights inside."""
        return self._core.bytes(with_types)

    def to_proto(self, *, with_types: bool = False) -> Any:
        """An onnx.ModelProto. This alone needs the onnx package."""
        import onnx

        return onnx.ModelProto.FromString(self.to_bytes(with_types=with_types))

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

    def _refuse_errors(self, outcome: str) -> None:
        if self._core.error_count() > 0:
            raise Error(
                f"{outcome} The model has errors:\n{Report(self._core.problems_report(BOTH))}"
            )

    def _transformed(self, name: str, arguments: Sequence[Any], check: bool | Check) -> Self:
        given = {
            parameter.key: FORMS[parameter.type][1](argument)
            for parameter, argument in zip(PARAMETERS[name], arguments, strict=True)
            if argument is not None
        }
        core = self._core.transformed(name, given, check_request_for(check))
        return self._changed_to(core, callers=4)

    def _changed_to(self, core: _core.Model, callers: int = 3) -> Self:
        changed = type(self)(core)
        changes = changed.changes().data
        messages = [warning["message"] for warning in changes["warnings"]]
        if changes.get("run", {}).get("failed"):
            messages.append(changes["run"]["message"])
        check = changes.get("check", {})
        if changes.get("refusal"):
            messages.append(f"The result is refused. {changes['refusal']}")
        elif check.get("verdict") == "undecided" and "outputs" in check and "run" not in changes:
            messages.append(f"The result was not checked. {check['reason']}")
        for message in messages:
            warnings.warn(message, ModelWarning, stacklevel=callers)
        return changed


Source = Model | FilePath | bytes | bytearray | memoryview | Proto


def open(source: Source) -> Model:
    """Reads a file, a folder, bytes or an onnx.ModelProto. A broken graph opens, with problems."""
    if isinstance(source, Model):
        return source
    if isinstance(source, str | os.PathLike):
        return Model(_core.Model.open(source, RUNNER), os.path.abspath(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return Model(_core.Model.from_bytes(bytes(source), RUNNER))
    if isinstance(source, Proto):
        return open(source.SerializeToString())
    raise TypeError(f"A model is a path, bytes or a ModelProto, not {type(source).__name__}")


def _core_of(source: Source | None) -> _core.Model | None:
    return None if source is None else open(source)._core
