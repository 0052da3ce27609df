"""Functions that take the place of those of onnx and onnxsim."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._core import Error
from ._model import Model, Source, open
from ._results import ModelWarning
from ._running import Check

if TYPE_CHECKING:
    from ._running import Inputs

Shapes = Mapping[str, Sequence[int]]


def infer_shapes(
    model: Source, check_type: bool = False, strict_mode: bool = False, data_prop: bool = False
) -> Any:
    """A ModelProto with every inferred type, as onnx.shape_inference.infer_shapes gives.

    With `check_type` or `strict_mode`, an error in the model raises fixpoint.Error. Contents are
    always followed, whatever `data_prop` says.
    """
    opened = open(model)
    if check_type or strict_mode:
        opened._refuse_errors("Inference has failed.")
    return opened.to_proto(with_types=True)


def simplify(
    model: Source,
    check_n: int = 1,
    *,
    skip_fuse_bn: bool = False,
    overwrite_input_shapes: Shapes | None = None,
    test_input_shapes: Shapes | None = None,
    input_data: Inputs | None = None,
    unused_output: Sequence[str] = (),
) -> tuple[Any, bool]:
    """A simpler ModelProto and whether it gave the same outputs, as onnxsim.simplify gives.

    The result is checked `check_n` times, and at least once. Where it cannot be, the answer is
    False, and a warning says why.
    """
    source = _with_input_shapes(open(model), overwrite_input_shapes or {})
    if unused_output:
        source = source.edit(
            [{"op": "remove_port", "side": "output", "value": name} for name in unused_output]
        )
    skip = ["fold batch normalization"] if skip_fuse_bn else []
    small = source.simplify(skip, Check(input_data, force=True))
    same = small.changes()["check"]["verdict"] == "same"
    tested = [_with_input_shapes(each, test_input_shapes or {}) for each in (small, source)]
    seeds = range(0 if test_input_shapes else 1, max(check_n, 1))
    same = same and all(_agree(tested[0], tested[1], input_data, seed) for seed in seeds)
    return small.to_proto(with_types=True), same


def _with_input_shapes(model: Model, shapes: Shapes) -> Model:
    edits = [
        {
            "op": "set_type",
            "value": name,
            "type": f"{model.type_of(name).dtype}[{', '.join(map(str, shape))}]",
        }
        for name, shape in shapes.items()
    ]
    return model.edit(edits) if edits else model


def _agree(small: Model, source: Model, inputs: Inputs | None, seed: int) -> bool:
    try:
        report = small.verify(inputs, against=source, seed=seed)
    except Error as error:
        warnings.warn(f"The result was not checked. {error}", ModelWarning, stacklevel=4)
        return False
    if not report:
        warnings.warn(report.text, ModelWarning, stacklevel=4)
    return report.passed
