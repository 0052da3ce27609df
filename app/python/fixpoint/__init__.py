"""Exact symbolic types, fixes, transforms, runs and costs for ONNX models.

>>> model = fixpoint.open("model.onnx")
>>> model.type_of("logits").shape
('batch', 'sequence', 32000)
>>> model.bind(dims={"batch": 1}).simplify().save("out.onnx")
"""

from ._answers import Answers, Setup
from ._core import Error
from ._core import version as __version__
from ._model import Model, open
from ._results import Fix, ModelWarning, Problem, Report, Type
from ._running import Check, Runtime
from ._stand_ins import infer_shapes, simplify
from ._window import show

__all__ = [
    "Answers",
    "Check",
    "Error",
    "Fix",
    "Model",
    "ModelWarning",
    "Problem",
    "Report",
    "Runtime",
    "Setup",
    "Type",
    "__version__",
    "infer_shapes",
    "open",
    "show",
    "simplify",
]
