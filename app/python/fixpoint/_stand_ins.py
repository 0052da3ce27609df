"""Functions that take the place of those of onnx and onnxsim."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from . import _core
from ._model import Model, Source, open
from ._parts import borrowed, proto_of
from ._results import ModelWarning
from ._running import Check, FilePath, Runtime, check_request_for

if TYPE_CHECKING:
    from ._running import Inputs

Shapes = Mapping[str | None, Sequence[int]] | Mapping[str, Sequence[int]]


def infer_shapes(
    model: Source, check_type: bool = False, strict_mode: bool = False, data_prop: bool = False
) -> Any:
    """A ModelProto with every inferred type, as onnx.shape_inference.infer_shapes gives.

    With `check_type` or `strict_mode`, an error in the model raises fixpoint.Error, and so does a
    declared size that is wrong. Contents are always followed, whatever `data_prop` says.
    """
    core = _core_for(model)
    if errors := (check_type or strict_mode) and core.contradictions():
        raise _core.Error("\n".join(["Inference has failed. The model has errors:", *errors]))
    return proto_of(core.parts(True), model)


def simplify(
    model: Source,
    check_n: int | None = None,
    perform_optimization: bool = True,
    skip_fuse_bn: bool = False,
    overwrite_input_shapes: Shapes | None = None,
    test_input_shapes: Shapes | None = None,
    skipped_optimizers: Sequence[str] | None = None,
    skip_constant_folding: bool = False,
    skip_shape_inference: bool = False,
    input_data: Inputs | None = None,
    dynamic_input_shape: bool = False,
    custom_lib: FilePath | None = None,
    include_subgraph: bool = False,
    unused_output: Sequence[str] | None = None,
    tensor_size_threshold: str = "",
    mutable_initializer: bool = False,
    *,
    input_shapes: Shapes | None = None,
    inline_functions: bool = False,
    target_opset_version: int | None = None,
    check_rtol: float | None = None,
    check_atol: float | None = None,
    providers: Sequence[str] | None = None,
    output_path: FilePath | None = None,
) -> tuple[Any, bool]:
    """A simpler ModelProto and whether it gave the same outputs, as onnxsim.simplify gives.

    The result is checked once, or `check_n` times. Where it cannot be, the answer is False, and a
    warning says why. An explicit `check_n=0` runs nothing, and gives True.
    """
    request = _core.OnnxsimRequest()
    request.input_shapes = _shapes(input_shapes or overwrite_input_shapes)
    request.test_shapes = _shapes(test_input_shapes)
    request.unused_outputs = list(unused_output or ())
    skipped = ["fuse_bn_into_conv"] if skip_fuse_bn else []
    request.skipped_optimisers = [*skipped, *(skipped_optimizers or ())]
    request.optimises = bool(perform_optimization)
    request.folds_constants = not skip_constant_folding
    request.freezes_weights = not mutable_initializer
    request.inlines_functions = bool(inline_functions)
    request.opset = target_opset_version

    runtime = Runtime(
        providers[0] if providers else "", custom_operators=[custom_lib] if custom_lib else []
    )
    check = Check(input_data, check_rtol, runtime=runtime, force=True)
    source = _core_for(model)
    for seed in range(check_n or 1):
        this_check = check_n != 0 and replace(check, seed=seed)
        small = source.simplified_as_asked(request, check_request_for(this_check, runtime))
        same = check_n == 0 or small.outcome().verdict == _core.Verdict.SAME
        if not same:
            break
    for message in small.outcome().doubts:
        warnings.warn(message, ModelWarning, stacklevel=2)
    if output_path:
        Model(small).save(output_path, with_types=not skip_shape_inference, force=True)
    return proto_of(small.parts(not skip_shape_inference), model), same


def _core_for(model: Source) -> _core.Model:
    """Nothing that is made of it may outlive the call."""
    return borrowed(model) if hasattr(model, "DESCRIPTOR") else open(model)._core


def _shapes(given: Shapes | None) -> dict[str, list[int]]:
    return {name or "": list(map(operator.index, sizes)) for name, sizes in (given or {}).items()}
